package collect

import (
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Window is a row for each group of a subject, over one interval.
type Window struct {
	Subject *Subject
	Rows    []Row
	// Events are those since the window before.
	Events []*stream.Event
	// Active is the part of the rows' duration in which there was load.
	Active time.Duration
	// Sliver marks a short window at either end of a run. See IsSliver.
	Sliver bool
}

// IsSliver reports whether a window was active for less than half of a whole
// one. The figures of such a window are mostly chance. Gates and charts take it
// together with its neighbour, and it is no sample of a run's noise.
func IsSliver(active, whole time.Duration) bool { return active < whole/2 }

// emit passes on a window that the cutter of a member has completed.
func (c *collector) emit(m *member, cut *input.Window) error {
	s := m.subject
	s.Interval = m.cutter.Interval()
	active := time.Duration(cut.ActiveMicros) * time.Microsecond
	window := Window{
		Subject: s,
		Rows:    s.rows(c.regroup(s, cut.Groups, c.scratch), cut.StartMicros, cut.DurationMicros),
		Events:  s.journal.due(cut.StartMicros + cut.DurationMicros),
		Active:  active,
		Sliver:  IsSliver(active, s.Interval),
	}
	for i := range window.Rows {
		row := &window.Rows[i]
		if !c.options.BareWindows {
			row.Measure()
		}
		if !window.Sliver {
			c.remember(row, active)
		}
	}
	if c.hooks.Window == nil {
		return nil
	}
	return c.hooks.Window(&window)
}

// remember keeps the little that is needed later of a window's row.
func (c *collector) remember(row *Row, active time.Duration) {
	s := row.Subject
	s.windowRows++
	if c.options.Series && s.isMeasured() {
		if s.Series[row.Key] == nil {
			s.Series[row.Key] = new(result.Series)
		}
		s.Series[row.Key].Add(row.Summary, active)
	}
	for _, name := range row.Thin(c.options.Percentiles) {
		s.thinWindowRows[name]++
	}
}

// regroup returns a cutter's groups as the options split them. A cutter may
// have kept scripts apart that the rows do not, and their sums are made in scratch.
func (c *collector) regroup(s *Subject, groups, scratch input.Groups) input.Groups {
	if !c.needsScripts(s) || c.options.Cut.By.Name {
		return groups
	}
	joined := input.Groups{}
	for _, key := range groups.Keys() {
		summary := groups[key]
		key.Name = ""
		first := joined[key]
		if first == nil {
			joined[key] = summary // A sole script needs no copy.
			continue
		}
		sum := scratch.Of(key)
		if first != sum {
			sum.Reset()
			sum.Merge(first)
			joined[key] = sum
		}
		sum.Merge(summary)
	}
	return joined
}
