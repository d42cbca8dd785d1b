// Package analysis turns the input into rows of figures.
//
// A subject is a run, or a pool of runs under --merge or --by LABEL. Its samples
// fall into groups, by name, step, client or status. A row holds the figures of
// one group, for one window or in total.
package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Options say what to work out.
type Options struct {
	Selection
	Cut               input.Cut // without its limits, which the Selection sets for each run
	Merge             bool
	ByLabels          []string       // pool the runs that agree on these
	Percentiles       []stats.Figure // to show
	Judged            []stats.Figure // by gates, and so worked out too
	Series            bool           // keep what a comparison of single runs needs
	Tally             bool           // and what any comparison needs to name causes
	SettingsMayDiffer bool           // between runs with the same labels, without a warning
	IgnoredLabels     []string       // may differ between repeats
	Slowest           int
	// FiguresOnly sums each run up as soon as it has ended, and keeps none of its
	// histograms. It does not go with pools.
	FiguresOnly bool
}

// An Analysis is fed the input's entries, and then finished.
type Analysis struct {
	options  *Options
	onWindow func(*Window) error
	subjects []*Subject
	pools    map[string]*Subject
	members  map[*input.Run]member
}

// A member is a run's place in the analysis; it is zero if the run is left out.
type member struct {
	subject *Subject
	cutter  *input.Cutter
	cut     input.Cut
}

// New returns an Analysis that calls onWindow as soon as a window is complete.
// The window's summaries are valid only during the call.
func New(options *Options, onWindow func(*Window) error) *Analysis {
	return &Analysis{options: options, onWindow: onWindow, pools: map[string]*Subject{}, members: map[*input.Run]member{}}
}

// Add takes the next entry, which it may change.
func (a *Analysis) Add(entry *input.Entry) error {
	m, known := a.members[entry.Run]
	if !known && entry.Run != nil {
		var err error
		if m, err = a.admit(entry.Run); err != nil {
			return err
		}
		a.members[entry.Run] = m
	}
	if m.subject == nil {
		return nil
	}
	if m.subject.total != nil {
		return refuseAfterEnd(entry)
	}
	if err := a.options.filter(entry); err != nil {
		return err
	}
	if a.options.Tally && m.subject.Counted {
		m.subject.Tally.Add(entry)
	}
	switch record := entry.Record.(type) {
	case *stream.Event:
		m.subject.journal.add(entry.Run, record)
	case *stream.Window:
		m.subject.folded = m.subject.folded || record.Step == "" && !entry.Run.Captured()
	}
	for i := 0; a.options.Slowest > 0 && i < len(entry.Transactions); i++ {
		if t := &entry.Transactions[i]; t.EndMicros >= m.cut.FromMicros && (m.cut.ToMicros == 0 || t.EndMicros < m.cut.ToMicros) {
			m.subject.slowest.add(t, a.options.Slowest)
		}
	}
	if err := m.cutter.Add(entry); err != nil {
		return err
	}
	if _, ends := entry.Record.(*stream.End); ends && a.options.FiguresOnly && entry.Run.Closed() && entry.Run.Outcome() != input.Incomplete {
		return a.retire(m.subject)
	}
	return nil
}

// retire sums up a subject of one run, and lets go of its samples.
func (a *Analysis) retire(s *Subject) error {
	if err := a.sumUp(s); err != nil {
		return err
	}
	for i := range s.total.Rows {
		s.total.Rows[i].Summary = nil
	}
	s.cutters, a.members[s.Runs[0]] = nil, member{subject: s}
	return nil
}

func refuseAfterEnd(entry *input.Entry) error {
	if _, opens := entry.Record.(*stream.Run); opens || entry.Summary != nil || len(entry.Transactions) > 0 {
		return fmt.Errorf("run %s goes on after its #end line; bench-agg -o ARCHIVE.zst puts its parts together", entry.Run.ID)
	}
	return nil
}

func (a *Analysis) admit(run *input.Run) (member, error) {
	if !a.options.Shows(run) {
		return member{}, nil
	}
	m := member{subject: a.subjectOf(run), cut: a.options.Cut}
	m.cut.FromMicros, m.cut.ToMicros = a.options.From.In(run), a.options.To.In(run)
	s := m.subject
	s.Runs, s.Unrecorded = append(s.Runs, run), append(s.Unrecorded, run.Unrecorded...)
	if first := s.Runs[0]; first.Scale() != run.Scale() {
		return m, fmt.Errorf("runs %s and %s cannot be pooled, because they are not sampled alike", first.ID, run.ID)
	}
	if first := s.Runs[0]; first.Captured() != run.Captured() {
		return m, fmt.Errorf("runs %s and %s cannot be pooled, because only one is captured output", first.ID, run.ID)
	}
	if by := a.options.Cut.By; run.Captured() && (a.options.partial || by.Client || by.Status) {
		return m, fmt.Errorf("run %s is captured output, which cannot be split by name, step, client or status", run.ID)
	}
	if last := len(s.cutters) - 1; last >= 0 && s.cutters[last].Join(run) {
		m.cutter = s.cutters[last]
		return m, nil
	}
	m.cutter = input.NewCutter(run, m.cut, func(window *input.Window) error { return a.emit(s, window) })
	s.cutters = append(s.cutters, m.cutter)
	return m, nil
}

func (a *Analysis) subjectOf(run *input.Run) *Subject {
	s := &Subject{
		Counted: a.options.counts(run), percentiles: slices.Concat(a.options.Percentiles, a.options.Judged), thinWindows: map[string]int{},
	}
	s.ID, s.Tool, s.Phase, s.StartMicros, s.SamplingRate = run.ID, run.Tool, run.Phase, run.StartMicros, run.SamplingRate
	s.Labels, s.Series = map[string]string{}, map[input.Key]*result.Series{}
	if !a.options.Merge && len(a.options.ByLabels) == 0 {
		maps.Copy(s.Labels, run.Labels)
		s.File = run.File
		s.Note, s.Shape, s.unsplit = run.Note, run.Shape, !a.options.partial
		a.subjects = append(a.subjects, s)
		return s
	}
	s.ID = "merged"
	for _, name := range a.options.ByLabels {
		if value, has := run.Labels[name]; has {
			s.Labels[name] = value
		}
	}
	pool := fmt.Sprintf("%q %q", s.Phase, s.Labels)
	if a.pools[pool] == nil {
		a.pools[pool], a.subjects = s, append(a.subjects, s)
	}
	return a.pools[pool]
}

func (a *Analysis) emit(s *Subject, cut *input.Window) error {
	active := time.Duration(cut.ActiveMicros) * time.Microsecond
	window := Window{
		Subject: s, Rows: s.rows(cut.Groups, cut.StartMicros, cut.DurationMicros),
		Events: s.journal.due(cut.StartMicros + cut.DurationMicros),
		Active: active, Sliver: active < a.options.Cut.Interval/2,
	}
	if !window.Sliver {
		for _, row := range window.Rows {
			s.windows++
			if a.options.Series && s.Counted {
				s.Series[row.Key] = cmp.Or(s.Series[row.Key], new(result.Series))
				s.Series[row.Key].Add(row.Summary, active)
			}
			for _, name := range row.Thin(a.options.Percentiles) {
				s.thinWindows[name]++
			}
		}
	}
	return a.onWindow(&window)
}
