package run

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// asTask gives a command --shard auto, and what srun gives one of its tasks.
func asTask(t *testing.T, db *pgtest.DB, index, count int, script, line string, more ...string) *harness.Cmd {
	t.Helper()
	return scripted(t, db, script, "--shard auto "+line, more...).
		Env(fmt.Sprint("SLURM_PROCID=", index), fmt.Sprint("SLURM_NTASKS=", count), "SLURM_JOB_ID="+db.Name)
}

// together runs two shards that meet, to a good end.
func together(shard func(index int) *harness.Cmd) [2]harness.Result {
	first, second := shard(0).Start(), shard(1).Start()
	return [2]harness.Result{first.Wait().WantStatus(0), second.Wait().WantStatus(0)}
}

func merge(t *testing.T, shards ...harness.Result) harness.Result {
	t.Helper()
	var logs []string
	for _, shard := range shards {
		logs = append(logs, harness.WriteFile(t, "log", shard.Stdout))
	}
	return harness.Command(t, "bench-agg", logs...).Run()
}

func hostname(t *testing.T) string {
	name, err := os.Hostname()
	pgtest.Must(t, err)
	return name
}

// skewedClock returns a setting under which a session finds the server's clock so far ahead.
func skewedClock(db *pgtest.DB, interval string) string {
	db.Exec(`create schema skewed; create function skewed.clock_timestamp() returns timestamptz
		return pg_catalog.clock_timestamp() + interval '` + interval + `'`)
	return "PGOPTIONS=-c search_path=skewed,pg_catalog,public"
}

// Only the second shard is slow, so the first would run ahead if it did not wait.
const logSlowly = `\if :client_id % 2 = 1
	\sleep 150 ms
	\endif
	insert into log values (:client_id, :default_seed);`

func TestShardsSweepClientsInStep(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table log (client int, seed bigint, position serial)")
	shards := together(func(index int) *harness.Cmd {
		return asTask(t, db, index, 2, logSlowly, "-c 2,5 -t 1")
	})
	const byRun = "select string_agg(client::text, ',' order by client) from log group by position > 2 order by position > 2"
	if got := db.Text(byRun); got != "0,1\n0,1,2,3,4" || db.Int("select count(distinct seed) from log") != 1 {
		t.Errorf("want each run's clients numbered from 0, with one seed; got\n%s", db.Text("table log"))
	}
	merge(t, shards[:]...).WantStatus(0).WantStdout("# run slurm-"+db.Name+" ", "# run slurm-"+db.Name+"-2 ")
}

func TestOneShardRunsBeforeEachWhileTheOthersKeepAway(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	template := db.Clone(t)
	template.Exec("create table log (client int, seed bigint)")
	db.Exec("create table log ()")
	// Dropping a database fails while another session is in it.
	command := fmt.Sprintf(`psql -XAt -c "select 'rows: ' || count(*) from log" &&
		psql -Xq -d postgres -c 'drop database %s' -c 'create database %[1]s template %s'`, db.Name, template.Name)
	shards := together(func(index int) *harness.Cmd {
		return asTask(t, db, index, 2, logSlowly, "-c 2 -t 2 --repeat 2", "--before-each", command).Env(withPsql(t))
	})
	shards[0].WantStderr("rows: 0\n", "rows: 4\n")
	if strings.Contains(shards[1].Stderr, "rows: ") || db.Int("select count(*) from log") != 4 {
		t.Errorf("want the command run by the first shard alone, between the runs:\n%v", shards[1])
	}
	merge(t, shards[:]...).WantStatus(0)
}

func TestShardsNameTheOneThatIsMissing(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	const want = "shard 0, 2 of 3 shards, numbered from 0, did not come within 0.5 s"
	alone := asTask(t, db, 1, 3, "select 1", "-c 3 --shard-wait 0.5").Run().WantStatus(2).WantStderr(want)
	merge(t, alone).WantStatus(1).WantStderr("no run")
}

func TestALateShardIsNamed(t *testing.T) {
	t.Parallel()
	db, name := emptyDB(t), "shard 1 on "+hostname(t)
	ago := func(d time.Duration) harness.Result {
		return asTask(t, db, 1, 2, "select 1", "-c 2 --start-at", time.Now().Add(-d).Format(time.RFC3339Nano)).Run()
	}
	ago(time.Minute).WantStatus(2).WantStderr(name + " is late")
	if late := ago(600*time.Millisecond).WantStatus(2).WantStderr(name, "late"); late.Stdout != "" { // unless it was too late to begin
		merge(t, late).WantStatus(2).WantStderr("began without " + name)
	}
}

func TestATimetablesShardWarnsOfItsClock(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	skewed := skewedClock(db, "90 s")
	shards := harness.RunShards(t, func() []*harness.Cmd {
		return []*harness.Cmd{asTask(t, db, 0, 2, "select 1", "-c 2"), asTask(t, db, 1, 2, "select 1", "-c 2").Env(skewed)}
	})
	for i, want := range []int64{0, -90e6} {
		run := onlyRecording(t, shards[i].WantStatus(0).Stdout)
		if off := run.Clock.OffsetMicros - want; max(off, -off) > run.Clock.UncertaintyMicros+2 || strings.Contains(shards[i].Stderr, "clock") != (i == 1) {
			t.Errorf("want an offset of %d, got %+v\n%v", want, run.Clock, shards[i])
		}
	}
	if merged := merge(t, shards...).WantStatus(0); !strings.Contains(merged.Stdout+merged.Stderr, "the clock of shard 1 on "+hostname(t)) {
		t.Error(merged)
	}
}

func TestShardsThatMeetAllowForTheirClocks(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table log (client int, at timestamptz)")
	// To the second shard the server seems a second behind, and so must the start.
	skewed := []string{"PGOPTIONS=", skewedClock(db, "-1 s")}
	shards := together(func(index int) *harness.Cmd {
		return asTask(t, db, index, 2, "insert into log values (:client_id, pg_catalog.clock_timestamp())", "-c 2 -t 1").Env(skewed[index])
	})
	first, second := onlyRecording(t, shards[0].Stdout), onlyRecording(t, shards[1].Stdout)
	after := db.Int("select (extract(epoch from at) * 1e6)::bigint from log where client = 1") - first.StartMicros
	if least := 1e6 - first.Clock.UncertaintyMicros - second.Clock.UncertaintyMicros - 4; first.StartMicros != second.StartMicros || after < least {
		t.Errorf("starts at %d and %d; the second shard began %d µs after the first", first.StartMicros, second.StartMicros, after)
	}
}

func TestShardsMeetBehindAPoolerWithoutPrivileges(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec(fmt.Sprintf("create role %s; alter database %[1]s set role = %[1]s", db.Name))
	pooler := db.StartPgBouncer(harness.Require(t, "pgbouncer", "pgbouncer"), "default_pool_size = 2")
	shards := together(func(index int) *harness.Cmd { return asTask(t, db, index, 2, "select 1", "-c 4 -t 2", pooler) })
	merge(t, shards[:]...).WantStatus(0)
	db.WaitFor("select count(*) = 0 from pg_stat_activity where datname = current_database() and application_name like 'bench-run %'")
}

func TestShardsThatWereGivenDifferentWorkAreRefused(t *testing.T) {
	t.Parallel()
	db, other := emptyDB(t), emptyDB(t)
	db.Exec("create table log ()")
	const script = "insert into log default values;"
	for _, test := range []struct{ script, options, want string }{
		{script + "select 1;", "", "different scripts,"},
		{script, "-D n=2", "different variables,"},
		{script, other.Name, "different targets,"},
		{script, "--set work_mem=8MB", "different targets,"},
		{script, "-R 50", "different load options,"},
	} {
		first := asTask(t, db, 0, 2, script, "-c 2 -t 1 -D n=1").Start()
		second := asTask(t, db, 1, 2, test.script, "-c 2 -t 1 -D n=1", strings.Fields(test.options)...).Start()
		first.Wait().WantStatus(1).WantStderr("shards 0 and 1 were given " + test.want)
		second.Wait().WantStatus(1).WantStderr("shards 0 and 1 were given " + test.want)
	}
	if rows := db.Int("select count(*) from log"); rows != 0 {
		t.Errorf("%d transactions ran", rows)
	}
}

func TestATimetablesShardsMayDifferInTheirDatabaseAlone(t *testing.T) {
	t.Parallel()
	db, other := emptyDB(t), emptyDB(t)
	const options = "-c 2 -t 1 --run-id both"
	shards := harness.RunShards(t, func() []*harness.Cmd {
		return []*harness.Cmd{
			asTask(t, db, 0, 2, "select 1", options),
			asTask(t, other, 1, 2, "select 1", options),
			asTask(t, other, 1, 2, "select 2", options),
		}
	})
	merge(t, shards[0], shards[1]).WantStatus(0)
	if merged := merge(t, shards[0], shards[2]).WantStderr("scripts"); merged.Status == 0 {
		t.Error(merged)
	}
}

func TestMoreShardsThanAPoolHasConnections(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	pooler := db.StartPgBouncer(harness.Require(t, "pgbouncer", "pgbouncer"), "default_pool_size = 2")
	var shards []*harness.Process
	for index := range 3 {
		shards = append(shards, asTask(t, db, index, 3, "select 1", "-c 3 --shard-wait 1", pooler).Start())
	}
	for _, shard := range shards {
		shard.Wait().WantStatus(2).WantStderr("the pooler has too few", "at least 3 connections")
	}
}
