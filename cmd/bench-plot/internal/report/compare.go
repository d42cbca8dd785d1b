package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
)

// plans returns the charts that compare the configurations of a group.
func (g *group) plans() []Plan {
	curves := g.curvePlans()
	// Where there are curves, they say the most, and overlays are crowded.
	overlays := Major
	if len(curves) > 0 || len(g.groups) > 1 {
		overlays = Minor
	}
	return append(curves,
		g.barsPlan(),
		Plan{Kind: Throughput, Rank: overlays, Build: g.throughputOverlay},
		Plan{Kind: Latency, Rank: overlays, Build: g.latencyOverlay},
		Plan{Kind: Spectrum, Rank: overlays, Build: g.spectrumOverlay},
		Plan{Kind: Steps, Rank: Minor, Build: g.stepsComparison},
		Plan{Kind: Storage, Rank: Minor, Build: g.storageChart},
		g.loadPlan())
}

// model returns the run whose vocabulary and percentiles the group's charts use.
func (g *group) model() *digest.Run { return g.configurations[0].typical.Run }

func (g *group) mostRepeats() int {
	most := 0
	for _, c := range g.configurations {
		most = max(most, len(c.repeats))
	}
	return most
}

// chart titles panels. If there are repeats, the method says how they are shown.
func (g *group) chart(title, method string, panels ...chart.Panel) *chart.Chart {
	if !slices.ContainsFunc(panels, func(p chart.Panel) bool { return p.HasData() }) {
		return nil
	}
	if g.mostRepeats() == 1 {
		method = ""
	}
	return &chart.Chart{Title: title, Subtitle: join(" · ", g.subject(), method), Panels: panels}
}

const medianMethod = "median of the repeats; whiskers reach the lowest and the highest"

func (g *group) countsOps() bool {
	return slices.ContainsFunc(g.configurations, func(c *configuration) bool { return countsOps(c.typical.Run) })
}

// barPanel has a bar for each configuration, in the colour of its engine.
func (g *group) barPanel(heading string, axis chart.Axis, figure string) chart.Panel {
	panel := chart.Panel{X: axis, Y: chart.Axis{Label: heading}, Rows: g.rowNames(), Empty: "Not measured"}
	indexes := map[string]int{}
	for row, c := range g.configurations {
		engine := c.labels[engineLabel]
		if _, seen := indexes[engine]; !seen {
			indexes[engine] = len(panel.Series)
			panel.Series = append(panel.Series, chart.Series{Name: engine, Shape: chart.Bars, Style: g.styles([]labels{c.labels})[0]})
		}
		series := &panel.Series[indexes[engine]]
		series.Points = append(series.Points, spread(float64(row), c.summary, figure))
	}
	if len(panel.Series) == 1 {
		panel.Series[0].Name = ""
	}
	return panel
}

// troublePanels show the shares of failures and of skips, if a counted run has any.
func (g *group) troublePanels(panel func(chart.Axis, string) chart.Panel) (panels []chart.Panel) {
	for _, share := range [][2]string{{digest.FailedShare, "Failed"}, {digest.SkippedShare, "Skipped"}} {
		if slices.ContainsFunc(g.configurations, func(c *configuration) bool { return c.summary.Max[share[0]] > 0 }) {
			panels = append(panels, panel(chart.Axis{Label: share[1], Unit: chart.Percent}, share[0]))
		}
	}
	return panels
}

// unitsDiffer reports whether the group sweeps a parameter, so that a unit of
// its workload is not always the same amount of work.
func (g *group) unitsDiffer() bool {
	return g.countsOps() && slices.Contains(g.varyingWithin(), g.sweptLabel())
}

func (g *group) barsPlan() Plan { return Plan{Kind: Bars, Rank: Essential, Build: g.barsChart} }

func (g *group) barsChart() *chart.Chart {
	panels := []chart.Panel{g.barPanel("Throughput", chart.Axis{Label: wordsFor(g.model()).perSecond()}, "tps")}
	if g.unitsDiffer() {
		panels = append(panels, g.barPanel("Throughput in operations", chart.Axis{Label: opsPerSecond}, "ops_per_sec"))
	}
	var rows []part
	for i, name := range g.rowNames() {
		rows = append(rows, part{name, g.configurations[i].summary})
	}
	latencies := ladderPanel(rows, g.model())
	latencies.Y.Label = "Latency"
	title := "Throughput and latency"
	if len(g.configurations) > 1 {
		title += " compared"
	}
	troubles := g.troublePanels(func(axis chart.Axis, figure string) chart.Panel {
		return g.barPanel(axis.Label, chart.Axis{Label: "Share of all " + wordsFor(g.model()).noun + "s", Unit: axis.Unit}, figure)
	})
	return g.chart(title, medianMethod+"; max is the greatest", slices.Concat(panels, []chart.Panel{latencies}, troubles, g.outagePanels())...)
}

// outagePanels add up the repeats, since a median would hide an outage in one.
func (g *group) outagePanels() []chart.Panel {
	series := chart.Series{Shape: chart.Bars, Style: chart.Vermillion.Solid()}
	for row, c := range g.configurations {
		seconds, _ := downtime(c.repeats...)
		series.Points = append(series.Points, chart.At(float64(row), seconds))
	}
	if !anyAboveZero(series.Points) {
		return nil
	}
	return []chart.Panel{{
		X: chart.Axis{Label: "Time without a connection, in all repeats", Unit: chart.Duration}, Y: chart.Axis{Label: "Outages"},
		Rows: g.rowNames(), Series: []chart.Series{series},
	}}
}

func (g *group) storageChart() *chart.Chart {
	onDisk := *g
	onDisk.configurations = slices.DeleteFunc(slices.Clone(g.configurations), func(c *configuration) bool { return !c.isOnDisk() })
	if len(onDisk.configurations) == 0 {
		return nil
	}
	panels := []chart.Panel{
		onDisk.barPanel("Size at the end of the run", chart.Axis{Label: "Bytes on disk", Unit: chart.Bytes}, digest.DiskBytes),
		onDisk.barPanel("Write amplification", chart.Axis{Label: "Bytes written to disk per byte stored"}, digest.Amplification),
	}
	for _, storage := range [][3]string{
		{"write_amp", "Write amplification", "Bytes written to disk per byte that the run wrote"},
		{"read_amp", "Read amplification", "Times what the run asked for"}, {"space_amp", "Space amplification", "Times the size of the data"},
		{"disk_read_bytes", "Read from the disk", "Bytes"}, {"cache_hit_percent", "Cache hits", "Share of lookups"},
		{"peak_memory_bytes", "Peak memory", "Bytes"}, {"load_ops_per_sec", "Speed of the load", opsPerSecond},
	} {
		panels = append(panels, onDisk.barPanel(storage[1], chart.Axis{Label: storage[2], Unit: unitOf(storage[0])}, storage[0]))
	}
	// A figure that is 0 throughout would be an empty grid.
	return onDisk.chart("Storage", medianMethod, slices.DeleteFunc(panels, func(p chart.Panel) bool {
		return !slices.ContainsFunc(p.Series, func(s chart.Series) bool { return anyAboveZero(s.Points) })
	})...)
}

// stepsComparison has a row for each step of each configuration, so that the
// same step of all configurations stands together.
func (g *group) stepsComparison() *chart.Chart {
	type row struct {
		part
		of string // configuration
	}
	var rows []row
	var noun string
	for i, name := range g.rowNames() {
		parts, kind := g.configurations[i].breakdown()
		for _, p := range parts {
			rows, noun = append(rows, row{p, name}), kind
		}
		if len(rows) > mostPartRows {
			return nil // each configuration has a chart of its own
		}
	}
	// The slowest configuration's order puts first what made it so.
	order, _ := slices.MaxFunc(g.configurations, func(a, b *configuration) int {
		return cmp.Compare(a.summary.Median["mean"], b.summary.Median["mean"])
	}).breakdown()
	rank := func(r row) int {
		if i := slices.IndexFunc(order, func(p part) bool { return p.name == r.name }); i >= 0 {
			return i
		}
		return len(order)
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(rank(a), rank(b)) })
	var parts []part
	for _, r := range slices.Concat(partition(rows, func(r row) string { return r.name })...) {
		if len(g.configurations) > 1 {
			r.name += " · " + r.of
		}
		parts = append(parts, r.part)
	}
	return g.chart("Latency by "+noun, rowMethod, ladderPanel(parts, g.model()))
}

func (g *group) loadPlan() Plan { return Plan{Kind: Load, Rank: Minor, Build: g.loadChart} }

// loadChart shows the first load of each engine and swept value.
func (g *group) loadChart() *chart.Chart {
	dataset := func(run *digest.Run) labels {
		return labels(run.Labels).without(repeatLabel, trialLabel, threadsLabel, rateLabel)
	}
	loads := partition(g.loads, func(run *digest.Run) string { return dataset(run).key() })
	var all []labels
	for _, same := range loads {
		all = append(all, dataset(same[0]))
	}
	if loads == nil {
		return nil
	}
	panel := chart.Panel{X: timeAxis(0, 0), Y: chart.Axis{Label: "Operations completed"}}
	panel.X.Label = "Time since the start of the load"
	varying := varyingLabels(all)
	for i, style := range g.styles(all) {
		points, windows := []chart.Point{chart.At(0, 0)}, &loads[i][0].Windows
		rate := windows.Column("ops_per_sec")
		for j, start := range windows.Starts {
			points = append(points, chart.At(start+windows.Seconds(j), points[j].Y+math.Round(rate(j)*windows.Seconds(j))))
		}
		panel.Series = append(panel.Series, chart.Series{Name: all[i].only(varying...).String(), Style: style, Points: points})
	}
	return g.chart("Load progress", "the first load of each", panel)
}
