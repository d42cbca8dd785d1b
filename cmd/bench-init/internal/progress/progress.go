// Package progress shows how far a load has come, as pgbench's lines or as a bar.
package progress

import (
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"time"
)

// A Style is a way to show progress.
type Style int

const (
	// Lines is pgbench's line for every 100,000 rows.
	Lines Style = iota
	// QuietLines is pgbench's line every 5 s and at the end of a table.
	QuietLines
	// Bar is a bar with the time left. It needs a terminal.
	Bar
)

const (
	rowsPerLine   = 100_000
	quietInterval = 5 * time.Second
	barInterval   = 100 * time.Millisecond
	barWidth      = 20
	clearLine     = "\r\x1b[K"
)

// A Meter follows one table at a time. It is safe for concurrent use.
type Meter struct {
	Out   io.Writer
	Style Style
	// Columns returns the terminal's width. With it, each report replaces the
	// last; without, as in a log file, each is a line.
	Columns func() int
	Now     func() time.Time

	mu             sync.Mutex
	table          string
	done, total    int64
	started, shown time.Time
	onScreen       bool
}

// Add counts rows sent to a table that gets total rows in all. A negative
// number takes back rows that are to be sent again.
func (m *Meter) Add(table string, total, rows int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if rows == 0 {
		return
	}
	now := m.Now()
	if table != m.table {
		m.table, m.total, m.done, m.started, m.shown = table, total, 0, now, now
	}
	m.done += rows
	finished := m.done == m.total
	switch {
	case rows < 0:
	case m.Style == Lines && m.done/rowsPerLine > (m.done-rows)/rowsPerLine:
		m.show(now, m.line(m.done-m.done%rowsPerLine, now))
	case m.Style == QuietLines && (now.Sub(m.shown) >= quietInterval || finished && (m.total%100 == 0 || m.total > rowsPerLine)):
		m.show(now, m.line(m.done, now))
	case m.Style == Bar && (now.Sub(m.shown) >= barInterval || finished && m.total >= rowsPerLine):
		m.show(now, m.bar(now))
	}
}

// Clear takes the report off the terminal, to make room for other output.
func (m *Meter) Clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.onScreen {
		fmt.Fprint(m.Out, clearLine)
		m.onScreen = false
	}
}

// Reset is Clear at the end of a load: the next rows start a new count.
func (m *Meter) Reset() {
	m.Clear()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.table = ""
}

func (m *Meter) show(now time.Time, text string) {
	m.shown = now
	if m.Columns == nil {
		fmt.Fprintln(m.Out, text)
		return
	}
	if room := m.Columns() - 1; room > 0 && len(text) > room {
		text = text[:room] // a wrapped line could not be redrawn
	}
	fmt.Fprint(m.Out, clearLine+text)
	m.onScreen = true
}

func (m *Meter) times(done int64, now time.Time) (elapsed, remaining float64) {
	elapsed = now.Sub(m.started).Seconds()
	return elapsed, elapsed * float64(m.total-done) / float64(done)
}

func (m *Meter) line(done int64, now time.Time) string {
	elapsed, remaining := m.times(done, now)
	return fmt.Sprintf("%d of %d tuples (%d%%) of %s done (elapsed %.2f s, remaining %.2f s)",
		done, m.total, 100*done/m.total, m.table, elapsed, remaining)
}

func (m *Meter) bar(now time.Time) string {
	elapsed, remaining := m.times(m.done, now)
	filled := int(barWidth * m.done / m.total)
	rate := float64(m.done) / max(elapsed, barInterval.Seconds())
	return fmt.Sprintf("%s [%s%s] %3d%%  ETA %v  %.0fk rows/s", m.table,
		strings.Repeat("#", filled), strings.Repeat("-", barWidth-filled), 100*m.done/m.total,
		time.Duration(math.Ceil(remaining))*time.Second, rate/1000)
}
