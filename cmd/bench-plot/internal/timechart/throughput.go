package timechart

import (
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

const throughputTitle = "Throughput over time"

// Throughput shows a run's successes per second, with the rate that was offered
// and any failures, skips and retries.
func Throughput(m *plotted.Measurement, subject string) *chart.Chart {
	if !hasWindows(m) {
		return nil
	}
	successes := chart.Panel{Y: chartkit.Axis(m.Throughput()), Empty: "Nothing was measured"}
	successes.Series = append(successes.Series, figureSeries(m, chart.Series{Name: "successful", Style: chart.Blue.Solid()}, m.Throughput()))
	if isPaced(m) {
		successes.Series = append(successes.Series, offeredSeries(m))
	}
	panels := []chart.Panel{successes}
	if m.CountsOps() {
		ops := figure.Of(figure.OpsPerSec)
		series := figureSeries(m, chart.Series{Style: chart.Blue.Solid()}, ops)
		panels = append(panels, chart.Panel{Y: chartkit.Axis(ops), Short: true, Series: []chart.Series{series}})
	}
	// These have a panel of their own: beside the successes, a few would look like none.
	if series := failureSeries(m); series != nil {
		names := study.Distinct(series, func(s chart.Series) string { return s.Name })
		label := study.Capitalize(strings.Join(names, ", ")) + " per second"
		panels = append(panels, chart.Panel{Y: chart.Axis{Label: label}, Short: true, Series: series})
	}
	return newChart(m, throughputTitle, subject, describeWindows(m), panels...)
}

// failureSeries returns the rates of whichever of failures, skips and retries occurred.
func failureSeries(m *plotted.Measurement) []chart.Series {
	all := []chart.Series{
		figureSeries(m, chart.Series{Name: "failures", Style: chart.Vermillion.Solid()}, figure.Of(figure.Failed)),
		figureSeries(m, chart.Series{Name: "skips", Style: chart.Charcoal.Solid()}, figure.Of(figure.Skipped)),
		figureSeries(m, chart.Series{Name: "retries", Style: chart.Sky.Solid()}, figure.Of(figure.Retries)),
	}
	return lists.Filter(all, func(s chart.Series) bool { return chartkit.AnyAboveZero(s.Points) })
}
