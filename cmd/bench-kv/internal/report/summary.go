// Package report turns a grid's measurements into the console report, the two
// TSV tables and the report folder.
package report

import (
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A summary is a configuration, and what its repeats say of its units.
type summary struct {
	grid.Configuration
	result.Summary
	repeats    *result.Configuration
	background *summary // of the load beside it, or nil
	verdicts   []string // of a search on its trials
}

func summarize(measurements []grid.Measurement) (summaries []*summary) {
	var runs []*result.Run
	byRun := map[*result.Run]grid.Measurement{}
	for _, m := range measurements {
		runs, byRun[m.Run] = append(runs, m.Run), m
	}
	for _, c := range result.Group(runs) {
		s := &summary{Configuration: byRun[c.Runs[0]].Configuration, Summary: c.Summarize(input.Key{}), repeats: c}
		var backgrounds []grid.Measurement
		for _, run := range c.Counted() {
			if m := byRun[run]; m.Verdict() != "" {
				s.verdicts = append(s.verdicts, string(m.Verdict()))
			}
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

func (s *summary) outcome() stream.Outcome { return s.repeats.Counted()[0].Outcome }

// oneRate reports whether every unit was one operation.
func (s *summary) oneRate() bool {
	return s.Min[figure.TPS] == s.Min[figure.OpsPerSec] && s.Max[figure.TPS] == s.Max[figure.OpsPerSec]
}

// A row holds the figures of a verb or of whole units.
type row struct {
	name string
	result.Figures
}

// latencies are the figures that the reports give for each row.
var latencies = []string{figure.P50, figure.P99, figure.P999, figure.Max}

func (s *summary) verbs() (rows []row) {
	for _, step := range workload.Steps() {
		if verb := s.repeats.Summarize(input.Key{Step: step.Label}); verb.Runs > 0 {
			rows = append(rows, row{step.Label, verb.Row()})
		}
	}
	return rows
}

func (s *summary) units() row { return row{"unit", s.Row()} }
