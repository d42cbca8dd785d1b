package report

import (
	"fmt"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A percentile is one that reports show, and the fewest samples in which it
// can differ from the maximum.
type percentile struct {
	name    string
	p       float64
	samples int64
}

func percentiles() []percentile {
	return []percentile{{"p50", 50, 2}, {"p90", 90, 10}, {"p99", 99, 100}, {"p99.9", 99.9, 1000}, {"max", 100, 1}}
}

func (s *summary) writePercentiles(prefix string, latency *stats.Histogram) {
	if latency.Count() == 0 {
		return
	}
	for _, shown := range s.extras.percentiles {
		note := ""
		if latency.Count() < shown.samples {
			note = " (too few samples)"
		}
		s.line("%slatency %s = %.3f ms%s", prefix, shown.name, milliseconds(latency.Percentile(shown.p)), note)
	}
}

func (s *summary) writeCommandPercentiles(prefix string, script *client.Script) {
	if len(s.extras.percentiles) == 0 {
		return
	}
	s.line("%sstatement latency percentiles in milliseconds:", prefix)
	for _, shown := range percentiles() {
		fmt.Fprintf(s, " %10s", shown.name)
	}
	s.line("")
	for i := range script.Commands {
		for _, cell := range percentileCells(&s.Steps[script.FirstStep+i].Latency) {
			fmt.Fprintf(s, " %10s", cell)
		}
		s.line(" %s", script.Commands[i].Label)
	}
}

// percentileCells returns the percentiles in milliseconds, or dashes.
func percentileCells(latency *stats.Histogram) []string {
	var cells []string
	for _, shown := range percentiles() {
		cell := "-"
		if latency.Count() > 0 {
			cell = fmt.Sprintf("%.3f", milliseconds(latency.Percentile(shown.p)))
		}
		cells = append(cells, cell)
	}
	return cells
}
