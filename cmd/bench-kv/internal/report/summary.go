// Package report turns a grid's measurements into the console report, the two
// TSV tables and the report folder.
package report

import (
	"fmt"
	"math"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A summary is a point, and what its repeats say of its units.
type summary struct {
	grid.Point
	result.Summary
	configuration *result.Configuration
}

func summarize(measurements []grid.Measurement) (summaries []*summary) {
	var runs []*result.Run
	points := map[*result.Run]grid.Point{}
	for _, m := range measurements {
		runs, points[m.Run] = append(runs, m.Run), m.Point
	}
	for _, c := range result.Group(runs) {
		summaries = append(summaries, &summary{points[c.Runs[0]], c.Summarize(input.Key{}), c})
	}
	return summaries
}

func (s *summary) outcome() stream.Outcome { return s.configuration.Counted()[0].Outcome }

// oneRate reports whether every unit was one operation.
func (s *summary) oneRate() bool {
	return s.Min["tps"] == s.Min["ops_per_sec"] && s.Max["tps"] == s.Max["ops_per_sec"]
}

// A row holds the figures of a verb or of whole units.
type row struct {
	name string
	result.Figures
}

func (r row) duration(name string) time.Duration {
	return time.Duration(math.Round(r.Figures[name] * float64(time.Millisecond)))
}

func (s *summary) verbs() (rows []row) {
	for _, step := range workload.Steps() {
		if verb := s.configuration.Summarize(input.Key{Step: step.Label}); verb.Runs > 0 {
			rows = append(rows, row{step.Label, verb.Row()})
		}
	}
	return rows
}

func (s *summary) units() row { return row{"unit", s.Row()} }

// unsteady warns of the points whose repeats are too far apart to compare.
func unsteady(summaries []*summary) (warnings []grid.Warning) {
	const tolerated = 0.2
	text := fmt.Sprintf("the repeats differ by over %.0f%% of their median, so small differences between points mean nothing; "+
		"run for longer, on a machine that is otherwise idle", 100*tolerated)
	for _, s := range summaries {
		if s.Max["tps"]-s.Min["tps"] > tolerated*s.Median["tps"] {
			warnings = append(warnings, grid.Warning{Point: s.Point, Text: text})
		}
	}
	return warnings
}
