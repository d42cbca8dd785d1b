package report

import (
	"fmt"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// writeScriptRows sums up a suite's scripts in a row each, within 80 columns as a rule.
func (s *summary) writeScriptRows() {
	counts := []string{figure.OK, figure.Failed}
	if s.Total.Skipped() > 0 {
		counts = append(counts, figure.Skipped)
	}
	if s.Total.Retries > 0 {
		counts = append(counts, figure.Retries)
	}
	latencies := []string{figure.P50, figure.P99, figure.Max}
	titles := append([]string{"share", figure.TPS}, counts...)
	for _, name := range latencies {
		titles = append(titles, figure.Of(name).Column())
	}

	rows := table.New(table.Texts("script"), table.Numbers(titles...))
	anyThin := false
	for i := range s.Names {
		of := &s.Names[i]
		figures := s.figures(of)
		cells := []string{result.Quote(s.Name(i)), figure.Share(percent(of.Total(), s.Total.Total()), 1), fmt.Sprintf("%.1f", figures[figure.TPS])}
		for _, name := range counts {
			cells = append(cells, figure.Plain(figures[name]))
		}
		for _, name := range latencies {
			cell := latencyCell(figures, name)
			if figures.Thin(name) {
				cell = "~" + cell
				anyThin = true
			}
			cells = append(cells, cell)
		}
		rows.Add(cells...)
	}
	s.WriteString(rows.String())
	if anyThin {
		s.line("~ rests on too few samples")
	}

	if s.options.TimeCommands {
		for i, script := range s.workload.Scripts {
			s.line("SQL script %d: %s", i+1, script.Name)
			s.writeCommands(" - ", script)
			s.writeCommandPercentiles(" - ", script)
		}
	}
}
