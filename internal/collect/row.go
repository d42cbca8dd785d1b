package collect

import (
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A Row sums up one group of a subject's samples over one span of time.
type Row struct {
	Subject     *Subject
	Key         input.Key
	StartMicros int64
	Duration    time.Duration
	// Summary is read-only. Of a sampled log it holds just the sample. It is nil
	// in a finished total under FiguresOnly, unless it has timeouts.
	Summary *stats.Summary
	Figures result.Figures
}

// Measure works out the figures from the summary and the duration.
func (r *Row) Measure() {
	header := &r.Subject.Run.Run
	r.Figures = result.Measure(header, r.Summary, r.Duration, r.Subject.Percentiles...)
	// A part of the transactions, or a pool of runs, was not offered the run's rate.
	if r.Key != (input.Key{}) || !r.Subject.isUnsplit {
		return
	}
	if rate, isPaced := result.OfferedRate(header, r.StartMicros, r.Duration.Microseconds()); isPaced {
		r.Figures[figure.Offered] = rate
	}
}

// Thin returns the names of those percentiles that rest on too few samples.
func (r Row) Thin(percentiles []stats.Figure) []string {
	var thin []string
	for _, percentile := range percentiles {
		if r.Figures.Thin(percentile.String()) {
			thin = append(thin, percentile.String())
		}
	}
	return thin
}

// String names the row's subject and group, for messages.
func (r Row) String() string {
	text := "run " + result.Quote(r.Subject.ID)
	if pairs := result.Describe(r.Subject.Labels, r.Key); pairs != "" {
		text += " (" + pairs + ")"
	}
	return text
}

// Timestamp writes a Unix time in UTC, as RFC 3339 has it.
func Timestamp(micros int64) string {
	return time.UnixMicro(micros).UTC().Format("2006-01-02T15:04:05.000000Z")
}
