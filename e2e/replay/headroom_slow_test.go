//go:build slow

package replay

import (
	"strings"
	"testing"
	"time"
)

// The server answers one query at a time, however many sessions ask.
func TestHeadroomThatTheServerLimits(t *testing.T) {
	t.Parallel()
	db := newDB(t, "create function serve() returns void language sql as 'select pg_advisory_xact_lock(1); select pg_sleep(0.025)'")
	var log serverLog
	for session := 1; session <= 12; session++ {
		log.run(session, "set application_name = 'shop'")
	}
	for session := 1; session <= 12; session++ {
		log.wait(97 * time.Millisecond)
		log.run(session, "select serve()")
	}
	run := replayCommand(t, db, log.capture(t, "--read-only"), "--in-place", "--speed", "4", "--find-rate", "max<150ms").MustRun()
	run.WantStderr("times the logged traffic").WantStdout(`"failing_speed":`)
	if strings.Contains(run.Stderr, "lower bound") {
		t.Errorf("the server was the limit: %s", run)
	}
}

// One session's scans take as long at any speed, and keep the server at work all the time.
func TestHeadroomOfAServerThatIsBusyScanning(t *testing.T) {
	t.Parallel()
	db := newDB(t, "create table wide as select generate_series(1, 300000) as n")
	var log serverLog
	for range 12 {
		log.wait(97 * time.Millisecond)
		log.run(1, "select count(*) from wide where n % 7 = 0")
	}
	run := replayCommand(t, db, log.capture(t, "--read-only"), "--in-place", "--speed", "4", "--find-rate", "p50<1h").MustRun()
	run.WantStdout(`"failing_speed":`)
	if strings.Contains(run.Stderr, "lower bound") {
		t.Errorf("the server was never idle: %s", run)
	}
}
