package verify

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// captured returns the folder for a log of statements, each behind its session's number.
func captured(t *testing.T, statements ...string) string {
	t.Helper()
	var log strings.Builder
	for i, statement := range statements {
		fmt.Fprintf(&log, "2030-01-31 09:00:01.%03d UTC [%c] LOG:  duration: 0.1 ms  statement: %s\n", i, statement[0], statement[2:])
	}
	folder := filepath.Join(t.TempDir(), "trace")
	harness.Command(t, "bench-capture", harness.WriteFile(t, "server.log", log.String()), "-o", folder).MustRun()
	return folder
}

func TestAReplayIsVerified(t *testing.T) {
	t.Parallel()
	folder := captured(t,
		"1 BEGIN",
		"1 INSERT INTO orders (note) VALUES ('private') RETURNING id",
		"2 SELECT count(*) FROM orders",
		"1 INSERT INTO lines VALUES (2)",
		"1 COMMIT",
		"2 SELECT note FROM orders WHERE id = 1",
		"2 ALTER SYSTEM SET work_mem = '1MB'",
		"2 SELECT version()")
	old := newDB(t, pgtest.Oldest, ledger)
	current := newDB(t, pgtest.Latest, ledger+"; update orders set note = 'restored badly'")
	for _, place := range []string{"--copy", "--in-place"} {
		c := verifyTargets(t, old, current, "--replay", folder, "--speed", "max", place)
		if answers := c.Answers; c.Verdict != "invalid" || answers.Equal != 3 || len(answers.Different) != 1 || len(answers.NotCounted) != 1 {
			t.Errorf("%s: the verdict is %s, for %+v", place, c.Verdict, *answers)
		}
		if share := c.Indexes.New.LeftOutPercent; share == nil || *share != 12.5 {
			t.Errorf("%s: one of 8 statements was left out, but the share is %v", place, share)
		}
		c.WantStderr("SELECT note FROM orders WHERE id = 1;", "restored badly")
		if strings.Contains(c.Stdout, "private") {
			t.Errorf("%s: the stream has a value", place)
		}
	}
	// Only the measured run in place has written.
	if got := old.Text("select string_agg(id::text, ' ' order by id) from orders"); got != "1 2" {
		t.Errorf("the orders are %s", got)
	}
}

func TestAVariedSettingHoldsAgainstTheLogInThePass(t *testing.T) {
	t.Parallel()
	folder := captured(t, "1 SET enable_indexscan = on", "1 SELECT n FROM numbers WHERE id = 7")
	db := newDB(t, pgtest.Latest, "create table numbers (id int primary key, n int); insert into numbers select generate_series(1, 2000); analyze numbers")
	run := harness.Command(t, "bench-run", "--replay", folder, "--speed", "max", "--verify", "--vary", "enable_indexscan=on,off").Env(db.Env()...).MustRun()
	if c := compare(t, run.Stdout, "--compare", "enable_indexscan"); len(c.Plans) != 1 {
		t.Errorf("want one changed plan: %s", run.Stderr)
	}
}

func TestACapturedMixSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	const query = "1 SELECT note FROM orders WHERE id = 1"
	folder := captured(t, query, query, query, "1 ALTER SYSTEM SET work_mem = '1MB'")
	db := newDB(t, pgtest.Latest, ledger)
	harness.Command(t, "bench-run", "--suite", folder, "--verify", "-t", "1").Env(db.Env()...).MustRun().
		WantStderr("25% of the log's statements were left out")
}
