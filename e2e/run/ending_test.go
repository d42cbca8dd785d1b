package run

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func awaitSleepers(db *pgtest.DB, count int) {
	db.WaitFor(fmt.Sprint("select count(*) = ", count, " from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"))
}

// freezing returns a statement with which a backend stops itself for the rest
// of the test. A signal from outside would have to arrive before a time-out.
func freezing(t *testing.T, db *pgtest.DB) string {
	const statement = "copy (select where false) to program 'kill -STOP $PPID';"
	t.Cleanup(func() {
		pid := db.Int("select pid from pg_stat_activity where datname = current_database() and query like 'copy %'")
		pgtest.Must(t, syscall.Kill(int(pid), syscall.SIGCONT))
	})
	return statement
}

func TestCtrlCOnAPipelineStillPrintsTotals(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		db := loaded(t, pgtest.Shared(t, pgtest.Latest))
		process := harness.Shell(t, "trap : INT; bench-run -c 4 -T 600 | bench-agg --format json").Env(db.Env()...).Env(driver).Start()
		db.WaitFor("select count(*) > 20 from pgbench_history")
		process.Signal(syscall.SIGINT)
		result := process.Wait().WantStatus(2).WantStderr("tps = ", "interrupted")
		wantBooksBalance(t, db, total(t, result.Stdout).OK)
	})
}

func TestASignalCancelsWhatIsInFlight(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		db := emptyDB(t)
		process := scripted(t, db, "select pg_sleep(600);", "-c 2").Env(driver).Start()
		awaitSleepers(db, 2)
		process.Signal(syscall.SIGTERM)
		run := onlyRecording(t, process.Wait().WantStatus(2).WantStderr("cancelled by the interrupt, and not counted: 2").Stdout)
		if run.end.Outcome != stream.Interrupted || run.end.Transactions != 0 {
			t.Errorf("the end is %+v", run.end)
		}
		awaitSleepers(db, 0)
	})
}

func TestAClosedPipeEndsTheRunQuietly(t *testing.T) {
	t.Parallel()
	result := harness.Shell(t, "echo 'select 1' | bench-run -n -f - -T 600 | head -n 3").Env(emptyDB(t).Env()...).Run().WantStatus(2)
	if strings.Count(result.Stdout, "\n") != 3 || strings.Count(result.Stderr, "\n") != 1 {
		t.Errorf("want three lines and only the banner: %s", result)
	}
}

func TestAFullDiskIsAnError(t *testing.T) {
	t.Parallel()
	harness.Shell(t, "echo 'select 1' | bench-run -n -f - -T 600 > /dev/full").Env(emptyDB(t).Env()...).
		Run().WantStatus(2).WantStderr("could not write the stream", "no space left")
}

func TestAServerThatStopsAnsweringCannotHoldTheRun(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		db := emptyDB(t)
		script := "\\if :client_id = 0\n" + freezing(t, db) + "\n\\endif\nselect pg_sleep(600);" // the other obeys the cancel request
		result := scripted(t, db, script, "-c 2 -T 1 --grace 1").Env(driver).Run().WantStatus(2).WantStderr("stuck, and cancelled at the end of the grace period: 2")
		if run := onlyRecording(t, result.Stdout); run.count(stream.Timeout) != 2 || run.end.Outcome != stream.Aborted {
			t.Errorf("want two time-outs in an aborted run: %s", result)
		}
		if strings.Contains(result.Stderr, "NaN") || strings.Contains(result.Stderr, "Inf") {
			t.Errorf("not a number: %s", result)
		}
	})
}

func TestTimeoutRollsBackAndGoesOn(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		db := emptyDB(t)
		db.Exec("create table done (n int)")
		result := scripted(t, db, `\set n :n + 1
			begin;
			insert into done values (:n);
			select pg_sleep(600) where :n = 2;
			commit;`, "-t 3 -D n=0 -M prepared --timeout 2s").Env(driver).MustRun().WantStderr("number of timeout failures: 1 ")
		run := onlyRecording(t, result.Stdout)
		if rows := db.Text("select n from done order by n"); rows != "1\n3" || run.transactions[1].Status != stream.Timeout {
			t.Errorf("rows %q; %s", rows, result)
		}
	})
}

func TestARateFarAboveCapacityEndsOnTime(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		// Working off the backlog would take a quarter of an hour.
		result := scripted(t, emptyDB(t), "select pg_sleep(0.01);", "-T 1 -R 100000").Env(driver).MustRun().
			WantStderr("warning: the requested rate was missed", "rate limit schedule lag")
		run := onlyRecording(t, result.Stdout)
		if last := run.transactions[len(run.transactions)-1]; last.Lag < 5e8 || len(run.eventsOf(stream.EventWarning)) == 0 {
			t.Errorf("the last transaction is %+v: %s", last, result)
		}
	})
}

func TestSelfDiagnosis(t *testing.T) {
	t.Parallel()
	db := loaded(t, pgtest.Shared(t, pgtest.Latest))
	benchRun(t, db, "-c 2").MustRun().WantStderr("warning: 2 clients outnumber the scale of 1", "bench-init -s 2")
	scripted(t, db, `\set a 1`, "-T 1 --stream none").MustRun().WantStderr("warning: the load generator was saturated")
	for _, line := range []string{"-c 1", "-c 2 -N", "-S -T 1 -R 0.5"} {
		if result := benchRun(t, db, line).MustRun(); strings.Contains(result.Stderr, "warning") {
			t.Errorf("a false alarm: %s", result)
		}
	}
}
