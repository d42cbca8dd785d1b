package report

import (
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
)

// plans returns the charts that compare the configurations of a group.
func (g *group) plans() []Plan {
	curves := g.curvePlans()
	// Where there are curves, they tell the story, and overlays are crowded.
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
func (g *group) model() *result.Run { return g.configurations[0].typical().Run }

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

func total(figure func(*result.Figures) float64) func(*measurement) float64 {
	return func(m *measurement) float64 { return figure(&m.Total) }
}

func throughput(m *measurement) float64 { return m.Total.Throughput() }
func opsRate(m *measurement) float64    { return m.Total.Rate(m.Total.Ops) }

func (g *group) countsOps() bool {
	return slices.ContainsFunc(g.configurations, func(c *configuration) bool { return countsOps(c.typical().Run) })
}

// barPanel has a bar for each configuration, in the colour of its engine.
func (g *group) barPanel(heading string, axis chart.Axis, figure func(*measurement) float64) chart.Panel {
	panel := chart.Panel{X: axis, Y: chart.Axis{Label: heading}, Rows: g.rowNames(), Empty: "Not measured"}
	for _, same := range partition(g.configurations, func(c *configuration) string { return c.labels[engineLabel] }) {
		series := chart.Series{Shape: chart.Bars, Style: g.styles([]labels{same[0].labels})[0]}
		if len(same) < len(g.configurations) {
			series.Name = same[0].labels[engineLabel]
		}
		for _, c := range same {
			series.Points = append(series.Points, c.spread(float64(slices.Index(g.configurations, c)), figure))
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// unitsDiffer reports whether the group sweeps a parameter, so that a unit of
// its workload is not always the same amount of work.
func (g *group) unitsDiffer() bool {
	return g.countsOps() && slices.Contains(varyingLabels(g.configurations), g.sweptLabel())
}

func (g *group) barsPlan() Plan { return Plan{Kind: Bars, Rank: Essential, Build: g.barsChart} }

func (g *group) barsChart() *chart.Chart {
	panels := []chart.Panel{g.barPanel("Throughput", chart.Axis{Label: wordsFor(g.model()).perSecond()}, throughput)}
	if g.unitsDiffer() {
		panels = append(panels, g.barPanel("Throughput in operations", chart.Axis{Label: opsPerSecond}, opsRate))
	}
	latencies := ladderPanel(g.rowNames(), g.model(), func(row int, s statistic) chart.Point {
		return g.configurations[row].spread(float64(row), total(s.of))
	})
	latencies.Y.Label = "Latency"
	title := "Throughput and latency"
	if len(g.configurations) > 1 {
		title += " compared"
	}
	return g.chart(title, medianMethod, append(panels, latencies)...)
}

func (g *group) storageChart() *chart.Chart {
	onDisk := *g
	onDisk.configurations = slices.DeleteFunc(slices.Clone(g.configurations), func(c *configuration) bool {
		return !(c.spread(0, lastReading(diskMetric)).Y > 0)
	})
	if len(onDisk.configurations) == 0 {
		return nil
	}
	panels := []chart.Panel{
		onDisk.barPanel("Size at the end of the run", chart.Axis{Label: "Bytes on disk", Unit: chart.Bytes}, lastReading(diskMetric)),
		onDisk.barPanel("Write amplification", chart.Axis{Label: "Bytes written to disk per byte stored"}, lastReading(amplificationMetric)),
	}
	return onDisk.chart("Storage", medianMethod, slices.DeleteFunc(panels, func(p chart.Panel) bool { return !p.HasData() })...)
}

// overlay returns a series for the typical repeat of each configuration or, if
// there is only one configuration, for each of its repeats.
func (g *group) overlay(points func(*measurement) []chart.Point) (series []chart.Series, method string) {
	if only := g.configurations[0]; len(g.configurations) == 1 && len(only.repeats) > 1 {
		for i, m := range only.repeats {
			style := g.styles([]labels{only.labels})[0]
			if style.Dash = i; len(g.engines) < 2 {
				style = chart.Nth(i)
			}
			series = append(series, chart.Series{Name: m.repeatName(), Style: style, Points: points(m)})
		}
		return series, ""
	}
	var all []labels
	for _, c := range g.configurations {
		all = append(all, c.labels)
	}
	names, styles := g.rowNames(), g.styles(all)
	for i, c := range g.configurations {
		series = append(series, chart.Series{Name: names[i], Style: styles[i], Points: points(c.typical())})
	}
	return series, "of each configuration, the repeat with the median throughput"
}

func (g *group) timeOverlay(title string, y chart.Axis, figure func(*result.Figures) float64) *chart.Chart {
	var from, to float64
	var shown []*measurement
	series, method := g.overlay(func(m *measurement) []chart.Point {
		from, to = min(from, m.offset(m.phases()[0])), max(to, m.End)
		shown = append(shown, m)
		return m.overTime(figure)
	})
	c := g.chart(title, method, chart.Panel{X: timeAxis(from, to), Y: y, Series: series})
	if c == nil {
		return nil
	}
	c.Subtitle = join(" · ", c.Subtitle, strings.Join(distinct(shown, (*measurement).windowing), ", "))
	if from < 0 {
		c.Notes = []chart.Note{warmupNote(from)}
	}
	return c
}

func (g *group) throughputOverlay() *chart.Chart {
	return g.timeOverlay("Throughput over time", chart.Axis{Label: wordsFor(g.model()).perSecond()}, (*result.Figures).Throughput)
}

func (g *group) latencyOverlay() *chart.Chart {
	shown := tail(g.model())
	return g.timeOverlay("Latency over time", shown.axis(), shown.of)
}

func (g *group) spectrumOverlay() *chart.Chart {
	series, method := g.overlay((*measurement).spectrum)
	return g.chart("Latency by percentile", method, spectrumPanel(series))
}

// stepsComparison has a row for each step of each configuration, so that the
// same step of all configurations stands together.
func (g *group) stepsComparison() *chart.Chart {
	type row struct {
		step string
		of   int // configuration
	}
	var rows []row
	var noun string
	for i, c := range g.configurations {
		parts, kind := c.typical().breakdown()
		for _, part := range parts {
			rows, noun = append(rows, row{partName(part), i}), kind
		}
	}
	if len(rows) > mostPartRows {
		return nil // each configuration has a chart of its own
	}
	rows = slices.Concat(partition(rows, func(r row) string { return r.step })...)
	names, configurations := make([]string, len(rows)), g.rowNames()
	for i, r := range rows {
		if names[i] = r.step; len(configurations) > 1 {
			names[i] += " · " + configurations[r.of]
		}
	}
	return g.chart("Latency by "+noun, "median of the repeats", ladderPanel(names, g.model(), func(i int, s statistic) chart.Point {
		return g.configurations[rows[i].of].spread(float64(i), func(m *measurement) float64 {
			parts, _ := m.breakdown()
			if found := slices.IndexFunc(parts, func(p result.Part) bool { return partName(p) == rows[i].step }); found >= 0 {
				return s.of(&parts[found].Figures)
			}
			return math.NaN()
		})
	}))
}

func (g *group) loadPlan() Plan { return Plan{Kind: Load, Rank: Minor, Build: g.loadChart} }

// loadChart shows the first load of each engine and swept value.
func (g *group) loadChart() *chart.Chart {
	var loads []*configuration
	var all []labels
	dataset := func(run *result.Run) labels {
		return labels(run.Labels).configuration().without(threadsLabel, rateLabel)
	}
	for _, same := range partition(g.loads, func(run *result.Run) string { return dataset(run).key() }) {
		all = append(all, dataset(same[0]))
		loads = append(loads, &configuration{labels: dataset(same[0]), repeats: []*measurement{{Run: same[0]}}})
	}
	if loads == nil {
		return nil
	}
	panel := chart.Panel{X: timeAxis(0, 0), Y: chart.Axis{Label: "Operations completed"}}
	panel.X.Label = "Time since the start of the load"
	varying := varyingLabels(loads)
	for i, style := range g.styles(all) {
		points := []chart.Point{chart.At(0, 0)}
		for _, window := range loads[i].repeats[0].Windows {
			points = append(points, chart.At(window.Start+window.Seconds, points[len(points)-1].Y+float64(window.Ops)))
		}
		panel.Series = append(panel.Series, chart.Series{Name: all[i].only(varying...).String(), Style: style, Points: points})
	}
	return g.chart("Load progress", "the first load of each", panel)
}
