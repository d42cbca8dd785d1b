package input

import (
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A grid places a run's progress lines. Both programs report at multiples of a
// whole number of seconds, but a little late, and pgbench drops those that it missed.
type grid struct {
	origin   float64 // as the lines count time
	interval int64   // in seconds
}

func gridOf(ticks []tick) grid {
	first := ticks[0].seconds
	gaps := make([]float64, 0, len(ticks))
	if first < minEpoch {
		gaps = append(gaps, first)
	}
	for i := 1; i < len(ticks); i++ {
		gaps = append(gaps, ticks[i].seconds-ticks[i-1].seconds)
	}
	g := grid{interval: max(int64(math.Round(lowMedian(gaps))), 1)}
	if first >= minEpoch {
		delays := make([]float64, len(ticks))
		for i, tick := range ticks {
			delays[i] = math.Remainder(tick.seconds-first, float64(g.interval))
		}
		g.origin = first + lowMedian(delays) - float64(g.interval)
	}
	return g
}

func lowMedian(values []float64) float64 {
	if slices.Sort(values); len(values) == 0 {
		return 0
	}
	return values[(len(values)-1)/2]
}

// due returns the seconds into the run at which a line was due.
func (g grid) due(t tick) int64 {
	return max(int64((t.seconds-g.origin)/float64(g.interval)+0.25), 1) * g.interval
}

// A period is a part of a run, in microseconds from its start.
type period struct{ start, duration int64 }

// windows yields each interval that the progress lines cover. A line that
// covers several gives each its rates and means.
func (r *capturedRun) windows(yield func(period, *stats.Summary) bool) {
	if len(r.ticks) == 0 || len(r.ticks) == 1 && r.ticks[0].seconds >= minEpoch { // whose interval is unknown
		return
	}
	g := gridOf(r.ticks)
	interval := time.Duration(g.interval) * time.Second
	from := g.due(r.ticks[0]) - g.interval
	for _, t := range r.ticks {
		f, to := t.figures, g.due(t)
		if to-from > g.interval {
			f = f.averages()
		}
		for ; from < to; from += g.interval {
			if !yield(period{from * 1e6, g.interval * 1e6}, stats.FromFigures(f, interval)) {
				return
			}
		}
	}
}

func (f figures) averages() figures {
	averages := figures{}
	for _, name := range []string{"tps", "ops_per_sec", "mean", "lag_mean"} {
		if value, known := f[name]; known {
			averages[name] = value
		}
	}
	return averages
}
