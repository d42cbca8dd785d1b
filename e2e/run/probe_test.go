package run

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// stop interrupts a run that has shown what it should, and returns its stream.
func stop(process *harness.Process) harness.Result {
	process.Signal(syscall.SIGINT)
	return process.Wait().WantStatus(2)
}

func TestTheServerProbeOnEachVersion(t *testing.T) {
	t.Parallel()
	for _, version := range []pgtest.Version{13, pgtest.Oldest, pgtest.Latest} {
		t.Run(version.String(), func(t *testing.T) {
			t.Parallel()
			db := pgtest.New(t, pgtest.Options{Version: version,
				Settings: map[string]string{"work_mem": "7MB", "archive_command": "'send --password hunter2'"}}).NewDB(t)
			db.Exec("create table t (n int)")
			process := scripted(t, db, "insert into t select 1 from pg_sleep(0.05);", "-c 2 -T 600 --probe all").Start()
			process.WaitForStdout("active_sessions:Timeout/PgSleep")
			if version == 13 { // Its counts pass through a collector, and come later than the event.
				earlier := db.Int("select checkpoints_req from pg_stat_bgwriter")
				db.Exec("checkpoint")
				db.WaitFor(fmt.Sprint("select checkpoints_req > ", earlier, " from pg_stat_bgwriter"))
			} else {
				db.Exec("checkpoint")
			}
			process.WaitForStdout(`"kind":"checkpoint"`)
			result := stop(process)
			run := onlyRecording(t, result.Stdout)
			for _, name := range []string{"commits_total", "wal_bytes_total", "checkpoints_total", "buffer_hits_total"} {
				if values := run.metric(name); len(values) < 2 || !slices.IsSorted(values) || values[0] == values[len(values)-1] {
					t.Errorf("%s is %v; want it to rise", name, values)
				}
			}
			result.WantStdout("buffer_reads_total", "autovacuum_workers", "autovacuums_total", `"source":"host"`, `"server.work_mem":"7MB"`)
			if strings.Contains(result.Stderr, "probe") || strings.Contains(result.Stdout, "hunter2") {
				t.Errorf("a warning or a password: %s", result)
			}
		})
	}
}

func TestAMissingPrivilegeOrViewCostsOneWarning(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create role modest login; revoke select on pg_stat_checkpointer from public")
	result := scripted(t, db, `\sleep 100 ms`, "-T 2 --probe server -U modest").MustRun().
		WantStderr("grant pg_monitor to modest", "goes without checkpoints")
	if run := onlyRecording(t, result.Stdout); strings.Count(result.Stderr, "warning") != 2 || len(run.metric("wal_bytes_total")) < 2 {
		t.Errorf("want two warnings and the other metrics: %s", result)
	}
}

func TestReplicationLagReachesTheStreamAndTheReport(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, Settings: map[string]string{"wal_level": "logical"}})
	publisher, subscriber := server.NewDB(t), server.NewDB(t)
	publisher.Exec("create table t (filler text); create publication everything for table t")
	publisher.Exec("select pg_create_logical_replication_slot('reports', 'pgoutput')")
	subscriber.Exec("create table t (filler text)")
	subscriber.Exec(fmt.Sprintf("create subscription reports connection '%s' publication everything with (create_slot = false, copy_data = false)",
		strings.ReplaceAll(publisher.ConnInfo(), "'", "''")))
	publisher.Exec("insert into t values ('first')")
	subscriber.WaitFor("select count(*) = 1 from t")
	server.NewStandby(t).DB(t, publisher.Name).Exec("select pg_wal_replay_pause()")
	_, err := subscriber.Connect().Exec(t.Context(), "begin; lock table t").ReadAll()
	pgtest.Must(t, err)

	const rows, width = 200, 1000
	result := scripted(t, publisher, fmt.Sprintf("insert into t values (repeat('x', %d));", width), fmt.Sprint("-R 100 --probe server -t ", rows)).MustRun()
	run := onlyRecording(t, result.Stdout)
	for _, name := range []string{"replication_lag_bytes:reports", "replication_lag_bytes:walreceiver"} {
		if lag := run.metric(name); len(lag) < 2 || lag[len(lag)-1] < rows*width {
			t.Errorf("%s is %v, with %d bytes held back", name, lag, rows*width)
		}
	}
	harness.Shell(t, "bench-plot -o report.html; cat report.html").Dir(t.TempDir()).Stdin(result.Stdout).MustRun().
		WantStdout("replication lag", "reports")
}
