package summarychart

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

func (s *Sweep) isSearch() bool { return s.group.Searches != nil }

// trialName tells a trial from the others, since its rate may not.
func (s *Sweep) trialName(c *study.Configuration) string {
	return c.Shown.Only(s.group.Varying()...).Without(study.RateLabel).String()
}

// markSearch adds to the chart of a search's trials what it looked for, what it
// made of each, and what it found. The first panel has the drawn latencies.
func (s *Sweep) markSearch(c *chart.Chart, drawn []figure.Figure, judged figure.Figure) {
	if objective := s.group.Objective(); objective != "" {
		c.Subtitle = chartkit.Subtitle(c.Subtitle, "objective: "+objective)
	}
	latency := &c.Panels[0]
	c.Notes = append(c.Notes, s.capacityNotes(latency.Series)...)
	// The marks go first, to be drawn in front.
	latency.Series = slices.Concat(s.verdictMarks(judged), latency.Series, s.limitLines(drawn))
}

// capacityNotes marks each search's answer, in the colour of its curve if it has its own.
func (s *Sweep) capacityNotes(curves []chart.Series) []chart.Note {
	var notes []chart.Note
	for i, name := range s.group.SearchNames() {
		found := s.group.Searches[i].Answer
		if found == nil || found.Rate <= 0 || found.Unfinished {
			continue
		}
		color := chart.Purple.Color()
		if j := slices.IndexFunc(curves, func(curve chart.Series) bool { return curve.Name == name }); j >= 0 {
			color = curves[j].Style.Color
		}
		notes = append(notes, chart.Note{
			Kind:   study.Join(", ", "capacity", name) + ": " + figure.PerSecond.Format(found.Rate) + "/s",
			Detail: answer.DescribeCapacity(found),
			Color:  color,
			From:   found.Rate,
			To:     found.Rate,
		})
	}
	return notes
}

func (s *Sweep) limitLines(drawn []figure.Figure) []chart.Series {
	var lines []chart.Series
	first, last := s.values[0], s.values[len(s.values)-1]
	for i, limit := range s.group.Limits(drawn) {
		lines = append(lines, chart.Series{
			Name:   limit.Latency.Title + " limit",
			Style:  chart.Style{Color: chart.Charcoal.Color(), Dash: 1 + i, Thin: true},
			Points: []chart.Point{chart.At(first, limit.Bound.Seconds()), chart.At(last, limit.Bound.Seconds())},
		})
	}
	return lines
}

// verdictMarks marks each trial as passed or failed, at the latency that was judged.
func (s *Sweep) verdictMarks(judged figure.Figure) []chart.Series {
	passes := chart.Series{Name: plotted.Pass, Shape: chart.Dots, Style: chart.Green.Solid()}
	failures := chart.Series{Name: plotted.Fail, Shape: chart.Dots, Style: chart.Style{Color: chart.Vermillion.Color(), Marker: 4}}
	byVerdict := map[string]*chart.Series{plotted.Pass: &passes, plotted.Fail: &failures}

	trials := slices.Concat(s.curves...)
	slices.SortStableFunc(trials, func(a, b *study.Configuration) int { return cmp.Compare(s.x(a), s.x(b)) })
	for _, c := range trials {
		for _, run := range c.Runs {
			marks := byVerdict[plotted.TrialVerdict(run)]
			if marks == nil {
				continue
			}
			name := s.trialName(c)
			if len(c.Runs) > 1 { // the curves have their median
				name = study.Join(", ", name, plotted.RepeatName(run))
			}
			marks.Points = append(marks.Points, chart.At(s.x(c), chartkit.Value(run.Total(), judged)))
			marks.PointNames = append(marks.PointNames, name)
		}
	}
	return slices.DeleteFunc([]chart.Series{passes, failures}, func(marks chart.Series) bool { return marks.Points == nil })
}
