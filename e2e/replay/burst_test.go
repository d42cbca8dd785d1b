package replay

import (
	"testing"
	"time"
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
