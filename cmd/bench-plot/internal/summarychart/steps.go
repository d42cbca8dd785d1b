package summarychart

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// mostStepRows bounds a chart of steps, since a script can have thousands.
const mostStepRows = 60

const midnight chart.RGB = 0x14213D

// Steps shows the latency of one configuration's scripts, commands or verbs.
func Steps(s *plotted.Set, c *study.Configuration, subject string) *chart.Chart {
	all, noun := s.Parts(c)
	if len(all) == 0 {
		return nil
	}
	shown := lists.Highest(all, mostStepRows, plotted.Part.Time)
	method := "ranked by the time that they took in all"
	if len(shown) < len(all) {
		method = "the " + study.Plural(len(shown), noun) + " that took the most time, of " + figure.Count.Format(float64(len(all)))
	}
	return &chart.Chart{
		Title:    "Latency by " + noun,
		Subtitle: chartkit.Subtitle(subject, method),
		Panels:   []chart.Panel{latencyPanel(shown, s.Median(c))},
	}
}

// StepsCompared has a row for each step of each configuration, and those of one
// step stand together. With too many rows it is nil, since each configuration
// has a chart of its own.
func StepsCompared(g plotted.Group) *chart.Chart {
	type row struct {
		part          plotted.Part
		configuration string
	}
	var rows []row
	var noun string
	for i, name := range g.Names() {
		parts, partNoun := g.Set.Parts(g.Configurations[i])
		for _, part := range parts {
			rows = append(rows, row{part, name})
			noun = partNoun
		}
		if len(rows) > mostStepRows {
			return nil
		}
	}
	rank := rankInSlowest(g)
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(rank(a.part), rank(b.part)) })
	var parts []plotted.Part
	for _, r := range slices.Concat(result.Partition(rows, func(r row) string { return r.part.Name })...) {
		if len(g.Configurations) > 1 {
			r.part.Name += " · " + r.configuration
		}
		parts = append(parts, r.part)
	}
	return chartkit.OfGroup(g, "Latency by "+noun, plotted.RowMethod, latencyPanel(parts, g.First()))
}

// rankInSlowest orders parts as the slowest configuration does, which puts first
// what made it so.
func rankInSlowest(g plotted.Group) func(plotted.Part) int {
	slowest := slices.MaxFunc(g.Configurations, func(a, b *study.Configuration) int {
		return cmp.Compare(a.Summary.Median[figure.Mean], b.Summary.Median[figure.Mean])
	})
	order, _ := g.Set.Parts(slowest)
	return func(part plotted.Part) int {
		if i := slices.IndexFunc(order, func(other plotted.Part) bool { return other.Name == part.Name }); i >= 0 {
			return i
		}
		return len(order)
	}
}

// latencyPanel shows, for each row, the latencies that a run has. They are in
// shades of one colour, which no reader will take for engines.
func latencyPanel(rows []plotted.Part, m *plotted.Measurement) chart.Panel {
	panel := chart.Panel{X: chartkit.LatencyAxis("Latency"), Empty: chartkit.NoSuccess}
	for _, row := range rows {
		panel.Rows = append(panel.Rows, row.Name)
	}
	latencies := m.Latencies()
	for i, latency := range latencies {
		shade := chart.Tint(midnight.Color(), 1-0.62*float64(i)/float64(max(len(latencies)-1, 1)))
		series := chart.Series{Name: latency.Title, Shape: chart.Dots, Style: chart.Style{Color: shade, Marker: i}}
		for x, row := range rows {
			series.Points = append(series.Points, chartkit.Spread(float64(x), row.Summary, latency))
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}
