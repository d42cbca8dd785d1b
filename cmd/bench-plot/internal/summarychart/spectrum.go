package summarychart

import (
	"math"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

const (
	spectrumTitle = "Latency by percentile"
	mostNines     = 5 // the axis ends at 99.999%
)

// Spectrum shows a run's latency from the median as far into the tail as its samples reach.
func Spectrum(m *plotted.Measurement, subject string) *chart.Chart {
	points := spectrumPoints(m)
	if points == nil {
		return nil
	}
	highest := chartkit.Value(m.Total(), figure.Of(figure.Max))
	maximum := chart.Series{Name: figure.Of(figure.Max).Title, Style: chartkit.MaximumStyle()}
	maximum.Style.Dash = 1
	for _, p := range points {
		maximum.Points = append(maximum.Points, chart.At(p.X, highest))
	}
	successes := m.Total()[figure.OK]
	method := study.Plural(successes, "successful "+m.Words().Transaction)
	if successes < math.Pow10(mostNines) {
		method += ", too few to reach 99.999%"
		maximum.Points = append(maximum.Points, chart.At(mostNines, highest))
	}
	percentiles := chart.Series{Name: "percentile", Style: chart.Blue.Solid(), Points: points}
	return &chart.Chart{Title: spectrumTitle, Subtitle: chartkit.Subtitle(subject, method), Panels: []chart.Panel{spectrumPanel(percentiles, maximum)}}
}

// SpectrumOverlay draws the spectra of a group's runs in one panel.
func SpectrumOverlay(g plotted.Group) *chart.Chart {
	overlays, method := chartkit.Overlays(g)
	var series []chart.Series
	for _, o := range overlays {
		o.Series.Points = spectrumPoints(o.Measurement)
		series = append(series, o.Series)
	}
	return chartkit.OfGroup(g, spectrumTitle, method, spectrumPanel(series...))
}

func spectrumPanel(series ...chart.Series) chart.Panel {
	ticks := []float64{nines(50), 1, 2, 3, 4, mostNines}
	return chart.Panel{
		X:      chart.Axis{Label: "Percentile", Unit: chart.Nines, Min: ticks[0], Max: mostNines, Ticks: ticks},
		Y:      chartkit.LatencyAxis("Latency"),
		Series: series,
	}
}

func spectrumPoints(m *plotted.Measurement) []chart.Point {
	var points []chart.Point
	for _, p := range m.Spectrum {
		points = append(points, chart.At(nines(p.Rank), p.Latency))
	}
	return points
}

// nines returns 1 for the 90th percentile, 2 for the 99th, and so on.
func nines(rank float64) float64 { return -math.Log10(1 - rank/100) }
