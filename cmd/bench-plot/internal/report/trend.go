package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A history is one configuration over the days.
type history struct {
	*result.History
	name   string // empty if it is the only one
	newest *measurement
}

// histories returns those that have more than one point.
func (s *study) histories() ([]history, error) {
	runs, measurements := s.wholeRuns()
	found, err := result.Histories(runs, s.criteria)
	found = slices.DeleteFunc(found, func(h *result.History) bool { return len(h.Points) < 2 })
	var names []labels
	for _, h := range found {
		names = append(names, labelsOfHistory(h))
	}
	all, varying := make([]history, len(found)), varyingLabels(names)
	for i, h := range found {
		all[i] = history{h, names[i].only(varying...).String(), measurements[h.Newest().Runs[0]]}
	}
	return all, err
}

func labelsOfHistory(h *result.History) labels {
	l := labels{}
	maps.Copy(l, h.Settings)
	maps.Copy(l, h.Labels)
	return l
}

// spansDays reports whether the runs were made on so many days that they are
// plainly a nightly job's, and not the sides of a comparison.
func (s *study) spansDays() bool {
	const days = 5
	return len(distinct(s.measurements, func(m *measurement) string { return date(m.StartMicros) })) >= days
}

func date(micros int64) string { return time.UnixMicro(micros).UTC().Format(time.DateOnly) }

// place returns the start of a run in Unix seconds or, in a history without
// dates, the number of its point.
func (h history) place(run *result.Run) float64 {
	if h.newest.IsDated() {
		return float64(run.StartMicros) / 1e6
	}
	next, _ := slices.BinarySearchFunc(h.Points, run.StartMicros+1, func(p *result.Configuration, micros int64) int { return cmp.Compare(p.Runs[0].StartMicros, micros) })
	return float64(next)
}

func (h history) when(run *result.Run) string {
	if h.newest.IsDated() {
		return timestamp(run.StartMicros)
	}
	return "result " + count(h.place(run))
}

func (h history) axis() chart.Axis {
	from, to := h.place(h.Runs[0]), h.place(h.Newest().Runs[0])
	pad := max((to-from)*0.02, 0.5)
	if !h.newest.IsDated() {
		return chart.Axis{Label: "Result, in the order of the input, which has no dates", Min: from - pad, Max: to + pad}
	}
	return chart.Axis{Label: "Start of the run, in UTC", Unit: chart.Clock, Min: from - pad, Max: to + pad}
}

// shown returns throughput, the latency that stands for the others, and
// whatever else has changed.
func (h history) shown() []result.Trend {
	latency := "mean"
	if h.Trend("p99") != nil {
		latency = "p99"
	}
	return slices.DeleteFunc(slices.Clone(h.Trends), func(t result.Trend) bool {
		troubled := result.Change{Figure: t.Figure}.IsShare() && slices.Max(t.Values) > 0
		return t.Figure != "tps" && t.Figure != latency && len(t.Levels) == 1 && !troubled
	})
}

func (h history) heading(figure string) string {
	switch {
	case figure == "tps":
		return wordsFor(h.newest.Run).perSecond()
	case result.IsDuration(figure):
		return strings.Replace(figure, "mean", "Mean", 1) + " latency"
	}
	return sentence(figure)
}

func (h history) chart(title string) *chart.Chart {
	const mostMarkers = 90
	c := &chart.Chart{Title: "Trend", Subtitle: join(" · ", cmp.Or(join(", ", title, h.name), labelsOfHistory(h.History).String()), h.extent())}
	for i, t := range h.shown() {
		results := chart.Series{Name: "result", Shape: chart.Marked, Style: chart.Style{Color: chart.Blue.Color(), Thin: true}}
		levels := chart.Series{Name: "level", Style: chart.Orange.Solid()}
		if len(t.Values) > mostMarkers {
			results.Shape = chart.Line
		}
		for _, level := range t.Levels {
			for j := level.From; j < level.To; j++ {
				results.Points = append(results.Points, chart.At(h.place(t.Points[j].Runs[0]), t.Values[j]/divisor(t.Figure)))
				levels.Points = append(levels.Points, chart.At(h.place(t.Points[j].Runs[0]), level.Median/divisor(t.Figure)))
			}
		}
		c.Panels = append(c.Panels, chart.Panel{
			X: h.axis(), Y: chart.Axis{Label: h.heading(t.Figure), Unit: changedUnit(t.Figure)}, Series: []chart.Series{levels, results}, Short: i > 0 && len(h.shown()) > 2,
		})
	}
	for _, step := range h.steps() {
		at := h.place(step[0].First)
		c.Notes = append(c.Notes, chart.Note{Kind: "change of level", Detail: describeStep(step), Color: chart.Vermillion.Color(), From: at, To: at})
	}
	if c.Panels == nil {
		return nil
	}
	return c
}

func (h history) extent() string {
	text := plural(len(h.Points), "result")
	if h.newest.IsDated() {
		text += " from " + date(h.Runs[0].StartMicros) + " to " + date(h.Newest().Runs[0].StartMicros)
	}
	if len(h.Runs) > len(h.Points) {
		text += ", each the median of its repeats"
	}
	return text
}

// steps returns the changes of level, with those that begin at the same run together.
func (h history) steps() [][]result.LevelChange {
	return partition(h.Changes(), func(c result.LevelChange) string { return fmt.Sprint(c.First.StartMicros) })
}

func describeStep(step []result.LevelChange) string {
	var moves []string
	for _, c := range step {
		moves = append(moves, fmt.Sprintf("%s went from %s to %s (%s)", c.Figure, formatChanged(c.Figure, c.Old), formatChanged(c.Figure, c.New), c.Format(c.Percent)))
	}
	return strings.Join(moves, ", ")
}

func describeDifferences(differences []result.Difference) string {
	var all []string
	for _, d := range differences {
		all = append(all, d.Name+" was "+factText(d.Name, d.Old)+" and is "+factText(d.Name, d.New))
	}
	return strings.Join(all, "; ")
}

// answers give the newest change first.
func (h history) answers() (answers []Answer) {
	for _, step := range slices.Backward(h.steps()) {
		answer := Answer{Subject: h.name, Text: "From " + h.when(step[0].First) + ", " + describeStep(step) + ".", Mood: Good}
		if slices.ContainsFunc(step, func(c result.LevelChange) bool { return c.Worsening() > 0 }) {
			answer.Mood = Bad
		}
		if differences := describeDifferences(step[0].Differences); differences != "" {
			answer.Detail = "What differs there: " + differences + "."
		}
		answers = append(answers, answer)
	}
	if answers == nil {
		return []Answer{{Subject: h.name, Text: "No change of level in " + h.extent() + "."}}
	}
	return answers
}

func (h history) headlines() (headlines []Headline) {
	for _, t := range h.shown() {
		headlines = append(headlines, Headline{
			Label: h.heading(t.Figure), Value: formatChanged(t.Figure, t.Levels[len(t.Levels)-1].Median),
			Detail: "current level; newest: " + formatChanged(t.Figure, t.Values[len(t.Values)-1]),
		})
	}
	return headlines
}

func (h history) section(title string) Section {
	type change = result.LevelChange
	changes := tabulate("Changes of level", h.Changes(),
		textColumn("from", func(c change) string { return h.when(c.First) }),
		figureNames(func(c change) string { return c.Figure }),
		percentColumn("change", func(c change) (result.Change, float64) { return c.Change, c.Percent }),
		changedColumn("before", func(c change) (string, float64) { return c.Figure, c.Old }),
		changedColumn("after", func(c change) (string, float64) { return c.Figure, c.New }),
		textColumn("what differs there", func(c change) string { return describeDifferences(c.Differences) }))
	return Section{
		Title: h.name, Tables: filled(changes, h.newestTable()),
		Charts: []Plan{{Kind: Trend, Rank: Essential, Build: func() *chart.Chart { return h.chart(title) }}},
	}
}

func (h history) newestTable() Table {
	const most = 14
	type point = *result.Configuration
	points := slices.Clone(h.Points[max(len(h.Points)-most, 0):])
	slices.Reverse(points)
	columns := []column[point]{textColumn("start", func(p point) string { return h.when(p.Runs[0]) })}
	for _, t := range h.Trends {
		if slices.Max(t.Values) == 0 {
			continue
		}
		columns = append(columns, numberColumn(t.Figure, changedUnit(t.Figure), func(p point) float64 {
			if i := slices.Index(t.Points, p); i >= 0 {
				return t.Values[i] / divisor(t.Figure)
			}
			return math.NaN()
		}))
	}
	return tabulate("The newest results", points, append(columns, textColumn("note", func(p point) string { return p.Runs[0].Note }))...)
}
