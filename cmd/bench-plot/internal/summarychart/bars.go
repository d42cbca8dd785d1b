// Package summarychart builds the charts of what runs add up to: bars and curves
// that compare configurations, latency by percentile and by step, storage, the
// trials of a capacity search, and trends.
//
// A function returns nil if the input has no data for its chart.
package summarychart

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

const medianMethod = "median of the repeats; whiskers reach the lowest and the highest"

// Bars has a row for each configuration of a group, in a panel for each figure.
func Bars(g plotted.Group) *chart.Chart {
	first := g.First()
	panels := []chart.Panel{barPanel(g, "Throughput", first.Throughput())}
	if g.UnitsDiffer() {
		panels = append(panels, barPanel(g, "Throughput in operations", figure.Of(figure.OpsPerSec)))
	}

	var rows []plotted.Part
	for i, name := range g.Names() {
		rows = append(rows, plotted.Part{Name: name, Summary: g.Configurations[i].Summary})
	}
	latencies := latencyPanel(rows, first)
	latencies.Y.Label = "Latency"
	panels = append(panels, latencies)

	for _, share := range failureShares(g) {
		panel := barPanel(g, share.Meaning, share)
		panel.X.Label = "Share of all " + first.Words().Transaction + "s"
		panels = append(panels, panel)
	}
	if outages := outagePanel(g); chartkit.AnyAboveZero(outages.Series[0].Points) {
		panels = append(panels, outages)
	}
	for _, f := range measured(g, first.FurtherFigures()) {
		panels = append(panels, barPanel(g, study.Capitalize(f.Title), f))
	}

	title := "Throughput and latency"
	if len(g.Configurations) > 1 {
		title += " compared"
	}
	return chartkit.OfGroup(g, title, medianMethod+"; max is the greatest", panels...)
}

// Storage has the storage figures of the configurations that keep their data on disk.
func Storage(g plotted.Group) *chart.Chart {
	onDisk := *g.Group
	onDisk.Configurations = lists.Filter(g.Configurations, plotted.IsOnDisk)
	g.Group = &onDisk
	var panels []chart.Panel
	for _, f := range measured(g, plotted.StorageFigures()) {
		panels = append(panels, barPanel(g, study.Capitalize(f.Title), f))
	}
	return chartkit.OfGroup(g, "Storage", medianMethod, panels...)
}

// measured keeps the figures that are not 0 in some counted run of a group. Any
// other would be an empty grid.
func measured(g plotted.Group, figures []figure.Figure) []figure.Figure {
	return lists.Filter(figures, func(f figure.Figure) bool {
		return slices.ContainsFunc(g.Configurations, func(c *study.Configuration) bool {
			return c.Summary.Min[f.Name] != 0 || c.Summary.Max[f.Name] != 0
		})
	})
}

// failureShares returns the shares of failures and of skips, if there were any.
func failureShares(g plotted.Group) []figure.Figure {
	return measured(g, []figure.Figure{plotted.ShareOf(figure.Failed), plotted.ShareOf(figure.Skipped)})
}

// barPanel has a bar for each configuration, in the colour of its engine.
func barPanel(g plotted.Group, heading string, f figure.Figure) chart.Panel {
	panel := chart.Panel{
		X:     chart.Axis{Label: f.Meaning, Unit: chartkit.Unit(f.Unit)},
		Y:     chart.Axis{Label: heading},
		Rows:  g.Names(),
		Empty: "Not measured",
	}
	if panel.X.Label == heading {
		panel.X.Label = ""
	}
	for row, c := range g.Configurations {
		engine := c.Shown[study.EngineLabel]
		i := slices.IndexFunc(panel.Series, func(s chart.Series) bool { return s.Name == engine })
		if i < 0 {
			i = len(panel.Series)
			panel.Series = append(panel.Series, chart.Series{Name: engine, Shape: chart.Bars, Style: chartkit.Styles(g.Set, c.Shown)[0]})
		}
		panel.Series[i].Points = append(panel.Series[i].Points, chartkit.Spread(float64(row), c.Summary, f))
	}
	if len(panel.Series) == 1 {
		panel.Series[0].Name = "" // it needs no legend
	}
	return panel
}

// outagePanel adds up the repeats, since a median would hide an outage in one.
func outagePanel(g plotted.Group) chart.Panel {
	series := chart.Series{Shape: chart.Bars, Style: chart.Vermillion.Solid()}
	for row, c := range g.Configurations {
		seconds, _ := plotted.Downtime(c)
		series.Points = append(series.Points, chart.At(float64(row), seconds))
	}
	return chart.Panel{
		X:      chart.Axis{Label: "Time without a connection, in all repeats", Unit: chart.Duration},
		Y:      chart.Axis{Label: "Outages"},
		Rows:   g.Names(),
		Series: []chart.Series{series},
	}
}
