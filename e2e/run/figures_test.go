package run

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestStarvedClientsDoNotDiluteTheRate(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	pooler := db.StartPgBouncer(harness.Require(t, "pgbouncer", "pgbouncer"), "pool_mode = session", "default_pool_size = 1")
	const starved = "3 of 4 clients never got an answer"
	for _, plan := range []string{"", "--repeat 2"} {
		result := scripted(t, db, "select pg_sleep(0.01);", "-c 4 -T 1 --grace 2 "+plan, pooler).Run().WantStatus(2)
		if table := harness.Command(t, "bench-agg", "--by", "client").Stdin(result.Stdout).Run().WantStdout("# also: timeout=3"); strings.Count(table.Stdout, "# also") != 1 {
			t.Errorf("want the time-outs named once: %s", table)
		}
		archive := harness.Command(t, "bench-agg", "--format", "stream").Stdin(result.Stdout).Run().Stdout
		for _, log := range []string{result.Stdout, archive} {
			summary := harness.Command(t, "bench-agg", "--format", "json").Stdin(log).Run().WantStatus(2)
			var sum struct{ TPS, Secs, Failed float64 }
			pgtest.Must(t, json.NewDecoder(strings.NewReader(summary.Stdout)).Decode(&sum))
			want := fmt.Sprintf(" %.1f ", sum.TPS)
			if plan == "" {
				want = fmt.Sprintf("tps = %.2f", float64(int(sum.TPS*100))/100)
			}
			if sum.Secs >= 3 || sum.Failed != 3 || !strings.Contains(result.Stderr, want) ||
				strings.Count(result.Stderr, starved) != 1 || !strings.Contains(summary.Stdout, starved) {
				t.Errorf("want one rate, without the grace period, and one warning:\n%s\n%s", result, summary)
			}
		}
	}
}

func TestConnectingIsAStepAndThePercentilesSaySo(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	for line, note := range map[string]string{"-C": "without connection time", "-C -r -R 1000": "including connection time"} {
		result := scripted(t, db, "select 1;", "-t 3 "+line).MustRun().WantStderr(" ms ("+note+")", "\nconnection time p50 = ")
		steps := harness.Command(t, "bench-agg", "--by", "step").Stdin(result.Stdout).MustRun().WantStdout("latencies " + note)
		if !regexp.MustCompile(`(?m)total +\S+ +3 .* connect$`).MatchString(steps.Stdout) {
			t.Errorf("want three samples of connecting: %s", steps)
		}
	}
}

func TestRepeatsHaveATableOfCommands(t *testing.T) {
	t.Parallel()
	result := scripted(t, emptyDB(t), "select pg_sleep(0.02);", "-t 2 -r -c 1,2 --repeat 2").MustRun().WantStderr("for clients=1:", "for clients=2:")
	rows := regexp.MustCompile(`(?m)^ +(\S+) .* 1: select pg_sleep`).FindAllStringSubmatch(result.Stderr, -1)
	for _, row := range rows {
		if mean, _ := strconv.ParseFloat(row[1], 64); mean < 20 {
			t.Errorf("a mean of %s ms: %s", row[1], result)
		}
	}
	if len(rows) != 2 {
		t.Errorf("want the command once for each configuration: %s", result)
	}
}

func TestInitialConnectionTimeOutlastsAWarmUp(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec(`create function dawdle() returns event_trigger language plpgsql as 'begin perform pg_sleep(0.05); end';
		create event trigger dawdle on login execute function dawdle()`)
	result := scripted(t, db, `\sleep 10 ms`, "-c 2 -t 1 --warmup 50ms").MustRun()
	_, figure, _ := strings.Cut(result.Stderr, "initial connection time = ")
	var milliseconds float64
	if _, err := fmt.Sscan(figure, &milliseconds); err != nil || milliseconds < 100 {
		t.Errorf("two logins take 100 ms: %s", result)
	}
}

func TestARestartpointIsAnEventAndASkippedCheckpointIsNone(t *testing.T) {
	t.Parallel()
	primary := pgtest.New(t, pgtest.Options{Version: pgtest.Latest})
	standby := primary.NewStandby(t).DB(t, "postgres")
	process := scripted(t, standby, `\sleep 100 ms`, "-T 600 --probe server").Start()
	process.WaitForStdout("checkpoints_total")
	db := primary.DB(t, "postgres")
	db.Exec("create table t as select 1 n")
	db.Exec("checkpoint")
	standby.WaitFor("select pg_last_wal_replay_lsn() > '" + db.Text("select checkpoint_lsn from pg_control_checkpoint()") + "'")
	standby.Exec("checkpoint")
	process.WaitForStdout(`"kind":"checkpoint"`)
	process.WaitForStdout(`"checkpoints_total":1,`)
	standby.Exec("checkpoint") // skipped, as the primary has made no other
	if result := stop(process); len(onlyRecording(t, result.Stdout).eventsOf(stream.EventCheckpoint)) != 1 {
		t.Errorf("want one event: %s", result)
	}
}
