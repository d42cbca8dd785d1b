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
	if model := g.model(); model.Settings[sweepSetting] != "" || len(model.Host) > 0 || model.Labels[engineLabel] == "" {
		return model.Settings[sweepSetting]
	}
	others := slices.DeleteFunc(g.varyingWithin(), func(name string) bool {
		return slices.Contains([]string{engineLabel, threadsLabel, rateLabel, trialLabel, fileLabel, ordinalLabel, "client"}, name)
	})
	if len(others) != 1 {
		return ""
	}
	return others[0]
}

// curvesOf returns the configurations that differ only in a label, or in being
// another trial, in the order of that label.
func curvesOf(configurations []*configuration, label string) [][]*configuration {
	curves := partition(configurations, func(c *configuration) string { return c.labels.without(label, trialLabel).key() })
	for _, curve := range curves {
		slices.SortStableFunc(curve, func(a, b *configuration) int { return cmp.Compare(a.labels.number(label), b.labels.number(label)) })
	}
	return curves
}

// sweep returns nil unless some curve has two values.
func (g *group) sweep(label, axisLabel string) *sweep {
	numbered := slices.DeleteFunc(slices.Clone(g.configurations), func(c *configuration) bool { return math.IsNaN(c.labels.number(label)) })
	curves := curvesOf(numbered, label)
	if !slices.ContainsFunc(curves, func(c []*configuration) bool { return c[0].labels.number(label) < c[len(c)-1].labels.number(label) }) {
		return nil
	}
	var values []float64
	for _, c := range numbered {
		values = append(values, c.labels.number(label))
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
func (s *sweep) panel(y chart.Axis, figure string) chart.Panel {
	all := make([]labels, len(s.curves))
	for i, curve := range s.curves {
		all[i] = curve[0].labels.without(s.label, trialLabel)
	}
	varying := varyingLabels(all)
	panel := chart.Panel{X: s.axis, Y: y, Empty: noSuccess}
	for i, style := range s.styles(all) {
		series := chart.Series{Name: all[i].name(varying), Shape: chart.Marked, Style: style}
		for _, c := range s.curves[i] {
			series.Points = append(series.Points, spread(c.labels.number(s.label), c.summary, figure))
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

func (s *sweep) curveChart(title string) *chart.Chart {
	panels := []chart.Panel{s.panel(chart.Axis{Label: wordsFor(s.model()).perSecond()}, "tps")}
	if s.countsOps() && s.label != threadsLabel {
		panels = append(panels, s.panel(chart.Axis{Label: opsPerSecond}, "ops_per_sec"))
	}
	shown := tail(s.model())
	return s.finish(title, append(panels, s.panel(axisOf(shown), shown))...)
}

// finish adds any failures and skips, and marks the points that have no complete
// run, or an outage.
func (s *sweep) finish(title string, panels ...chart.Panel) *chart.Chart {
	drawn := s.chart(title, medianMethod, append(panels, s.troublePanels(s.panel)...)...)
	for _, c := range slices.Concat(s.curves...) {
		mark := func(kind, detail string) {
			x := c.labels.number(s.label)
			drawn.Notes = append(drawn.Notes, chart.Note{Kind: kind, Detail: detail, Color: chart.Vermillion.Color(), From: x, To: x})
		}
		if drawn != nil && !c.typical.Complete() {
			mark(string(c.typical.Outcome), s.nameOf(c, s.varying))
		}
		if _, outages := downtime(c.repeats...); drawn != nil && outages > 0 {
			mark("outage", plural(outages, "outage")+": "+s.nameOf(c, s.varying))
		}
	}
	return drawn
}

// rateChart shows where latency turns upwards, and where the system stops
// keeping up with what is offered.
func (s *sweep) rateChart() *chart.Chart {
	rates := s.values
	if s.searches != nil { // it tries rates too close to label each
		s.axis.Ticks = nil
	}
	shown := s.judgedLatency()
	latency := s.panel(axisOf(shown), shown)
	achieved := s.panel(chart.Axis{Label: wordsFor(s.model()).perSecond(), Log: s.axis.Log}, "tps")
	if s.axis.Log {
		achieved.Y.Label += logScale
	}
	drawn := []string{shown}
	if len(s.curves) == 1 {
		latency.Y, latency.Series, drawn = latencyAxis("Latency"), nil, ladder(s.model())
		if !slices.Contains(drawn, shown) {
			drawn = append(drawn, shown)
		}
		for i, name := range drawn {
			series := s.panel(latency.Y, name).Series[0]
			series.Name, series.Style = name, chart.Nth(i)
			// In a search, the colours are for the verdicts.
			if s.searches != nil && name == shown {
				series.Shape, series.Style = chart.Line, chart.Charcoal.Solid()
			} else if s.searches != nil {
				series.Shape, series.Style = chart.Line, chart.Style{Color: chart.Tint(chart.Blue.Color(), 0.55), Dash: i, Thin: true}
			}
			latency.Series = append(latency.Series, series)
		}
		achieved.Series[0].Name, achieved.Series[0].Style = "achieved", chart.Charcoal.Solid()
	}
	offered := chart.Series{Name: "offered", Style: guideStyle()}
	for _, rate := range rates {
		offered.Points = append(offered.Points, chart.At(rate, rate))
	}
	achieved.Series = append(achieved.Series, offered)
	c := s.finish("Latency against offered rate", latency, achieved)
	if c != nil && s.searches != nil {
		s.markCapacity(c, drawn)
		s.markTrials(&c.Panels[0], shown)
	}
	return c
}
