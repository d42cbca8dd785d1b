package answer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Trend is the history of one configuration, with what stands out in it.
type Trend struct {
	*result.History
	Name string // empty if it is the only one
	// Steps are the changes of level, with those that begin at the same run together.
	Steps [][]result.LevelChange
	// Departures are the figures whose newest results have left their level, and
	// are still too few to make a new one.
	Departures []result.Departure
}

// findTrends follows the runs over time, if that was asked or is plain.
func (b *builder) findTrends() error {
	options := b.options
	isAsked := options.Trend == TrendAlways
	isPlain := options.Trend == TrendIfDaily && options.Compared == "" && options.Baseline == nil && b.spansDays()
	if !isAsked && !isPlain {
		return nil
	}
	// Percentiles are not added, since each figure is a further chance of a false change.
	criteria := options.Criteria
	criteria.Figures = slices.Concat(criteria.Figures, b.limitedFigures(), b.printedPercentiles(), b.wholeRunFigures())
	histories, err := result.Histories(b.judged, criteria)
	if err != nil && isAsked {
		return err
	}
	var labels []study.Labels
	for _, h := range histories {
		t := &Trend{History: h}
		t.Steps = result.Partition(h.Changes(), func(c result.LevelChange) string { return fmt.Sprint(c.First.StartMicros) })
		b.Trends = append(b.Trends, t)
		labels = append(labels, t.AllLabels())
	}
	varying := study.Varying(labels)
	current := result.Current(histories)
	for i, t := range b.Trends {
		t.Name = study.Join(", ", labels[i].Only(varying...).String(), result.Describe(nil, t.Part))
		if slices.Contains(current, t.History) {
			t.findDepartures(options.Limits)
		}
	}
	return nil
}

// spansDays reports whether the runs were made on so many days that they are
// plainly a nightly job's, and not the sides of a comparison.
func (b *builder) spansDays() bool {
	const fewestDays = 5
	return len(study.Distinct(b.Study.Runs, func(run *result.Run) string { return date(run.StartMicros) })) >= fewestDays
}

// printedPercentiles returns those of captured output, such as sysbench's p95,
// which stand in for the usual ones.
func (b *builder) printedPercentiles() []string {
	var names []string
	for _, run := range b.judged {
		if total := run.Total(); !total.Has(figure.P50) {
			names = append(names, Percentiles(total)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func date(micros int64) string { return time.UnixMicro(micros).UTC().Format(time.DateOnly) }

// findDepartures uses the gate's own test, so that no gate fails unannounced.
func (t *Trend) findDepartures(limits []result.Limit) {
	for _, course := range t.Trends {
		negligible := t.Negligible(course.Figure)
		for _, limit := range limits {
			if limit.Figure == course.Figure {
				negligible = min(negligible, limit.Percent)
			}
		}
		d := t.Departure(course.Figure)
		level := course.Levels[len(course.Levels)-1]
		isNewLevel := len(course.Levels) > 1 && level.To-level.From <= d.Streak
		if d.Streak > 0 && math.Abs(d.Percent) > negligible && !isNewLevel {
			t.Departures = append(t.Departures, d)
		} else if young := t.youngRegression(course.Figure, limits); young != nil {
			t.Departures = append(t.Departures, result.Departure{Change: young.Change, Run: d.Run, Streak: young.Results, First: young.First})
		}
	}
}

// youngRegression returns one that fails a limit on a figure and is no step yet, or nil.
func (t *Trend) youngRegression(name string, limits []result.Limit) *result.Regression {
	for _, limit := range limits {
		if limit.Figure != name {
			continue
		}
		if regression := t.Regression(limit); regression != nil && regression.IsYoung {
			return regression
		}
	}
	return nil
}

// HasCourse reports whether there is more than one result.
func (t *Trend) HasCourse() bool { return len(t.Points) > 1 }

// AllLabels returns the labels and the settings that tell the history from others.
func (t *Trend) AllLabels() study.Labels {
	labels := study.Labels(t.Settings).Without()
	maps.Copy(labels, t.Labels)
	return labels
}

// IsDated reports whether the results have times of day.
func (t *Trend) IsDated() bool { return study.IsDated(t.Newest().Runs[0]) }

// Number returns which result a run belongs to, counted from 1.
func (t *Trend) Number(run *result.Run) int {
	next, _ := slices.BinarySearchFunc(t.Points, run.StartMicros+1, func(point *result.Configuration, micros int64) int {
		return cmp.Compare(point.Runs[0].StartMicros, micros)
	})
	return next
}

// When says when a run was made or, without dates, which result it is.
func (t *Trend) When(run *result.Run) string {
	if t.IsDated() {
		return study.Timestamp(run.StartMicros)
	}
	return "result " + figure.Count.Format(float64(t.Number(run)))
}

// Extent says how many results there are, and from when.
func (t *Trend) Extent() string {
	text := study.Plural(len(t.Points), "result")
	if t.IsDated() {
		text += " from " + date(t.Runs[0].StartMicros) + " to " + date(t.Newest().Runs[0].StartMicros)
	}
	if len(t.Runs) > len(t.Points) {
		text += ", each the median of its repeats"
	}
	return text
}

// Shown returns throughput, the latency that stands for the others, and whatever
// else has changed.
func (t *Trend) Shown() []result.Trend {
	latency := figure.Mean
	if t.Trend(figure.P99) != nil {
		latency = figure.P99
	}
	var shown []result.Trend
	for _, course := range t.Trends {
		isUsual := course.Figure == figure.TPS || course.Figure == latency || course.Figure == figure.PerMinute ||
			course.Figure == figure.Geomean || figure.Of(course.Figure).Source == figure.Metrics
		hasTrouble := figure.Of(course.Figure).Share && slices.Max(course.Values) > 0
		departs := slices.ContainsFunc(t.Departures, func(d result.Departure) bool { return d.Figure == course.Figure })
		if isUsual || hasTrouble || departs || len(course.Levels) > 1 {
			shown = append(shown, course)
		}
	}
	return shown
}

// Heading returns what a chart or a tile calls one of the figures.
func (t *Trend) Heading(name string) string {
	newest := t.Newest().Runs[0]
	switch entry := figure.Of(name); {
	case name == figure.TPS:
		return study.WordsFor(newest).PerSecond()
	case entry.Unit == figure.Milliseconds:
		return entry.Meaning
	}
	return study.Capitalize(TitleOf(name, newest))
}

// trendFindings give the newest events of any history first.
func (b *builder) trendFindings() []Finding {
	var departures, steps, steady []Finding
	for _, t := range b.Trends {
		if !t.HasCourse() {
			continue
		}
		if len(t.Departures) > 0 {
			departures = append(departures, t.departureFinding())
		}
		for _, step := range slices.Backward(t.Steps) {
			steps = append(steps, t.stepFinding(step))
		}
		if len(t.Departures)+len(t.Steps) == 0 {
			steady = append(steady, t.steadyFinding())
		}
	}
	return firstFew(slices.Concat(b.invalidTrendFindings(), departures, steps, steady), mostFindings, "change")
}

func (t *Trend) departureFinding() Finding {
	var changes []result.Change
	streak := 0
	for _, d := range t.Departures {
		changes = append(changes, d.Change)
		streak = max(streak, d.Streak)
	}
	results := "The newest result has"
	if streak > 1 {
		results = fmt.Sprintf("The newest %d results have", streak)
	}
	caution := "It takes 3 results to tell a new level from an outlier."
	if streak >= 3 {
		caution = "It takes more results to tell a new level from a bad spell."
	}
	first := max(len(t.Points)-streak, 1)
	differences := result.Differences(t.Points[first-1].Runs, t.Points[first].Runs)
	return Finding{
		Kind:    KindTrend,
		Subject: t.Name,
		Text:    results + " left the level: " + describeChanges(changes) + ".",
		Detail:  study.Join(" ", differencesSentence(differences), caution),
		Tone:    toneOf(changes),
	}
}

func (t *Trend) stepFinding(step []result.LevelChange) Finding {
	return Finding{
		Kind:    KindTrend,
		Subject: t.Name,
		Text:    "From " + t.When(step[0].First) + ", " + DescribeStep(step) + ".",
		Detail:  differencesSentence(step[0].Differences),
		Tone:    toneOf(changesOf(step)),
	}
}

func (t *Trend) steadyFinding() Finding {
	finding := Finding{Kind: KindTrend, Subject: t.Name, Text: "No change of level in " + t.Extent() + "."}
	if len(t.Points) <= result.FewestEarlier {
		finding.Text = "Too early to tell a change from noise: there are only " + t.Extent() + "."
	} else if len(t.Points) < result.FewestPoints {
		finding.Detail = fmt.Sprintf("It takes %d results to find one.", result.FewestPoints)
	}
	return finding
}

func toneOf(changes []result.Change) Tone {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c result.Change) bool { return figure.Of(c.Figure).Better == figure.Neither })
	if len(changes) == 0 {
		return Neutral
	}
	if slices.ContainsFunc(changes, func(c result.Change) bool { return c.Worsening() > 0 }) {
		return Bad
	}
	return Good
}

func changesOf(step []result.LevelChange) []result.Change {
	changes := make([]result.Change, len(step))
	for i, c := range step {
		changes[i] = c.Change
	}
	return changes
}

// DescribeStep says what changed where a new level began.
func DescribeStep(step []result.LevelChange) string { return describeChanges(changesOf(step)) }

func describeChanges(changes []result.Change) string {
	var moves []string
	for _, c := range changes {
		move := fmt.Sprintf("%s went from %s to %s", c.Figure, FormatCompared(c.Figure, c.Old), FormatCompared(c.Figure, c.New))
		if !c.FromZero {
			move += " (" + c.Format(c.Percent) + ")"
		}
		moves = append(moves, move)
	}
	return strings.Join(moves, ", ")
}

func differencesSentence(differences []result.Difference) string {
	if len(differences) == 0 {
		return ""
	}
	return "What differs there: " + differencesInWords(differences) + "."
}

func differencesInWords(differences []result.Difference) string {
	var all []string
	for _, d := range differences {
		all = append(all, d.Name+" was "+FormatFact(d.Name, d.Old)+" and is "+FormatFact(d.Name, d.New))
	}
	return strings.Join(all, "; ")
}

// Tables returns the changes of level, and the newest results.
func (t *Trend) Tables() []Table {
	type change = result.LevelChange
	changes := Tabulate("Changes of level", slices.Concat(t.Steps...),
		TextColumn("from", func(c change) string { return t.When(c.First) }),
		TextColumn("figure", func(c change) string { return TitleOf(c.Figure, c.First) }),
		percentColumn("change", func(c change) (result.Change, float64) { return c.Change, c.Percent }),
		valueColumn("before", func(c change) (string, float64) { return c.Figure, c.Old }),
		valueColumn("after", func(c change) (string, float64) { return c.Figure, c.New }),
		TextColumn("what differs there", func(c change) string { return differencesInWords(c.Differences) }))
	return Filled(changes, t.newestTable())
}

func (t *Trend) newestTable() Table {
	const mostListed = 14
	type point = *result.Configuration
	points := slices.Clone(t.Points[max(len(t.Points)-mostListed, 0):])
	slices.Reverse(points)
	columns := []Column[point]{TextColumn("start", func(p point) string { return t.When(p.Runs[0]) })}
	for _, course := range t.Trends {
		if slices.Max(course.Values) == 0 {
			continue
		}
		title := TitleOf(course.Figure, t.Newest().Runs[0])
		columns = append(columns, NumberColumn(title, figure.Of(course.Figure).ComparedUnit(), func(p point) float64 {
			if i := slices.Index(course.Points, p); i >= 0 {
				return course.Values[i]
			}
			return math.NaN()
		}))
	}
	columns = append(columns, TextColumn("note", func(p point) string { return p.Runs[0].Note }))
	return Tabulate("The newest results", points, columns...)
}
