// Package timechart builds the charts that follow runs over time: throughput,
// latency, the heatmap, the probes' readings, and overlays of several runs.
//
// Time is in seconds from the start of the measured run, so a warm-up lies
// before zero. A function returns nil if the input has no data for its chart.
package timechart

import (
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A reading gives a function for some value of the ith of a run's windows.
type reading func(run *digest.Digest, windows *digest.Windows) func(i int) float64

// figureReading reads a figure. A count becomes a rate, since windows differ in length.
func figureReading(f figure.Figure) reading {
	return func(_ *digest.Digest, windows *digest.Windows) func(int) float64 {
		column := windows.Column(f.Name)
		if f.Unit == figure.Count {
			return func(i int) float64 { return column(i) / windows.Seconds(i) }
		}
		return func(i int) float64 { return chartkit.OnAxis(column(i), f.Unit) }
	}
}

// offeredReading reads the rate at which transactions were due.
func offeredReading(run *digest.Digest, windows *digest.Windows) func(int) float64 {
	given := windows.Column(figure.Offered) // bench-agg's JSON has it in place of the shape
	return func(i int) float64 {
		start := run.StartMicros + int64(math.Round(windows.Starts[i]*1e6))
		length := int64(math.Round(windows.Seconds(i) * 1e6))
		if rate, paced := result.OfferedRate(&run.Run.Run, start, length); paced {
			return rate
		}
		return given(i)
	}
}

func hasWindows(m *plotted.Measurement) bool { return len(m.Windows.Starts) > 0 }

// isPaced reports whether a run's transactions were due at a rate.
func isPaced(m *plotted.Measurement) bool {
	return hasWindows(m) && !math.IsNaN(offeredReading(m.Digest, &m.Windows)(0))
}

// follow gives a series a point for each window of the warm-up and the run.
func follow(m *plotted.Measurement, series chart.Series, read reading) chart.Series {
	hasFine := !slices.ContainsFunc(m.Phases(), func(run *digest.Digest) bool { return run.Fine.Starts == nil })
	for _, run := range m.Phases() {
		series.Points = appendWindows(series.Points, m, run, &run.Windows, read)
		if hasFine {
			series.Fine = appendWindows(series.Fine, m, run, &run.Fine, read)
		}
	}
	return series
}

// appendWindows adds a point in the middle of each window of one phase.
func appendWindows(points []chart.Point, m *plotted.Measurement, phase *digest.Digest, windows *digest.Windows, read reading) []chart.Point {
	value := read(phase, windows)
	seconds := windows.Column(figure.Secs)
	offset := m.At(phase.StartMicros)
	if m.Warmup == nil && len(windows.Starts) == 1 && seconds(0) > 0 {
		// An only window is drawn from end to end, since a dot would have no style to know it by.
		start := offset + windows.Starts[0]
		return []chart.Point{chart.At(start, value(0)), chart.At(start+seconds(0), value(0))}
	}
	points = slices.Grow(points, len(windows.Starts))
	for i, start := range windows.Starts {
		points = append(points, chart.At(offset+start+seconds(i)/2, value(i)))
	}
	return points
}

// figureSeries gives a series a figure of each window.
func figureSeries(m *plotted.Measurement, series chart.Series, f figure.Figure) chart.Series {
	return follow(m, series, figureReading(f))
}

func offeredSeries(m *plotted.Measurement) chart.Series {
	style := chart.Style{Color: chart.Charcoal.Color(), Dash: 1, Thin: true}
	return follow(m, chart.Series{Name: figure.Of(figure.Offered).Title, Style: style}, offeredReading)
}

func timeAxis(m *plotted.Measurement) chart.Axis {
	first := m.Phases()[0]
	return chart.Axis{
		Label: "Time since the start of the run",
		Unit:  chart.Elapsed,
		Min:   m.At(first.StartMicros) + first.Begin,
		Max:   m.End(),
		Epoch: m.Epoch(),
	}
}

// newChart puts panels on a run's time axis, and marks its events in them.
func newChart(m *plotted.Measurement, title, subject, method string, panels ...chart.Panel) *chart.Chart {
	for i := range panels {
		panels[i].X = timeAxis(m)
	}
	return &chart.Chart{
		Title:    title,
		Subtitle: chartkit.Subtitle(subject, method),
		Panels:   panels,
		Notes:    notes(m),
		Fine:     describeFineWindows(),
	}
}

func describeFineWindows() string {
	return "zoomed to windows of " + chart.Duration.Format(digest.FineInterval.Seconds())
}

func describeWindows(m *plotted.Measurement) string {
	text := "windows of " + chart.Elapsed.Format(m.Interval)
	if len(m.Windows.Starts) > chart.MostColumns {
		text += ", thinned to their extremes"
	}
	return text
}
