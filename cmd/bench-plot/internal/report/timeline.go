package report

import (
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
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

// A reading gives a value for each of the windows of a run.
type reading func(run *digest.Run, windows *digest.Windows) func(i int) float64

// figureReading reads a figure, and a count as a rate.
func figureReading(name string) reading {
	isCount, unit := slices.Contains([]string{"failed", "skipped", "retries"}, name), divisor(name)
	return func(_ *digest.Run, windows *digest.Windows) func(int) float64 {
		column := windows.Column(name)
		if isCount {
			return func(i int) float64 { return column(i) / windows.Seconds(i) }
		}
		return func(i int) float64 { return column(i) / unit }
	}
}

// offeredReading reads the rate at which transactions were due.
func offeredReading(run *digest.Run, windows *digest.Windows) func(int) float64 {
	given := windows.Column(result.Offered) // bench-agg's JSON has it in place of the shape
	return func(i int) float64 {
		start := run.StartMicros + int64(math.Round(windows.Starts[i]*1e6))
		if rate, paced := result.OfferedRate(&run.Run.Run, start, int64(math.Round(windows.Seconds(i)*1e6))); paced {
			return rate
		}
		return given(i)
	}
}

func (m *measurement) isPaced() bool {
	return len(m.Windows.Starts) > 0 && !math.IsNaN(offeredReading(m.Run, &m.Windows)(0))
}

// follow gives a series a point for each window. The warm-up lies before time zero.
func (m *measurement) follow(series chart.Series, read reading) chart.Series {
	trace := func(points []chart.Point, run *digest.Run, windows *digest.Windows) []chart.Point {
		at, seconds := read(run, windows), windows.Column(result.Seconds)
		points = slices.Grow(points, len(windows.Starts))
		for i, start := range windows.Starts {
			start += m.At(run.StartMicros)
			if m.warmup == nil && len(windows.Starts) == 1 && seconds(i) > 0 { // a dot would have no style to know it by
				return []chart.Point{chart.At(start, at(i)), chart.At(start+seconds(i), at(i))}
			}
			points = append(points, chart.At(start+seconds(i)/2, at(i)))
		}
		return points
	}
	fine := !slices.ContainsFunc(m.phases(), func(run *digest.Run) bool { return run.Fine.Starts == nil })
	for _, run := range m.phases() {
		if series.Points = trace(series.Points, run, &run.Windows); fine {
			series.Fine = trace(series.Fine, run, &run.Fine)
		}
	}
	return series
}

// overTime gives a series a figure of each window.
func (m *measurement) overTime(series chart.Series, figure string) chart.Series {
	return m.follow(series, figureReading(figure))
}

func (m *measurement) offered() chart.Series {
	return m.follow(chart.Series{Name: "offered", Style: chart.Style{Color: chart.Charcoal.Color(), Dash: 1, Thin: true}}, offeredReading)
}

func timeAxis(from, to float64) chart.Axis {
	return chart.Axis{Label: "Time since the start of the run", Unit: chart.Elapsed, Min: from, Max: to}
}

func (m *measurement) timeAxis() chart.Axis {
	axis := timeAxis(m.At(m.phases()[0].StartMicros)+m.phases()[0].Begin, m.End())
	axis.Epoch = m.epoch()
	return axis
}

// timeChart puts panels on the run's time axis, with its events.
func (m *measurement) timeChart(title, subject, method string, panels ...chart.Panel) *chart.Chart {
	for i := range panels {
		panels[i].X = m.timeAxis()
	}
	return &chart.Chart{Title: title, Subtitle: join(" · ", subject, method), Panels: panels, Notes: m.notes(), Fine: fineWindowing()}
}

func fineWindowing() string {
	return "zoomed to windows of " + chart.Duration.Format(digest.FineInterval.Seconds())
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
		m.overTime(chart.Series{Name: "successful", Style: chart.Blue.Solid()}, "tps"),
	}}
	if m.isPaced() {
		main.Series = append(main.Series, m.offered())
	}
	panels := []chart.Panel{main}
	if countsOps(m.Run) {
		panels = append(panels, chart.Panel{Y: chart.Axis{Label: opsPerSecond}, Short: true, Series: []chart.Series{
			m.overTime(chart.Series{Style: chart.Blue.Solid()}, "ops_per_sec"),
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
		if s := m.overTime(chart.Series{Name: name, Style: color.Solid()}, count); anyAboveZero(s.Points) {
			series = append(series, s)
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
	base := m.overTime(chart.Series{Name: names[0], Style: chart.RGB(0x08306B).Solid()}, names[0])
	main := chart.Panel{Y: latencyAxis("Latency"), Empty: noSuccess, Series: []chart.Series{base}}
	for i, name := range names[1:] {
		strength := 0.72 * math.Pow(0.3, float64(i)/float64(max(len(names)-2, 1)))
		band := m.overTime(chart.Series{Name: name, Shape: chart.Band, Style: chart.Style{Color: chart.Tint(chart.Blue.Color(), strength)}, Ceiling: true}, name)
		for j := range band.Points {
			band.Points[j].Low = base.Points[j].Y
		}
		for j := range band.Fine {
			band.Fine[j].Low = base.Fine[j].Y
		}
		main.Series = append(main.Series, band)
	}
	// sysbench prints a maximum for the run, but none for its windows.
	if maximum := m.overTime(chart.Series{Name: "max", Style: maximumStyle(), Ceiling: true}, "max"); anyAboveZero(maximum.Points) || m.Total()["ok"] == 0 {
		main.Series = append(main.Series, maximum)
	}
	lag := m.overTime(chart.Series{Style: chart.Purple.Solid()}, "lag_mean")
	if !anyAboveZero(lag.Points) {
		return m.timeChart("Latency over time", subject, m.windowing(), main)
	}
	c := m.timeChart("Latency over time", subject, m.windowing(), main, chart.Panel{
		Y: chart.Axis{Label: "Waiting to start, mean", Unit: chart.Duration}, Short: true, Series: []chart.Series{lag},
	})
	c.Remarks = []string{"Waiting to start is the time from when a " + wordsFor(m.Run).noun +
		" was due until a client was free to begin it. It is part of the latency, and grows when the offered rate is not met."}
	return c
}
