package report

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
)

const (
	mostHeatRows = 50
	// mostPartRows bounds a chart of steps; a script can have thousands.
	mostPartRows = 60
)

func (m *measurement) heatmapChart(subject string) *chart.Chart {
	if m.Heat == nil {
		return nil
	}
	lowest, rows, bandsPerRow := m.heatRows()
	heatmap := &chart.Heatmap{Noun: wordsFor(m.Run).noun + "s"}
	for row := range rows + 1 {
		heatmap.YEdges = append(heatmap.YEdges, digest.BandEdge(lowest+row*bandsPerRow))
	}
	end := 0.0
	for _, run := range m.heatPhases() {
		width, lastStart := float64(run.Heat.Span)*run.Interval, run.Windows.Starts[len(run.Windows.Starts)-1]
		for i, bands := range run.Heat.Columns {
			// The few transactions of a last sliver join the column before it.
			if from := run.Heat.From + float64(i)*width; i == 0 || from <= lastStart+width*1e-6 {
				heatmap.XEdges = append(heatmap.XEdges, m.At(run.StartMicros)+max(from, run.Begin))
				heatmap.Counts = append(heatmap.Counts, make([]int64, rows))
			}
			for j, count := range bands.Counts {
				heatmap.Counts[len(heatmap.Counts)-1][(bands.First+j-lowest)/bandsPerRow] += count
			}
			if end = run.Heat.From + float64(i+1)*width; end > lastStart+width*1e-6 {
				end = run.End()
			}
		}
	}
	heatmap.XEdges = append(heatmap.XEdges, end)
	method := "columns of " + chart.Elapsed.Format(float64(m.Heat.Span)*m.Interval) + ", colours on a log scale"
	return m.timeChart("Latency heatmap", subject, method, chart.Panel{Y: latencyAxis("Latency"), Heatmap: heatmap})
}

func (m *measurement) heatPhases() []*digest.Run {
	return slices.DeleteFunc(m.phases(), func(run *digest.Run) bool { return run.Heat == nil })
}

// heatRows joins the bands that have samples into few enough rows.
func (m *measurement) heatRows() (lowestBand, rows, bandsPerRow int) {
	bottom, top := math.MaxInt, 0
	for _, run := range m.heatPhases() {
		for _, bands := range run.Heat.Columns {
			if bands.Counts != nil {
				bottom, top = min(bottom, bands.First), max(top, bands.First+len(bands.Counts)-1)
			}
		}
	}
	bandsPerRow = (top-bottom)/mostHeatRows + 1
	return bottom, (top-bottom)/bandsPerRow + 1, bandsPerRow
}

func nines(rank float64) float64 { return -math.Log10(1 - rank/100) }

func spectrumPanel(series []chart.Series) chart.Panel {
	ticks := []float64{nines(50), 1, 2, 3, 4, 5}
	return chart.Panel{
		X: chart.Axis{Label: "Percentile", Unit: chart.Nines, Min: ticks[0], Max: 5, Ticks: ticks},
		Y: latencyAxis("Latency"), Series: series,
	}
}

func (m *measurement) spectrum() []chart.Point {
	var points []chart.Point
	for _, p := range m.Spectrum {
		points = append(points, chart.At(nines(p.Rank), p.Latency))
	}
	return points
}

func (m *measurement) spectrumChart(subject string) *chart.Chart {
	points := m.spectrum()
	if points == nil {
		return nil
	}
	ceiling := []chart.Point{}
	for _, p := range points {
		ceiling = append(ceiling, chart.At(p.X, value(m.Total(), "max")))
	}
	method := plural(m.Total()["ok"], "successful "+wordsFor(m.Run).noun)
	if m.Total()["ok"] < 1e5 {
		method += ", too few to reach 99.999%"
		ceiling = append(ceiling, chart.At(5, value(m.Total(), "max")))
	}
	maxStyle := maximumStyle()
	maxStyle.Dash = 1
	return &chart.Chart{Title: "Latency by percentile", Subtitle: join(" · ", subject, method), Panels: []chart.Panel{spectrumPanel([]chart.Series{
		{Name: "percentile", Style: chart.Blue.Solid(), Points: points},
		{Name: "max", Style: maxStyle, Points: ceiling},
	})}}
}

// A part is a script or a step of a configuration.
type part struct {
	name string
	result.Summary
}

// time returns the milliseconds that all of a part's successes took.
func (p part) time() float64 { return p.Median["mean"] * p.Median["ok"] }

// assignment finds the commands that only compute a variable, and send nothing.
var assignment = regexp.MustCompile(`^\d+: \\set\s`)

// breakdown returns the parts that say more than the totals do, and what they
// are: scripts if there are several, and commands or verbs. Those that took the
// most time come first, and a script's commands follow it.
func (c *configuration) breakdown() (parts []part, noun string) {
	several, noun := len(c.typical.names()) > 1, "script"
	byTime := func(a, b part) int { return cmp.Compare(b.time(), a.time()) }
	var families [][]part
	for _, keys := range partition(c.typical.Order, func(key input.Key) string { return key.Name }) {
		var script, steps []part
		for _, key := range keys {
			name := key.Step
			if several {
				name = join(": ", key.Name, key.Step)
			}
			if key.Step == "" && several {
				script = []part{{name, c.Summarize(key)}}
			} else if key.Step != "" && !assignment.MatchString(key.Step) {
				steps, noun = append(steps, part{name, c.Summarize(key)}), wordsFor(c.typical.Run).step
			}
		}
		if slices.SortStableFunc(steps, byTime); script != nil || steps != nil {
			families = append(families, append(script, steps...))
		}
	}
	slices.SortStableFunc(families, func(a, b []part) int { return byTime(a[0], b[0]) })
	return slices.Concat(families...), noun
}

// costliest keeps the parts that took the most time in all.
func costliest(parts []part, count int) []part {
	return highest(parts, count, part.time)
}

// highest keeps, in their order, the count items with the highest scores.
func highest[T any](items []T, count int, score func(T) float64) []T {
	if len(items) <= count {
		return items
	}
	order, scores := make([]int, len(items)), make([]float64, len(items))
	for i, item := range items {
		order[i], scores[i] = i, score(item)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var kept []T
	for _, i := range slices.Sorted(slices.Values(order[:count])) {
		kept = append(kept, items[i])
	}
	return kept
}

func (c *configuration) stepsChart(subject string) *chart.Chart {
	all, noun := c.breakdown()
	if all == nil {
		return nil
	}
	parts := costliest(all, mostPartRows)
	if len(parts) < len(all) {
		subject += " · the " + plural(len(parts), noun) + " that took the most time, of " + chart.Number.Format(float64(len(all)))
	} else {
		subject += " · ranked by the time that they took in all"
	}
	return &chart.Chart{Title: "Latency by " + noun, Subtitle: subject, Panels: []chart.Panel{ladderPanel(parts, c.typical.Run)}}
}

// ladderPanel shows a run's percentiles and the maximum for each row. They are
// in shades of one colour, which no reader will take for engines.
func ladderPanel(rows []part, model *digest.Run) chart.Panel {
	panel := chart.Panel{X: latencyAxis("Latency"), Empty: noSuccess}
	for _, row := range rows {
		panel.Rows = append(panel.Rows, row.name)
	}
	names := latencies(model)
	for i, name := range names {
		shade := chart.Tint(chart.RGB(0x14213D).Color(), 1-0.62*float64(i)/float64(max(len(names)-1, 1)))
		series := chart.Series{Name: name, Shape: chart.Dots, Style: chart.Style{Color: shade, Marker: i}}
		for x, row := range rows {
			series.Points = append(series.Points, spread(float64(x), row.Summary, name))
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}
