package run

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// burner defines a function that uses 20 ms of processor time by the kernel's
// own count, however long that takes.
const burner = `create function used() returns bigint language sql as $$ select split_part(pg_read_file('/proc/self/schedstat'), ' ', 1)::bigint $$;
	create function burn() returns void language plpgsql as $$
	declare until bigint := used() + 20e6;
	begin while used() < until loop end loop; end $$`

func wantCost(t *testing.T, run *recording, name string, least, most float64) {
	t.Helper()
	if got, has := run.end.Cost[name]; !has || got < least || got > most {
		t.Errorf("%s: want %g to %g in %v", name, least, most, run.end.Cost)
	}
}

func TestTheCostIsWhatTheTransactionsUsed(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the server's processor time is read only on Linux")
	}
	// Before 15 the counts pass through a collector.
	for _, version := range []pgtest.Version{13, pgtest.Latest} {
		t.Run(version.String(), func(t *testing.T) {
			t.Parallel()
			db := pgtest.New(t, pgtest.Options{Version: version, Settings: map[string]string{"autovacuum": "off", "synchronous_commit": "off"}}).NewDB(t)
			db.Exec("create table t as select g from generate_series(1, 20000) g")
			db.Exec("vacuum (freeze, analyze) t")
			db.Exec(burner)
			pages := float64(db.Int("select pg_relation_size('t') / 8192"))

			// The warm-up's counts are still unpublished when the run begins, and the run's when it ends.
			const script = "select count(*) from t;\nselect pg_logical_emit_message(true, 'p', repeat('x', 5000));\nselect burn();\nselect pg_sleep(0.03);"
			outcome := scripted(t, db, script, "-c 2 -t 5 --warmup 100ms --probe server").MustRun()
			run := recordings(t, outcome.Stdout)[1]
			wantCost(t, run, figure.BlocksPerTxn, pages, pages)
			wantCost(t, run, figure.ReadsPerTxn, 0, 0)
			wantCost(t, run, figure.WALBytesPerTxn, 5000, 5300)
			wantCost(t, run, figure.CPUPerTxn, 20, 40)
			harness.Command(t, "bench-agg", "--format=json").Stdin(outcome.Stdout).MustRun().WantStdout(`"cost":{`, fmt.Sprintf(`"blocks_per_txn":%g`, pages))

			if version == pgtest.Latest { // The time of sessions that have ended counts too.
				wantCost(t, onlyRecording(t, scripted(t, db, "select burn();", "-C -t 10 --probe server").MustRun().Stdout), figure.CPUPerTxn, 17, 50)
			}
		})
	}
}

func TestEachStatementCountsOnce(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest,
		Settings: map[string]string{"shared_preload_libraries": "pg_stat_statements", "pg_stat_statements.track": "all"}})
	db := server.NewDB(t)
	db.Exec(`create extension pg_stat_statements; create table t (n int);
		create function add_one() returns void language plpgsql as $$ begin insert into t values (1); end $$;
		create role app; create role modest login in role app`)
	queries := func(outcome harness.Result) (texts []string) {
		for _, statement := range onlyRecording(t, outcome.Stdout).end.Statements {
			texts = append(texts, fmt.Sprint(statement.Calls, " ", statement.Query))
		}
		return texts
	}

	if got := queries(scripted(t, db, "select add_one();", "-t 3 --probe all").MustRun()); !slices.Equal(got, []string{"3 select add_one()"}) {
		t.Errorf("with a function got %q", got)
	}
	if got := queries(scripted(t, db, "select 1, 2;", "-t 3 --probe statements -U modest --set role=app").MustRun()); !slices.Equal(got, []string{"3 select $1, $2"}) {
		t.Errorf("under another role got %q", got)
	}

	// A stranger's statements cannot be read, but their time is not lost.
	neighbour := scripted(t, db, "select pg_sleep(0.01);", "-T 60 --stream window").Start()
	neighbour.WaitForStdout("#run")
	outcome := scripted(t, db, "select pg_sleep(0.5);", "-t 1 --probe statements -U modest").MustRun().WantStderr("grant pg_monitor to modest")
	stop(neighbour)
	if got := queries(outcome); !slices.ContainsFunc(got, func(text string) bool { return strings.HasSuffix(text, " <statements of other roles>") }) {
		t.Errorf("beside a stranger got %q", got)
	}

	reset := onlyRecording(t, scripted(t, db, "select pg_stat_statements_reset();", "-t 2 --probe statements").MustRun().Stdout)
	if !slices.ContainsFunc(reset.eventsOf(stream.EventWarning), func(e *stream.Event) bool { return warning.FromEvent(e).Kind == warning.StatementsLost }) {
		t.Error("a reset went unnoticed")
	}
}

func TestParallelWorkersAreSampledOnceForWaitsAndSessions(t *testing.T) {
	t.Parallel()
	outcome := scripted(t, emptyDB(t), "select pg_sleep(1.5);", "-t 1 --probe all --set debug_parallel_query=on").MustRun()
	run := onlyRecording(t, outcome.Stdout)
	// The leader only waits for its worker, which sleeps.
	if waits := run.end.Waits; waits["Timeout/PgSleep"] == 0 || waits["IPC/ExecuteGather"] == 0 {
		t.Errorf("the waits are %v", waits)
	}
	for _, sample := range run.samples {
		for name := range sample.Metrics {
			if event, isSessions := strings.CutPrefix(name, "active_sessions:"); isSessions && run.end.Waits[event] == 0 {
				t.Errorf("%s is not among the waits %v", name, run.end.Waits)
			}
		}
	}
	if len(run.metric("active_sessions:Timeout/PgSleep")) == 0 {
		t.Error("no active sessions")
	}
	// Were the two apart, a chart would fall to 0 at every other reading.
	for _, sample := range run.samples {
		_, hasSessions := sample.Metrics["active_sessions:Timeout/PgSleep"]
		if _, hasRest := sample.Metrics["wal_bytes_total"]; hasSessions && !hasRest {
			t.Errorf("the sessions are in a reading of their own: %v", sample.Metrics)
		}
	}
}
