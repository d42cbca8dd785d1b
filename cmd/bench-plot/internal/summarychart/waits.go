package summarychart

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/study"
)

const (
	waitsTitle = "What the sessions waited for"
	// mostWaits is the number of wait events that are shown of one configuration.
	mostWaits = 8
	// mostComparedWaits is the same where several are compared.
	mostComparedWaits = 3
)

// Waits shows where the server's sessions spent their time, in all a configuration's runs.
func Waits(c *study.Configuration, subject string) *chart.Chart {
	waits := answer.Waits(c.Counted()...)
	if len(waits) == 0 {
		return nil
	}
	panel := waitsPanel()
	for _, wait := range waits[:min(len(waits), mostWaits)] {
		addBar(&panel, wait.Event, wait.Percent)
	}
	return &chart.Chart{Title: waitsTitle, Subtitle: subject, Panels: []chart.Panel{panel}}
}

// WaitsCompared shows the share, in each configuration, of every wait event that
// is a main one in any. With too many rows it is nil, since each configuration
// has a chart of its own.
func WaitsCompared(g plotted.Group) *chart.Chart {
	var events []string
	names := answer.GroupWaitNames(g.Configurations)
	percents := make([]map[string]float64, len(g.Configurations)) // nil without waits
	for i, c := range g.Configurations {
		for rank, wait := range answer.WaitsNamed(names, c.Counted()...) {
			if rank == 0 {
				percents[i] = map[string]float64{}
			}
			percents[i][wait.Event] = wait.Percent
			if rank < mostComparedWaits && !slices.Contains(events, wait.Event) {
				events = append(events, wait.Event)
			}
		}
	}
	if len(events)*len(g.Configurations) > mostStepRows {
		return nil
	}
	panel := waitsPanel()
	for _, event := range events {
		for i, name := range g.Names() {
			if len(g.Configurations) == 1 {
				name = ""
			}
			if percents[i] != nil {
				addBar(&panel, study.Join(" · ", event, name), percents[i][event])
			}
		}
	}
	return chartkit.OfGroup(g, waitsTitle, "over all repeats", panel)
}

func waitsPanel() chart.Panel {
	return chart.Panel{
		X:      chart.Axis{Label: "Share of the sessions' time", Unit: chart.Percent, Max: 100},
		Series: []chart.Series{{Shape: chart.Bars, Style: chart.Blue.Solid()}},
	}
}

// addBar adds a row to a panel that has one series.
func addBar(panel *chart.Panel, name string, value float64) {
	panel.Series[0].Points = append(panel.Series[0].Points, chart.At(float64(len(panel.Rows)), value))
	panel.Rows = append(panel.Rows, name)
}
