//go:build cluster && linux

package cluster

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const slurmConf = `ClusterName=benchpipe
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=%[1]s
SlurmdUser=%[1]s
SlurmctldPort=%[3]d
SlurmdPort=%[4]d
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
StateSaveLocation=%[2]s
SlurmdSpoolDir=%[2]s
SlurmctldPidFile=%[2]s/slurmctld.pid
SlurmdPidFile=%[2]s/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=load Nodes=localhost Default=YES
`

// startSlurm returns the setting that leads to a new cluster of one node.
func startSlurm(t *testing.T) string {
	me, err := user.Current()
	pgtest.Must(t, err)
	conf := "SLURM_CONF=" + harness.WriteFile(t, "slurm.conf", fmt.Sprintf(slurmConf, me.Username, t.TempDir(), pgtest.MustFreePort(t), pgtest.MustFreePort(t)))
	for _, name := range []string{"slurmctld", "slurmd"} {
		daemon(t, name, harness.Command(t, harness.Require(t, name, name), "-D").Env(conf))
	}
	eventually(t, "idle", func() *harness.Cmd { return harness.Command(t, "sinfo", "--noheader", "--format=%T").Env(conf) })
	return conf
}

func TestSlurm(t *testing.T) {
	conf, db := startSlurm(t), loaded(t)
	// srun runs a line of the shell in two tasks, as the manual does, and returns their logs.
	srun := func(t *testing.T, line string) (result harness.Result, logs []string) {
		dir := t.TempDir()
		result = harness.Shell(t, "srun -n 2 --output shard%t.log --error shard%t.err "+line+" || { status=$?; cat shard*.err >&2; exit $status; }").
			Dir(dir).Env(db.Env()...).Env(conf, "PSQL="+filepath.Join(db.Server.BinDir, "psql")).Run()
		return result, []string{filepath.Join(dir, "shard0.log"), filepath.Join(dir, "shard1.log")}
	}

	t.Run("one run", func(t *testing.T) {
		result, logs := srun(t, "bench-run --shard auto -c 5 -T 2")
		result.WantStatus(0)
		merged := totals(t, logs...)
		wantServersCount(t, db, "pgbench_history", 1, merged)
		if !regexp.MustCompile(`^slurm-\d+\.0$`).MatchString(merged[0].Run) {
			t.Errorf("the run is called %s", merged[0].Run)
		}
		harness.Command(t, "bench-agg", logs[0]).Run().WantStatus(2).WantStderr("lacks shard 1")
	})

	for name, c := range map[string]struct {
		options string
		runs    int
	}{
		"sweep":      {"-c 2,5 -R 100,200 -T 1", 4},
		"shape":      {"-c 4 --shape 1s@0..400,1s@100", 1},
		"experiment": {`-c 4 -t 50 --repeat 2 --vary work_mem=1MB,8MB --before-each '$PSQL -c "vacuum full pgbench_tellers"'`, 4},
	} {
		t.Run(name, func(t *testing.T) {
			db.Exec("truncate pgbench_history")
			result, logs := srun(t, "bench-run --shard auto -n "+c.options)
			result.WantStatus(0)
			wantServersCount(t, db, "pgbench_history", c.runs, totals(t, logs...))
		})
	}

	t.Run("suite", func(t *testing.T) {
		harness.Command(t, "bench-init", "--suite", "tpcc-like").Env(db.Env()...).MustRun()
		const payments = "select count(*) from tpcc_history"
		before := db.Int(payments)
		result, logs := srun(t, "bench-run --shard auto --suite tpcc-like -c 4 -T 2 --check")
		result.WantStatus(0)
		wantServersCount(t, db, fmt.Sprintf("(select from tpcc_history offset %d)", before), 1, totals(t, append(logs, "--where=name=payment")...))
	})

	t.Run("bench-kv", func(t *testing.T) {
		result, logs := srun(t, "bench-kv --shard auto --start-at $(($(date +%s) + 8)) --threads 3 --ops 1000 --users 100 --items 100 mixed")
		result.WantStatus(0)
		if merged := totals(t, logs...); len(merged) != 1 || merged[0].OK != 1000 {
			t.Errorf("want one run of 1000 units, got %+v", merged)
		}
	})

	t.Run("a task that never comes", func(t *testing.T) {
		result, logs := srun(t, `sh -c '[ $SLURM_PROCID = 1 ] || exec bench-run --shard auto --shard-wait 1 -n -c 2 -T 1'`)
		result.WantStatus(2).WantStderr("shard 1 of 2 shards, numbered from 0, did not come")
		if log, err := os.ReadFile(logs[0]); err != nil || strings.Contains(string(log), "\tok\t") {
			t.Errorf("shard 0 ran alone: %v\n%s", err, log)
		}
	})
}
