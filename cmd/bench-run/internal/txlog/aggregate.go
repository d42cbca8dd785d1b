package txlog

import (
	"fmt"
	"time"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An interval is one line of an aggregated log.
type interval struct {
	start            int64 // Unix seconds; 0 before the first transaction
	counts           [stream.Statuses]int64
	latency, lag     moments
	retried, retries int64
}

// moments sum up whole microseconds, as pgbench's columns do.
type moments struct{ count, sum, squares, min, max float64 }

func (m *moments) add(d time.Duration) {
	value := float64(d.Microseconds())
	if m.count == 0 || value < m.min {
		m.min = value
	}
	m.count, m.sum, m.squares, m.max = m.count+1, m.sum+value, m.squares+value*value, max(m.max, value)
}

func (m moments) String() string {
	return fmt.Sprintf("%.0f %.0f %.0f %.0f", m.sum, m.squares, m.min, m.max)
}

// aggregate adds a transaction that ended in the given second of a run that
// began in another.
func (f *File) aggregate(runStart, second int64, t *load.Transaction) {
	if f.interval.start == 0 {
		f.interval.start = runStart
	}
	for length := int64(f.Interval / time.Second); f.interval.start+length <= second; {
		f.writeInterval()
		f.interval = interval{start: f.interval.start + length}
	}
	current := &f.interval
	current.counts[t.Status]++
	if t.Status == stream.OK {
		current.latency.add(t.End - t.Due)
		current.lag.add(t.Start - t.Due)
	}
	if t.Retries > 0 {
		current.retried++
		current.retries += t.Retries
	}
}

func (f *File) writeInterval() {
	line, counts := &f.interval, f.interval.counts
	if !f.FailuresDetailed {
		clear(counts[stream.Serialization:])
	}
	fmt.Fprintf(f.buffer, "%d %d %s %s %d %d %d %d %d", line.start, counts[stream.OK], line.latency, line.lag,
		counts[stream.Skipped], line.retried, line.retries, counts[stream.Serialization], counts[stream.Deadlock])
	if f.OtherFailures {
		fmt.Fprintf(f.buffer, " %d", counts[stream.Connection]+counts[stream.Timeout]+counts[stream.Error])
	}
	fmt.Fprintln(f.buffer)
}
