package timechart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// mostInstances bounds the series of one metric to the colours of the palette.
	mostInstances = 10
	// metricColumns is how finely a long curve is kept, which is enough to zoom into.
	metricColumns = 4000
)

// A metricCurve is one metric's series, with the panel that it belongs in.
type metricCurve struct {
	axis    chart.Axis // curves with the same label share a panel
	order   int        // of that panel
	stacked bool       // the curves of that panel add up to a whole
	series  chart.Series
}

// Metrics puts the probes' readings under the throughput and the latency, so
// that a spike and its cause stand on one vertical line.
func Metrics(m *plotted.Measurement, choice MetricChoice, subject string) *chart.Chart {
	curves := metricCurves(m, choice)
	if curves == nil {
		return nil
	}
	panels := []chart.Panel{referencePanel(m, m.Throughput()), referencePanel(m, m.TailLatency())}
	for _, together := range result.Partition(curves, func(c metricCurve) string { return c.axis.Label }) {
		panels = append(panels, metricPanel(together))
	}
	c := newChart(m, "What the system was doing", subject, describeWindows(m), panels...)
	if slices.ContainsFunc(curves, func(c metricCurve) bool { return c.stacked }) {
		c.Remarks = waitsRemark(m)
	}
	return c
}

// waitsRemark sums up the panel of active sessions, whose layers are hard to add up by eye.
func waitsRemark(m *plotted.Measurement) []string {
	waits := answer.Waits(m.Result())
	if len(waits) == 0 {
		return nil
	}
	return []string{"In this run as a whole, sessions spent most time on " + waits[0].String() + "."}
}

func referencePanel(m *plotted.Measurement, f figure.Figure) chart.Panel {
	series := figureSeries(m, chart.Series{Style: chart.Charcoal.Solid()}, f)
	return chart.Panel{Y: chartkit.Axis(f), Short: true, Empty: chartkit.NoSuccess, Series: []chart.Series{series}}
}

func metricPanel(curves []metricCurve) chart.Panel {
	panel := chart.Panel{Y: curves[0].axis, Short: true}
	for _, curve := range curves {
		panel.Series = append(panel.Series, curve.series)
	}
	if curves[0].stacked {
		panel.Series = stack(panel.Series)
		return panel
	}
	panel.Series = lists.Highest(panel.Series, mostInstances, peak)
	for i := range panel.Series {
		panel.Series[i].Style = chart.Nth(i)
	}
	if len(curves) > mostInstances {
		panel.Y.Label += fmt.Sprintf(" (the highest %d of %d)", mostInstances, len(curves))
	}
	return panel
}

func peak(series chart.Series) float64 {
	if _, highest := chart.Extremes(series.Points); highest >= 0 {
		return series.Points[highest].Y
	}
	return 0
}

// metricCurves returns the curves worth a look, each from the warm-up to the end.
func metricCurves(m *plotted.Measurement, choice MetricChoice) []metricCurve {
	var pieces []metricCurve
	for _, phase := range m.Phases() {
		pieces = append(pieces, curvesOfPhase(m, phase, choice)...)
	}
	var curves []metricCurve
	for _, same := range result.Partition(pieces, func(c metricCurve) string { return c.axis.Label + "\n" + c.series.Name }) {
		whole := same[0]
		for _, piece := range same[1:] {
			whole.series.Points = append(whole.series.Points, piece.series.Points...)
		}
		// Zero throughout says nothing, except of a lag or of what was asked for.
		points := whole.series.Points
		alwaysShown := len(choice) > 0 || slices.Contains(strings.Fields(whole.axis.Label), "lag")
		if len(points) > 0 && alwaysShown || len(points) > 1 && chartkit.AnyAboveZero(points) {
			curves = append(curves, whole)
		}
	}
	slices.SortStableFunc(curves, func(a, b metricCurve) int { return a.order - b.order })
	return curves
}

// curvesOfPhase thins the curves one by one, since a day has too many readings
// to hold them all as points.
func curvesOfPhase(m *plotted.Measurement, phase *digest.Digest, choice MetricChoice) []metricCurve {
	scale := chart.Scale{Axis: timeAxis(m)}
	scale.Max = max(scale.Max, scale.Min+1e-6)
	pointsOf := func(metric *digest.Metric) []chart.Point {
		return metricPoints(metric, phase, m.At(phase.StartMicros))
	}
	shown := lists.Filter(phase.Metrics, func(metric *digest.Metric) bool { return choice.shows(metric.Source, metric.Name) })

	// Stacked curves all keep the peaks of their sum, or the layers would not touch.
	sum := curveSum{}
	for _, metric := range lists.Filter(shown, (*digest.Metric).IsPart) {
		sum.add(pointsOf(metric))
	}
	isPeak := map[float64]bool{}
	for _, p := range chart.Peaks(sum.points(), scale, metricColumns) {
		isPeak[p.X] = true
	}

	var curves []metricCurve
	for _, metric := range shown {
		curve := describeMetric(metric, m.Tool)
		curve.series.Thinned = len(metric.Readings) > metricColumns
		if curve.stacked {
			curve.series.Points = lists.Filter(pointsOf(metric), func(p chart.Point) bool { return isPeak[p.X] })
		} else {
			curve.series.Points = chart.Thin(pointsOf(metric), scale, metricColumns)
		}
		curves = append(curves, curve)
	}
	return curves
}

// metricPoints returns a metric of a phase that starts at an offset. One of the
// server has a gap in each outage.
func metricPoints(metric *digest.Metric, phase *digest.Digest, offset float64) []chart.Point {
	outages := phase.Outages
	interrupted := func(from, to float64) bool {
		next, _ := slices.BinarySearchFunc(outages, from, func(o result.Outage, at float64) int { return cmp.Compare(phase.At(o.EndMicros), at) })
		return metric.Source == stream.SourceServer && next < len(outages) && phase.At(outages[next].StartMicros) < to
	}
	readings := metric.Curve(interrupted)
	points := make([]chart.Point, len(readings))
	for i, reading := range readings {
		points[i] = chart.At(offset+reading.Time, reading.Value)
	}
	return points
}

// describeMetric returns a metric's curve without its points.
func describeMetric(metric *digest.Metric, tool string) metricCurve {
	title, unit := readMetricName(metric.Name)
	curve := metricCurve{order: len(defaultMetrics()), stacked: metric.IsPart(), series: chart.Series{Name: metric.Instance}}
	if i := defaultIndex(metric.Source, metric.Name); i >= 0 {
		known := defaultMetrics()[i]
		title = known.title
		curve.order = i
		curve.series.Name = study.Join(" ", known.series, metric.Instance)
	}
	source := study.Capitalize(metric.Source)
	if metric.Source == stream.SourceGenerator && tool != "" {
		source = tool
	}
	curve.axis = chart.Axis{Label: source + ": " + title, Unit: unit}
	return curve
}

// readMetricName makes a title of a metric's name. Metrics are an open set, and
// the stream's format has the end of each name state its unit.
func readMetricName(name string) (title string, unit chart.Unit) {
	name, isCounter := strings.CutSuffix(name, digest.CounterSuffix)
	words := strings.Split(name, "_")
	for i, word := range words {
		if word == "wal" || word == "cpu" {
			words[i] = strings.ToUpper(word)
		}
	}
	whole := strings.Join(words, " ")
	stem := strings.Join(words[:len(words)-1], " ")
	switch suffix := strings.TrimPrefix(whole, stem); {
	case suffix == " bytes" && isCounter:
		return stem, chart.BytesPerSecond
	case suffix == " bytes":
		return stem + " in bytes", chart.Bytes
	case suffix == " seconds" && isCounter:
		return stem + " time per second", chart.Duration
	case suffix == " seconds":
		return stem + " in time", chart.Duration
	case suffix == " percent":
		return stem, chart.Percent
	case isCounter:
		return whole + " per second", chart.Number
	default:
		return whole, chart.Number
	}
}
