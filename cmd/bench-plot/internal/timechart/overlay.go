package timechart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// ThroughputOverlay draws the throughput of a group's runs in one panel. They all
// start at zero or, on the clock, when they did.
func ThroughputOverlay(g plotted.Group, onClock bool) *chart.Chart {
	return overlay(g, throughputTitle, g.First().Throughput(), onClock)
}

// LatencyOverlay is ThroughputOverlay for the tail latency.
func LatencyOverlay(g plotted.Group, onClock bool) *chart.Chart {
	return overlay(g, latencyTitle, g.First().TailLatency(), onClock)
}

func overlay(g plotted.Group, title string, f figure.Figure, onClock bool) *chart.Chart {
	overlays, method := chartkit.Overlays(g)
	showOffered := f.Name == figure.TPS && len(study.Distinct(overlays, offeredLoad)) == 1
	panel := chart.Panel{X: chart.Axis{Min: math.Inf(1), Max: math.Inf(-1)}, Y: chartkit.Axis(f)}
	var notes []chart.Note
	var offered []chart.Series
	for _, o := range overlays {
		// Each run first gets a chart of its own, which can be moved to the clock.
		m := o.Measurement
		series := []chart.Series{figureSeries(m, o.Series, f)}
		if showOffered && isPaced(m) && (onClock || offered == nil) {
			series = append(series, offeredSeries(m))
		}
		own := &chart.Chart{Notes: outageNotes(m, o.Series.Name), Panels: []chart.Panel{{X: timeAxis(m), Series: series}}}
		if onClock {
			MoveToClock(own)
		}
		panel.X = widened(panel.X, own.Panels[0].X)
		panel.Series = append(panel.Series, series[0])
		offered = append(offered, series[1:]...)
		notes = append(notes, own.Notes...)
	}
	panel.Series = append(panel.Series, offered...)

	c := chartkit.OfGroup(g, title, method, panel)
	if c == nil {
		return nil
	}
	windows := study.Distinct(overlays, func(o chartkit.Overlay) string { return describeWindows(o.Measurement) })
	c.Subtitle = chartkit.Subtitle(c.Subtitle, strings.Join(windows, ", "))
	c.Fine = describeFineWindows()
	c.Notes = notes
	if panel.X.Min < 0 {
		c.Notes = slices.Insert(notes, 0, warmupNote(panel.X.Min))
	}
	return c
}

// widened returns an axis like a run's own, which also covers that of all so far.
func widened(all, own chart.Axis) chart.Axis {
	return chart.Axis{Label: own.Label, Unit: own.Unit, Min: min(all.Min, own.Min), Max: max(all.Max, own.Max)}
}

// offeredLoad is the same for runs that were offered the same load.
func offeredLoad(o chartkit.Overlay) string {
	return fmt.Sprint(o.Measurement.Shape, o.Measurement.Labels[study.RateLabel])
}
