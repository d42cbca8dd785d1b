package report

import (
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
)

const (
	noSuccess = "No transaction succeeded"
	logScale  = " (log scale)"
)

// A vocabulary names the unit of work.
type vocabulary struct{ noun, rate, step string }

func wordsFor(run *digest.Run) vocabulary {
	if run.Tool == "bench-kv" || run.Tool == "" && run.Labels[engineLabel] != "" {
		return vocabulary{"workload unit", "wu/s", "verb"}
	}
	return vocabulary{"transaction", "tps", "command"}
}

func (v vocabulary) perSecond() string { return sentence(v.noun) + "s per second" }

const opsPerSecond = "Operations per second"

// countsOps reports whether operations are worth a figure of their own. The
// statements of an SQL script are not: they are a fixed multiple.
func countsOps(run *digest.Run) bool {
	return wordsFor(run).rate == "wu/s" && run.Total()["ops_per_sec"] > 0 && run.Total()["ops_per_sec"] != run.Total()["tps"]
}

// phases returns the warm-up, if there is one, and the run.
func (m *measurement) phases() []*digest.Run {
	if m.warmup == nil {
		return []*digest.Run{m.Run}
	}
	return []*digest.Run{m.warmup, m.Run}
}

// overTime returns a figure of each window, and a count as a rate. The warm-up
// lies before time zero.
func (m *measurement) overTime(name string) []chart.Point {
	var points []chart.Point
	isCount, unit := slices.Contains([]string{"failed", "skipped", "retries"}, name), divisor(name)
	for _, run := range m.phases() {
		for i, start := range run.Windows.Starts {
			y, seconds := run.Windows.Value(i, name)/unit, run.Windows.Seconds(i)
			if isCount {
				y /= seconds
			}
			if m.warmup == nil && len(run.Windows.Starts) == 1 && seconds > 0 { // a dot would have no style to know it by
				return []chart.Point{chart.At(start, y), chart.At(start+seconds, y)}
			}
			points = append(points, chart.At(m.At(run.StartMicros)+start+seconds/2, y))
		}
	}
	return points
}

func timeAxis(from, to float64) chart.Axis {
	return chart.Axis{Label: "Time since the start of the run", Unit: chart.Elapsed, Min: from, Max: to}
}

func (m *measurement) timeAxis() chart.Axis {
	return timeAxis(m.At(m.phases()[0].StartMicros), m.End())
}

// timeChart puts panels on the run's time axis, with its events.
func (m *measurement) timeChart(title, subject, method string, panels ...chart.Panel) *chart.Chart {
	for i := range panels {
		panels[i].X = m.timeAxis()
	}
	return &chart.Chart{Title: title, Subtitle: join(" · ", subject, method), Panels: panels, Notes: m.notes()}
}

func (m *measurement) windowing() string {
	text := "windows of " + chart.Elapsed.Format(m.Interval)
	if len(m.Windows.Starts) > chart.MostColumns {
		text += ", thinned to their extremes"
	}
	return text
}

func (m *measurement) throughputChart(subject string) *chart.Chart {
	if len(m.Windows.Starts) == 0 {
		return nil
	}
	words := wordsFor(m.Run)
	main := chart.Panel{Y: chart.Axis{Label: words.perSecond()}, Empty: "Nothing was measured", Series: []chart.Series{
		{Name: "successful", Style: chart.Blue.Solid(), Points: m.overTime("tps")},
	}}
	if rate := labels(m.Labels).number(rateLabel); rate > 0 {
		offered := chart.Series{Name: "offered", Style: guideStyle()}
		for _, p := range main.Series[0].Points {
			offered.Points = append(offered.Points, chart.At(p.X, rate))
		}
		main.Series = append(main.Series, offered)
	}
	panels := []chart.Panel{main}
	if countsOps(m.Run) {
		panels = append(panels, chart.Panel{Y: chart.Axis{Label: opsPerSecond}, Short: true, Series: []chart.Series{
			{Style: chart.Blue.Solid(), Points: m.overTime("ops_per_sec")},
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
	add := func(name string, color chart.RGB, count string) {
		if points := m.overTime(count); anyAboveZero(points) {
			series = append(series, chart.Series{Name: name, Style: color.Solid(), Points: points})
		}
	}
	add("failures", chart.Vermillion, "failed")
	add("skips", chart.Charcoal, "skipped")
	add("retries", chart.Sky, "retries")
	return series
}

func anyAboveZero(points []chart.Point) bool {
	return slices.ContainsFunc(points, func(p chart.Point) bool { return p.Y > 0 })
}

func maximumStyle() chart.Style { return chart.Style{Color: chart.Vermillion.Color(), Thin: true} }

func (m *measurement) latencyChart(subject string) *chart.Chart {
	if len(m.Windows.Starts) == 0 {
		return nil
	}
	names := ladder(m.Run)
	base := m.overTime(names[0])
	main := chart.Panel{Y: latencyAxis("Latency"), Empty: noSuccess, Series: []chart.Series{
		{Name: names[0], Style: chart.RGB(0x08306B).Solid(), Points: base},
	}}
	for i, name := range names[1:] {
		band := m.overTime(name)
		for j := range band {
			band[j].Low = base[j].Y
		}
		strength := 0.72 * math.Pow(0.3, float64(i)/float64(max(len(names)-2, 1)))
		main.Series = append(main.Series, chart.Series{
			Name: name, Shape: chart.Band, Style: chart.Style{Color: chart.Tint(chart.Blue.Color(), strength)}, Points: band, Ceiling: true,
		})
	}
	main.Series = append(main.Series, chart.Series{Name: "max", Style: maximumStyle(), Points: m.overTime("max"), Ceiling: true})
	panels := []chart.Panel{main}
	if lag := m.overTime("lag_mean"); anyAboveZero(lag) {
		panels = append(panels, chart.Panel{
			Y:     chart.Axis{Label: "Mean wait to start, included above", Unit: chart.Duration},
			Short: true, Series: []chart.Series{{Style: chart.Purple.Solid(), Points: lag}},
		})
	}
	return m.timeChart("Latency over time", subject, m.windowing(), panels...)
}
