package stats

import (
	"maps"
	"math"
	"time"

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
	for _, rate := range []string{"tps", "ops_per_sec"} {
		if _, known := p[rate]; known {
			p[rate] *= span.Seconds()
		}
	}
	if _, known := p["ok"]; !known {
		p["ok"] = math.Round(p["tps"])
	}
	if p["ok"] == 0 { // for which programs print latencies of 0
		maps.DeleteFunc(p, func(name string, _ float64) bool { return unitOf(name) == nanoseconds })
	}
	s := &Summary{Retries: int64(p["retries"]), Ops: int64(math.Round(p["ops_per_sec"])), printed: p}
	s.Counts[stream.OK], s.Counts[stream.Skipped], s.Counts[stream.Error] = int64(p["ok"]), int64(p["skipped"]), int64(p["failed"])
	if s.OK() > 0 { // only the count and the sum of this histogram mean anything
		s.Latency = Histogram{count: s.OK(), unbucketed: s.OK(), sum: p["mean"] * p["ok"], max: 1}
	}
	return s
}

// PrintedPercentiles returns those that a summary from FromFigures yields.
func (s *Summary) PrintedPercentiles() (percentiles []Figure) {
	for name := range s.printed {
		if p, isPercentile := percentileNamed(name); isPercentile {
			percentiles = append(percentiles, Percentiles(p)...)
		}
	}
	return percentiles
}

func unitOf(name string) unit {
	figure, _ := ParseFigure(name)
	return figure.unit
}

func (p printed) read(f Figure, seconds float64) (float64, bool) {
	value, known := p[f.name]
	switch f.unit {
	case perSecond:
		return math.Round(value/seconds*1e6) / 1e6, known && seconds > 0
	case percent:
		all := p["ok"] + p["failed"] + p["skipped"]
		return 100 * value / all, known && all > 0
	default:
		return value, known
	}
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
	if b["ok"] > a["ok"] {
		a, b = b, a
	}
	merged := printed{}
	weighted := func(x, y float64) float64 { return (x*a["ok"] + y*b["ok"]) / (a["ok"] + b["ok"]) }
	for name, x := range a {
		switch y, known := b[name]; {
		case b != nil && b["ok"] == 0 && unitOf(name) == nanoseconds:
			merged[name] = x
		case !known:
		case unitOf(name) != nanoseconds:
			merged[name] = x + y
		case name == "min":
			merged[name] = min(x, y)
		case name == "max" || name == "lag_max":
			merged[name] = max(x, y)
		case name == "mean" || name == "lag_mean":
			merged[name] = weighted(x, y)
		case name == "stddev":
			mean := weighted(a["mean"], b["mean"])
			merged[name] = math.Sqrt(weighted(x*x+(a["mean"]-mean)*(a["mean"]-mean), y*y+(b["mean"]-mean)*(b["mean"]-mean)))
		}
	}
	return merged
}
