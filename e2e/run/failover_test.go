package run

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The runs here are of a set number of transactions, so that they outlast any
// outage, and paced, so that they are still going when it begins.
const surviving = "-c 4 -j 2 -t 60 -R 40 -M prepared --reconnect --check"

func eitherHost(db *pgtest.DB, standby *pgtest.Server) string {
	return fmt.Sprintf("host=%[1]s,%[1]s port=%d,%d target_session_attrs=read-write", pgtest.Host, db.Server.Port, standby.Port)
}

// wantOneOutage requires the stream, the summary and bench-agg to tell of one
// outage, in which nothing succeeded, and that covers the given moment.
func wantOneOutage(t *testing.T, result harness.Result, down time.Time) {
	t.Helper()
	run := onlyRecording(t, result.Stdout)
	lost, back := run.eventsOf(stream.EventConnectionLost), run.eventsOf(stream.EventConnectionBack)
	if len(lost) != 1 || len(back) != 1 || run.count(stream.Connection) == 0 || run.end.Transactions != 240 {
		t.Fatalf("want one outage: %s", result)
	}
	if lost[0].Outage == "" || lost[0].Outage != back[0].Outage {
		t.Errorf("the outage began as %q and ended as %q", lost[0].Outage, back[0].Outage)
	}
	if at := down.UnixMicro(); lost[0].TimeMicros > at || back[0].TimeMicros < at {
		t.Errorf("the server was down at %d, outside the outage from %d to %d", at, lost[0].TimeMicros, back[0].TimeMicros)
	}
	if length := back[0].TimeMicros - lost[0].TimeMicros + lost[0].DurationMicros; max(length-back[0].DurationMicros, back[0].DurationMicros-length) > 100000 {
		t.Errorf("the events are %d µs apart, and say %d", length, back[0].DurationMicros)
	}
	result.WantStderr("outage 1: started at ", ", lasted ")
	harness.Command(t, "bench-agg").Stdin(result.Stdout).MustRun().WantStdout("outage")
}

// whileDown waits until the run has noticed that its server is gone.
func whileDown(process *harness.Process) time.Time {
	process.WaitForStdout(stream.EventConnectionLost)
	return time.Now()
}

func TestARestartIsSurvived(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, TLS: true})
		db := loaded(t, server)
		process := benchRun(t, db, surviving+" --probe server").Env(driver).Start()
		process.WaitForStdout("\tok\t")
		pgtest.Must(t, server.Stop())
		down := whileDown(process)
		pgtest.Must(t, server.Resume())
		wantOneOutage(t, process.Wait().WantStatus(0).WantStderr("check passed"), down)
	})
}

func TestAPromotionIsSurvived(t *testing.T) {
	t.Parallel()
	primary := pgtest.New(t, pgtest.Options{Version: pgtest.Latest})
	db := loaded(t, primary)
	standby := primary.NewStandby(t)
	db.Exec("alter system set synchronous_standby_names = '*'")
	db.Exec("alter database " + db.Name + " set synchronous_commit = on; select pg_reload_conf()")
	db.WaitFor("select sync_state = 'sync' from pg_stat_replication")

	process := benchRun(t, db, surviving, eitherHost(db, standby)).Start()
	process.WaitForStdout("\tok\t")
	pgtest.Must(t, primary.Crash())
	down := whileDown(process)
	pgtest.Must(t, standby.Promote())
	wantOneOutage(t, process.Wait().WantStatus(0).WantStderr("check passed"), down)
}

func TestSilenceIsAnOutageFromItsStart(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	script := "\\set n :n + 1\n\\if :n = 2\n" + freezing(t, db) + "\n\\endif\nselect 1;"
	result := scripted(t, db, script, "-t 3 -D n=0 --timeout 2s --reconnect").MustRun()
	run := onlyRecording(t, result.Stdout)
	back := run.eventsOf(stream.EventConnectionBack)
	if len(back) != 1 || back[0].DurationMicros < run.transactions[1].Latency.Microseconds() {
		t.Errorf("want an outage that covers the whole unanswered transaction: %s", result)
	}
}

func TestTheCheckCountsLostCommits(t *testing.T) {
	t.Parallel()
	primary := pgtest.New(t, pgtest.Options{Version: pgtest.Latest})
	db := loaded(t, primary)
	standby := primary.NewStandby(t)
	replica := standby.DB(t, db.Name)
	replica.Exec("alter system set primary_conninfo = ''")
	replica.Exec("select pg_reload_conf()")
	db.WaitFor("select count(*) = 0 from pg_stat_replication")

	process := benchRun(t, db, surviving, eitherHost(db, standby)).Start()
	process.WaitForStdout("\tok\t")
	pgtest.Must(t, primary.Crash())
	whileDown(process)
	pgtest.Must(t, standby.Promote())
	result := process.Wait().WantStatus(3)
	acknowledged := onlyRecording(t, result.Stdout).count(stream.OK)
	result.WantStderr(fmt.Sprintf("%d of %d acknowledged commits are lost", acknowledged-replica.Int("select count(*) from pgbench_history"), acknowledged))
	harness.Command(t, "bench-agg").Stdin(result.Stdout).Run().WantStatus(3).WantStderr("commits are lost")
}

func TestTheCheckSeesBalancesThatDoNotAddUp(t *testing.T) {
	t.Parallel()
	db := loaded(t, pgtest.Shared(t, pgtest.Latest))
	benchRun(t, db, "-t 20 --check").MustRun().WantStderr("all 20 acknowledged commits are there")
	db.Exec(`create function skim() returns trigger language plpgsql as 'begin new.tbalance = new.tbalance - 1; return new; end';
		create trigger skim before update on pgbench_tellers for each row execute function skim()`)
	benchRun(t, db, "-n -t 20 --check").Run().WantStatus(3).WantStderr("the balances of pgbench_tellers moved by")
}

func TestACommitWithoutAnAnswerIsInDoubtAndNotRetried(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest,
		Settings: map[string]string{"synchronous_standby_names": "absent", "synchronous_commit": "local"}})
	db := loaded(t, server)
	// The commit is made, and then waits for a standby that never comes.
	process := benchRun(t, db, "-n -t 1 --max-tries 5 --reconnect --check").Env("PGOPTIONS=-c synchronous_commit=on").Start()
	db.WaitFor("select pg_terminate_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'")
	result := process.Wait().WantStatus(0).WantStderr("in doubt (the commit outcome is unknown): 1", "of 1 commits in doubt, 1 had happened")
	run := onlyRecording(t, result.Stdout)
	if run.count(stream.Connection) != 1 || len(run.eventsOf(stream.EventCommitUnknown)) != 1 || db.Int("select count(*) from pgbench_history") != 1 {
		t.Errorf("want one failure, marked, that left one row: %s", result)
	}
}

func TestALossInsideATransactionIsNotInDoubt(t *testing.T) {
	t.Parallel()
	const script = "begin;\nselect pg_terminate_backend(pg_backend_pid());\ncommit;"
	db := emptyDB(t)
	result := scripted(t, db, script, "-t 3 --reconnect").MustRun().WantStderr("number of connection failures: 3 ")
	if strings.Contains(result.Stderr, "in doubt") {
		t.Errorf("nothing can have committed: %s", result)
	}
	scripted(t, db, script, "-t 3").Run().WantStatus(2).WantStderr("client 0 script 0 aborted")
}

func TestAServerThatStaysAwayAbortsTheRun(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	refuse := "update pg_database set datallowconn = false where datname = current_database();\nselect pg_terminate_backend(pg_backend_pid());"
	scripted(t, db, refuse, "-T 2 --reconnect").Run().WantStatus(2).WantStderr("had not ended after", "the server had not come back")
}
