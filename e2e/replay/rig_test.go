// Package replay tests bench-run --replay, from a server's log to the rows that it writes.
package replay

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// A serverLog is written line by line, as with log_min_duration_statement = 0.
type serverLog struct {
	text strings.Builder
	now  time.Duration
}

// wait lets time pass.
func (l *serverLog) wait(d time.Duration) { l.now += d }

func (l *serverLog) line(session int, text string) {
	at := time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC).Add(l.now)
	fmt.Fprintf(&l.text, "%s UTC [%d] %s\n", at.Format("2006-01-02 15:04:05.000"), session, text)
}

// run logs quick statements of a session, a few milliseconds apart.
func (l *serverLog) run(session int, statements ...string) {
	for _, sql := range statements {
		l.wait(3 * time.Millisecond)
		l.line(session, "LOG:  duration: 0.100 ms  statement: "+sql)
	}
}

// fail logs a statement that failed.
func (l *serverLog) fail(session int, sql, message string) {
	l.wait(3 * time.Millisecond)
	l.line(session, "ERROR:  "+message)
	l.line(session, "STATEMENT:  "+sql)
}

// capture returns the folder that bench-capture makes of the log.
func (l *serverLog) capture(t *testing.T, args ...string) string {
	t.Helper()
	return capture(t, harness.WriteFile(t, "server.log", l.text.String()), args...)
}

func capture(t *testing.T, file string, args ...string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "shop")
	harness.Command(t, "bench-capture", append([]string{file, "-o", folder}, args...)...).MustRun()
	return folder
}

func newDB(t *testing.T, schema string) *pgtest.DB {
	t.Helper()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	db.Exec(schema)
	return db
}

func replayCommand(t *testing.T, db *pgtest.DB, folder string, args ...string) *harness.Cmd {
	t.Helper()
	return harness.Command(t, "bench-run", append([]string{"--replay", folder}, args...)...).Env(db.Env()...)
}

// A total is what bench-agg says of a run.
type total struct {
	Type      string
	Name      string
	Labels    map[string]string
	Secs      float64
	OK        int
	Failed    int
	Latency   map[string]float64 `json:"latency_ms"`
	Lag       map[string]float64 `json:"lag_ms"`
	Fidelity  float64            `json:"fidelity_percent"`
	LeftOut   float64            `json:"left_out_percent"`
	Unmatched int                `json:"unmatched_writes"`
	OrderWait float64            `json:"order_wait_seconds"`
	Releases  int                `json:"order_releases"`
}

func totalsOf(t *testing.T, run harness.Result, args ...string) []total {
	t.Helper()
	read := harness.Command(t, "bench-agg", append([]string{"--format", "json"}, args...)...).Stdin(run.Stdout).Run()
	totals := harness.JSONRows[total](t, read.Stdout, "total")
	if len(totals) == 0 {
		t.Fatalf("no totals: %s\n%s", read, run)
	}
	return totals
}

// replayFaithfully replays in place and without pauses, and requires that all ends as in the log.
func replayFaithfully(t *testing.T, db *pgtest.DB, folder string, args ...string) (total, harness.Result) {
	t.Helper()
	run := replayCommand(t, db, folder, append([]string{"--in-place", "--speed", "max"}, args...)...).MustRun()
	got := totalsOf(t, run)[0]
	if got.Fidelity != 100 || got.Failed > 0 {
		t.Fatalf("fidelity is %g%%, and %d failed: %s", got.Fidelity, got.Failed, run)
	}
	return got, run
}

func wantRows(t *testing.T, db *pgtest.DB, query, want string) {
	t.Helper()
	if got := db.Text(query); got != want {
		t.Errorf("%s gives\n%s\nwant\n%s", query, got, want)
	}
}
