package timechart

import (
	"math"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

const (
	latencyTitle           = "Latency over time"
	navy         chart.RGB = 0x08306B
)

// Latency shows a run's percentiles and its maximum and, under a rate, how long
// transactions waited to start.
func Latency(m *plotted.Measurement, subject string) *chart.Chart {
	if !hasWindows(m) {
		return nil
	}
	latencies := chart.Panel{Y: chartkit.LatencyAxis("Latency"), Empty: chartkit.NoSuccess, Series: percentileBands(m)}
	// sysbench prints a maximum for the run, but none for its windows.
	highest := figure.Of(figure.Max)
	maximum := figureSeries(m, chart.Series{Name: highest.Title, Style: chartkit.MaximumStyle(), Ceiling: true}, highest)
	if chartkit.AnyAboveZero(maximum.Points) || m.Total()[figure.OK] == 0 {
		latencies.Series = append(latencies.Series, maximum)
	}

	lag := figureSeries(m, chart.Series{Style: chart.Purple.Solid()}, figure.Of(figure.LagMean))
	if !chartkit.AnyAboveZero(lag.Points) {
		return newChart(m, latencyTitle, subject, describeWindows(m), latencies)
	}
	waiting := chart.Panel{Y: chart.Axis{Label: "Waiting to start, mean", Unit: chart.Duration}, Short: true, Series: []chart.Series{lag}}
	c := newChart(m, latencyTitle, subject, describeWindows(m), latencies, waiting)
	c.Remarks = []string{"Waiting to start is the time from when a " + m.Words().Transaction +
		" was due until a client was free to begin it. It is part of the latency, and grows when the offered rate is not met."}
	return c
}

// percentileBands returns a curve for the lowest percentile, and from there an
// ever paler band up to each of the others.
func percentileBands(m *plotted.Measurement) []chart.Series {
	percentiles := m.PercentilesOrMean()
	lowest, others := percentiles[0], percentiles[1:]
	base := figureSeries(m, chart.Series{Name: lowest.Title, Style: navy.Solid()}, lowest)
	all := []chart.Series{base}
	for i, percentile := range others {
		strength := 0.72 * math.Pow(0.3, float64(i)/float64(max(len(others)-1, 1)))
		style := chart.Style{Color: chart.Tint(chart.Blue.Color(), strength)}
		band := figureSeries(m, chart.Series{Name: percentile.Title, Shape: chart.Band, Style: style, Ceiling: true}, percentile)
		for j := range band.Points {
			band.Points[j].Low = base.Points[j].Y
		}
		for j := range band.Fine {
			band.Fine[j].Low = base.Fine[j].Y
		}
		all = append(all, band)
	}
	return all
}
