package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// sweepSetting names the label that holds a workload's swept parameter.
const sweepSetting = "sweep"

// A sweep is the configurations of a group, arranged along one numeric label.
type sweep struct {
	*group
	label  string
	values []float64 // of the label, in rising order
	axis   chart.Axis
	// curves are the configurations that differ in that label only, in its order.
	curves [][]*configuration
}

// curvePlans returns a chart for each label that the group was run at several
// values of.
func (g *group) curvePlans() []Plan {
	var plans []Plan
	for _, label := range []string{threadsLabel, clientsLabel} {
		if s := g.sweep(label, sentence(label)); s != nil {
			plans = append(plans, Plan{Kind: Scaling, Rank: Major, Build: func() *chart.Chart { return s.curveChart("Scaling with " + label) }})
		}
	}
	param := g.sweptLabel()
	if s := g.sweep(param, param); s != nil {
		plans = append(plans, Plan{Kind: Sweep, Rank: Major, Build: func() *chart.Chart { return s.curveChart("Effect of " + param) }})
	}
	if s := g.sweep(rateLabel, "Offered rate, "+wordsFor(g.model()).noun+"s per second"); s != nil {
		plans = append(plans, Plan{Kind: Rate, Rank: Major, Build: s.rateChart})
	}
	return plans
}

// sweptLabel returns the label of the workload's swept parameter, or "".
// bench-agg's table has no settings, and leaves it to be inferred.
func (g *group) sweptLabel() string {
	if model := g.model(); len(model.Settings) > 0 || model.Labels[engineLabel] == "" {
		return model.Settings[sweepSetting]
	}
	others := slices.DeleteFunc(varyingLabels(g.configurations), func(name string) bool {
		return slices.Contains([]string{engineLabel, threadsLabel, rateLabel, fileLabel, ordinalLabel, "client"}, name)
	})
	if len(others) != 1 {
		return ""
	}
	return others[0]
}

// sweep returns nil unless some curve has two points.
func (g *group) sweep(label, axisLabel string) *sweep {
	numbered := slices.DeleteFunc(slices.Clone(g.configurations), func(c *configuration) bool { return math.IsNaN(c.labels.number(label)) })
	curves := partition(numbered, func(c *configuration) string { return c.labels.without(label).key() })
	if len(curves) == len(numbered) {
		return nil
	}
	var values []float64
	for _, curve := range curves {
		slices.SortFunc(curve, func(a, b *configuration) int { return cmp.Compare(a.labels.number(label), b.labels.number(label)) })
		for _, c := range curve {
			values = append(values, c.labels.number(label))
		}
	}
	slices.Sort(values)
	values = slices.Compact(values)
	return &sweep{group: g, label: label, values: values, axis: sweepAxis(axisLabel, values), curves: curves}
}

// sweepAxis has a tick at each value, on whichever scale spreads them more evenly.
func sweepAxis(label string, values []float64) chart.Axis {
	first, last := values[0], values[len(values)-1]
	pad := (last - first) * 0.04
	linear := chart.Axis{Label: label, Ticks: values, Min: first - pad, Max: last + pad}
	if first <= 0 || len(values) < 3 {
		return linear
	}
	narrowest, narrowestLog := 1.0, 1.0
	for i, value := range values[1:] {
		narrowest = min(narrowest, (value-values[i])/(last-first))
		narrowestLog = min(narrowestLog, math.Log(value/values[i])/math.Log(last/first))
	}
	if last/first < 8 || narrowest >= narrowestLog {
		return linear
	}
	return chart.Axis{Label: label + logScale, Ticks: values, Log: true}
}

// panel draws one figure of each curve.
func (s *sweep) panel(y chart.Axis, figure func(*measurement) float64) chart.Panel {
	firsts, all := make([]*configuration, len(s.curves)), make([]labels, len(s.curves))
	for i, curve := range s.curves {
		all[i] = curve[0].labels.without(s.label)
		firsts[i] = &configuration{labels: all[i]}
	}
	varying := varyingLabels(firsts)
	panel := chart.Panel{X: s.axis, Y: y, Empty: noSuccess}
	for i, style := range s.styles(all) {
		series := chart.Series{Name: cmp.Or(all[i].only(varying...).String(), firsts[i].closedLoop(varying)), Shape: chart.Marked, Style: style}
		for _, c := range s.curves[i] {
			series.Points = append(series.Points, c.spread(c.labels.number(s.label), figure))
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

func (s *sweep) curveChart(title string) *chart.Chart {
	panels := []chart.Panel{s.panel(chart.Axis{Label: wordsFor(s.model()).perSecond()}, throughput)}
	if s.countsOps() && s.label != threadsLabel {
		panels = append(panels, s.panel(chart.Axis{Label: opsPerSecond}, opsRate))
	}
	shown := tail(s.model())
	return s.chart(title, medianMethod, append(panels, s.panel(shown.axis(), total(shown.of)))...)
}

// rateChart shows where latency turns upwards, and where the system stops
// keeping up with what is offered.
func (s *sweep) rateChart() *chart.Chart {
	rates := s.values
	if s.isSearch() { // it tries rates too close to label each
		s.axis.Ticks = nil
	}
	shown := s.judgedLatency()
	latency := s.panel(shown.axis(), total(shown.of))
	achieved := s.panel(chart.Axis{Label: wordsFor(s.model()).perSecond(), Log: s.axis.Log}, throughput)
	if s.axis.Log {
		achieved.Y.Label += logScale
	}
	drawn := []statistic{shown}
	if len(s.curves) == 1 {
		latency.Y, latency.Series, drawn = latencyAxis("Latency"), nil, ladder(s.model())
		for i, step := range drawn {
			series := s.panel(latency.Y, total(step.of)).Series[0]
			series.Name, series.Style = step.name, chart.Nth(i)
			latency.Series = append(latency.Series, series)
		}
		achieved.Series[0].Name, achieved.Series[0].Style = "achieved", chart.Charcoal.Solid()
	}
	offered := chart.Series{Name: "offered", Style: guideStyle()}
	for _, rate := range rates {
		offered.Points = append(offered.Points, chart.At(rate, rate))
	}
	achieved.Series = append(achieved.Series, offered)
	c := s.chart("Latency against offered rate", medianMethod, latency, achieved)
	if c != nil && s.isSearch() {
		s.markCapacity(c, drawn)
	}
	return c
}
