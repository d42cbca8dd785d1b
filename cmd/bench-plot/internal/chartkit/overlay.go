package chartkit

import (
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
)

// An Overlay is one run whose curve is drawn among those of others.
type Overlay struct {
	Measurement *plotted.Measurement
	Series      chart.Series // with a name and a style, but no points yet
}

// Overlays returns the median repeat of each of a group's configurations or, if
// it has only one, each of its repeats. The method says which, for a subtitle.
func Overlays(g plotted.Group) (overlays []Overlay, method string) {
	if len(g.Configurations) == 1 && g.HasRepeats() {
		return overlaysOfRepeats(g.Set, g.Configurations[0]), ""
	}
	names := g.Names()
	styles := Styles(g.Set, study.LabelsOf(g.Configurations)...)
	for i, c := range g.Configurations {
		overlays = append(overlays, Overlay{g.Set.Median(c), chart.Series{Name: names[i], Style: styles[i]}})
	}
	return overlays, "of each configuration, the repeat with the median throughput"
}

func overlaysOfRepeats(s *plotted.Set, c *study.Configuration) []Overlay {
	var overlays []Overlay
	for i, run := range c.Runs {
		style := chart.Nth(i)
		if len(s.Engines) > 1 { // the colours are taken
			style = Styles(s, c.Shown)[0]
			style.Dash = i
		}
		overlays = append(overlays, Overlay{s.Of(run), chart.Series{Name: plotted.RepeatName(run), Style: style}})
	}
	return overlays
}
