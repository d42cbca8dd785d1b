package replay

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// At speed 100 the log is due within 4 ms, and its one session needs over 40 ms.
// That meets the objective, but at a tenth of the rate.
func TestAShortTrialMustKeepUpWithItsSpeed(t *testing.T) {
	t.Parallel()
	var log serverLog
	for range 20 {
		log.wait(17 * time.Millisecond)
		log.run(1, "select pg_sleep(0.002)")
	}
	search := replayCommand(t, newDB(t, ""), log.capture(t, "--read-only"), "--in-place", "--speed", "100", "--find-rate", "p50<1h").Run()
	search.WantStderr("trial 1: speed 100 fails: a backlog")
}

// The log has too few transactions for a backlog, so every speed passes. But it needs 8 ms, so
// it never goes 50 times as fast as its 300 ms, nor does over 500 transactions a second.
func TestASearchClaimsOnlyWhatItReached(t *testing.T) {
	t.Parallel()
	var log serverLog
	for range 4 {
		log.wait(97 * time.Millisecond)
		log.run(1, "select pg_sleep(0.002)")
	}
	search := replayCommand(t, newDB(t, ""), log.capture(t, "--read-only"), "--in-place", "--speed", "1024", "--find-rate", "p50<1h").MustRun()
	search.WantStderr("too small for any speed to fail")
	_, answer, _ := strings.Cut(search.Stderr, "capacity: ")
	var speed, rate float64
	if _, err := fmt.Sscanf(answer, "%g times the logged traffic, %g", &speed, &rate); err != nil || speed >= 50 || rate > 500 {
		t.Errorf("%v: %s", err, search)
	}
}

func TestAPacedReplayWarnsOfWholeSeconds(t *testing.T) {
	t.Parallel()
	db := newDB(t, "")
	for _, c := range []struct {
		time  string
		speed string
		warns bool
	}{{"09:00:00", "100", true}, {"09:00:00", "max", false}, {"09:00:00.000", "100", false}} {
		log := strings.Repeat("2030-01-31 "+c.time+" UTC [1] LOG:  statement: select 1\n", 2)
		folder := capture(t, harness.WriteFile(t, "server.log", log))
		run := replayCommand(t, db, folder, "--in-place", "--speed", c.speed).MustRun()
		if strings.Contains(run.Stdout, `"kind":"whole_seconds"`) != c.warns {
			t.Errorf("%+v: %s", c, run)
		}
	}
}
