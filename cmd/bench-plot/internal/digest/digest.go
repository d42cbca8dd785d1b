// Package digest keeps what charts need of each run, in a form that is small
// enough for a day of seconds: a few figures for each window, a heat map, a
// spectrum of percentiles and the probes' readings.
//
// The runs of logs come from package collect, into which it hooks. It also reads
// the tables and the JSON that bench-agg writes, and makes the same runs of them.
//
// Times are seconds from the start of their run.
package digest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The figures that a digest adds to a run's total.
const (
	FailedShare  = "failed_share" // in percent of all transactions
	SkippedShare = "skipped_share"
)

// A Digest is one collected run, and what its charts need.
type Digest struct {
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

	end   float64
	slice collect.Slice
}

// A Percentile is the latency, in seconds, that Rank percent of the successes kept within.
type Percentile struct{ Rank, Latency float64 }

// At returns a Unix time as a time in the run.
func (r *Digest) At(micros int64) float64 { return float64(micros-r.StartMicros) / 1e6 }

// End returns when the measured period ended, or the part of it that was read.
func (r *Digest) End() float64 { return r.end }

// IsDated reports whether the run's start is known, as that of captured output may not be.
func (r *Digest) IsDated() bool {
	return r.StartMicros > 0 && !slices.Contains(r.Unrecorded, stream.FieldTime)
}

// Covers reports whether a span of time reaches into the part that was read.
func (r *Digest) Covers(from, to float64) bool {
	return r.slice.IsWhole() || to >= r.Begin && from <= r.End()
}

// EventsOf returns the run's events of one kind.
func (r *Digest) EventsOf(kind string) []*stream.Event {
	return slices.DeleteFunc(slices.Clone(r.Events), func(e *stream.Event) bool { return e.Kind != kind })
}

// finish works out what follows from the total and the windows.
func (r *Digest) finish() {
	r.Windows.joinSlivers(r.Interval)
	r.Fine.joinSlivers(FineInterval.Seconds())
	total := r.Total()
	for name, count := range map[string]string{FailedShare: figure.Failed, SkippedShare: figure.Skipped} {
		if share, known := total.Share(count); known {
			total[name] = share
		}
	}
	names := slices.AppendSeq(slices.Clone(r.Windows.names), maps.Keys(total))
	names = slices.DeleteFunc(names, func(name string) bool { return rankOf(name) == 0 })
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	r.Percentiles = slices.Compact(names)
}

// rankOf returns 99 for p99, and 0 for an extreme or any other figure.
func rankOf(name string) float64 {
	if rank, isPercentile := figure.Rank(name); isPercentile && rank < 100 {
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
