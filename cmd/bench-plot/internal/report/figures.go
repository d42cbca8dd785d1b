package report

import (
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// value returns a figure in the unit of its axis, or NaN if it is not known.
func value(figures result.Figures, name string) float64 {
	if number, known := figures[name]; known {
		return number / divisor(name)
	}
	return math.NaN()
}

// divisor turns the milliseconds of pkg/result into the seconds of a chart.
func divisor(name string) float64 {
	if result.IsDuration(name) {
		return 1e3
	}
	return 1
}

func format(figures result.Figures, name string) string {
	unit := chart.Number
	if result.IsDuration(name) {
		unit = chart.Duration
	} else if name == digest.DiskBytes {
		unit = chart.Bytes
	}
	return unit.Format(value(figures, name))
}

// spread returns, at x, the figure that stands for the repeats, with the lowest and the highest.
func spread(x float64, s result.Summary, name string) chart.Point {
	return chart.Point{X: x, Y: value(s.Row(), name), Low: value(s.Min, name), High: value(s.Max, name)}
}

// ladder returns the percentiles that a run has, in rising order, or else its mean.
func ladder(run *digest.Run) []string {
	switch {
	case len(run.Percentiles) > 0:
		return slices.Clone(run.Percentiles)
	case run.Total()["ok"] > 0:
		return []string{"mean"}
	}
	return []string{"p50", "p99"}
}

// tail returns the one figure that stands for latency: p99 if the run has it.
func tail(run *digest.Run) string {
	names := ladder(run)
	if slices.Contains(names, "p99") {
		return "p99"
	}
	return names[len(names)-1]
}

func latencyAxis(label string) chart.Axis {
	return chart.Axis{Label: label + logScale, Unit: chart.Duration, Log: true}
}

func axisOf(latency string) chart.Axis {
	return latencyAxis(strings.Replace(latency, "mean", "Mean", 1) + " latency")
}
