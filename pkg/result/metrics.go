package result

import (
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// AddMetrics makes the mean of each metric a figure.
func (f Figures) AddMetrics(metrics map[string]stream.Metric) {
	for name, metric := range metrics {
		// A stream of another producer may have any name.
		if entry, isValid := figure.Lookup(figure.Metric(name).Name); isValid && metric.Count > 0 {
			f[entry.Name] = metric.Mean
		}
	}
}

// MetricsOf returns, by name, the metrics that any of the runs has.
func MetricsOf(runs []*Run) []figure.Figure {
	totals := make([]Figures, len(runs))
	for i, run := range runs {
		totals[i] = run.Total()
	}
	return figure.MetricsIn(totals...)
}
