// Package result reads benchmark output of every kind into one form that is
// small enough to keep: for each run its totals, a few figures per window, and
// its probe readings and events.
//
// Times are seconds from the start of their run, and durations are seconds. A
// figure that the input does not give is NaN.
package result

import (
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Run is one phase of one configuration.
type Run struct {
	stream.Run
	File string // the first that mentioned it

	End      float64
	Total    Figures
	Spectrum []Percentile // as far into the tail as the samples reach
	Parts    []Part       // in order of appearance
	Interval float64      // the length of a whole window
	Windows  []Window
	Heat     *Heat // nil without histograms
	Metrics  []*Metric
	Events   []Event
}

// Figures sum up a set of transactions. Latencies are those of the successes.
type Figures struct {
	Seconds             float64 // the time that they cover
	OK, Failed, Skipped int64
	Retries, Ops        int64
	Mean, Max, MeanLag  float64
	Percentiles         []Percentile // in rising order
}

// A Percentile is the latency that Rank percent of the successes kept within.
type Percentile struct{ Rank, Latency float64 }

// A Window holds the transactions that ended in one stretch of a run.
type Window struct {
	Start float64
	Figures
}

// A Part is one script or workload of a run or, with a Step, one of its
// commands or verbs.
type Part struct {
	Name, Step   string
	Hits, Misses int64
	Figures
}

// Rate returns count per second.
func (f *Figures) Rate(count int64) float64 {
	if f.Seconds <= 0 {
		return math.NaN()
	}
	return float64(count) / f.Seconds
}

// Throughput returns the successes per second.
func (f *Figures) Throughput() float64 { return f.Rate(f.OK) }

// Count returns the number of transactions of any status.
func (f *Figures) Count() int64 { return f.OK + f.Failed + f.Skipped }

// Percentile returns the latency at a rank.
func (f *Figures) Percentile(rank float64) float64 {
	for _, p := range f.Percentiles {
		if p.Rank == rank {
			return p.Latency
		}
	}
	return math.NaN()
}

// Middle returns the time at which the window is drawn.
func (w *Window) Middle() float64 { return w.Start + w.Seconds/2 }

func noFigures(seconds float64) Figures {
	return Figures{Seconds: seconds, Mean: math.NaN(), Max: math.NaN(), MeanLag: math.NaN()}
}

func figuresOf(s *stats.Summary, seconds float64) Figures {
	f := noFigures(seconds)
	f.OK, f.Failed, f.Skipped, f.Retries, f.Ops = s.OK(), s.Failed(), s.Skipped(), s.Retries, s.Ops
	if f.OK > 0 {
		const nanoseconds = float64(time.Second)
		f.Mean, f.Max, f.MeanLag = s.Latency.Mean()/nanoseconds, s.Latency.Max().Seconds(), s.Lag.Mean()/nanoseconds
		f.Percentiles = percentiles(&s.Latency, 50, 90, 99, 99.9)
	}
	return f
}

func percentiles(h *stats.Histogram, ranks ...float64) []Percentile {
	if !h.HasPercentiles() {
		return nil
	}
	found := make([]Percentile, len(ranks))
	for i, rank := range ranks {
		found[i] = Percentile{rank, h.Percentile(rank).Seconds()}
	}
	return found
}

// spectrum returns percentiles from the 50th to the 99.999th, but only those
// that have a sample beyond them: the others would repeat the maximum.
func spectrum(h *stats.Histogram) []Percentile {
	ranks := []float64{50}
	for scale := 1.0; scale <= 1e4; scale *= 10 {
		for _, tail := range []float64{80, 60, 50, 40, 30, 25, 20, 15, 10} {
			if tail/scale < 50 && tail*float64(h.Count()) >= 100*scale {
				ranks = append(ranks, (100*scale-tail)/scale)
			}
		}
	}
	return percentiles(h, ranks...)
}

// absorb adds the counts, the means and the maximum of other. Percentiles
// cannot be combined, so those of the larger set stand.
func (f *Figures) absorb(other *Figures) {
	switch {
	case other.OK == 0:
	case f.OK == 0:
		f.Mean, f.Max, f.MeanLag, f.Percentiles = other.Mean, other.Max, other.MeanLag, other.Percentiles
	default:
		share := float64(other.OK) / float64(f.OK+other.OK)
		f.Mean += share * (other.Mean - f.Mean)
		f.MeanLag += share * (other.MeanLag - f.MeanLag)
		f.Max = max(f.Max, other.Max)
		if other.OK > f.OK {
			f.Percentiles = other.Percentiles
		}
	}
	f.OK += other.OK
	f.Failed += other.Failed
	f.Skipped += other.Skipped
	f.Retries += other.Retries
	f.Ops += other.Ops
}

// sliverShare is the share of an interval below which a window or the time
// between two readings is too short to give a meaningful rate.
const sliverShare = 0.2

// withoutSlivers joins a very short first or last window to its neighbour. A
// timed run ends just after a whole second, and the rate and the percentiles of
// that instant would be drawn as a collapse or a spike that never happened.
func withoutSlivers(windows []Window) []Window {
	join := func(sliver, neighbour *Window) bool {
		if sliver.Seconds >= sliverShare*neighbour.Seconds {
			return false
		}
		neighbour.absorb(&sliver.Figures)
		neighbour.Start, neighbour.Seconds = min(neighbour.Start, sliver.Start), neighbour.Seconds+sliver.Seconds
		return true
	}
	if last := len(windows) - 1; last > 0 && join(&windows[last], &windows[last-1]) {
		windows = windows[:last]
	}
	if len(windows) > 1 && join(&windows[0], &windows[1]) {
		windows = windows[1:]
	}
	return windows
}
