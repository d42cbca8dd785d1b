package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// mostInstances bounds the series of one metric to the colours of the palette.
const mostInstances = 10

// A trace is one metric's curve, with the panel that it belongs in.
type trace struct {
	axis   chart.Axis
	order  int
	part   bool // of a whole, to which those in its panel add up
	series chart.Series
}

// metricsChart puts the probes' readings under the throughput and the latency,
// so that a spike and its cause stand on one vertical line.
func (m *measurement) metricsChart(subject string) *chart.Chart {
	var panels []chart.Panel
	for _, traces := range partition(m.traces(), func(t trace) string { return t.axis.Label }) {
		panels = append(panels, metricPanel(traces))
	}
	if panels == nil {
		return nil
	}
	reference := func(axis chart.Axis, figure string) chart.Panel {
		return chart.Panel{Y: axis, Short: true, Empty: noSuccess, Series: []chart.Series{m.overTime(chart.Series{Style: chart.Charcoal.Solid()}, figure)}}
	}
	shown := tail(m.Run)
	return m.timeChart("What the system was doing", subject, m.windowing(), slices.Insert(panels, 0,
		reference(chart.Axis{Label: wordsFor(m.Run).perSecond()}, "tps"),
		reference(axisOf(shown), shown))...)
}

func metricPanel(traces []trace) chart.Panel {
	panel := chart.Panel{Y: traces[0].axis, Short: true}
	if traces[0].part {
		for _, t := range traces {
			panel.Series = append(panel.Series, t.series)
		}
		panel.Series = stack(panel.Series)
		return panel
	}
	for i, t := range busiest(traces) {
		t.series.Style = chart.Nth(i)
		panel.Series = append(panel.Series, t.series)
	}
	if len(traces) > mostInstances {
		panel.Y.Label += " (the highest " + count(mostInstances) + " of " + count(len(traces)) + ")"
	}
	return panel
}

// traces returns the curves worth a look, each from the warm-up to the end.
func (m *measurement) traces() []trace {
	var pieces []trace
	for _, run := range m.phases() {
		pieces = append(pieces, m.tracesOf(run)...)
	}
	var traces []trace
	for _, same := range partition(pieces, func(t trace) string { return t.axis.Label + "\n" + t.series.Name }) {
		whole := same[0]
		for _, piece := range same[1:] {
			whole.series.Points = append(whole.series.Points, piece.series.Points...)
		}
		// Zero throughout says nothing, except of a lag or of what was asked for.
		telling := len(m.metrics) > 0 || slices.Contains(strings.Fields(whole.axis.Label), "lag")
		if len(whole.series.Points) > 0 && (telling || len(whole.series.Points) > 1 && anyAboveZero(whole.series.Points)) {
			traces = append(traces, whole)
		}
	}
	slices.SortStableFunc(traces, func(a, b trace) int { return a.order - b.order })
	return traces
}

// tracesOf returns the curves of one phase. They are thinned one by one, since
// a day has too many readings to hold all as points.
func (m *measurement) tracesOf(run *digest.Run) []trace {
	const columns = 4000 // enough to zoom into
	outages := outagesOf(run)
	x := chart.Scale{Axis: m.timeAxis()}
	x.Max = max(x.Max, x.Min+1e-6)
	points := func(metric *digest.Metric) []chart.Point {
		curve := metric.Curve(func(from, to float64) bool {
			i, _ := slices.BinarySearchFunc(outages, from, func(o result.Outage, at float64) int { return cmp.Compare(run.At(o.EndMicros), at) })
			return metric.Source == stream.SourceServer && i < len(outages) && run.At(outages[i].StartMicros) < to
		})
		points := make([]chart.Point, len(curve))
		for i, reading := range curve {
			points[i] = chart.At(m.At(run.StartMicros)+reading.Time, reading.Value)
		}
		return points
	}
	shown := slices.DeleteFunc(slices.Clone(run.Metrics), func(metric *digest.Metric) bool { return !m.metrics.shows(metric.Source, metric.Name) })
	// The parts are all thinned by the spikes of their sum, or the layers would not touch.
	whole, kept := map[float64]float64{}, map[float64]bool{}
	for _, metric := range shown {
		if metric.IsPart() {
			addTo(whole, points(metric))
		}
	}
	for _, p := range chart.Peaks(pointsOf(whole), x, columns) {
		kept[p.X] = true
	}
	traces := make([]trace, len(shown))
	for i, metric := range shown {
		traces[i] = m.describe(metric)
		if traces[i].series.Thinned = len(metric.Readings) > columns; metric.IsPart() {
			traces[i].series.Points = slices.Clone(slices.DeleteFunc(points(metric), func(p chart.Point) bool { return !kept[p.X] }))
		} else {
			traces[i].series.Points = chart.Thin(points(metric), x, columns)
		}
	}
	return traces
}

// describe titles a metric, and reads its unit off the end of its name.
func (m *measurement) describe(metric *digest.Metric) trace {
	t := trace{order: defaultIndex(metric.Source, metric.Name), part: metric.IsPart(), series: chart.Series{Name: metric.Instance}}
	name, counter := strings.CutSuffix(metric.Name, digest.CounterSuffix)
	title := name
	switch {
	case strings.HasSuffix(name, "_bytes") && counter:
		title, t.axis.Unit = strings.TrimSuffix(name, "_bytes"), chart.BytesPerSecond
	case strings.HasSuffix(name, "_bytes"):
		title, t.axis.Unit = strings.TrimSuffix(name, "_bytes")+" in bytes", chart.Bytes
	case strings.HasSuffix(name, "_seconds") && counter:
		title, t.axis.Unit = strings.TrimSuffix(name, "_seconds")+" time per second", chart.Duration
	case strings.HasSuffix(name, "_seconds"):
		title, t.axis.Unit = strings.TrimSuffix(name, "_seconds")+" in time", chart.Duration
	case strings.HasSuffix(name, "_percent"):
		title, t.axis.Unit = strings.TrimSuffix(name, "_percent"), chart.Percent
	case counter:
		title += " per second"
	}
	title = strings.TrimSpace(strings.NewReplacer(" wal ", " WAL ", " cpu ", " CPU ").Replace(" " + strings.ReplaceAll(title, "_", " ") + " "))
	if t.order >= 0 {
		known := defaultMetrics()[t.order]
		title, t.series.Name = known.title, join(" ", known.series, metric.Instance)
	} else {
		t.order = len(defaultMetrics())
	}
	source := sentence(metric.Source)
	if metric.Source == stream.SourceGenerator {
		source = cmp.Or(m.Tool, source)
	}
	t.axis.Label = source + ": " + title
	return t
}

// busiest keeps, in their order, the traces that peak highest.
func busiest(traces []trace) []trace {
	return highest(traces, mostInstances, func(t trace) float64 {
		if _, peak := chart.Extremes(t.series.Points); peak >= 0 {
			return t.series.Points[peak].Y
		}
		return 0
	})
}
