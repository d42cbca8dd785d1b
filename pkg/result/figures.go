package result

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Figures are numbers by name: those of package figure, each in its unit. A
// figure that is not known is absent. A tool may add its own, which are then
// summed up like any other.
type Figures map[string]float64

// tailSamples is how many samples must lie beyond a percentile for it to be
// more than the luck of a few transactions.
const tailSamples = 10

// Measure returns the figures of the samples of a run that ended within
// elapsed, with the given percentiles. The counts of a sampled log are scaled
// up, and what the run did not record is left out.
func Measure(run *stream.Run, summary *stats.Summary, elapsed time.Duration, percentiles ...stats.Figure) Figures {
	f := Figures{figure.Secs: float64(elapsed.Microseconds()) / 1e6, figure.Samples: float64(summary.Latency.Count())}
	for _, wanted := range slices.Concat(stats.Figures(), percentiles, summary.PrintedPercentiles()) {
		if value, known := MeasureOne(run, summary, elapsed, wanted); known {
			f[wanted.Name] = value
		}
	}
	if summary.Hits+summary.Misses > 0 {
		f[figure.Hits] = float64(summary.Hits)
		f[figure.Misses] = float64(summary.Misses)
	}
	return f
}

// MeasureOne returns one figure as Measure would, for a reader of so many
// windows that a map for each would cost too much.
func MeasureOne(run *stream.Run, summary *stats.Summary, elapsed time.Duration, wanted stats.Figure) (value float64, known bool) {
	if run.SamplingRate > 0 {
		summary = scaledUp(*summary, 1/run.SamplingRate)
	}
	value, known = wanted.Read(summary, elapsed)
	if wanted.IsDuration() {
		value = math.Round(value) / 1e6
	}
	return value, known && !slices.Contains(run.Unrecorded, wanted.Field)
}

// OfferedRate returns the rate at which transactions were due over a span of a
// run, on average, and false for a closed loop.
func OfferedRate(run *stream.Run, startMicros, durationMicros int64) (float64, bool) {
	if from := startMicros - run.StartMicros; run.Shape != nil && durationMicros > 0 {
		return (run.Shape.Arrivals(from+durationMicros) - run.Shape.Arrivals(from)) / float64(durationMicros) * 1e6, true
	}
	rate, err := strconv.ParseFloat(run.Labels[RateLabel], 64)
	return rate, err == nil && rate > 0 && rate < math.MaxFloat64
}

// scaledUp estimates all transactions from the counts of a sample.
func scaledUp(sample stats.Summary, scale float64) *stats.Summary {
	for status, count := range sample.Counts {
		sample.Counts[status] = int64(math.Round(float64(count) * scale))
	}
	sample.Retries = int64(math.Round(float64(sample.Retries) * scale))
	return &sample
}

// Value returns a figure, or NaN if it is not known. It panics for a name that
// is not in the catalogue, so that a typo cannot pass for a missing figure.
func (f Figures) Value(name string) float64 {
	if value, known := f[figure.Of(name).Name]; known {
		return value
	}
	return math.NaN()
}

// Has reports whether a figure is known.
func (f Figures) Has(name string) bool {
	_, known := f[name]
	return known
}

// Format writes a figure for people, with its unit.
func (f Figures) Format(name string) string { return figure.Of(name).Unit.Format(f.Value(name)) }

// Count returns the number of transactions of any status.
func (f Figures) Count() float64 { return f[figure.OK] + f[figure.Failed] + f[figure.Skipped] }

// Share returns a count as a percentage of all transactions.
func (f Figures) Share(name string) (float64, bool) {
	count, known := f[name]
	return 100 * count / f.Count(), known && f.Count() > 0
}

// Check judges the figures, and says what it found. Without the figure that it
// tests, a condition fails.
func (f Figures) Check(condition stats.Condition) (holds bool, finding string) {
	value, known := f[condition.Figure()]
	if condition.IsShare() {
		value, known = f.Share(condition.Figure())
	} else if figure.Of(condition.Figure()).Unit == figure.Milliseconds {
		value = math.Round(value * 1e6)
	}
	return condition.Judge(value, known)
}

// Thin reports whether a figure is a percentile that rests on too few samples.
func (f Figures) Thin(name string) bool {
	return f.Has(name) && f[figure.Samples] < SamplesNeeded(name)
}

// SamplesNeeded returns the number of latencies from which a percentile can be
// relied on. It is 0 for any other figure.
func SamplesNeeded(name string) float64 {
	if p, isPercentile := figure.Rank(name); isPercentile && 0 < p && p < 100 {
		return math.Ceil(tailSamples*100/min(p, 100-p) - 1e-3)
	}
	return 0
}
