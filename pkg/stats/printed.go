package stats

import (
	"maps"
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// printed holds the figures that another program printed in place of samples,
// by name and in each Figure's unit. A rate is kept as the amount behind it, so
// that it can be added. The map never changes, and summaries share it.
type printed map[string]float64

// FromFigures returns a summary of transactions that are known only by the
// figures that a program printed for some span of time. They are named as for
// ParseFigure, with durations in nanoseconds, and must include tps. The summary
// yields no other, and merging loses those that cannot be worked out.
func FromFigures(figures map[string]float64, span time.Duration) *Summary {
	p := printed(maps.Clone(figures))
	for _, rate := range []string{figure.TPS, figure.OpsPerSec} {
		if _, known := p[rate]; known {
			p[rate] *= span.Seconds()
		}
	}
	if _, known := p[figure.OK]; !known {
		p[figure.OK] = math.Round(p[figure.TPS])
	}
	if p[figure.OK] == 0 { // for which programs print latencies of 0
		maps.DeleteFunc(p, func(name string, _ float64) bool { return isDuration(name) })
	}
	s := &Summary{Retries: int64(p[figure.Retries]), Ops: int64(math.Round(p[figure.OpsPerSec])), printed: p}
	s.Counts[stream.OK] = int64(p[figure.OK])
	s.Counts[stream.Skipped] = int64(p[figure.Skipped])
	s.Counts[stream.Error] = int64(p[figure.Failed])
	if s.OK() > 0 { // only the count and the sum of this histogram mean anything
		s.Latency = Histogram{count: s.OK(), unbucketed: s.OK(), sum: p[figure.Mean] * p[figure.OK], max: 1}
	}
	return s
}

// PrintedPercentiles returns those that a summary from FromFigures yields.
func (s *Summary) PrintedPercentiles() (percentiles []Figure) {
	for name := range s.printed {
		if p, isPercentile := figure.Rank(name); isPercentile {
			percentiles = append(percentiles, Percentiles(p)...)
		}
	}
	return percentiles
}

func isDuration(name string) bool {
	entry, _ := figure.Lookup(name)
	return entry.Unit == figure.Milliseconds
}

func (p printed) read(f Figure, seconds float64) (float64, bool) {
	value, known := p[f.Name]
	if f.Unit == figure.PerSecond {
		return math.Round(value/seconds*1e6) / 1e6, known && seconds > 0
	}
	return value, known
}

// mergePrinted returns what is known of two summaries together.
func mergePrinted(s, other *Summary) printed {
	a, b := s.printed, other.printed
	switch {
	case a == nil && s.Total() == 0:
		return b
	case b == nil && other.Total() == 0:
		return a
	}
	if b[figure.OK] > a[figure.OK] {
		a, b = b, a
	}
	merged := printed{}
	weighted := func(x, y float64) float64 { return (x*a[figure.OK] + y*b[figure.OK]) / (a[figure.OK] + b[figure.OK]) }
	for name, x := range a {
		switch y, known := b[name]; {
		case b != nil && b[figure.OK] == 0 && isDuration(name):
			merged[name] = x
		case !known:
		case !isDuration(name):
			merged[name] = x + y
		case name == figure.Min:
			merged[name] = min(x, y)
		case name == figure.Max || name == figure.LagMax:
			merged[name] = max(x, y)
		case name == figure.Mean || name == figure.LagMean:
			merged[name] = weighted(x, y)
		case name == figure.Stddev:
			mean := weighted(a[figure.Mean], b[figure.Mean])
			merged[name] = math.Sqrt(weighted(x*x+(a[figure.Mean]-mean)*(a[figure.Mean]-mean), y*y+(b[figure.Mean]-mean)*(b[figure.Mean]-mean)))
		}
	}
	return merged
}
