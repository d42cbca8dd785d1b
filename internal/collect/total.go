package collect

import (
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Total sums up one subject.
type Total struct {
	Subject *Subject
	Rows    []Row
	// UntilMicros is when the measured period ended, or the slice if that was sooner.
	UntilMicros int64
	// Outside means that nothing of the subject lies between --from and --to.
	Outside bool
	// Unshown are the last of the subject's events, which no window carried.
	Unshown []*stream.Event
	Slowest []stream.Transaction
	// Late counts the transactions that are in the totals but in no window.
	Late int64
	// Settings are those that tell the subject from others with the same labels.
	Settings map[string]string

	// These are the same as in the subject's result.Run.
	Outages  []result.Outage
	Warnings []warning.Warning
	Notes    []string
}

// sumUp gives a subject its total, unless it has one.
func (c *collector) sumUp(s *Subject) error {
	if s.total != nil {
		return nil
	}
	for _, cutter := range s.cutters {
		if err := cutter.Finish(); err != nil {
			return err
		}
	}
	s.Interval = s.cutters[0].Interval()
	s.takeFacts(!c.options.partial)

	groups := s.totalGroups()
	total := c.newTotal(s, groups)
	s.total = total
	s.Parts = map[input.Key]result.Figures{}
	for _, row := range total.Rows {
		if s.isUnsplit && row.Key == (input.Key{}) {
			s.addRunFigures(row, groups)
		}
		if row.Key == (input.Key{}) {
			row.Figures.AddMetrics(s.Details.Metrics)
		}
		s.Parts[row.Key] = row.Figures
		s.AddTimeouts(row.Key, row.Summary, s.ServerTimeouts)
	}
	s.addQueries(groups)
	if c.needsSteps(s) {
		c.addScriptsAndSteps(s, groups, total.Rows[0].Duration)
	}

	outages, anyShortened := s.outages()
	s.Outages = outages
	s.Events = s.journal.events
	s.Notes = c.notes(total, anyShortened)
	s.Warnings = c.warnings(total)
	total.Outages = s.Outages
	total.Notes = s.Notes
	total.Warnings = s.Warnings

	if c.hooks.Total != nil {
		if err := c.hooks.Total(total); err != nil {
			return err
		}
	}
	c.release(total)
	return nil
}

// takeFacts fills in what the subject's runs say of themselves once they have
// ended. Their details cannot be cut, so only a whole subject gets them all.
// A slice keeps those of the work, or it would escape the verdict invalid.
func (s *Subject) takeFacts(hasAllTransactions bool) {
	s.Whole = hasAllTransactions
	var runs []*result.Run
	var details stream.Details
	for _, m := range s.members {
		end := max(min(m.run.EndMicros(), m.slice.span().to), m.run.StartMicros)
		runs = append(runs, &result.Run{Run: m.run.Run, Outcome: m.run.Outcome(), EndMicros: end})
		details.Add(new(m.run.Details()))
		s.Whole = s.Whole && m.slice.IsWhole()
	}
	facts := runs[0]
	if len(runs) > 1 {
		facts = result.Pool(runs...)
		// These are the first run's, and would pass for those of the whole pool.
		details.Statements = nil
		details.Waits = nil
	} else {
		details.Cost = s.members[0].run.Details().Cost
	}
	s.Settings = facts.Settings
	s.Defaults = facts.Defaults
	s.Versions = facts.Versions
	s.Host = facts.Host
	s.Outcome = facts.Outcome
	s.EndMicros = facts.EndMicros
	s.ServerTimeouts = details.ServerTimeouts()
	s.Details = details.OfWork()
	if s.Whole {
		s.Details = details
	}
}

// totalGroups returns all that the subject's cutters have counted.
func (s *Subject) totalGroups() input.Groups {
	if len(s.cutters) == 1 {
		return s.cutters[0].Totals
	}
	groups := input.Groups{}
	for _, cutter := range s.cutters {
		groups.Merge(cutter.Totals)
	}
	return groups
}

// newTotal measures a subject's groups over the time in which any of its runs
// was measured. Pooled runs thus add their rates if they ran side by side, and
// average them if they took turns.
func (c *collector) newTotal(s *Subject, groups input.Groups) *Total {
	total := &Total{Subject: s, Unshown: s.journal.due(math.MaxInt64), Slowest: s.slowest.top()}
	var measured []span
	var interleavedMicros int64
	startMicros := int64(math.MaxInt64)
	isSliced := false
	for _, m := range s.members {
		from, to := m.cutter.Span(m.run)
		if m.run.Interleaved() {
			// Its times overlap those of the others in its round, though the runs did not.
			interleavedMicros += to - from
			total.UntilMicros = max(total.UntilMicros, to)
		} else {
			measured = append(measured, span{from: from, to: to})
		}
		startMicros = min(startMicros, max(m.run.StartMicros, m.slice.FromMicros))
		isSliced = isSliced || !m.slice.IsWhole()
	}
	durationMicros := interleavedMicros
	for _, stretch := range union(measured) {
		durationMicros += stretch.to - stretch.from
		total.UntilMicros = max(total.UntilMicros, stretch.to)
	}
	total.Outside = isSliced && durationMicros == 0
	for _, cutter := range s.cutters {
		total.Late += cutter.Late
	}
	total.Rows = s.rows(c.regroup(s, groups, input.Groups{}), startMicros, durationMicros)
	for i := range total.Rows {
		total.Rows[i].Measure()
		total.Rows[i].Summary.Compact()
	}
	return total
}

// addScriptsAndSteps gives the subject the tally and the breakdown that were asked for.
func (c *collector) addScriptsAndSteps(s *Subject, groups input.Groups, elapsed time.Duration) {
	add := func(key input.Key, from input.Groups) {
		summary := from[key]
		if summary.Total() == 0 {
			return
		}
		if c.needsTally(s) {
			s.Tally.Add(&input.Entry{Record: &stream.Window{Name: key.Name, Step: key.Step}, Summary: summary})
		}
		if c.options.Breakdown && key != (input.Key{}) {
			s.Parts[key] = result.Measure(&s.Run.Run, summary, elapsed, s.Percentiles...)
		}
	}
	for _, key := range groups.Keys() {
		if key.Step == "" {
			add(key, groups)
		}
	}
	steps := input.Groups{}
	for _, m := range s.members {
		steps.Merge(m.steps.Totals)
	}
	for _, key := range steps.Keys() {
		add(key, steps)
	}
}

// release lets go of the histograms that a summed-up subject no longer needs.
func (c *collector) release(total *Total) {
	s := total.Subject
	s.cutters = nil
	for _, m := range s.members {
		m.cutter = nil
		m.steps = nil
	}
	if c.options.FiguresOnly {
		for i := range total.Rows {
			// A gate needs the histogram to count timeouts into a percentile.
			if row := &total.Rows[i]; s.Timeouts[row.Key] == 0 {
				row.Summary = nil
			}
		}
	}
}
