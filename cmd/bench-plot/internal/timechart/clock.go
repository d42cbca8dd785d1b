package timechart

import (
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// MoveToClock moves a chart of one run from the time since its start to the
// time of day. It leaves any other chart as it is.
func MoveToClock(c *chart.Chart) {
	epoch := c.Panels[0].X.Epoch
	if epoch == 0 {
		return
	}
	for i := range c.Notes {
		c.Notes[i].From += epoch
		c.Notes[i].To += epoch
	}
	for i := range c.Panels {
		movePanel(&c.Panels[i], epoch)
	}
}

func movePanel(panel *chart.Panel, epoch float64) {
	from := panel.X.Min + epoch
	date := time.Unix(int64(from), 0).UTC().Format(time.DateOnly)
	panel.X = chart.Axis{Label: "Time in UTC, from " + date, Unit: chart.Clock, Min: from, Max: panel.X.Max + epoch}
	for _, series := range panel.Series {
		for i := range series.Points {
			series.Points[i].X += epoch
		}
		for i := range series.Fine {
			series.Fine[i].X += epoch
		}
	}
	if panel.Heatmap != nil {
		for i := range panel.Heatmap.XEdges {
			panel.Heatmap.XEdges[i] += epoch
		}
	}
}
