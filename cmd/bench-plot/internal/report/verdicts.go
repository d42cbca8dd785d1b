package report

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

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
	runs, _ := s.wholeRuns()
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
		contests = compareFiles(runs, options.Files, criteria)
	}
	for _, c := range contests {
		answers = append(answers, c.answer(s.varying))
	}
	if len(contests) == 0 && len(others) > 0 {
		answers = []Answer{{Text: "For a verdict, name the label to compare: bench-plot --compare " + strings.Join(others, " or ") + "."}}
	}
	if slices.ContainsFunc(contests, func(c contest) bool { return c.OneAfterTheOther }) {
		warnings = append(warnings, "the sides did not take turns, so drift in the machine may look like a change")
	}
	return firstAnswers(answers, mostVerdicts, "comparison"), warnings, nil
}

// plainLabel returns the label that an experiment is plainly about, if any, and
// the others that it may be. Labels that say how hard it drove, or what, are not.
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
	for i, name := range candidates {
		if len(candidates) == 1 || name == "target" || name == engineLabel {
			return name, slices.Delete(candidates, i, i+1)
		}
	}
	return "", candidates
}

// compareFiles takes the file that was named first for the baseline of the others.
func compareFiles(runs []*result.Run, order []string, criteria result.Criteria) (contests []contest) {
	sides := partition(runs, fileOf)
	if len(sides) < 2 || len(sides) > mostListed {
		return nil
	}
	slices.SortStableFunc(sides, func(a, b []*result.Run) int {
		return slices.Index(order, a[0].File) - slices.Index(order, b[0].File)
	})
	for _, side := range sides[1:] {
		base, other := inputName(sides[0][0].File), inputName(side[0].File)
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
