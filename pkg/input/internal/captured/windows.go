package captured

import (
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A schedule says when a run's progress lines were due. Programs report at
// multiples of a whole number of seconds, but a little late, and pgbench drops
// the reports that it missed.
type schedule struct {
	origin   float64 // the start of the run, as the lines count time
	interval int64   // in seconds
}

func scheduleOf(lines []Progress) schedule {
	first := lines[0]
	var gaps []float64
	if !first.hasTimeOfDay() {
		gaps = append(gaps, first.seconds)
	}
	for i := 1; i < len(lines); i++ {
		gaps = append(gaps, lines[i].seconds-lines[i-1].seconds)
	}
	s := schedule{interval: max(int64(math.Round(lowMedian(gaps))), 1)}
	if first.hasTimeOfDay() {
		delays := make([]float64, len(lines))
		for i, line := range lines {
			delays[i] = math.Remainder(line.seconds-first.seconds, float64(s.interval))
		}
		s.origin = first.seconds + lowMedian(delays) - float64(s.interval)
	}
	return s
}

// lowMedian sorts the values, and returns the lower of the two in the middle.
func lowMedian(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// due returns the seconds into the run at which a line was due. A line may seem
// up to a quarter of an interval early.
func (s schedule) due(line Progress) int64 {
	return max(int64((line.seconds-s.origin)/float64(s.interval)+0.25), 1) * s.interval
}

// Windows yields each interval that the progress lines cover. A line that covers
// several gives each its rates and means.
func (r *Printout) Windows(yield func(format.Span, *stats.Summary) bool) {
	if len(r.progress) == 0 || len(r.progress) == 1 && r.progress[0].hasTimeOfDay() {
		return // A single time of day does not show the interval.
	}
	s := scheduleOf(r.progress)
	from := s.due(r.progress[0]) - s.interval
	for _, line := range r.progress {
		to := s.due(line)
		figures := line.figures
		if to-from > s.interval {
			figures = figures.averages()
		}
		for ; from < to; from += s.interval {
			span := format.Span{From: from * 1e6, To: (from + s.interval) * 1e6}
			if !yield(span, stats.FromFigures(figures, time.Duration(s.interval)*time.Second)) {
				return
			}
		}
	}
}

// averages returns the figures that hold for any part of their span.
func (f Figures) averages() Figures {
	averages := Figures{}
	for _, name := range []string{figure.TPS, figure.OpsPerSec, figure.Mean, figure.LagMean} {
		if f.Has(name) {
			averages[name] = f[name]
		}
	}
	return averages
}
