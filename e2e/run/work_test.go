package run

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A judgedWork is what a comparison in bench-agg's JSON says of the work.
type judgedWork struct {
	Type        string
	Verdict     result.Verdict
	Reason      string
	Differences []result.WorkDifference `json:"work_differences"`
}

func judgeWork(t *testing.T, log, label string, more ...string) judgedWork {
	t.Helper()
	output := harness.Command(t, "bench-agg", append(more, "--compare", label, "--format", "json")...).Stdin(log).MustRun().Stdout
	var judged judgedWork
	pgtest.Must(t, json.Unmarshal([]byte(output), &judged))
	return judged
}

func wantInvalid(t *testing.T, log, label, reason string) {
	t.Helper()
	if judged := judgeWork(t, log, label); judged.Verdict != result.Invalid || !strings.Contains(judged.Reason, reason) {
		t.Errorf("want invalid, with %q; got %+v", reason, judged)
	}
	harness.Command(t, "bench-agg", "--compare", label, "-q", "--max-regression", "tps=99%").Stdin(log).Run().WantStatus(3).WantStderr(reason)
}

func onTargets(t *testing.T, a, b *pgtest.DB, script, line string) string {
	t.Helper()
	return scripted(t, a, script, line, "--target=a="+a.Name, "--target=b="+b.Name).MustRun().Stdout
}

func TestEveryCommandCountsItsWork(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table t as select generate_series(1, 10) as id")
	const script = "\\set x 1\nselect * from t where id <= 3;\n\\if false\nselect 1;\n\\endif\nupdate t set id = 0 where false;\n"
	for line, text := range map[string]string{
		"-M simple":   script,
		"-M prepared": script,
		"-M extended": "\\startpipeline\n" + strings.TrimPrefix(script, "\\set x 1\n") + "\\endpipeline\n",
	} {
		outcome := scripted(t, db, text, line+" -c 2 -j 2 -t 5").MustRun()
		var total struct{ Work []stream.Work }
		pgtest.Must(t, json.Unmarshal([]byte(harness.Command(t, "bench-agg", "--format", "json").Stdin(outcome.Stdout).MustRun().Stdout), &total))
		name := onlyRecording(t, outcome.Stdout).transactions[0].Name
		want := []stream.Work{
			{Name: name, Command: 2, Calls: 10, Rows: 30, RowsSquared: 90},
			{Name: name, Command: 4},
			{Name: name, Command: 6, Calls: 10, Empty: 10, Write: true},
		}
		if !reflect.DeepEqual(total.Work, want) {
			t.Errorf("%s: got %+v", line, total.Work)
		}
		outcome.WantStderr("is a write that changed no row in 10 of 10 calls")
	}
}

func TestAnEmptyTableNeverWins(t *testing.T) {
	t.Parallel()
	empty := emptyDB(t)
	empty.Exec(`create schema shop; create table shop.orders (id int) partition by hash (id);
		create table shop.even partition of shop.orders for values with (modulus 2, remainder 0);
		create table shop.odd partition of shop.orders for values with (modulus 2, remainder 1);
		create view recent as select * from shop.orders;
		create function total() returns bigint language plpgsql as 'begin return (select count(*) from recent); end'`)
	full := empty.Clone(t)
	full.Exec("insert into shop.orders select generate_series(1, 2000)")

	var log string
	for _, script := range []string{"select * from shop.orders;", "select total();", "select count(*) from shop.orders;"} {
		log = onTargets(t, full, empty, script, "-t 5 --repeat 2")
		wantInvalid(t, log, "target", "table shop.orders has 0 rows with target=b, but 2000 rows with target=a")
	}
	const reason = "table shop.orders has 0 rows"
	for _, format := range []string{"table", "csv", "tsv", "markdown", "junit"} {
		harness.Command(t, "bench-agg", "--compare=target", "--max-regression=p99=1%", "--format", format).Stdin(log).Run().
			WantStatus(3).WantStdout("invalid").WantStdout(reason)
	}
	totals := harness.Command(t, "bench-agg", "--format=json").Stdin(log).MustRun().Stdout
	for _, input := range []string{log, totals} {
		harness.Command(t, "bench-plot", "--format=html").Stdin(input).MustRun().WantStdout("invalid: " + reason)
	}
	if judged := judgeWork(t, log, "target", "--to", "1h"); judged.Verdict != result.Invalid {
		t.Errorf("a slice: got %+v", judged)
	}
	if judged := judgeWork(t, log, "target", "--different-work"); judged.Verdict == result.Invalid || len(judged.Differences) != 1 {
		t.Errorf("with --different-work: got %+v", judged)
	}
	harness.Command(t, "bench-plot", "--format=html", "--different-work").Stdin(log).MustRun().WantStdout("The work differs: " + reason)

	t.Run("after --before-each, by the session's search path", func(t *testing.T) {
		db := full.Clone(t)
		sessionInit := harness.WriteFile(t, "session.sql", "set search_path = shop;")
		emptier := harness.WriteFile(t, "empty.sql", "truncate shop.orders;")
		command := `[ $BENCH_data = kept ] || ` + harness.Tool(t, "bench-run") + " -n -t 1 --stream none -f " + emptier
		log := scripted(t, db, "select count(*) from orders;", "-t 1 --vary @data=kept,lost", "--session-init", sessionInit, "--before-each", command).MustRun().Stdout
		wantInvalid(t, log, "data", "table orders has 0 rows with data=lost")
	})
}

func TestEqualDataIsJudgedByItsSpeed(t *testing.T) {
	t.Parallel()
	// The table is too large to count, and only one side has statistics.
	without := emptyDB(t)
	without.Exec("create table t with (autovacuum_enabled = off, fillfactor = 10) as select generate_series(1, 40000) as id")
	with := without.Clone(t)
	with.Exec("create index on t (id); analyze t")
	log := onTargets(t, with, without, "\\set id random(1, 40000)\nselect * from t where id = :id;", "-t 20 --repeat 8")
	if judged := judgeWork(t, log, "target"); judged.Verdict != result.Worse || len(judged.Differences) > 0 {
		t.Errorf("a dropped index: got %+v", judged)
	}

	log = scripted(t, with, "select * from t limit :n;", "-t 10 --repeat 2 --vary :n=1,100").MustRun().Stdout
	if judged := judgeWork(t, log, "n"); judged.Verdict == result.Invalid || len(judged.Differences) != 1 {
		t.Errorf("a varied variable: got %+v", judged)
	}

	without.Exec("delete from t")
	wantInvalid(t, onTargets(t, with, without, "select count(*) from t;", "-t 1"), "target", "table t has 0 rows")
}

func TestAScriptThatAlwaysFails(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	broken := db.Clone(t)
	db.Exec("create table t ()")
	good := harness.WriteFile(t, "good.sql", "select 1;")
	log := onTargets(t, db, broken, "insert into t default values;", "-t 40 --continue-on-error --random-seed 1 -f "+good)
	wantInvalid(t, log, "target", "script.sql failed all")

	log = scripted(t, db, "select pg_sleep(0.4);", "-t 4 --continue-on-error --vary statement_timeout=0,250ms").MustRun().Stdout
	if judged := judgeWork(t, log, "statement_timeout"); judged.Verdict == result.Invalid {
		t.Errorf("timeouts: got %+v", judged)
	}

	search := scripted(t, broken, "insert into t default values;", "-T 1 --continue-on-error --find-rate p50<1s -f "+good).Run()
	search.WantStatus(3).WantStderr("which no rate cures").WantStderr("42P01")
	if trials := recordings(t, search.Stdout); len(trials) != 1 || trials[0].end.MoreFollow {
		t.Errorf("want one trial, got %d", len(trials))
	}
}

func TestTheServersTransactionTimeoutIsSlowerThanAnyLimit(t *testing.T) {
	t.Parallel()
	const script = "\\if :client_id = 0\nset transaction_timeout = '50ms';\nselect pg_sleep(5);\n\\endif\nselect 1;"
	log := scripted(t, emptyDB(t), script, "-c 2 -t 2 --reconnect").MustRun().Stdout
	harness.Command(t, "bench-agg", "--assert", "max<5s").Stdin(log).Run().WantStatus(3).WantStderr("2 of 4 timed out")
}

func TestWhatIsVariedMustHold(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table got (i int, sku text)")

	for _, readOnly := range [][]string{nil, {"--read-only"}} {
		log := "testdata/set-work-mem.log"
		if readOnly != nil {
			log = harness.WriteFile(t, "reads.log", "2030-01-31 09:00:00.000 UTC [71] LOG:  statement: set work_mem = '8MB'\n"+
				"2030-01-31 09:00:01.000 UTC [71] LOG:  statement: select * from got\n")
		}
		log, err := filepath.Abs(log)
		pgtest.Must(t, err)
		suite := filepath.Join(t.TempDir(), "suite")
		harness.Command(t, "bench-capture", append(readOnly, "-o", suite, log)...).MustRun()
		for _, line := range []string{"--vary work_mem=4MB,64MB", "--vary work_mem=8MB,64MB", "--vary work_mem=4MB,64MB --before-each true"} {
			benchRun(t, db, line+" -t 2", "--suite", suite).Run().WantStatus(1).WantStderr(`did not hold: it reads "8MB"`)
		}
	}
	if rows := db.Int("select count(*) from got"); rows != 0 {
		t.Errorf("%d transactions ran", rows)
	}

	for script, message := range map[string]string{
		"select 1 as n \\dataset d\n\\pick d\nselect :n;":         `\pick sets it`,
		"begin;\nset local work_mem = '8MB';\nselect :n;\nend;\n": "SET LOCAL",
	} {
		scripted(t, db, script, "-t 1 --vary :n=1,2 --vary work_mem=4MB,64MB").Run().WantStatus(1).WantStderr(message)
	}

	for _, test := range []struct{ script, line, label, reason string }{
		{"set work_mem = '8MB';", "--vary work_mem=8192kB,64MB", "work_mem", "work_mem=64MB did not hold"},
		{"set work_mem = '8MB';", "-C --vary work_mem=8192kB,64MB", "work_mem", "work_mem=64MB did not hold"},
		// The server checks the value only when the session loads the module.
		{"do $$ begin end $$;", "--vary plpgsql.extra_errors=all,some", "plpgsql.extra_errors", "the server refuses that value"},
		{"select 5 as n \\gset\nselect :n;", "--vary :n=1,2", "n", "variable :n did not hold"},
	} {
		wantInvalid(t, scripted(t, db, test.script, test.line+" -t 2").MustRun().Stdout, test.label, test.reason)
	}
	log := scripted(t, db, "\\set m :n + 1\nselect :m;", "-t 2 --vary work_mem=8192kB,1024 --vary :n=007,1.50").MustRun().Stdout
	for _, run := range recordings(t, log) {
		if len(run.end.Flaws) > 0 {
			t.Errorf("values that held, in another spelling: %+v", run.end.Flaws)
		}
	}
}

func TestAnEmptyTableFailsTheNightlyGate(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table t as select generate_series(1, 100)")
	script := harness.WriteFile(t, "count.sql", "select count(*) from t;")
	night := func() string { return benchRun(t, db, "-n -t 5 -f", script).MustRun().Stdout }
	nights := night()
	db.Exec("truncate t")
	first := night()
	nights += first + night()
	gate := func(more ...string) harness.Result {
		return harness.Command(t, "bench-agg", append(more, "--trend", "-q", "--max-regression=failed=1%")...).Stdin(nights).Run()
	}
	gate().WantStatus(3).WantStderr("invalid: table t has 0 rows")
	harness.Command(t, "bench-agg", "--trend").Stdin(nights).MustRun().WantStdout("# answer: The newest result, against run ", "is invalid: table t has 0 rows")
	gate("--different-work").WantStatus(0)
	gate("--accept", onlyRecording(t, first).ID).WantStatus(0)
}

func TestASavedSummaryNamesWritesThatChangeNothing(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table t (id int)")
	const idle = "update t set id = 0;"
	scripted(t, db, idle, "-t 5 --stream none").MustRun().WantStdout("is a write that changed no row in 5 of 5 calls")
}
