package report

import (
	"fmt"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

func percentiles() []stats.Figure { return stats.Percentiles(50, 90, 99, 99.9) }

// latencyNames returns the figures that reports add to pgbench's.
func latencyNames() (names []string) {
	for _, percentile := range percentiles() {
		names = append(names, percentile.String())
	}
	return append(names, figure.Max)
}

func (s *summary) figures(of *stats.Summary) result.Figures {
	return result.Measure(&s.Header, of, s.Elapsed, percentiles()...)
}

func (s *summary) writePercentiles(prefix string, of *stats.Summary) {
	if !s.extras.percentiles || of.OK() == 0 {
		return
	}
	s.writeFigures(prefix+"latency", of, connectingNote(s.options.ConnectEachTime, s.Rate > 0))
}

// connectingNote says under -C whether latencies include connecting.
func connectingNote(connectEachTime, paced bool) string {
	if !connectEachTime {
		return ""
	}
	return " (" + result.Connecting(paced) + ")"
}

func (s *summary) writeFigures(what string, of *stats.Summary, remark string) {
	figures := s.figures(of)
	for _, name := range latencyNames() {
		note := ""
		if figures.Thin(name) {
			note = " (too few samples)"
		}
		s.line("%s %s = %.3f ms%s%s", what, name, figures[name], remark, note)
	}
}

// writeConnecting writes the percentiles of connecting under -C.
func (s *summary) writeConnecting() {
	var all stats.Summary
	for i := range s.Steps {
		if _, step := s.StepName(i); step == client.ConnectLabel {
			all.Merge(&s.Steps[i])
		}
	}
	if s.extras.percentiles && all.OK() > 0 {
		s.writeFigures("connection time", &all, "")
	}
}

func (s *summary) writeCommandPercentiles(prefix string, script *client.Script) {
	if !s.extras.percentiles {
		return
	}
	s.line("%sstatement latency percentiles in milliseconds:", prefix)
	for _, name := range latencyNames() {
		fmt.Fprintf(s, " %10s", name)
	}
	s.line("")
	for i := range script.Commands {
		for _, cell := range latencyCells(s.figures(&s.Steps[script.FirstStep+i])) {
			fmt.Fprintf(s, " %10s", cell)
		}
		s.line(" %s", s.commandLabel(script, i))
	}
}

// latencyCells returns the figures of latencyNames in milliseconds, or dashes.
func latencyCells(figures result.Figures) (cells []string) {
	for _, name := range latencyNames() {
		cells = append(cells, latencyCell(figures, name))
	}
	return cells
}

func latencyCell(figures result.Figures, name string) string {
	if value, known := figures[name]; known {
		return fmt.Sprintf("%.3f", value)
	}
	return "-"
}
