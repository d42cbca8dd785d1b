package analysis

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// tailSamples is how many samples must lie beyond a percentile for it to be
// more than the luck of a few transactions.
const tailSamples = 10

// A Row sums up one group of a subject's samples over one span of time.
type Row struct {
	Subject     *Subject
	Key         input.Key
	StartMicros int64
	Duration    time.Duration
	// Summary is read-only. For a sampled log its counts are scaled up, and its
	// histograms are not.
	Summary *stats.Summary
}

func newRow(subject *Subject, key input.Key, startMicros, durationMicros int64, summary *stats.Summary) Row {
	if summary == nil {
		summary = new(stats.Summary)
	}
	if scale := subject.Runs[0].Scale(); scale != 1 {
		scaled := *summary
		for status, count := range scaled.Counts {
			scaled.Counts[status] = int64(math.Round(float64(count) * scale))
		}
		scaled.Retries = int64(math.Round(float64(scaled.Retries) * scale))
		summary = &scaled
	}
	return Row{subject, key, startMicros, time.Duration(durationMicros) * time.Microsecond, summary}
}

// Value returns a figure, in milliseconds if it is a duration. It reports false
// if the row has none.
func (r Row) Value(figure stats.Figure) (float64, bool) {
	value, known := figure.Read(r.Summary, r.Duration)
	if figure.IsDuration() {
		value = math.Round(value) / 1e6
	}
	return value, known && r.Subject.Records(figure.String())
}

// IsThin reports whether a figure is a percentile of too few samples.
func (r Row) IsThin(figure stats.Figure) bool {
	p, isPercentile := figure.Percentile()
	beyond := float64(r.Summary.Latency.Count()) * min(p, 100-p) / 100
	return isPercentile && 0 < p && p < 100 && r.Summary.Latency.HasPercentiles() && beyond < tailSamples-1e-6
}

// Thin returns the names of the figures that are thin.
func (r Row) Thin(figures []stats.Figure) []string {
	var thin []string
	for _, figure := range figures {
		if r.IsThin(figure) {
			thin = append(thin, figure.String())
		}
	}
	return thin
}

// String names the row's subject and group, for messages.
func (r Row) String() string {
	text := "run " + Quote(r.Subject.ID)
	if pairs := Describe(r.Subject.Labels, r.Key); pairs != "" {
		text += " (" + pairs + ")"
	}
	return text
}

// MustFigure returns the figure of a name that is known to exist.
func MustFigure(name string) stats.Figure {
	figure, err := stats.ParseFigure(name)
	if err != nil {
		panic(err)
	}
	return figure
}

// A Part is one part of a key.
type Part struct{ Name, Value string }

// Parts returns all parts of a key, set or not.
func Parts(key input.Key) []Part {
	return []Part{{"name", key.Name}, {"step", key.Step}, {"client", key.Client}, {"status", key.Status}}
}

// Describe writes labels and a key as "key=value" words, in a fixed order.
func Describe(labels map[string]string, key input.Key) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		words = append(words, Quote(name)+"="+Quote(labels[name]))
	}
	for _, part := range Parts(key) {
		if part.Value != "" {
			words = append(words, part.Name+"="+Quote(part.Value))
		}
	}
	return strings.Join(words, " ")
}

// Quote makes any text one word that cannot be taken for something else.
func Quote(text string) string {
	special := func(r rune) bool {
		return strings.ContainsRune(` "=#`, r) || r == unicode.ReplacementChar || !unicode.IsPrint(r)
	}
	if text == "" || text == "-" || strings.ContainsFunc(text, special) {
		return strconv.Quote(text)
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
