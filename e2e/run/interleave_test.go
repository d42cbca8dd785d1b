package run

import (
	"math"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// An ownRow is a window or a total in bench-agg's JSON.
type ownRow struct {
	Type, Run string
	OK        int64
	Failed    int64
	Secs, TPS float64
}

func aggregated(t *testing.T, log string, args ...string) string {
	t.Helper()
	return harness.Command(t, "bench-agg", append(args, "--format=json")...).Stdin(log).MustRun().Stdout
}

// The server's own clock shows that the sides took many turns and never overlapped.
// The primary key shows that they went on with one sequence.
func TestInterleavedTransactionsNeverOverlap(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		const script = `\set id sequence()
			insert into spans select :id, :side, statement_timestamp(), clock_timestamp() from pg_sleep(0.001);
			\think 1 ms`
		for _, line := range []string{"-c 3 -j 2", "-c 3 -R 300 -M prepared"} {
			db := emptyDB(t)
			db.Exec("create unlogged table spans (id bigint primary key, side int, began timestamptz, ended timestamptz)")
			log := scripted(t, db, script, line+" -T 1 --grace 500ms --interleave 50ms --vary :side=1,2").Env(driver).MustRun().Stdout

			const ordered = `(select side, began, lag(side) over w as side_before, max(ended) over w as ended_before from spans
				window w as (order by began rows between unbounded preceding and 1 preceding)) s where side <> side_before`
			if overlaps := db.Int("select count(*) from " + ordered + " and began < ended_before"); overlaps > 0 {
				t.Errorf("%s: %d turns began before the one before had drained", line, overlaps)
			}
			if changes := db.Int("select count(*) from " + ordered); changes < 2 {
				t.Errorf("%s: the sides changed only %d times", line, changes)
			}
			var counted int64
			for _, row := range harness.JSONRows[ownRow](t, aggregated(t, log), "total") {
				counted += row.OK
				if row.Failed > 0 || math.Abs(row.Secs-1) > 0.4 {
					t.Errorf("%s: a run of 1 s has %+v", line, row)
				}
			}
			if rows := db.Int("select count(*) from spans"); rows != counted || rows == 0 {
				t.Errorf("%s: the stream has %d transactions, and the table %d", line, counted, rows)
			}
		}
	})
}

func TestReadersGiveInterleavedRunsTheirOwnRates(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	dir := t.TempDir()
	script := harness.WriteFile(t, "one.sql", "select 1;")
	live := harness.Shell(t, `bench-run -n -f "$1" -c 2 -T 2 -R 200,600 --interleave 100ms | tee log | bench-agg -i 1 --format json`, script).
		Env(db.Env()...).Dir(dir).MustRun().Stdout
	read := func(args ...string) string {
		return harness.Command(t, "bench-agg", append(args, "--format=json")...).Dir(dir).MustRun().Stdout
	}
	harness.Command(t, "bench-agg", "--format=stream", "-o", "archive.zst", "log").Dir(dir).MustRun()

	for source, output := range map[string]string{"pipe": live, "file": read("-i1", "log"), "archive": read("-i1", "archive.zst")} {
		totals := harness.JSONRows[ownRow](t, output, "total")
		windows := harness.JSONRows[ownRow](t, output, "window")
		if len(totals) != 2 || len(windows) < 4 {
			t.Fatalf("%s:\n%s", source, output)
		}
		rates := map[string]float64{totals[0].Run: 200, totals[1].Run: 600}
		for _, row := range append(windows, totals...) {
			// On the wall clock they would be half, and chance moves them by a fifth at most.
			if share := row.TPS / rates[row.Run]; row.Secs > 0.9 && (share < 0.7 || share > 1.3) {
				t.Errorf("%s: -R %g gave %+v", source, rates[row.Run], row)
			}
		}
	}
	if pooled := harness.JSONRows[ownRow](t, read("--merge", "log"), "total")[0]; pooled.TPS < 340 || pooled.TPS > 460 {
		t.Errorf("runs that took turns must pool to their mean rate, 400: %+v", pooled)
	}
	harness.Command(t, "bench-plot", "log", "-o", filepath.Join(dir, "report.html")).Dir(dir).MustRun()
}

func TestInterleavedWritesAreNeverBetter(t *testing.T) {
	t.Parallel()
	// The server is this test's own, since the writes of any database count.
	db := pgtest.New(t, pgtest.Options{Version: pgtest.Latest}).NewDB(t)
	db.Exec(`create table t (id int);
		create function hidden() returns void language sql as 'insert into t values (1)'`)
	const line = "-t 8 --interleave 20ms --repeat auto --budget 1m --vary :ms=30,1"
	const pause = "\\sleep :ms ms\n"

	reads := scripted(t, db, pause+"select count(*) from t;", line).MustRun()
	if judged := judgeWork(t, reads.Stdout, "ms"); judged.Verdict != result.Better {
		t.Errorf("reads: %+v", judged)
	}
	for _, script := range []string{"insert into t values (1);", "select hidden();"} {
		writes := scripted(t, db, pause+script, line).MustRun().WantStderr("since more would decide nothing")
		if judged := judgeWork(t, writes.Stdout, "ms"); judged.Verdict != result.Inconclusive || !strings.Contains(judged.Reason, "without --interleave") {
			t.Errorf("%s: %+v", script, judged)
		}
		if judged := judgeWork(t, writes.Stdout, "ms=1"); judged.Verdict != result.Worse {
			t.Errorf("%s, the other way round: %+v", script, judged)
		}
		harness.Command(t, "bench-agg", "--compare=ms", "--max-regression=tps=5%").Stdin(writes.Stdout).Run().WantStderr("is inconclusive", "without --interleave")
	}
}

func TestAnInterruptClosesEveryInterleavedRun(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		process := scripted(t, emptyDB(t), "select 1;", "-c 2 -R 100,200,300 -T 60 --interleave 50ms").Env(driver).Start()
		process.WaitForStdout("\tok\t")
		process.Signal(syscall.SIGINT)
		if log := process.Wait().WantStatus(2).Stdout; strings.Count(log, `"status":"interrupted"`) != 3 {
			t.Errorf("want three interrupted runs:\n%s", log)
		}
	})
}

func TestInterleaveRefusesWhatItCannotServe(t *testing.T) {
	t.Parallel()
	db := loaded(t, pgtest.Shared(t, pgtest.Latest))
	for line, reason := range map[string]string{
		"-T 1 --repeat 4":                            "needs configurations to take turns",
		"-T 1 -c 1,2 --before-each true":             "cannot be used with --before-each",
		"-T 1 -c 1,2 --probe server":                 "charged to the wrong side",
		"-T 1 -c 1,2 --reconnect":                    "cannot be used with --reconnect",
		"-T 1 -M simple,prepared --find-rate p99<1s": "cannot be used with --find-rate",
		"-c 1,2 --shape 1s@10":                       "cannot be used with --shape",
		"-T 1 -c 2,4 --shard 0/2 --run-id x":         "cannot be used with --shard",
		"-T 1 -c 1,2 --interleave 100":               "there would be no turns",
		"-T 1 -c 1,2 --interleave 1ms":               "at least 10ms",
		"-T 1 -c 1,2 --check":                        "add --copy",
	} {
		benchRun(t, db, "--interleave 100ms "+line).Run().WantStatus(1).WantStderr(reason)
	}
}
