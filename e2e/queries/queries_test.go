// Package queries tests query sets, a load in the background and metrics, on real servers.
package queries

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func newDB(t *testing.T, setup string) *pgtest.DB {
	t.Helper()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	db.Exec(setup)
	return db
}

// folderOf writes files, given by name, into a new folder.
func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		pgtest.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
	return folder
}

func benchRun(t *testing.T, db *pgtest.DB, args ...string) harness.Result {
	t.Helper()
	return harness.Command(t, harness.Tool(t, "bench-run"), args...).Env(db.Env()...).Run()
}

func benchAgg(t *testing.T, stream string, args ...string) harness.Result {
	t.Helper()
	return harness.Command(t, harness.Tool(t, "bench-agg"), args...).Stdin(stream).Run()
}

// A line is a total or a comparison of bench-agg's JSON.
type line struct {
	Type    string
	Phase   string
	Name    string
	Labels  map[string]string
	OK      int
	Failed  int
	TPS     float64
	Geomean float64
	Verdict string
	Reason  string
	Metrics map[string]struct{ Count, Mean, Min, Max float64 }
	Figures map[string]struct{ Old, New float64 }
	Answers struct{ Different []struct{ Name string } }
	Plans   []struct{ Name, Summary string }
}

func linesOf(t *testing.T, kind, stream string, args ...string) []line {
	t.Helper()
	output := benchAgg(t, stream, append(args, "--format=json")...).WantStatus(0).Stdout
	return harness.JSONRows[line](t, output, kind)
}

func TestEachQueryRunsOnceInEveryPassAndInOrder(t *testing.T) {
	t.Parallel()
	db := newDB(t, "create table calls (at serial, query int)")
	files := map[string]string{"notes.txt": "no SQL", "._q1.sql": "\x00"}
	for i := 1; i <= 12; i++ {
		files[fmt.Sprintf("q%d.sql", i)] = fmt.Sprintf("-- It's query %d.\n\\timing on\nselect 'HH24:MI :scale'::text;\ninsert into calls (query) values (%[1]d)", i)
	}
	folder := folderOf(t, files)
	const pass = "1 2 3 4 5 6 7 8 9 10 11 12"
	const calls = "select string_agg(query::text, ' ' order by at) from calls"

	benchRun(t, db, "--each", folder).WantStatus(0).WantStderr("q12.sql", "geomean = ")
	if got := db.Text(calls); got != pass {
		t.Errorf("one pass ran %s", got)
	}
	db.Exec("truncate calls")
	benchRun(t, db, "--each", folder, "-t", "2", "-M", "prepared").WantStatus(0)
	if got := db.Text(calls); got != pass+" "+pass {
		t.Errorf("two passes ran %s", got)
	}
}

func TestATimedRunFinishesItsPass(t *testing.T) {
	t.Parallel()
	folder := folderOf(t, map[string]string{"a.sql": "select pg_sleep(0.2)", "b.sql": "select 1"})
	stream := benchRun(t, newDB(t, ""), "--each", folder, "--warmup", "0.1s").WantStatus(0).Stdout
	if warmup := linesOf(t, "total", stream, "--phase=warmup")[0]; warmup.OK != 2 {
		t.Errorf("the warm-up ran %d queries", warmup.OK)
	}
}

func TestAQueryLeavesNothingInTheSessionOfTheNext(t *testing.T) {
	t.Parallel()
	folder := folderOf(t, map[string]string{
		"a.sql": "set work_mem = '77MB'; create temp table scratch as select 1;",
		"b.sql": "select 1 / (current_setting('work_mem') <> '77MB')::int",
	})
	stream := benchRun(t, newDB(t, ""), "--each", folder, "-t", "2").WantStatus(0).Stdout
	if total := linesOf(t, "total", stream)[0]; total.OK != 4 {
		t.Errorf("%d queries succeeded, and %d failed", total.OK, total.Failed)
	}
}

func TestAQueryThatOverridesTheVariedSettingIsInvalid(t *testing.T) {
	t.Parallel()
	folder := folderOf(t, map[string]string{"a.sql": "set work_mem = '77MB'; select 1"})
	stream := benchRun(t, newDB(t, ""), "--each", folder, "--vary", "work_mem=4MB,8MB").Stdout
	if whole := linesOf(t, "comparison", stream, "--compare=work_mem")[0]; whole.Verdict != "invalid" {
		t.Errorf("the verdict is %s: %s", whole.Verdict, whole.Reason)
	}
}

func TestAQueryThatTimesOutIsWorstAndTheRestGoOn(t *testing.T) {
	t.Parallel()
	folder := folderOf(t, map[string]string{"a.sql": "select 1", "b.sql": "select pg_sleep(:pause)", "c.sql": "select 3"})
	stream := benchRun(t, newDB(t, ""), "--each", folder, "--vary", ":pause=0,60", "--timeout", "1s").WantStatus(0).Stdout
	comparisons := linesOf(t, "comparison", stream, "--compare=pause")
	if len(comparisons) != 4 || comparisons[0].Verdict != "worse" || comparisons[1].Name != "b.sql" || comparisons[1].Verdict != "worse" {
		t.Fatalf("got %+v", comparisons)
	}
	if after := linesOf(t, "total", stream, "--where=pause=60", "--where=name=c.sql")[0]; after.OK != 1 {
		t.Errorf("the query after it ran %d times", after.OK)
	}
	benchAgg(t, stream, "--compare=pause", "--max-regression=mean=10%").WantStatus(3)
	benchAgg(t, stream, "--assert=geomean<1h").WantStatus(3).WantStderr("timed out")
}

func TestAQueryThatTheServerCancelsCannotDropOutOfTheGate(t *testing.T) {
	t.Parallel()
	folder := folderOf(t, map[string]string{"a.sql": "select 1", "b.sql": "select pg_sleep(:pause)"})
	stream := benchRun(t, newDB(t, ""), "--each", folder, "--vary", ":pause=0,60", "--set", "statement_timeout=500ms").WantStatus(0).Stdout
	benchAgg(t, stream, "--compare=pause", "--max-regression=geomean=5%").WantStatus(3).WantStderr("query b.sql failed with pause=60")
}

func TestTargetsAreComparedByQueryWithAnswersAndPlans(t *testing.T) {
	t.Parallel()
	const orders = "create table orders as select g id, g % 500 customer, 1 amount from generate_series(1, 5000) g;"
	old := newDB(t, orders+"create index orders_customer on orders (customer); create table gone (); analyze")
	current := newDB(t, orders+"update orders set amount = 2 where id = 1; analyze")
	folder := folderOf(t, map[string]string{
		"customer.sql": "select id from orders where customer = 7",
		"sum.sql":      "select sum(amount) from orders",
		"gone.sql":     "select * from gone",
	})
	stream := benchRun(t, old, "--each", folder, "--verify", "--target", "old="+old.ConnInfo(), "--target", "new="+current.ConnInfo()).
		WantStatus(0).WantStderr("query gone.sql failed").Stdout

	comparisons := linesOf(t, "comparison", stream, "--compare=target")
	whole := comparisons[0]
	if whole.Name != "" || whole.Figures["geomean"].Old <= 0 || len(whole.Answers.Different) != 2 || len(whole.Plans) != 1 || whole.Plans[0].Name != "customer.sql" {
		t.Errorf("the whole set has %+v", whole)
	}
	for _, c := range comparisons {
		if isInvalid := c.Verdict == "invalid"; isInvalid == (c.Name == "customer.sql") {
			t.Errorf("%q is %s: %s", c.Name, c.Verdict, c.Reason)
		}
	}
	harness.Command(t, harness.Tool(t, "bench-plot"), "--format=html").Stdin(stream).Run().
		WantStatus(0).WantStdout("Queries", "other plan", "other answer")
}

func TestMistakesAreRefusedBeforeTheFirstRun(t *testing.T) {
	t.Parallel()
	db := newDB(t, "")
	var manyMetrics strings.Builder
	for i := range 33 {
		fmt.Fprintf(&manyMetrics, "\\metric m%d 1\n", i)
	}
	script := func(source string) string { return harness.WriteFile(t, "s.sql", source) }
	fine := script("select 1")
	for want, args := range map[string][]string{
		"has no .sql file":            {"--each", t.TempDir()},
		"No such file":                {"--each", filepath.Join(t.TempDir(), "absent")},
		"has no SQL statement":        {"--each", script("-- to do")},
		"is a suite":                  {"--each", folderOf(t, map[string]string{"suite.ini": "", "schema.sql": "drop table t"})},
		"cannot be used with --each":  {"--each", fine, "-S"},
		"like a built-in figure":      {"-f", script("\\metric p99 1")},
		"at most 32 metrics":          {"-f", script(manyMetrics.String())},
		"want WORKLOAD:CLIENTS":       {"-f", fine, "--background", fine},
		"at least 1 client":           {"-f", fine, "--background", fine + ":0"},
		"--background: could not":     {"-f", fine, "--background", "absent.sql:1"},
		"bench-init --suite sysbench": {"-nf", fine, "--background", "sysbench:1"},
	} {
		if run := benchRun(t, db, args...).WantStatus(1).WantStderr(want); run.Stdout != "" {
			t.Errorf("%q wrote %s", args, run.Stdout)
		}
	}
}
