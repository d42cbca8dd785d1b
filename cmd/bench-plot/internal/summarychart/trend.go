package summarychart

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// mostMarkers is the number of results beyond which a trend is a plain line.
const mostMarkers = 90

// Trend shows one configuration's results over the days, their levels, and where
// those changed.
func Trend(s *plotted.Set, t *answer.Trend) *chart.Chart {
	shown := t.Shown()
	if len(shown) == 0 {
		return nil
	}
	c := &chart.Chart{Title: "Trend", Subtitle: chartkit.Subtitle(s.SubjectOfTrend(t), t.Extent())}
	for i, course := range shown {
		panel := trendPanel(t, course)
		panel.Short = i > 0 && len(shown) > 2
		c.Panels = append(c.Panels, panel)
	}
	for _, step := range t.Steps {
		at := placeOf(t, step[0].First)
		c.Notes = append(c.Notes, chart.Note{Kind: "change of level", Detail: answer.DescribeStep(step), Color: chart.Vermillion.Color(), From: at, To: at})
	}
	if len(t.Departures) > 0 {
		c.Notes = append(c.Notes, departureNote(t))
	}
	return c
}

// departureNote shades the newest results, which have left their level and are
// still too few to make a new one.
func departureNote(t *answer.Trend) chart.Note {
	const kind = "left the level"
	longest := slices.MaxFunc(t.Departures, func(a, b result.Departure) int { return a.Streak - b.Streak })
	first := max(len(t.Points)-longest.Streak, 1)
	from := (placeOf(t, t.Points[first-1].Runs[0]) + placeOf(t, t.Points[first].Runs[0])) / 2
	return chart.Note{Kind: kind, Detail: kind, Color: chart.Purple.Color(), From: from, To: trendAxis(t).Max}
}

func trendPanel(t *answer.Trend, course result.Trend) chart.Panel {
	unit := figure.Of(course.Figure).ComparedUnit()
	levels := chart.Series{Name: "level", Style: chart.Orange.Solid()}
	results := chart.Series{Name: "result", Shape: chart.Marked, Style: chart.Style{Color: chart.Blue.Color(), Thin: true}}
	if len(course.Values) > mostMarkers {
		results.Shape = chart.Line
	}
	for _, level := range course.Levels {
		for i := level.From; i < level.To; i++ {
			at := placeOf(t, course.Points[i].Runs[0])
			levels.Points = append(levels.Points, chart.At(at, chartkit.OnAxis(level.Median, unit)))
			results.Points = append(results.Points, chart.At(at, chartkit.OnAxis(course.Values[i], unit)))
		}
	}
	return chart.Panel{
		X:      trendAxis(t),
		Y:      chart.Axis{Label: t.Heading(course.Figure), Unit: chartkit.Unit(unit)},
		Series: []chart.Series{levels, results},
	}
}

func trendAxis(t *answer.Trend) chart.Axis {
	from := placeOf(t, t.Runs[0])
	to := placeOf(t, t.Newest().Runs[0])
	pad := max((to-from)*0.02, 0.5)
	if !t.IsDated() {
		return chart.Axis{Label: "Result, in the order of the input, which has no dates", Min: from - pad, Max: to + pad}
	}
	return chart.Axis{Label: "Start of the run, in UTC", Unit: chart.Clock, Min: from - pad, Max: to + pad}
}

// placeOf returns the start of a run in Unix seconds or, without dates, the number of its result.
func placeOf(t *answer.Trend, run *result.Run) float64 {
	if t.IsDated() {
		return float64(run.StartMicros) / 1e6
	}
	return float64(t.Number(run))
}
