package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
)

const (
	noSuccess = "No transaction succeeded"
	logScale  = " (log scale)"
)

// plans returns the charts of one run. The subject says which run it is.
func (m *measurement) plans(subject string) []Plan {
	plan := func(kind Kind, rank Rank, build func(subject string) *chart.Chart) Plan {
		return Plan{Kind: kind, Rank: rank, Build: func() *chart.Chart { return build(subject) }}
	}
	return []Plan{
		plan(Throughput, Essential, m.throughputChart), plan(Latency, Essential, m.latencyChart), plan(Heatmap, Major, m.heatmapChart),
		plan(Spectrum, Major, m.spectrumChart), plan(Steps, Major, m.stepsChart), plan(Metrics, Major, m.metricsChart),
	}
}

// A vocabulary names the unit of work.
type vocabulary struct{ noun, rate string }

func wordsFor(run *result.Run) vocabulary {
	if run.Tool == "bench-kv" || run.Tool == "" && run.Labels[engineLabel] != "" {
		return vocabulary{"workload unit", "wu/s"}
	}
	return vocabulary{"transaction", "tps"}
}

func (v vocabulary) perSecond() string { return sentence(v.noun) + "s per second" }

const opsPerSecond = "Operations per second"

// countsOps reports whether operations are worth a figure of their own. The
// statements of an SQL script are not: they are a fixed multiple.
func countsOps(run *result.Run) bool {
	return wordsFor(run).rate == "wu/s" && run.Total.Ops > 0 && run.Total.Ops != run.Total.OK
}

// phases returns the warm-up, if there is one, and the run.
func (m *measurement) phases() []*result.Run {
	if m.warmup == nil {
		return []*result.Run{m.Run}
	}
	return []*result.Run{m.warmup, m.Run}
}

// overTime returns a figure of each window. The warm-up lies before time zero.
func (m *measurement) overTime(figure func(*result.Figures) float64) []chart.Point {
	if m.warmup == nil && len(m.Windows) == 1 && m.Windows[0].Seconds > 0 { // a dot would have no style to know it by
		only := &m.Windows[0]
		return []chart.Point{chart.At(only.Start, figure(&only.Figures)), chart.At(only.Start+only.Seconds, figure(&only.Figures))}
	}
	var points []chart.Point
	for _, run := range m.phases() {
		points = slices.Grow(points, len(run.Windows))
		for i := range run.Windows {
			points = append(points, chart.At(m.offset(run)+run.Windows[i].Middle(), figure(&run.Windows[i].Figures)))
		}
	}
	return points
}

func timeAxis(from, to float64) chart.Axis {
	return chart.Axis{Label: "Time since the start of the run", Unit: chart.Elapsed, Min: from, Max: to}
}

func (m *measurement) timeAxis() chart.Axis { return timeAxis(m.offset(m.phases()[0]), m.End) }

// timeChart puts panels on the run's time axis, with its events.
func (m *measurement) timeChart(title, subject, method string, panels ...chart.Panel) *chart.Chart {
	for i := range panels {
		panels[i].X = m.timeAxis()
	}
	return &chart.Chart{Title: title, Subtitle: join(" · ", subject, method), Panels: panels, Notes: m.notes()}
}

func (m *measurement) windowing() string {
	text := "windows of " + chart.Elapsed.Format(m.Interval)
	if len(m.Windows) > chart.MostColumns {
		text += ", thinned to their extremes"
	}
	return text
}

func (m *measurement) throughputChart(subject string) *chart.Chart {
	if len(m.Windows) == 0 {
		return nil
	}
	words := wordsFor(m.Run)
	main := chart.Panel{Y: chart.Axis{Label: words.perSecond()}, Empty: "Nothing was measured", Series: []chart.Series{
		{Name: "successful", Style: chart.Blue.Solid(), Points: m.overTime((*result.Figures).Throughput)},
	}}
	if rate := m.labels.number(rateLabel); rate > 0 {
		main.Series = append(main.Series, chart.Series{
			Name: "offered", Style: guideStyle(), Points: m.overTime(func(*result.Figures) float64 { return rate }),
		})
	}
	panels := []chart.Panel{main}
	if countsOps(m.Run) {
		panels = append(panels, chart.Panel{Y: chart.Axis{Label: opsPerSecond}, Short: true, Series: []chart.Series{
			{Style: chart.Blue.Solid(), Points: m.overTime(func(f *result.Figures) float64 { return f.Rate(f.Ops) })},
		}})
	}
	if troubles := m.troubles(); troubles != nil {
		names := distinct(troubles, func(s chart.Series) string { return s.Name })
		panels = append(panels, chart.Panel{Y: chart.Axis{Label: sentence(strings.Join(names, ", ")) + " per second"}, Short: true, Series: troubles})
	}
	return m.timeChart("Throughput over time", subject, m.windowing(), panels...)
}

func guideStyle() chart.Style { return chart.Style{Color: chart.Grey.Color(), Dash: 1, Thin: true} }

// troubles returns the rates of whichever of failures, skips and retries
// occurred. Beside the successes, a few of them would look like none.
func (m *measurement) troubles() []chart.Series {
	var series []chart.Series
	add := func(name string, color chart.RGB, count func(*result.Figures) int64) {
		points := m.overTime(func(f *result.Figures) float64 { return f.Rate(count(f)) })
		if anyAboveZero(points) {
			series = append(series, chart.Series{Name: name, Style: color.Solid(), Points: points})
		}
	}
	add("failures", chart.Vermillion, func(f *result.Figures) int64 { return f.Failed })
	add("skips", chart.Charcoal, func(f *result.Figures) int64 { return f.Skipped })
	add("retries", chart.Sky, func(f *result.Figures) int64 { return f.Retries })
	return series
}

func anyAboveZero(points []chart.Point) bool {
	return slices.ContainsFunc(points, func(p chart.Point) bool { return p.Y > 0 })
}

// A statistic is one way to sum up latencies.
type statistic struct {
	name string
	of   func(*result.Figures) float64
}

func percentile(rank float64) statistic {
	return statistic{"p" + strconv.FormatFloat(rank, 'f', -1, 64), func(f *result.Figures) float64 { return f.Percentile(rank) }}
}

func mean() statistic    { return statistic{"mean", func(f *result.Figures) float64 { return f.Mean }} }
func maximum() statistic { return statistic{"max", func(f *result.Figures) float64 { return f.Max }} }

// ladder returns the percentiles that a run has, in rising order, or else its mean.
func ladder(run *result.Run) []statistic {
	known := run.Total.Percentiles
	for i := 0; known == nil && i < len(run.Windows); i++ {
		known = run.Windows[i].Percentiles
	}
	if known == nil && run.Total.OK > 0 {
		return []statistic{mean()}
	}
	if known == nil {
		return []statistic{percentile(50), percentile(99)}
	}
	steps := make([]statistic, len(known))
	for i, p := range known {
		steps[i] = percentile(p.Rank)
	}
	return steps
}

// tail returns the one statistic that stands for latency: p99 if the run has it.
func tail(run *result.Run) statistic {
	steps := ladder(run)
	if i := slices.IndexFunc(steps, func(s statistic) bool { return s.name == "p99" }); i >= 0 {
		return steps[i]
	}
	return steps[len(steps)-1]
}

func latencyAxis(label string) chart.Axis {
	return chart.Axis{Label: label + logScale, Unit: chart.Duration, Log: true}
}

func (s statistic) axis() chart.Axis {
	if s.name == mean().name {
		return latencyAxis("Mean latency")
	}
	return latencyAxis(s.name + " latency")
}

func maximumStyle() chart.Style { return chart.Style{Color: chart.Vermillion.Color(), Thin: true} }

func (m *measurement) latencyChart(subject string) *chart.Chart {
	if len(m.Windows) == 0 {
		return nil
	}
	steps := ladder(m.Run)
	base := m.overTime(steps[0].of)
	main := chart.Panel{Y: latencyAxis("Latency"), Empty: noSuccess, Series: []chart.Series{
		{Name: steps[0].name, Style: chart.RGB(0x08306B).Solid(), Points: base},
	}}
	for i, step := range steps[1:] {
		band := m.overTime(step.of)
		for j := range band {
			band[j].Low = base[j].Y
		}
		strength := 0.72 * math.Pow(0.3, float64(i)/float64(max(len(steps)-2, 1)))
		main.Series = append(main.Series, chart.Series{
			Name: step.name, Shape: chart.Band, Style: chart.Style{Color: chart.Tint(chart.Blue.Color(), strength)}, Points: band, Ceiling: true,
		})
	}
	main.Series = append(main.Series, chart.Series{Name: "max", Style: maximumStyle(), Points: m.overTime(maximum().of), Ceiling: true})
	panels := []chart.Panel{main}
	if lag := m.overTime(func(f *result.Figures) float64 { return f.MeanLag }); anyAboveZero(lag) {
		panels = append(panels, chart.Panel{
			Y:     chart.Axis{Label: "Mean wait to start, included above", Unit: chart.Duration},
			Short: true, Series: []chart.Series{{Style: chart.Purple.Solid(), Points: lag}},
		})
	}
	return m.timeChart("Latency over time", subject, m.windowing(), panels...)
}
