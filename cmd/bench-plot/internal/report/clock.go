package report

import (
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

func timestamp(micros int64) string {
	return time.UnixMicro(micros).UTC().Format("2006-01-02 15:04:05 UTC")
}

// epoch returns the start of the run in Unix seconds, or 0 if that is not known.
func (m *measurement) epoch() float64 {
	if !m.IsDated() {
		return 0
	}
	return float64(m.StartMicros) / 1e6
}

// onClock moves a chart of one run from the time since its start to that of the clock.
func onClock(c *chart.Chart) {
	epoch := c.Panels[0].X.Epoch
	if epoch == 0 {
		return
	}
	for i := range c.Notes {
		c.Notes[i].From, c.Notes[i].To = c.Notes[i].From+epoch, c.Notes[i].To+epoch
	}
	for i := range c.Panels {
		panel := &c.Panels[i]
		from := panel.X.Min + epoch
		panel.X = chart.Axis{Label: "Time in UTC, from " + time.Unix(int64(from), 0).UTC().Format(time.DateOnly), Unit: chart.Clock, Min: from, Max: panel.X.Max + epoch}
		for _, series := range panel.Series {
			for _, points := range [][]chart.Point{series.Points, series.Fine} {
				for j := range points {
					points[j].X += epoch
				}
			}
		}
		for j := 0; panel.Heatmap != nil && j < len(panel.Heatmap.XEdges); j++ {
			panel.Heatmap.XEdges[j] += epoch
		}
	}
}
