// Package digest reads benchmark output of every kind into one form that is
// small enough to keep: for each run what pkg/result needs, a few figures per
// window, and its probe readings.
//
// Times are seconds from the start of their run.
package digest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The figures that a digest adds to a run's total.
const (
	FailedShare   = "failed_share" // in percent of all transactions
	SkippedShare  = "skipped_share"
	DiskBytes     = "disk_bytes" // the last readings of the engine's metrics of these names
	Amplification = "write_amplification"
)

// A Run is one phase of one configuration.
type Run struct {
	result.Run

	Order       []input.Key  // of its scripts and steps, as they appeared
	Percentiles []string     // the names of those that it has, in rising order
	Spectrum    []Percentile // as far into the tail as the samples reach
	Interval    float64      // the length of a whole window
	Begin       float64      // of the part that was read
	Windows     Windows
	Fine        Windows // of FineInterval, if they were asked for and the input has such detail
	Heat        *Heat   // nil without histograms
	Metrics     []*Metric
	isCut       bool
}

// A Percentile is the latency, in seconds, that Rank percent of the successes kept within.
type Percentile struct{ Rank, Latency float64 }

// At returns a Unix time as a time in the run.
func (r *Run) At(micros int64) float64 { return float64(micros-r.StartMicros) / 1e6 }

// End returns when the run ended.
func (r *Run) End() float64 { return r.At(r.EndMicros) }

// IsDated reports whether the run's start is known, as that of captured output may not be.
func (r *Run) IsDated() bool { return r.StartMicros > 0 && !slices.Contains(r.Unrecorded, "time") }

// Covers reports whether a span of time reaches into the part that was read.
func (r *Run) Covers(from, to float64) bool { return !r.isCut || to >= r.Begin && from <= r.End() }

// EventsOf returns the run's events of one kind.
func (r *Run) EventsOf(kind string) []*stream.Event {
	return slices.DeleteFunc(slices.Clone(r.Events), func(e *stream.Event) bool { return e.Kind != kind })
}

// finish works out what follows from the total, the windows and the metrics.
func (r *Run) finish() {
	r.Windows.finish()
	r.Fine.finish()
	total := r.Total()
	for name, count := range map[string]string{FailedShare: "failed", SkippedShare: "skipped"} {
		if share, known := total.Share(count); known {
			total[name] = share
		}
	}
	for _, m := range r.Metrics {
		if m.Source == stream.SourceEngine && (m.Name == DiskBytes || m.Name == Amplification) {
			total[m.Name] = m.Readings[len(m.Readings)-1].Value
		}
	}
	maps.Copy(total, r.Details.Storage)
	if _, known := total["write_amp"]; known { // which, unlike the metric, leaves out the load
		delete(total, Amplification)
	}
	for name := range total {
		r.Percentiles = append(r.Percentiles, name)
	}
	r.Percentiles = append(r.Percentiles, r.Windows.names...)
	r.Percentiles = slices.DeleteFunc(r.Percentiles, func(name string) bool { return rankOf(name) == 0 })
	slices.SortFunc(r.Percentiles, func(a, b string) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	r.Percentiles = slices.Compact(r.Percentiles)
}

// rankOf returns 99 for p99, and 0 for an extreme or any other figure.
func rankOf(name string) float64 {
	figure, _ := stats.ParseFigure(name)
	if rank, isPercentile := figure.Percentile(); isPercentile && rank < 100 {
		return rank
	}
	return 0
}

// spectrum returns percentiles from the 50th to the 99.999th, but only those
// that have a sample beyond them: the others would repeat the maximum.
func spectrum(h *stats.Histogram) []Percentile {
	if !h.HasPercentiles() {
		return nil
	}
	found := []Percentile{{50, h.Percentile(50).Seconds()}}
	for scale := 1.0; scale <= 1e4; scale *= 10 {
		for _, tail := range []float64{80, 60, 50, 40, 30, 25, 20, 15, 10} {
			if rank := (100*scale - tail) / scale; rank > 50 && tail*float64(h.Count()) >= 100*scale {
				found = append(found, Percentile{rank, h.Percentile(rank).Seconds()})
			}
		}
	}
	return found
}

// ObjectiveSetting holds the conditions of a capacity search.
const ObjectiveSetting = "objective"

// percentilesOf returns those to measure: the usual ones, and any that a search judged.
func percentilesOf(run *stream.Run) []stats.Figure {
	ranks := []float64{50, 90, 99, 99.9}
	for text := range strings.SplitSeq(run.Settings[ObjectiveSetting], ",") {
		if condition, err := stats.ParseCondition(text); err == nil {
			if rank := rankOf(condition.Figure()); rank > 0 && !slices.Contains(ranks, rank) {
				ranks = append(ranks, rank)
			}
		}
	}
	return stats.Percentiles(ranks...)
}
