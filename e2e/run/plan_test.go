package run

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// noteSession is a script that leaves a row for each transaction in the table of withSessions.
const noteSession = "insert into sessions select pg_backend_pid() from pg_sleep(0.02);"

func withSessions(t *testing.T) *pgtest.DB {
	db := emptyDB(t)
	db.Exec("create table sessions (pid int)")
	return db
}

func TestWarmUpStaysOutOfTheTotals(t *testing.T) {
	t.Parallel()
	db := withSessions(t)
	// The rate is an overload, so the warm-up ends with a backlog of seconds.
	result := scripted(t, db, noteSession, "-c 2 -t 5 -R 10000 --warmup 3").MustRun().WantStderr("processed: 10/10")
	runs := recordings(t, result.Stdout)
	if len(runs) != 2 || runs[0].Phase != stream.PhaseWarmup || runs[1].Phase != stream.PhaseRun {
		t.Fatalf("want a warm-up and a run: %s", result)
	}
	for _, transaction := range runs[1].transactions {
		if due := transaction.EndMicros - transaction.Latency.Microseconds(); due < runs[1].StartMicros-1 {
			t.Errorf("%+v was due before the run began", transaction)
		}
	}
	if got, want := db.Text("select count(distinct pid), count(*) from sessions"), fmt.Sprint("2|", runs[0].count(stream.OK)+10); got != want {
		t.Errorf("sessions and transactions: %s, want %s", got, want)
	}
	if got := total(t, harness.Command(t, "bench-agg", "--format", "json").Stdin(result.Stdout).MustRun().Stdout); got.OK != 10 {
		t.Errorf("bench-agg counts %d", got.OK)
	}
}

func TestASweepIsLabelledRunsOnTheSameConnections(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		db := withSessions(t)
		result := scripted(t, db, noteSession, "-c 1,3 -j 2 -T 1 -M prepared --repeat 2").Env(driver).MustRun()
		var steps []string
		for _, run := range recordings(t, result.Stdout) {
			clients := map[int]bool{}
			for _, transaction := range run.transactions {
				clients[transaction.Client] = true
			}
			steps = append(steps, fmt.Sprint(run.Labels, len(clients)))
		}
		want := []string{"map[clients:1 repeat:1] 1", "map[clients:3 repeat:1] 3", "map[clients:3 repeat:2] 3", "map[clients:1 repeat:2] 1"}
		if sessions := db.Int("select count(distinct pid) from sessions"); !slices.Equal(steps, want) || sessions != 3 {
			t.Errorf("steps %q on %d sessions", steps, sessions)
		}
		var counted int64
		for _, row := range regexp.MustCompile(`(?m)^ +[13] +- +(?:\S+ +){3}2 +([\d.]+) `).FindAllStringSubmatch(result.Stderr, -1) {
			median, _ := strconv.ParseFloat(row[1], 64)
			counted += int64(2 * median) // of two runs
		}
		if rows := db.Int("select count(*) from sessions"); counted != rows {
			t.Errorf("the table has %d transactions, the server %d: %s", counted, rows, result)
		}
	})
}

func TestBenchPlotDrawsARateSweep(t *testing.T) {
	t.Parallel()
	harness.Shell(t, "echo 'select 1' | bench-run -n -f - -R 50,100 -T 1 | bench-plot -o sweep.html; cat sweep.html").
		Dir(t.TempDir()).Env(emptyDB(t).Env()...).MustRun().WantStdout("offered rate")
}

// A busy machine lowers the capacity, so the answer is held to the trials and
// to a ceiling. How close it comes is tested on a simulated queue.
func TestASearchAnswersFromItsTrials(t *testing.T) {
	t.Parallel()
	const ceiling = 80 / 0.05                                            // each client is a server that takes at least 50 ms
	db := pgtest.New(t, pgtest.Options{Version: pgtest.Latest}).NewDB(t) // for its 100 connections
	result := scripted(t, db, `\sleep 50 ms`, "-c 80 -T 1 --find-rate p50<1m").Timeout(5 * time.Minute).MustRun()
	var answer *stream.Capacity
	passed, failed := map[float64]int{}, map[float64]int{} // by rate
	trials := recordings(t, result.Stdout)
	for i, run := range trials {
		answers, verdicts := run.eventsOf(stream.EventCapacity), run.eventsOf(stream.EventTrial)
		if run.Labels["trial"] != strconv.Itoa(i+1) || len(verdicts) != 1 || (len(answers) == 1) != (i == len(trials)-1) {
			t.Fatalf("run %d has the labels %v, %d verdicts and %d answers", i+1, run.Labels, len(verdicts), len(answers))
		}
		rate, _ := strconv.ParseFloat(run.Labels["rate"], 64) // 0 in the closed loop
		if verdicts[0].Trial.Passed {
			passed[rate]++
		} else {
			failed[rate]++
		}
		if len(answers) == 1 {
			answer = answers[0].Capacity
		}
	}
	found := answer.Rate
	if passed[found] < 2 || failed[answer.Failing] < 2 || answer.Failing <= found || answer.Failing > 1.05*found || found > 1.15*ceiling {
		t.Errorf("want a narrow bracket below %v tps, with two trials at each end: %s", ceiling, result.Stderr)
	}
	result.WantStderr(fmt.Sprintf("capacity: %v tps meets", found), fmt.Sprintf("%v tps does not", answer.Failing))

	page := harness.Command(t, "bench-plot", "--format=html").Stdin(result.Stdout).MustRun().WantStdout(">p50 limit<").Stdout
	if headline := fmt.Sprintf(`<dt>Capacity</dt><dd class="value">%v`, found); !strings.Contains(strings.ReplaceAll(page, ",", ""), headline) {
		t.Errorf("the report lacks %s", headline)
	}
}

func TestASearchWithoutAnAnswerFails(t *testing.T) {
	t.Parallel()
	scripted(t, emptyDB(t), `\sleep 10 ms`, "-T 1 -R 40 --find-rate p50<1ms").Run().WantStatus(3).WantStderr("no rate meets p50<1ms")
}

func TestShardsMakeOneRun(t *testing.T) {
	t.Parallel()
	var db *pgtest.DB
	shards := harness.RunShards(t, func() []*harness.Cmd {
		const line = "-c 5 -R 100 -T 2 --random-seed 1 --run-id night --shard"
		db = loaded(t, pgtest.Shared(t, pgtest.Latest))
		return []*harness.Cmd{benchRun(t, db, line, "0/2"), benchRun(t, db, line, "1/2")}
	})
	var logs []string
	for i, result := range shards {
		result.WantStatus(0)
		if strings.Contains(result.Stderr, "vacuum") != (i == 0) {
			t.Errorf("only the first shard vacuums: %s", result)
		}
		for _, transaction := range onlyRecording(t, result.Stdout).transactions {
			if (transaction.Client < 3) != (i == 0) {
				t.Fatalf("shard %d ran client %d", i, transaction.Client)
			}
		}
		logs = append(logs, harness.WriteFile(t, "log", result.Stdout))
	}
	commits := total(t, harness.Command(t, "bench-agg", logs[0], logs[1], "--format", "json").MustRun().Stdout).OK
	wantBooksBalance(t, db, commits)
	if distinct := db.Int("select count(distinct (aid, delta)) from pgbench_history"); distinct != commits || commits > 260 {
		t.Errorf("%d commits, %d of them distinct; want about 200, from disjoint random numbers", commits, distinct)
	}
	harness.Command(t, "bench-agg", logs[0]).Run().WantStatus(2).WantStderr("shard")
}
