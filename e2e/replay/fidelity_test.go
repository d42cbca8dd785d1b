package replay

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const duplicate = `duplicate key value violates unique constraint "orders_ref_key"`

func TestAnErrorThatTheLogHadIsNoFailure(t *testing.T) {
	t.Parallel()
	db := newDB(t, shopSchema)
	var log serverLog
	log.run(1, "insert into orders (ref) values ('a')")
	log.fail(2, "insert into orders (ref) values ('a')", duplicate)
	log.run(2, "update stock set n = 0 where id = 99", "alter system set work_mem = '1MB'")
	got, run := replayFaithfully(t, db, log.capture(t))
	if got.OK != 3 || got.Unmatched != 1 || got.LeftOut != 25 {
		t.Errorf("%+v", got)
	}
	run.WantStderr("1 failed as in the log", "UPDATE stock: 1 of 1", "lacks 1 of the log's 4 statements (25%)")
}

func TestAnErrorThatStaysAwayLowersTheFidelity(t *testing.T) {
	t.Parallel()
	var log serverLog
	log.run(1, "select 1")
	log.fail(1, "insert into orders (ref) values ('a')", duplicate)
	run := replayCommand(t, newDB(t, shopSchema), log.capture(t), "--in-place").Run().WantStatus(3).WantStderr("1 succeeded that had failed")
	if got := totalsOf(t, run)[0]; got.Fidelity != 50 || got.Failed != 0 {
		t.Errorf("%+v", got)
	}
}

func TestACopyFromTheWrongMomentIsInvalid(t *testing.T) {
	t.Parallel()
	before := newDB(t, shopSchema)
	after := newDB(t, shopSchema+"insert into orders (ref) values ('secret1')")
	var log serverLog
	for i := range 10 {
		log.run(1, fmt.Sprintf("insert into orders (ref) values ('secret%d')", i))
	}
	log.run(1, "alter system set work_mem = '1MB'")
	folder := log.capture(t)
	run := replayCommand(t, before, folder, "--speed", "max", "--target", "before="+before.URL(), "--target", "after="+after.URL()).Run()
	run.WantStatus(3).WantStderr("only 90.0% of the transactions", "a copy from the wrong moment")
	if strings.Contains(run.Stdout, "secret") {
		t.Errorf("the stream has the log's values:\n%s", run.Stdout)
	}
	compared := harness.Command(t, "bench-agg", "--compare", "target").Stdin(run.Stdout).Run().WantStatus(3).WantStdout("invalid")
	if !strings.Contains(compared.Stdout+compared.Stderr, "lacks 1 of the log's 11 statements") {
		t.Errorf("the comparison does not repeat what was left out: %s", compared)
	}

	search := replayCommand(t, after, folder, "--find-rate", "p50<1s").Run().WantStatus(3).WantStderr("a copy from the wrong moment")
	if trials := len(totalsOf(t, search)); trials != 1 {
		t.Errorf("the search made %d trials", trials)
	}
}

// A real log has a few statements that no copy can run, such as a monitor's.
func TestARareShapeThatFailsEverywhereSpoilsNothing(t *testing.T) {
	t.Parallel()
	lacking := newDB(t, "")
	var log serverLog
	for range 3 {
		log.run(1, "select * from monitored")
		for range 110 {
			log.run(1, "select 1")
		}
	}
	folder := log.capture(t, "--read-only")
	compareWith := func(other *pgtest.DB) harness.Result {
		run := replayCommand(t, lacking, folder, "--in-place", "--speed", "max", "--target", "a="+lacking.URL(), "--target", "b="+other.URL()).MustRun()
		return harness.Command(t, "bench-agg", "--compare", "target").Stdin(run.Stdout).MustRun()
	}
	if alike := compareWith(lacking); strings.Contains(alike.Stdout, "verdict invalid") {
		t.Errorf("under 1%% failed, on both sides: %s", alike)
	}
	compareWith(newDB(t, "create table monitored ()")).WantStdout("verdict invalid", "failed all 3 times with target=a")

	search := replayCommand(t, lacking, folder, "--in-place", "--speed", "512", "--find-rate", "p50<1h").Run()
	if strings.Contains(search.Stderr, "no rate cures") || len(totalsOf(t, search)) < 2 {
		t.Errorf("the search gave up: %s", search)
	}
}

func TestTransactionsAreNamedByShape(t *testing.T) {
	t.Parallel()
	var log serverLog
	log.run(1, "select n from stock where id = 1", "select n from stock where id = 2", "update stock set n = 0 where id = 1")
	_, run := replayFaithfully(t, newDB(t, shopSchema), log.capture(t))
	counts := map[string]int{}
	for _, got := range totalsOf(t, run, "--by", "name") {
		counts[got.Name] = got.OK
	}
	if counts["select-stock"] != 2 || counts["update-stock"] != 1 {
		t.Errorf("%v", counts)
	}
}

func TestAVariedSettingHoldsAgainstTheLogs(t *testing.T) {
	t.Parallel()
	db := newDB(t, "create table seen (value text)")
	const note = "insert into seen values (current_setting('work_mem'))"
	var log serverLog
	log.run(1, "SET Work_Mem = '8MB'", note, "begin", "select set_config('work_mem', '9MB', true)", note, "commit")
	replayCommand(t, db, log.capture(t), "--in-place", "--vary", "work_mem=5MB,6MB").MustRun().WantStderr("the log sets work_mem")
	wantRows(t, db, "select value from seen", "5MB\n5MB\n6MB\n6MB")
}

// One session needs 25 ms for what the log has every 100 ms, so it cannot go more than four times as fast.
func TestHeadroomThatTheSessionsLimit(t *testing.T) {
	t.Parallel()
	var log serverLog
	for range 12 {
		log.wait(97 * time.Millisecond)
		log.run(1, "select pg_sleep(0.025)")
	}
	run := replayCommand(t, newDB(t, ""), log.capture(t, "--read-only"), "--in-place", "--speed", "4", "--find-rate", "p50<100ms").MustRun()
	run.WantStderr("times the logged traffic", "transactions a second", "lower bound").WantStdout(`"session_bound":true`, `"speed":"4"`)
	if lines := strings.Count(run.Stderr, "fidelity"); lines != 1 {
		t.Errorf("%d lines give the fidelity: %s", lines, run)
	}
	harness.Command(t, "bench-agg").Stdin(run.Stdout).MustRun().WantStdout("times the logged traffic", "lower bound")
}

// The log's times fix the throughput, so only the latency can tell two servers apart.
func TestAPacedReplayIsJudgedByItsLatency(t *testing.T) {
	t.Parallel()
	db := newDB(t, "")
	var log serverLog
	log.run(1, "select pg_sleep(current_setting('shop.delay')::float)")
	log.wait(300 * time.Millisecond)
	log.run(1, "select 1")
	run := replayCommand(t, db, log.capture(t), "--in-place", "--vary", "shop.delay=0.02,0.2").MustRun()
	harness.Command(t, "bench-agg", "--compare", "shop.delay").Stdin(run.Stdout).MustRun().WantStdout("verdict worse: mean")
}
