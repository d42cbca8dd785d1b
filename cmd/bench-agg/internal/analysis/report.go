package analysis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Report is what is known once the input has ended.
type Report struct {
	Totals     []*Total
	Repeats    []*result.Configuration // those with several runs
	Warnings   []warning.Warning
	Incomplete []string        // why the input is incomplete, if it is
	Violations []string        // of the producers' consistency checks
	Gates      []result.Ruling // filled in by the caller
}

// A Total sums up one subject.
type Total struct {
	Subject *Subject
	Rows    []Row
	Unshown []*stream.Event // the last of the subject's events, which no window carried
	Outages []result.Outage
	Slowest []stream.Transaction
	Late    int64 // transactions that are in the totals but in no window
	// Settings are those that tell the subject from others with the same labels.
	Settings map[string]string
	Warnings []warning.Warning // that it adds to the report's
	Notes    []string          // on figures that are less sure than they look
}

// Finish emits the last windows and returns the totals. The reader is the one
// whose entries were added.
func (a *Analysis) Finish(reader *input.Reader) (*Report, error) {
	report := &Report{Warnings: reader.Warnings(), Incomplete: warning.Strings(reader.Problems()), Violations: warning.Strings(reader.Violations())}
	for _, s := range a.subjects {
		if err := a.sumUp(s); err != nil {
			return nil, err
		}
		if s.Counted {
			report.Totals = append(report.Totals, s.total)
		}
		report.Warnings = append(report.Warnings, s.total.Warnings...)
	}
	if err := a.checkSelection(reader.Runs()); err != nil {
		return nil, err
	}
	if len(report.Totals) == 0 {
		report.Warn("there are no totals, because nothing is in phase run; --phase picks another")
	}
	telling := map[*result.Run]map[string]string{}
	for _, c := range result.Group(report.Runs(), a.options.IgnoredLabels...) {
		for _, run := range c.Runs {
			telling[run] = c.Settings
		}
		if len(c.Runs) > 1 && c.Counted()[0].Complete() {
			report.Repeats = append(report.Repeats, c)
		}
		for _, w := range warning.General(c.Warning(), filesWarning(c)) {
			if w.Text != "" && !a.options.SettingsMayDiffer && !slices.Contains(report.Warnings, w) {
				report.Warnings = append(report.Warnings, w)
			}
		}
	}
	for _, total := range report.Totals {
		total.Settings = telling[&total.Subject.Run]
	}
	return report, nil
}

func filesWarning(c *result.Configuration) string {
	if c.ByFile() == nil {
		return ""
	}
	return "files that each number their own repeats are summed up together; if they are a before and an after, give the first with --baseline"
}

// sumUp gives a subject its total, unless it has one.
func (a *Analysis) sumUp(s *Subject) error {
	if s.total != nil {
		return nil
	}
	for _, cutter := range s.cutters {
		if err := cutter.Finish(); err != nil {
			return err
		}
	}
	s.total = a.total(s)
	s.total.Warnings = warning.About(s.Title(), a.warnings(s.total)...)
	return nil
}

// Title names the subject in warnings.
func (s *Subject) Title() string { return "run " + s.ID }

// Warn adds warnings about the input as a whole.
func (r *Report) Warn(texts ...string) { r.Warnings = append(r.Warnings, warning.General(texts...)...) }

// Runs returns the subjects that have totals.
func (r *Report) Runs() []*result.Run {
	runs := make([]*result.Run, len(r.Totals))
	for i, total := range r.Totals {
		runs[i] = &total.Subject.Run
	}
	return runs
}

func (a *Analysis) checkSelection(runs []*input.Run) error {
	if len(a.subjects) == 0 {
		const listed = 5
		var present []string
		for _, run := range runs[:min(len(runs), listed)] {
			present = append(present, strings.TrimSpace("phase="+result.Quote(string(run.Phase))+" "+result.Describe(run.Labels, input.Key{})))
		}
		return errors.New("no run matches --where and --phase; the input starts with " + strings.Join(present, "; "))
	}
	for _, name := range a.options.ByLabels {
		if !slices.ContainsFunc(a.subjects, func(s *Subject) bool { _, has := s.Labels[name]; return has }) {
			return fmt.Errorf("no run has a label %q; --by takes name, step, client, status and labels", name)
		}
	}
	return nil
}

func (a *Analysis) total(s *Subject) *Total {
	var spans []span
	start := int64(math.MaxInt64)
	for _, run := range s.Runs {
		m := a.members[run]
		from, to := m.cutter.Span(run)
		spans = append(spans, span{from, to})
		start = min(start, max(run.StartMicros, m.cut.FromMicros))
	}
	total := &Total{Subject: s, Unshown: s.journal.due(math.MaxInt64), Slowest: s.slowest.top(a.options.Slowest)}
	groups := input.Groups{}
	for _, cutter := range s.cutters {
		groups.Merge(cutter.Totals)
		total.Late += cutter.Late
	}
	total.Rows = s.rows(groups, start, coveredMicros(spans))
	total.Outages, total.Notes = s.conclude(total.Rows, a.options.WholeRuns()), a.notes(total)
	return total
}

func (a *Analysis) notes(total *Total) []string {
	var findings []string
	s := total.Subject
	for _, figure := range a.options.Percentiles {
		thin := 0
		for _, row := range total.Rows {
			if row.Figures.Thin(figure.String()) {
				thin++
			}
		}
		var places []string
		switch {
		case thin == 1 && len(total.Rows) == 1:
			places = append(places, "the total")
		case thin > 0:
			places = append(places, fmt.Sprintf("%d of %d totals", thin, len(total.Rows)))
		}
		if n := s.thinWindows[figure.String()]; n > 0 {
			places = append(places, fmt.Sprintf("%d of %d windows", n, s.windows))
		}
		if len(places) > 0 {
			findings = append(findings, fmt.Sprintf("%s (needs %.0f) in %s", figure, result.SamplesNeeded(figure.String()), strings.Join(places, " and ")))
		}
	}
	var notes []string
	if len(findings) > 0 {
		notes = append(notes, "too few samples for "+strings.Join(findings, ", "))
	}
	if note := result.ConnectingNote(&s.Runs[0].Run); note != "" {
		notes = append(notes, "these are latencies "+note+"; --by step shows what connecting took")
	}
	if slices.Contains(s.Unrecorded, stream.FieldTime) {
		notes = append(notes, "captured output has only the figures that were printed, and this has no time of day")
	} else if s.Runs[0].Captured() {
		notes = append(notes, "captured output has only the figures that were printed")
	}
	if rate := s.Runs[0].SamplingRate; rate > 0 {
		notes = append(notes, fmt.Sprintf("counts and rates are estimated from a sample of %g of the transactions", rate))
	}
	return notes
}

func (a *Analysis) warnings(total *Total) []string {
	s := total.Subject
	warnings := slices.Clone(s.journal.warnings)
	warnIf := func(condition bool, format string, args ...any) {
		if condition {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	var straddling int64
	for _, cutter := range s.cutters {
		straddling += cutter.Straddling
	}
	warnIf(total.Late > 0, "transactions that came too late for their windows, and are only in the totals: %d; "+
		"if logs were joined with cat, name them as separate files", total.Late)
	warnIf(straddling > 0, "#window lines that reach across the edge of a window or of --from and --to: %d; "+
		"each counts whole on the side of its middle", straddling)
	warnIf(s.journal.dropped > 0, "only the first %d events are listed, and %d more are not", maxEvents, s.journal.dropped)
	if !s.Counted {
		return warnings
	}
	warnIf(s.folded && a.options.Cut.By.Client, "some transactions are summed up in #window lines, which name no client; they have rows without one")
	warnIf(s.folded && a.options.Slowest > 0, "some transactions are summed up in #window lines, and cannot be among the slowest")
	captured := s.Runs[0].Captured()
	warnIf(captured && a.options.Slowest > 0, "captured output has no transactions to list as the slowest")
	warnIf(captured && a.options.Cut.Interval > 0 && !a.options.Series && s.windows == 0,
		"the output has no whole window; pgbench prints them under -P, and sysbench under --report-interval")
	warnIf(a.options.Cut.By.Step && !slices.ContainsFunc(total.Rows, func(row Row) bool { return row.Key.Step != "" }),
		"there are no such steps; bench-kv reports steps, and so does bench-run -r")
	warnIf(!a.options.WholeRuns() && !slices.ContainsFunc(total.Rows, func(row Row) bool { return row.Summary.Total() > 0 }),
		"nothing in it matches --where, --from and --to")
	return warnings
}
