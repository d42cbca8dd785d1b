package capture

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// captureSample captures a log from testdata, and returns the suite's folder.
func captureSample(t *testing.T, log string, options ...string) (string, harness.Result) {
	suite := filepath.Join(t.TempDir(), "suite")
	return suite, harness.Command(t, "bench-capture", append(options, "-o", suite, filepath.Join("testdata", log))...).Run()
}

func TestSampleLogsAreCapturedOrRefused(t *testing.T) {
	t.Parallel()
	for _, log := range []string{"operator.json", "cloud-logging.json"} {
		_, result := captureSample(t, log, "--database", "shop")
		result.WantStatus(0).WantStdout("captured 2 of 2 statements")
	}
	_, result := captureSample(t, "at-in-user.log", "--database", "shop")
	result.WantStatus(0).WantStdout("captured 4 of 4 statements", "scripts/select-t.sql", "scripts/update-t.sql")
	_, result = captureSample(t, "cut-parameters.log")
	result.WantStatus(1).WantStderr("parameters cut by log_parameter_max_length (4)")
	_, result = captureSample(t, "sampled-statements.log")
	result.WantStatus(1).WantStderr("log_statement_sample_rate")
}

// sampleLogs replays logs that are easy to misread, and looks at what they did to the data.
func sampleLogs(t *testing.T, db *pgtest.DB) {
	schema, err := os.ReadFile(filepath.Join("testdata", "schema.sql"))
	pgtest.Must(t, err)
	db.Exec(string(schema))
	replay := func(suite string, options ...string) harness.Result {
		return harness.Command(t, "bench-run", append(options, "--suite", suite, "-t", "1", "--stream=none")...).Env(db.Env()...).Run()
	}
	wantCount := func(log, rows string, want int64) {
		if got := db.Int("select count(*) from " + rows); got != want {
			t.Errorf("%s: %s has %d rows, want %d", log, rows, got, want)
		}
	}

	for _, log := range []string{"tabs-as-spaces.log", "compose.log", "syslog.log"} {
		suite, result := captureSample(t, log)
		result.WantStatus(0).WantStdout("captured 3 of 3 statements")
		replay(suite).WantStatus(0)
		wantCount(log, "t", 999)
		db.Exec("insert into t (id) select generate_series(1, 1000) on conflict do nothing")
	}
	for _, log := range []string{"savepoints.log", "jdbc-call.log"} {
		suite, _ := captureSample(t, log)
		replay(suite).WantStatus(0).WantStdout(noFailure)
		wantCount(log, "t where n <> 0", 0)
	}
	sessionInit := harness.WriteFile(t, "init.sql", "set default_transaction_read_only = off;\n")
	for _, log := range []string{"readonly-function.log", "readonly-set-transaction.log"} {
		suite, _ := captureSample(t, log, "--read-only")
		for _, result := range []harness.Result{replay(suite), replay(suite, "--session-init", sessionInit)} {
			if !strings.Contains(result.Stdout+result.Stderr, "25006") {
				t.Errorf("%s: the write was not refused:\n%s", log, result)
			}
		}
		wantCount(log, "audit", 0)
	}
}

// subtleSession has a real server log what only its warnings and errors explain.
// A replay of each captured transaction must leave the rows that the session left.
func subtleSession(t *testing.T, db *pgtest.DB, logging string) {
	db.Exec("create table kept (v text unique deferrable initially deferred); create table once (k int primary key); insert into once values (1)")
	r := record(t, db, []string{logging, "standard_conforming_strings = off"}, func() {
		conn := db.Connect()
		// Some of these fail on purpose, and the rows show which.
		for _, sql := range []string{
			"begin", `insert into kept values ('it\'s\\')`, "savepoint a", "insert into kept values ('undone')", "savepoint b",
			"insert into once values (1)", "rollback to a", "insert into kept values ('one\r\ntwo')", "commit", "rollback",
			"insert into kept select v from kept",
		} {
			conn.ExecParams(t.Context(), sql, nil, nil, nil, nil).Read()
		}
	})
	const rows = "select string_agg(v, '|' order by v) from kept"
	const want = "it's\\|one\r\ntwo"
	if got := db.Text(rows); got != want {
		t.Fatalf("the session left %q, want %q", got, want)
	}
	if scripts := r.files("scripts/*"); len(scripts) != 1 {
		t.Fatalf("want one script, got %v\n%s", scripts, r.report)
	}
	db.Exec("truncate kept")
	r.run("simple", 1)
	if got := db.Text(rows); got != want {
		t.Errorf("the replay left %q, want %q", got, want)
	}
}
