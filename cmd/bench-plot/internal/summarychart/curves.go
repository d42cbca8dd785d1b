package summarychart

import (
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A Sweep is the configurations of a group, arranged along one numeric label.
type Sweep struct {
	group  plotted.Group
	label  string
	values []float64 // of the label, in rising order
	// Each curve is the configurations that differ in that label only, in its order.
	curves [][]*study.Configuration
}

// NewSweep returns nil unless some configurations differ only in the value of the label.
func NewSweep(g plotted.Group, label string) *Sweep {
	s := &Sweep{group: g, label: label}
	numbered := lists.Filter(g.Configurations, func(c *study.Configuration) bool { return !math.IsNaN(s.x(c)) })
	s.curves = study.Curves(numbered, label)
	hasTwoValues := func(curve []*study.Configuration) bool { return s.x(curve[0]) < s.x(curve[len(curve)-1]) }
	if !slices.ContainsFunc(s.curves, hasTwoValues) {
		return nil
	}
	for _, c := range numbered {
		s.values = append(s.values, s.x(c))
	}
	slices.Sort(s.values)
	s.values = slices.Compact(s.values)
	return s
}

func (s *Sweep) x(c *study.Configuration) float64 { return c.Shown.Number(s.label) }

// Scaling draws throughput and latency against a number of threads or clients.
func (s *Sweep) Scaling() *chart.Chart {
	return s.throughputAndLatency("Scaling with "+s.label, study.Capitalize(s.label))
}

// Effect draws throughput and latency against a workload's swept parameter.
func (s *Sweep) Effect() *chart.Chart { return s.throughputAndLatency("Effect of "+s.label, s.label) }

func (s *Sweep) throughputAndLatency(title, axisLabel string) *chart.Chart {
	first := s.group.First()
	panels := []chart.Panel{s.panel(first.Throughput())}
	if s.group.CountsOps() && s.label != study.ThreadsLabel {
		panels = append(panels, s.panel(figure.Of(figure.OpsPerSec)))
	}
	panels = append(panels, s.panel(first.TailLatency()))
	return s.newChart(title, s.axis(axisLabel), panels...)
}

// axis has a tick at each value, on whichever scale spreads them more evenly.
func (s *Sweep) axis(label string) chart.Axis {
	if s.needsLogScale() {
		return chart.Axis{Label: label + chartkit.LogScale, Ticks: s.values, Log: true}
	}
	first, last := s.values[0], s.values[len(s.values)-1]
	pad := (last - first) * 0.04
	return chart.Axis{Label: label, Ticks: s.values, Min: first - pad, Max: last + pad}
}

func (s *Sweep) needsLogScale() bool {
	const leastRatio = 8 // of the last value to the first
	first, last := s.values[0], s.values[len(s.values)-1]
	if first <= 0 || len(s.values) < 3 || last/first < leastRatio {
		return false
	}
	// These are the narrowest gap between two ticks, as a share of the axis.
	linearGap, logGap := 1.0, 1.0
	for i, value := range s.values[1:] {
		previous := s.values[i]
		linearGap = min(linearGap, (value-previous)/(last-first))
		logGap = min(logGap, math.Log(value/previous)/math.Log(last/first))
	}
	return logGap > linearGap
}

// panel draws one figure of each curve.
func (s *Sweep) panel(f figure.Figure) chart.Panel {
	labels := make([]study.Labels, len(s.curves))
	for i, curve := range s.curves {
		labels[i] = curve[0].Shown.Without(s.label, study.TrialLabel)
	}
	varying := study.Varying(labels)
	panel := chart.Panel{Y: chartkit.Axis(f), Empty: chartkit.NoSuccess}
	for i, style := range chartkit.Styles(s.group.Set, labels...) {
		series := chart.Series{Name: labels[i].Name(varying), Shape: chart.Marked, Style: style}
		for _, c := range s.curves[i] {
			series.Points = append(series.Points, chartkit.Spread(s.x(c), c.Summary, f))
			if s.isSearch() {
				series.PointNames = append(series.PointNames, s.trialName(c))
			}
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// newChart adds panels for any failures, skips and further figures, and puts all on an axis.
func (s *Sweep) newChart(title string, x chart.Axis, panels ...chart.Panel) *chart.Chart {
	for _, f := range slices.Concat(failureShares(s.group), measured(s.group, s.group.First().FurtherFigures())) {
		panels = append(panels, s.panel(f))
	}
	for i := range panels {
		panels[i].X = x
	}
	c := chartkit.OfGroup(s.group, title, medianMethod, panels...)
	if c != nil {
		c.Notes = s.notes()
	}
	return c
}

// notes marks the points that have no complete run, or an outage.
func (s *Sweep) notes() []chart.Note {
	var notes []chart.Note
	for _, c := range slices.Concat(s.curves...) {
		name := s.group.Set.NameOf(c, s.group.Set.Varying)
		mark := func(kind, detail string) {
			notes = append(notes, chart.Note{Kind: kind, Detail: detail, Color: chart.Vermillion.Color(), From: s.x(c), To: s.x(c)})
		}
		if median := c.Typical(); !median.Complete() {
			mark(string(median.Outcome), name)
		}
		if _, outages := plotted.Downtime(c); outages > 0 {
			mark(plotted.OutageKind, study.Plural(outages, "outage")+": "+name)
		}
	}
	return notes
}
