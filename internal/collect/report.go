package collect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Report is what is known once the input has ended.
type Report struct {
	// Totals are those of the subjects that count, in the order in which they opened.
	Totals []*Total
	// All are those of every selected subject, such as warm-ups and loads too.
	All []*Total
	// Repeats are the configurations that have several runs.
	Repeats []*result.Configuration
	// Warnings are those about the input as a whole, and those of every subject.
	Warnings []warning.Warning
	// Incomplete says why the input is incomplete, if it is.
	Incomplete []string
	// Violations are the failures of the producers' consistency checks.
	Violations []string

	keepsOutside bool
}

// ErrNoMatch means that the input has runs, but none of them is selected.
var ErrNoMatch = errors.New("no run matches --where and --phase")

// finish emits the last windows and returns the totals. The reader is the one
// whose entries were added.
func (c *collector) finish(reader *input.Reader) (*Report, error) {
	if err := c.checkSelection(reader.Runs()); err != nil {
		return nil, err
	}
	report := &Report{
		Warnings:     slices.Clone(reader.Warnings()),
		Incomplete:   warning.Strings(reader.Problems()),
		Violations:   warning.Strings(reader.Violations()),
		keepsOutside: c.options.KeepOutside,
	}
	for _, s := range c.subjects {
		if err := c.sumUp(s); err != nil {
			return nil, err
		}
		report.All = append(report.All, s.total)
		if s.Counted {
			report.Totals = append(report.Totals, s.total)
		}
		report.Warnings = append(report.Warnings, s.Warnings...)
	}
	c.findRepeats(report)
	return report, nil
}

// findRepeats sorts the report's runs into configurations.
func (c *collector) findRepeats(report *Report) {
	configurations := result.Group(report.Runs(), c.options.IgnoredLabels...)
	telling := map[*result.Run]map[string]string{}
	for _, configuration := range configurations {
		for _, run := range configuration.Runs {
			telling[run] = configuration.Settings
		}
		if len(configuration.Runs) > 1 && configuration.Counted()[0].Complete() {
			report.Repeats = append(report.Repeats, configuration)
		}
	}
	for _, total := range report.Totals {
		total.Settings = telling[&total.Subject.Run]
	}
}

// Runs returns the runs that count. One that lies outside --from and --to has
// measured nothing, and is left out unless all do, or under KeepOutside.
func (r *Report) Runs() []*result.Run { return r.runsOf(r.Totals) }

// AllRuns is like Runs, but has the runs of the other phases too.
func (r *Report) AllRuns() []*result.Run { return r.runsOf(r.All) }

func (r *Report) runsOf(totals []*Total) []*result.Run {
	anyInside := slices.ContainsFunc(totals, func(total *Total) bool { return !total.Outside })
	var runs []*result.Run
	for _, total := range totals {
		if !total.Outside || !anyInside || r.keepsOutside {
			runs = append(runs, &total.Subject.Run)
		}
	}
	return runs
}

// checkSelection refuses options that the input's runs do not answer to.
func (c *collector) checkSelection(runs []*input.Run) error {
	if len(c.subjects) == 0 {
		const listed = 5
		var present []string
		for _, run := range runs[:min(len(runs), listed)] {
			present = append(present, strings.TrimSpace("phase="+result.Quote(string(run.Phase))+" "+result.Describe(run.Labels, input.Key{})))
		}
		if !slices.ContainsFunc(runs, func(run *input.Run) bool { return !c.options.precedesSlice(run) }) {
			return errors.New("--from counts from the start of a measured run, and the input has none; it starts with " + strings.Join(present, "; "))
		}
		return fmt.Errorf("%w; the input starts with %s", ErrNoMatch, strings.Join(present, "; "))
	}
	for _, name := range c.options.ByLabels {
		hasLabel := func(s *Subject) bool {
			_, has := s.Labels[name]
			return has
		}
		if !slices.ContainsFunc(c.subjects, hasLabel) {
			return fmt.Errorf("no run has a label %q; --by takes name, step, client, status and labels", name)
		}
	}
	return nil
}
