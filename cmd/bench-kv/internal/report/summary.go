// Package report turns a grid's measurements into the console report, the two
// TSV tables and the report folder.
package report

import (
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
	background    *summary // of the load beside it, or nil
}

func summarize(measurements []grid.Measurement) (summaries []*summary) {
	var runs []*result.Run
	byRun := map[*result.Run]grid.Measurement{}
	for _, m := range measurements {
		runs, byRun[m.Run] = append(runs, m.Run), m
	}
	for _, c := range result.Group(runs) {
		s := &summary{Point: byRun[c.Runs[0]].Point, Summary: c.Summarize(input.Key{}), configuration: c}
		var backgrounds []grid.Measurement
		for _, run := range c.Counted() {
			if b := byRun[run].Background; b != nil {
				backgrounds = append(backgrounds, *b)
			}
		}
		if backgrounds != nil {
			s.background = summarize(backgrounds)[0]
		}
		summaries = append(summaries, s)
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
