package run

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestAHangUpLosesNoTransaction(t *testing.T) {
	t.Parallel()
	db, dir := loaded(t, pgtest.Shared(t, pgtest.Latest)), t.TempDir()
	process := harness.Shell(t, "trap : HUP; bench-run -R 200 -T 600 -l | bench-agg --format json").Env(db.Env()...).Dir(dir).Start()
	db.WaitFor("select count(*) > 20 from pgbench_history")
	process.Signal(syscall.SIGHUP)
	ok := total(t, process.Wait().WantStatus(2).WantStderr("tps = ", "interrupted").Stdout).OK
	wantBooksBalance(t, db, ok)
	logs, _ := filepath.Glob(filepath.Join(dir, "pgbench_log.*"))
	log, err := os.ReadFile(strings.Join(logs, " "))
	pgtest.Must(t, err)
	if lines := int64(strings.Count(string(log), "\n")); lines != ok {
		t.Errorf("the log has %d transactions, and the stream %d", lines, ok)
	}
}

func TestNohupIsHonoured(t *testing.T) {
	t.Parallel()
	harness.Shell(t, `echo '\shell kill -HUP $PPID' | nohup bench-run -n -f - -t 3`).Env(emptyDB(t).Env()...).MustRun().WantStderr("processed: 3/3")
}

func TestAReaderThatStoppedReadingIsGivenUp(t *testing.T) {
	t.Parallel()
	unread, pipe, err := os.Pipe()
	pgtest.Must(t, err)
	defer unread.Close()
	defer pipe.Close()
	process := scripted(t, emptyDB(t), `\set a 1`, "-t 50000 --grace 1").StdoutTo(pipe).Start()
	process.WaitForStderr("tps = ")
	process.Signal(syscall.SIGTERM)
	process.Wait().WantStatus(2).WantStderr("for the reader of standard output", "gave up on its reader")
}

func TestASummaryThatIsLostIsNoSuccess(t *testing.T) {
	t.Parallel()
	env := emptyDB(t).Env()
	const run = "echo 'select 1' | bench-run -n -f - "
	harness.Shell(t, run+"--stream none > /dev/full").Env(env...).Run().WantStatus(2).WantStderr("could not write the summary", "no space left")
	harness.Shell(t, run+"2> /dev/full").Env(env...).Run().WantStatus(2).WantStdout("#end")
	if result := harness.Shell(t, run+"--stream none --repeat 2").Env(env...).StdoutTo(harness.ClosedPipe(t)).Run().WantStatus(2); strings.Contains(result.Stderr, "error") {
		t.Errorf("want no complaint: %s", result)
	}
}

func TestTimeoutSaysThatTheServerHasStopped(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest})
	pidFile, err := os.ReadFile(filepath.Join(server.DataDir(), "postmaster.pid"))
	pgtest.Must(t, err)
	postmaster, _, _ := strings.Cut(string(pidFile), "\n")
	db := server.NewDB(t)
	script := "\\shell kill -STOP " + postmaster + "\n" + freezing(t, db)
	defer harness.Shell(t, `kill -CONT "$1"`, postmaster).MustRun()
	result := scripted(t, db, script, "-t 2 --timeout 1s").Run().WantStatus(2).
		WantStderr("warning: the server stopped answering", "timeout expired", "aborted while establishing connection")
	if run := onlyRecording(t, result.Stdout); run.count(stream.Timeout) != 1 || len(run.eventsOf(stream.EventWarning)) == 0 {
		t.Errorf("want a time-out and a warning in the stream: %s", result)
	}
}
