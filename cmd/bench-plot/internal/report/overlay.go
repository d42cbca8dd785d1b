package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// An overlay is a curve of one run among those of others.
type overlay struct {
	*measurement
	series chart.Series // without points
}

// overlays returns one for the typical repeat of each configuration or, if
// there is only one configuration, for each of its repeats.
func (g *group) overlays() (all []overlay, method string) {
	if only := g.configurations[0]; len(g.configurations) == 1 && len(only.repeats) > 1 {
		for i, m := range only.repeats {
			style := g.styles([]labels{only.labels})[0]
			if style.Dash = i; len(g.engines) < 2 {
				style = chart.Nth(i)
			}
			all = append(all, overlay{m, chart.Series{Name: marked(repeatName(only.Runs[i]), only.Runs[i]), Style: style}})
		}
		return all, ""
	}
	names, styles := g.rowNames(), g.styles(labelsOf(g.configurations))
	for i, c := range g.configurations {
		all = append(all, overlay{c.typical, chart.Series{Name: names[i], Style: styles[i]}})
	}
	return all, "of each configuration, the repeat with the median throughput"
}

// timeOverlay lets all runs start at zero or, by the clock, when they did.
func (g *group) timeOverlay(title string, y chart.Axis, figure string) *chart.Chart {
	all, method := g.overlays()
	panel := chart.Panel{X: timeAxis(math.Inf(1), math.Inf(-1)), Y: y}
	var notes []chart.Note
	var offered []chart.Series
	oneOffer := figure == "tps" && len(distinct(all, overlay.offer)) == 1
	for _, o := range all {
		own := &chart.Chart{Notes: o.outageNotes(o.series.Name), Panels: []chart.Panel{{X: o.timeAxis(), Series: []chart.Series{o.overTime(o.series, figure)}}}}
		if oneOffer && o.isPaced() && (g.clock || offered == nil) {
			own.Panels[0].Series = append(own.Panels[0].Series, o.offered())
		}
		if g.clock {
			onClock(own)
		}
		x := own.Panels[0].X
		panel.X.Label, panel.X.Unit, panel.X.Min, panel.X.Max = x.Label, x.Unit, min(panel.X.Min, x.Min), max(panel.X.Max, x.Max)
		panel.Series, offered, notes = append(panel.Series, own.Panels[0].Series[0]), append(offered, own.Panels[0].Series[1:]...), append(notes, own.Notes...)
	}
	panel.Series = append(panel.Series, offered...)
	c := g.chart(title, method, panel)
	if c == nil {
		return nil
	}
	c.Subtitle, c.Fine, c.Notes = join(" · ", c.Subtitle, strings.Join(distinct(all, overlay.windowing), ", ")), fineWindowing(), notes
	if panel.X.Min < 0 {
		c.Notes = slices.Insert(notes, 0, warmupNote(panel.X.Min))
	}
	return c
}

// offer is the same for runs that were offered the same load.
func (o overlay) offer() string { return fmt.Sprint(o.Shape, o.Labels[rateLabel]) }

func (g *group) throughputOverlay() *chart.Chart {
	return g.timeOverlay("Throughput over time", chart.Axis{Label: wordsFor(g.model()).perSecond()}, "tps")
}

func (g *group) latencyOverlay() *chart.Chart {
	shown := tail(g.model())
	return g.timeOverlay("Latency over time", axisOf(shown), shown)
}

func (g *group) spectrumOverlay() *chart.Chart {
	all, method := g.overlays()
	var series []chart.Series
	for _, o := range all {
		o.series.Points = o.spectrum()
		series = append(series, o.series)
	}
	return g.chart("Latency by percentile", method, spectrumPanel(series))
}
