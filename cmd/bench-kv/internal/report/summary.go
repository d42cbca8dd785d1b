// Package report turns a grid's measurements into the console report, the two
// TSV tables and the report folder.
package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A summary holds the repeats of one point.
type summary struct {
	grid.Point
	repeats []*grid.Measurement
}

// summarize groups measurements by point, in the order of their first repeats.
// A measurement that was cut short counts only for a point that has no other.
func summarize(measurements []grid.Measurement) []*summary {
	var summaries []*summary
	byPoint := map[grid.Point]*summary{}
	for i := range measurements {
		m := &measurements[i]
		if s := byPoint[m.Point]; s == nil {
			byPoint[m.Point] = &summary{Point: m.Point, repeats: []*grid.Measurement{m}}
			summaries = append(summaries, byPoint[m.Point])
		} else if m.Outcome == stream.Complete {
			s.repeats = append(s.repeats, m)
		}
	}
	return summaries
}

func (s *summary) outcome() stream.Outcome { return s.repeats[0].Outcome }

// unsteady warns of the points whose repeats are too far apart to compare.
func unsteady(summaries []*summary) (warnings []grid.Warning) {
	const tolerated = 0.2
	text := fmt.Sprintf("the repeats differ by over %.0f%% of their median, so small differences between points mean nothing; "+
		"run for longer, on a machine that is otherwise idle", 100*tolerated)
	for _, s := range summaries {
		if rates := s.spread(unitRate); rates.max()-rates.min() > tolerated*rates.median() {
			warnings = append(warnings, grid.Warning{Point: s.Point, Text: text})
		}
	}
	return warnings
}

// A figure is a number that can be read off a measurement.
type figure func(*grid.Measurement) float64

func unitRate(m *grid.Measurement) float64           { return m.PerSecond(m.Units.Count) }
func opRate(m *grid.Measurement) float64             { return m.PerSecond(m.Ops) }
func diskBytes(m *grid.Measurement) float64          { return m.DiskBytes }
func writeAmplification(m *grid.Measurement) float64 { return m.WriteAmplification }
func harnessShare(m *grid.Measurement) float64       { return m.HarnessShare }

// A spread is one figure's values in the repeats, in rising order.
type spread []float64

func (s *summary) spread(of figure) spread {
	values := make(spread, len(s.repeats))
	for i, m := range s.repeats {
		values[i] = of(m)
	}
	slices.Sort(values)
	return values
}

func (s spread) min() float64    { return s[0] }
func (s spread) max() float64    { return s[len(s)-1] }
func (s spread) median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

func (s *summary) total(of func(*grid.Measurement) int64) (sum int64) {
	for _, m := range s.repeats {
		sum += of(m)
	}
	return sum
}

// oneRate reports whether every unit was one operation.
func (s *summary) oneRate() bool {
	return !slices.ContainsFunc(s.repeats, func(m *grid.Measurement) bool { return m.Ops != m.Units.Count })
}

// hitRate is in percent, and unknown if nothing was looked up.
func (s *summary) hitRate() (percent float64, known bool) {
	hits := s.total(func(m *grid.Measurement) int64 { return m.Hits })
	lookups := hits + s.total(func(m *grid.Measurement) int64 { return m.Misses })
	return 100 * float64(hits) / float64(max(lookups, 1)), lookups > 0
}

func (s *summary) verbs() []workload.Verb {
	used := map[workload.Verb]grid.Latency{}
	for _, m := range s.repeats {
		maps.Copy(used, m.Verbs)
	}
	return slices.Sorted(maps.Keys(used))
}

func (s *summary) verbLatency(verb workload.Verb) grid.Latency {
	return s.latency(func(m *grid.Measurement) grid.Latency { return m.Verbs[verb] })
}

func (s *summary) unitLatency() grid.Latency {
	return s.latency(func(m *grid.Measurement) grid.Latency { return m.Units })
}

// latency takes the median of each figure over the repeats that have samples,
// but the greatest maximum, so that no spike is hidden.
func (s *summary) latency(of func(*grid.Measurement) grid.Latency) grid.Latency {
	sampled := summary{repeats: slices.DeleteFunc(slices.Clone(s.repeats), func(m *grid.Measurement) bool { return of(m).Count == 0 })}
	if len(sampled.repeats) == 0 {
		return grid.Latency{}
	}
	across := func(field func(grid.Latency) time.Duration) spread {
		return sampled.spread(func(m *grid.Measurement) float64 { return float64(field(of(m))) })
	}
	return grid.Latency{
		Count: int64(math.Round(sampled.spread(func(m *grid.Measurement) float64 { return float64(of(m).Count) }).median())),
		P50:   time.Duration(across(func(l grid.Latency) time.Duration { return l.P50 }).median()),
		P99:   time.Duration(across(func(l grid.Latency) time.Duration { return l.P99 }).median()),
		P999:  time.Duration(across(func(l grid.Latency) time.Duration { return l.P999 }).median()),
		Max:   time.Duration(across(func(l grid.Latency) time.Duration { return l.Max }).max()),
	}
}
