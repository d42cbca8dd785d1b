package report

import (
	"cmp"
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

func unitOf(figure string) chart.Unit {
	switch {
	case result.IsDuration(figure):
		return chart.Duration
	case strings.HasSuffix(figure, "_bytes"):
		return chart.Bytes
	case strings.HasSuffix(figure, "_percent"):
		return chart.Percent
	}
	return chart.Number
}

func format(figures result.Figures, name string) string {
	return unitOf(name).Format(value(figures, name))
}

// formatChanged writes a value of a result.Change or a result.Trend, in which
// failures and skips are shares.
func formatChanged(figure string, number float64) string {
	return changedUnit(figure).Format(number / divisor(figure))
}

func changedUnit(figure string) chart.Unit {
	if (result.Change{Figure: figure}).IsShare() {
		return chart.Percent
	}
	return unitOf(figure)
}

// titleOf returns what a table calls a figure.
func titleOf(figure string) string {
	return cmp.Or(map[string]string{
		"ops_per_sec": "ops/s", "ok": "successful", digest.FailedShare: "% failed", digest.SkippedShare: "% skipped",
		digest.DiskBytes: "on disk", digest.Amplification: "write amp.", "write_amp": "write amp.", "read_amp": "read amp.", "space_amp": "space amp.",
		"disk_read_bytes": "read from disk", "cache_hit_percent": "cache hits", "peak_memory_bytes": "peak memory", "load_ops_per_sec": "load, ops/s",
	}[figure], figure)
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

// latencies returns the ladder and the maximum, which captured output does not have.
func latencies(run *digest.Run) []string {
	if _, known := run.Total()["max"]; !known && run.Total()["ok"] > 0 {
		return ladder(run)
	}
	return append(ladder(run), "max")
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
