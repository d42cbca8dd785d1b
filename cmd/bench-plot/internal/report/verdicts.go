package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const mostVerdicts = 24

// A contest is a comparison, with the names of its sides.
type contest struct {
	*result.Comparison
	base, other string
}

// wholeRuns returns the runs that verdicts and trends are about, without their
// parts, which would each get one too.
func (s *study) wholeRuns() (runs []*result.Run, measurements map[*result.Run]*measurement) {
	measurements = map[*result.Run]*measurement{}
	for _, m := range s.measurements {
		if m.Phase == stream.PhaseRun && m.Labels[trialLabel] == "" {
			whole := m.Run.Run
			whole.Parts = map[input.Key]result.Figures{{}: m.Total()}
			runs, measurements[&whole] = append(runs, &whole), m
		}
	}
	return runs, measurements
}

// verdicts answers the question that was asked or, if it is plain, that the input poses.
func (s *study) verdicts(options Options) (answers []Answer, warnings []string, err error) {
	runs, measurements := s.wholeRuns()
	criteria := s.criteria
	criteria.Figures = slices.Concat([]string{"tps", "mean"}, ladder(s.measurements[0].Run), []string{"failed", "skipped"}, stats.StorageFigures())
	var contests []contest
	label, others := options.Compared, []string(nil)
	if label == "" {
		label, others = s.plainLabel(runs)
	}
	switch {
	case label != "":
		if _, err := result.LabelValues(runs, label, options.Base); err != nil {
			return nil, nil, err
		}
		compared := result.CompareLabel(runs, label, options.Base, criteria)
		for _, c := range compared.List {
			base, other := c.Values()
			contests = append(contests, contest{c, labels{label: base}.String(), labels{label: other}.String()})
		}
		if options.Compared != "" {
			warnings = compared.Unmatched
		}
	case s.measurements[0].of.labels[fileLabel] != "":
		contests = compareFiles(runs, func(run *result.Run) string { return measurements[run].File }, options.Files, criteria)
	}
	for _, c := range contests {
		answers = append(answers, c.answer(s.varying))
	}
	if len(contests) == 0 && len(others) > 1 {
		answers = []Answer{{Text: "For a verdict, name the label to compare: bench-plot --compare " + strings.Join(others, " or ") + "."}}
	}
	if slices.ContainsFunc(contests, func(c contest) bool { return c.OneAfterTheOther }) {
		warnings = append(warnings, "the sides did not take turns, so drift in the machine may look like a change")
	}
	return firstAnswers(answers, mostVerdicts, "comparison"), warnings, nil
}

// plainLabel returns the label that an experiment is plainly about, or else
// those that it may be. Labels that say how hard it drove, or what, are not.
func (s *study) plainLabel(runs []*result.Run) (label string, candidates []string) {
	if len(runs) < 2 || len(runs) > 2 && !slices.ContainsFunc(runs, func(run *result.Run) bool { return run.Labels[repeatLabel] != "" }) {
		return "", nil
	}
	excluded := append([]string{repeatLabel, workloadLabel, clientsLabel, threadsLabel, rateLabel, nameLabel, "client", "status"}, s.criteria.Ignore...)
	for _, g := range s.groups {
		excluded = append(excluded, g.sweptLabel())
	}
	values := map[string]map[string]bool{}
	for _, run := range runs {
		for name, value := range labels(run.Labels).without(excluded...) {
			if values[name] == nil {
				values[name] = map[string]bool{}
			}
			values[name][value] = true
		}
	}
	maps.DeleteFunc(values, func(_ string, seen map[string]bool) bool { return len(seen) < 2 })
	candidates = slices.Sorted(maps.Keys(values))
	for _, name := range candidates {
		if len(candidates) == 1 || name == "target" || name == engineLabel {
			return name, nil
		}
	}
	return "", candidates
}

// compareFiles takes the file that was named first for the baseline of the others.
func compareFiles(runs []*result.Run, fileOf func(*result.Run) string, order []string, criteria result.Criteria) (contests []contest) {
	sides := partition(runs, fileOf)
	if len(sides) < 2 || len(sides) > mostListed {
		return nil
	}
	slices.SortStableFunc(sides, func(a, b []*result.Run) int {
		return slices.Index(order, fileOf(a[0])) - slices.Index(order, fileOf(b[0]))
	})
	for _, side := range sides[1:] {
		base, other := inputName(fileOf(sides[0][0])), inputName(fileOf(side[0]))
		if filepath.Base(base) != filepath.Base(other) {
			base, other = filepath.Base(base), filepath.Base(other)
		}
		for _, c := range result.Compare(sides[0], side, criteria).List {
			contests = append(contests, contest{c, base, other})
		}
	}
	return contests
}

func (c contest) answer(varying []string) Answer {
	return Answer{
		Subject: join(", ", c.other+" against "+c.base, labels(c.New.Labels).only(varying...).String()), Text: c.Answer(),
		Mood:   map[result.Verdict]Mood{result.Better: Good, result.Worse: Bad}[c.Verdict],
		Tables: filled(c.causesTable(), c.changesTable(), c.differencesTable()),
	}
}

func (c contest) causesTable() Table {
	heading, causes := c.Explanation()
	both := func(title string, unit chart.Unit, of func(result.Cost) *float64) column[result.Cause] {
		side := func(cost result.Cost) float64 { return *cmp.Or(of(cost), new(math.NaN())) }
		return column[result.Cause]{title: title, cell: func(cause result.Cause) string {
			if of(cause.Old) == nil && of(cause.New) == nil {
				return ""
			}
			return unit.Format(side(cause.Old)) + " → " + unit.Format(side(cause.New))
		}, fields: []field[result.Cause]{
			numberField(title+", old", unit, func(cause result.Cause) float64 { return side(cause.Old) }),
			numberField(title+", new", unit, func(cause result.Cause) float64 { return side(cause.New) }),
		}}
	}
	table := tabulate(sentence(heading), causes,
		textColumn("name", func(cause result.Cause) string { return cause.Name }),
		numberColumn("added", chart.Duration, func(cause result.Cause) float64 { return cause.Added / 1e3 }),
		textColumn("kind", func(cause result.Cause) string { return cause.Kind }),
		both("time", chart.Duration, func(cost result.Cost) *float64 { return new(cost.Millis / 1e3) }),
		both("blocks a call", chart.Number, func(cost result.Cost) *float64 { return cost.Blocks }),
		both("WAL a call", chart.Bytes, func(cost result.Cost) *float64 { return cost.WALBytes }))
	table.Note = "By the time added to the average transaction. The kinds overlap: a script holds its statements, and those their waits."
	return table
}

// changedColumn has figures of different kinds, so its sheet gives them as
// pkg/result does, and figureNames says in which unit.
func changedColumn[Row any](title string, of func(Row) (figure string, value float64)) column[Row] {
	c := numberColumn(title, chart.Number, func(row Row) float64 { _, value := of(row); return value })
	c.cell = func(row Row) string { return formatChanged(of(row)) }
	return c
}

func figureNames[Row any](figure func(Row) string) column[Row] {
	c := textColumn("figure", func(row Row) string { return titleOf(figure(row)) })
	c.fields = append(c.fields, field[Row]{"unit", func(row Row) string { unit, _ := changedUnit(figure(row)).Column(); return unit }})
	return c
}

func percentColumn[Row any](title string, of func(Row) (result.Change, float64)) column[Row] {
	c := numberColumn(title, chart.Percent, func(row Row) float64 { _, percent := of(row); return percent })
	c.cell = func(row Row) string {
		if change, percent := of(row); !math.IsNaN(percent) {
			return change.Format(percent)
		}
		return chart.Missing
	}
	return c
}

func (c contest) changesTable() Table {
	changes := slices.DeleteFunc(slices.Clone(c.Changes), func(change result.Change) bool {
		return !change.Measured || change.Old == 0 && change.New == 0 && change.Percent == 0
	})
	bound := func(title string, of func(result.Change) float64) column[result.Change] {
		return percentColumn(title, func(change result.Change) (result.Change, float64) {
			if change.Undecidable != "" {
				return change, math.NaN()
			}
			return change, of(change)
		})
	}
	table := tabulate("Changes", changes, figureNames(func(change result.Change) string { return change.Figure }),
		percentColumn("change", func(change result.Change) (result.Change, float64) { return change, change.Percent }),
		bound("from", func(change result.Change) float64 { return change.Low }), bound("to", func(change result.Change) float64 { return change.High }),
		changedColumn("old", func(change result.Change) (string, float64) { return change.Figure, change.Old }),
		changedColumn("new", func(change result.Change) (string, float64) { return change.Figure, change.New }))
	const interval = " From and to bound its 95% confidence interval; one that holds 0 cannot be told from noise."
	switch {
	case c.Leading().Undecidable != "":
		table.Note = fmt.Sprintf("Of %d old and %d new runs, which are too few to tell a change from noise.", c.OldRuns, c.NewRuns)
	case c.Method == result.Paired:
		table.Note = fmt.Sprintf("Medians of %d rounds; the change is the mean of theirs.%s", c.NewRuns, interval)
	default:
		table.Note = fmt.Sprintf("The change between the medians of %d old and %d new runs.%s", c.OldRuns, c.NewRuns, interval)
	}
	return table
}

// differencesTable leaves out what goes without saying: that two engines have other settings.
func (c contest) differencesTable() Table {
	if c.Label == engineLabel {
		return Table{}
	}
	return tabulate("What differs", c.Differences,
		textColumn("name", func(d result.Difference) string { return d.Name }), textColumn("kind", func(d result.Difference) string { return d.Category }),
		textColumn("old", func(d result.Difference) string { return factText(d.Name, d.Old) }),
		textColumn("new", func(d result.Difference) string { return factText(d.Name, d.New) }))
}
