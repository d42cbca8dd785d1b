// Package collect turns the entries of any input into runs, with their windows,
// totals, events, outages and warnings. Every reader gets its runs here, so
// that their figures cannot differ. It knows nothing of comparison or layout.
//
// A subject is what gets totals of its own: one run, or a pool of runs under
// --merge or --by LABEL. Its samples fall into groups, by name, step, client or
// status. A row holds the figures of one group, for one window or in total.
//
// Windows are not kept. A reader that prints or draws them gets each through
// its Hooks, so the memory for a run does not grow with the run's length.
package collect

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Options say what to work out. The zero value gives the totals of each run.
type Options struct {
	Selection
	// Cut gives the windows and the groups. The Selection sets its limits.
	Cut input.Cut
	// Merge pools all the runs of a phase.
	Merge bool
	// ByLabels pools the runs of a phase that agree on these labels.
	ByLabels []string

	// Percentiles are to be shown, so a note says where they have too few samples.
	Percentiles []stats.Figure
	// Judged are the figures that gates test. They are worked out too.
	Judged []stats.Figure

	// Series keeps what gives a single run an interval in a comparison. Unless
	// the Cut has an interval, it takes windows of DefaultInterval for that.
	Series bool
	// Tally keeps the time of each script and step, from which a comparison names causes.
	Tally bool
	// TallyRounds does so only for the runs of an experiment, which may be compared unasked.
	TallyRounds bool
	// Breakdown gives a run's Parts the totals of each script and step, beside
	// those of its rows. It is for a Cut that splits nothing.
	Breakdown bool
	// Slowest is how many of the slowest transactions to keep.
	Slowest int
	// MaxEvents bounds the ordinary events that a subject keeps. 0 keeps all.
	MaxEvents int

	// IgnoredLabels may differ between repeats.
	IgnoredLabels []string

	// KeepOutside keeps the runs that lie outside the slice among the report's
	// runs, so that a gate finds that it cannot judge them.
	KeepOutside bool
	// BareWindows leaves the Figures out of the windows' rows, for a reader that
	// needs only their summaries.
	BareWindows bool
	// FiguresOnly sums each run up as soon as it has ended, and keeps none of its
	// histograms. It does not go with pools.
	FiguresOnly bool
}

// DefaultInterval is the length of windows that nobody chose. An input that is
// summed up in longer ones keeps those.
const DefaultInterval = time.Second

// DefaultPercentiles returns those that are shown if nobody chose any, in rising
// order. The further ones are those that captured output has.
func DefaultPercentiles(further ...stats.Figure) []stats.Figure {
	names := []string{figure.P50, figure.P90, figure.P99, figure.P999}
	for _, percentile := range further {
		names = append(names, percentile.String())
	}
	return percentilesAmong(names)
}

// Hooks let a reader follow the input as it is collected. Any of them may be
// nil. An error from one ends the reading.
type Hooks struct {
	// Entry gets each entry once it has been counted. The subject is nil if the
	// entry is of no selected run.
	Entry func(*Subject, *input.Entry) error
	// Window gets each window as soon as it is complete. The window's summaries
	// are valid only during the call.
	Window func(*Window) error
	// Total gets each subject's total. Its rows have their summaries during the
	// call, even under FiguresOnly.
	Total func(*Total) error
}

// Read reads the input to its end and returns what it held.
func Read(ctx context.Context, reader *input.Reader, options Options, hooks Hooks) (*Report, error) {
	c := newCollector(options, hooks)
	for reader.Scan() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err := c.add(reader.Entry()); err != nil {
			return nil, err
		}
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	return c.finish(reader)
}

// A collector is fed the input's entries, and then finished.
type collector struct {
	options  Options
	hooks    Hooks
	subjects []*Subject
	pools    map[string]*Subject    // by phase and labels
	members  map[*input.Run]*member // nil for a run that is not selected
	scratch  input.Groups           // in which a window's scripts are added up
}

// A member is one run's place in its subject.
type member struct {
	subject *Subject
	run     *input.Run
	slice   Slice
	// cutter is shared by the runs of a pool that overlap.
	cutter *input.Cutter
	// steps adds up the steps for a tally or a breakdown. They come summed up by
	// the second, which would limit the windows if they went to the cutter.
	steps *input.Cutter
	// connectionEvents are every loss and recovery, within the slice or not.
	connectionEvents []*stream.Event
}

func newCollector(options Options, hooks Hooks) *collector {
	if options.Series && options.Cut.Interval == 0 {
		options.Cut.Interval = DefaultInterval
		options.Cut.Widen = true
	}
	return &collector{
		options: options,
		hooks:   hooks,
		pools:   map[string]*Subject{},
		members: map[*input.Run]*member{},
		scratch: input.Groups{},
	}
}

// add takes the next entry, from which it removes what is not selected.
func (c *collector) add(entry *input.Entry) error {
	m, isKnown := c.members[entry.Run]
	if !isKnown && entry.Run != nil {
		var err error
		if m, err = c.admit(entry.Run); err != nil {
			return err
		}
		c.members[entry.Run] = m
	}
	var subject *Subject
	if m != nil {
		subject = m.subject
		if err := c.count(m, entry); err != nil {
			return err
		}
	}
	if c.hooks.Entry == nil {
		return nil
	}
	return c.hooks.Entry(subject, entry)
}

// count adds an entry to the subject of its run.
func (c *collector) count(m *member, entry *input.Entry) error {
	s := m.subject
	if s.total != nil {
		return refuseAfterEnd(entry)
	}
	if err := c.options.filter(entry); err != nil {
		return err
	}
	isStep := false
	isEnd := false
	switch record := entry.Record.(type) {
	case *stream.Event:
		m.addEvent(record)
	case *stream.Sample:
		m.addSample(record)
	case *stream.Window:
		isStep = record.Step != ""
		if !isStep && !entry.Run.Captured() {
			s.isFolded = true
		}
	case *stream.End:
		isEnd = true
	}
	if c.options.Slowest > 0 {
		s.slowest.addAll(entry.Transactions, m.slice)
	}
	if m.steps != nil && (isStep || isEnd) {
		if err := m.steps.Add(entry); err != nil {
			return err
		}
	}
	if err := m.cutter.Add(entry); err != nil {
		return err
	}
	if isEnd && c.options.FiguresOnly && entry.Run.Closed() && entry.Run.Outcome() != input.Incomplete {
		return c.sumUp(s)
	}
	return nil
}

func refuseAfterEnd(entry *input.Entry) error {
	if _, opens := entry.Record.(*stream.Run); opens || entry.Summary != nil || len(entry.Transactions) > 0 {
		return fmt.Errorf("run %s goes on after its #end line; bench-agg -o ARCHIVE.zst puts its parts together", entry.Run.ID)
	}
	return nil
}

// admit gives a run that has just opened its place, or nil if it is not selected.
func (c *collector) admit(run *input.Run) (*member, error) {
	if !c.options.Shows(run) {
		return nil, nil
	}
	s := c.subjectOf(run)
	m := &member{subject: s, run: run, slice: c.options.sliceOf(run)}
	s.members = append(s.members, m)
	s.Runs = append(s.Runs, run)
	s.Unrecorded = append(s.Unrecorded, run.Unrecorded...)
	if err := c.checkFit(s.Runs[0], run); err != nil {
		return nil, err
	}

	cut := m.slice.Limit(c.options.Cut)
	cut.By.Name = cut.By.Name || c.needsScripts(s)
	if c.needsSteps(s) {
		m.steps = input.NewCutter(run, m.slice.Limit(input.Cut{By: input.Split{Name: true, Step: true}}), nil)
	}
	if last := len(s.cutters) - 1; last >= 0 && s.cutters[last].Join(run) {
		m.cutter = s.cutters[last]
		return m, nil
	}
	m.cutter = input.NewCutter(run, cut, func(window *input.Window) error { return c.emit(m, window) })
	s.cutters = append(s.cutters, m.cutter)
	return m, nil
}

// needsSteps reports whether each step is summed up, whatever the rows are.
func (c *collector) needsSteps(s *Subject) bool { return c.needsTally(s) || c.options.Breakdown }

func (c *collector) needsTally(s *Subject) bool {
	return c.options.Tally || c.options.TallyRounds && s.Labels[result.RepeatLabel] != ""
}

// needsScripts reports the same of a subject's scripts.
func (c *collector) needsScripts(s *Subject) bool {
	return c.needsSteps(s) || s.PerMinute != nil || s.QuerySet != nil
}

// checkFit refuses a run that cannot be pooled with the first of its subject,
// or cannot be split as the options say.
func (c *collector) checkFit(first, run *input.Run) error {
	by := c.options.Cut.By
	switch {
	case first.Scale() != run.Scale():
		return fmt.Errorf("runs %s and %s cannot be pooled, because they are not sampled alike", first.ID, run.ID)
	case first.Captured() != run.Captured():
		return fmt.Errorf("runs %s and %s cannot be pooled, because only one is captured output", first.ID, run.ID)
	case run.Captured() && (c.options.partial || by.Client || by.Status):
		return fmt.Errorf("run %s is captured output, which cannot be split by name, step, client or status", run.ID)
	}
	return nil
}

// subjectOf returns the run's pool, or else a new subject.
func (c *collector) subjectOf(run *input.Run) *Subject {
	s := newSubject(run, &c.options)
	if !c.options.Merge && len(c.options.ByLabels) == 0 {
		s.Run.Run = run.Run
		s.Labels = map[string]string{}
		maps.Copy(s.Labels, run.Labels)
		s.Unrecorded = nil // Each run adds its own.
		s.File = run.File
		s.isUnsplit = !c.options.partial
		c.subjects = append(c.subjects, s)
		return s
	}
	s.ID = "merged"
	for _, name := range c.options.ByLabels {
		if value, has := run.Labels[name]; has {
			s.Labels[name] = value
		}
	}
	pool := fmt.Sprintf("%q %q", s.Phase, s.Labels)
	if c.pools[pool] == nil {
		c.pools[pool] = s
		c.subjects = append(c.subjects, s)
	}
	return c.pools[pool]
}
