package analysis

import (
	"strings"
	"time"
	"unicode"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Row sums up one group of a subject's samples over one span of time.
type Row struct {
	Subject     *Subject
	Key         input.Key
	StartMicros int64
	Duration    time.Duration
	Summary     *stats.Summary // read-only; of a sampled log, just the sample; nil in a total under FiguresOnly
	Figures     result.Figures
}

// Measure works out the figures from the summary and the duration.
func (r *Row) Measure() {
	r.Figures = result.Measure(&r.Subject.Run.Run, r.Summary, r.Duration, r.Subject.percentiles...)
	// A part of the transactions, or a pool of runs, was not offered that rate.
	if s := r.Subject; r.Key == (input.Key{}) && s.unsplit {
		if rate, paced := result.OfferedRate(&s.Run.Run, r.StartMicros, r.Duration.Microseconds()); paced {
			r.Figures[result.Offered] = rate
		}
	}
}

// Thin returns the names of the figures that are thin.
func (r Row) Thin(figures []stats.Figure) []string {
	var thin []string
	for _, figure := range figures {
		if r.Figures.Thin(figure.String()) {
			thin = append(thin, figure.String())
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

// OneLine replaces the control characters in a message.
func OneLine(message string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, message)
}

// A Window is a row for each group of a subject, over one interval.
type Window struct {
	Subject *Subject
	Rows    []Row
	Events  []*stream.Event // since the window before
	// Active is the part of the rows' duration in which there was load.
	Active time.Duration
	// Sliver marks a window, at either end of a run, that is active for less
	// than half the interval. Its figures are mostly chance.
	Sliver bool
}
