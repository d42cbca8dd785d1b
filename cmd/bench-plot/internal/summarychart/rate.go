package summarychart

import (
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/list"
)

// AgainstRate draws a sweep over the offered rate. It shows where latency turns
// upwards, and where the system stops keeping up with what is offered.
func (s *Sweep) AgainstRate() *chart.Chart {
	x := s.axis("Offered rate, " + s.group.First().Words().Transaction + "s per second")
	if s.isSearch() {
		x.Ticks = nil // it tries rates too close to label each
	}
	judged := s.group.JudgedLatency()
	drawn := []figure.Figure{judged}
	latency := s.panel(judged)
	if len(s.curves) == 1 { // so there is room for every percentile
		drawn = s.group.First().PercentilesOrMean()
		drawn = list.AppendNew(drawn, judged)
		latency = s.percentilesPanel(drawn, judged)
	}
	c := s.newChart("Latency against offered rate", x, latency, s.achievedPanel(x.Log))
	if c != nil && s.isSearch() {
		s.markSearch(c, drawn, judged)
	}
	return c
}

// percentilesPanel draws several latencies of an only curve.
func (s *Sweep) percentilesPanel(latencies []figure.Figure, judged figure.Figure) chart.Panel {
	panel := chart.Panel{Y: chartkit.LatencyAxis("Latency"), Empty: chartkit.NoSuccess}
	for i, latency := range latencies {
		series := s.panel(latency).Series[0]
		series.Name = latency.Title
		switch {
		case !s.isSearch():
			series.Style = chart.Nth(i)
		case latency == judged: // in a search, markers and colours are for the verdicts
			series.Shape = chart.Line
			series.Style = chart.Charcoal.Solid()
		default:
			series.Shape = chart.Line
			series.Style = chart.Style{Color: chart.Tint(chart.Blue.Color(), 0.55), Dash: i, Thin: true}
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// achievedPanel draws the throughput, beside a line on which it equals the offered rate.
func (s *Sweep) achievedPanel(logScale bool) chart.Panel {
	panel := s.panel(s.group.First().Throughput())
	if logScale {
		panel.Y.Log = true
		panel.Y.Label += chartkit.LogScale
	}
	if len(s.curves) == 1 {
		panel.Series[0].Name = "achieved"
		panel.Series[0].Style = chart.Charcoal.Solid()
	}
	offered := chart.Series{Name: figure.Of(figure.Offered).Title, Style: chart.Style{Color: chart.Grey.Color(), Dash: 1, Thin: true}}
	for _, rate := range s.values {
		offered.Points = append(offered.Points, chart.At(rate, rate))
	}
	panel.Series = append(panel.Series, offered)
	return panel
}
