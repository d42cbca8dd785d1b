// Package chartkit has what the charts of all kinds share: it turns the
// catalogue's figures into axes and points, and gives each series its style.
package chartkit

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

const (
	// NoSuccess stands in a panel of latencies that has none.
	NoSuccess = "No transaction succeeded"
	// LogScale ends the label of a logarithmic axis.
	LogScale = " (log scale)"
)

// Unit returns the unit of an axis for values in a unit of the catalogue.
func Unit(unit figure.Unit) chart.Unit {
	switch unit {
	case figure.Milliseconds:
		return chart.Duration
	case figure.Seconds:
		return chart.Elapsed
	case figure.Bytes:
		return chart.Bytes
	case figure.BytesPerSecond:
		return chart.BytesPerSecond
	case figure.Percent:
		return chart.Percent
	default:
		return chart.Number
	}
}

// OnAxis converts a value to the Unit of its axis, where durations are in seconds.
func OnAxis(value float64, unit figure.Unit) float64 {
	if unit == figure.Milliseconds {
		return value / 1e3
	}
	return value
}

// Value returns a figure in the Unit of its axis, or NaN if it is not known.
func Value(figures result.Figures, f figure.Figure) float64 {
	return OnAxis(plotted.Value(figures, f), f.Unit)
}

// Spread returns, at x, the value that stands for the repeats, with the lowest and the highest.
func Spread(x float64, summary result.Summary, f figure.Figure) chart.Point {
	return chart.Point{X: x, Y: Value(summary.Row(), f), Low: Value(summary.Min, f), High: Value(summary.Max, f)}
}

// Axis returns the axis of a figure, on which a latency has a log scale.
func Axis(f figure.Figure) chart.Axis {
	if f.Unit == figure.Milliseconds {
		return LatencyAxis(f.Meaning)
	}
	return chart.Axis{Label: f.Meaning, Unit: Unit(f.Unit)}
}

// LatencyAxis returns an axis for durations of very different lengths.
func LatencyAxis(label string) chart.Axis {
	return chart.Axis{Label: label + LogScale, Unit: chart.Duration, Log: true}
}

// AnyAboveZero reports whether points would show as more than a line along the axis.
func AnyAboveZero(points []chart.Point) bool {
	return slices.ContainsFunc(points, func(p chart.Point) bool { return p.Y > 0 })
}

// Subtitle joins the parts of a subtitle that are not empty.
func Subtitle(parts ...string) string { return study.Join(" · ", parts...) }

// OfGroup titles panels that compare a group's configurations, and returns nil
// if none has data. The method says how repeats are shown, if there are any.
func OfGroup(g plotted.Group, title, method string, panels ...chart.Panel) *chart.Chart {
	if !slices.ContainsFunc(panels, func(p chart.Panel) bool { return p.HasData() }) {
		return nil
	}
	if !g.HasRepeats() {
		method = ""
	}
	return &chart.Chart{Title: title, Subtitle: Subtitle(g.Subject(), method), Panels: panels}
}
