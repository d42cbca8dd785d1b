package input

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// maxEmptyWindows is the longest gap that a Cutter fills with empty windows.
const maxEmptyWindows = 1_000_000

// A last window of less than the interval over sliverParts is a sliver.
const sliverParts = 5

// A Cut says how to cut a run.
type Cut struct {
	Interval   time.Duration // of the windows, in whole microseconds; 0 for totals only
	Widen      bool          // rather than refuse an input with longer windows, take their length
	AlignClock bool          // count windows from the Unix epoch, not from the run's start
	By         Split         // without Step, the #window lines of steps are ignored
	// Only what ended from FromMicros and before ToMicros counts. 0 is no limit.
	FromMicros, ToMicros int64
}

// A Window holds the transactions that ended in one span of a run.
type Window struct {
	StartMicros    int64
	DurationMicros int64 // may differ from the interval at either end of a run
	// ActiveMicros is the part of the duration in which there was load. It is
	// the shorter only in the first window of a pgbench log.
	ActiveMicros int64
	Groups       Groups // may lack keys, and may hold empty summaries
}

// A Cutter cuts one run, or several that overlap, into windows. It emits each
// in order, empty ones too, as soon as the run is settled up to its end.
type Cutter struct {
	// Totals is complete after Finish, and includes what was late.
	Totals Groups
	// Late counts the transactions that came after their window had gone.
	Late int64
	// Straddling counts the #window lines that reached across an edge of the
	// cut, and went whole to the side that holds their middle.
	Straddling int64

	cut      Cut
	emit     func(*Window) error
	runs     []*Run
	from, to int64 // the span that counts
	origin   int64 // the start of window 0
	interval int64 // in microseconds
	grain    int64 // the duration of the longest #window line
	next     int64 // the number of the first window not yet emitted
	open     map[int64]Groups
	spare    []Groups
	emitted  bool
	finished bool
}

// NewCutter returns a Cutter for a run that has just opened. The window given
// to emit is valid only during the call.
func NewCutter(run *Run, cut Cut, emit func(*Window) error) *Cutter {
	c := &Cutter{
		Totals: Groups{}, cut: cut, emit: emit, runs: []*Run{run}, open: map[int64]Groups{},
		from: cmp.Or(cut.FromMicros, math.MinInt64), to: cmp.Or(cut.ToMicros, math.MaxInt64),
	}
	if cut.Interval > 0 {
		c.setInterval(cut.Interval.Microseconds())
	}
	return c
}

func (c *Cutter) setInterval(micros int64) {
	start := c.runs[0].StartMicros
	c.interval, c.origin = micros, start
	if c.cut.AlignClock {
		c.origin -= start % micros
	}
	c.next = c.number(max(c.from, start))
}

// Interval returns the length of a whole window. Under Widen it may be longer
// than the one that was asked for.
func (c *Cutter) Interval() time.Duration { return time.Duration(c.interval) * time.Microsecond }

// Join pools another run with the Cutter's. It reports false if all of those
// have ended, so that the two have no windows in common. Neither have runs that
// took turns, though their times overlap.
func (c *Cutter) Join(run *Run) bool {
	if c.finished || !slices.ContainsFunc(c.runs, isOpen) || run.Interleaved() {
		return false
	}
	c.runs = append(c.runs, run)
	return true
}

func isOpen(run *Run) bool { return !run.Closed() }

// Add takes any entry of the Cutter's runs, and emits the windows that are due.
func (c *Cutter) Add(entry *Entry) error {
	if err := c.addWindowLine(entry); err != nil {
		return err
	}
	if err := c.advance(); err != nil {
		return err
	}
	for transactions := entry.Transactions; len(transactions) > 0; {
		groups, from, to := c.place(transactions[0].EndMicros)
		n := 1
		if from <= entry.earliest && entry.latest < to {
			n = len(transactions)
		}
		for n < len(transactions) && from <= transactions[n].EndMicros && transactions[n].EndMicros < to {
			n++
		}
		if groups != nil {
			groups.addTransactions(transactions[:n], c.cut.By)
			c.countLate(transactions[0].EndMicros, int64(n))
		}
		transactions = transactions[n:]
	}
	if _, ends := entry.Record.(*stream.End); ends && !slices.ContainsFunc(c.runs, isOpen) {
		for _, summary := range c.Totals {
			summary.Compact()
		}
	}
	return nil
}

// number returns the number of the window for a time. One just before the
// start, as a shard's clock may give, goes to the first.
func (c *Cutter) number(micros int64) int64 { return max(micros-c.origin, 0) / c.interval }

func (c *Cutter) isLate(micros int64) bool {
	return c.interval > 0 && (c.finished || c.number(micros) < c.next || micros < c.origin-DisorderMicros)
}

func (c *Cutter) countLate(micros, count int64) {
	if c.isLate(micros) {
		c.Late += count
	}
}

// place returns the groups that take what ended at a time, or nil if it does
// not count, and the span for which the answer is the same.
func (c *Cutter) place(micros int64) (groups Groups, from, to int64) {
	switch {
	case micros < c.from:
		return nil, math.MinInt64, c.from
	case micros >= c.to:
		return nil, c.to, math.MaxInt64
	case c.interval == 0:
		return c.Totals, c.from, c.to
	}
	number := c.number(micros)
	start := c.origin + number*c.interval
	from, to = max(start, c.from), min(start+c.interval, c.to)
	if c.isLate(micros) {
		return c.Totals, from, min(to, max(c.origin+c.next*c.interval, micros+1))
	}
	return c.window(number), from, to
}

func (c *Cutter) window(number int64) Groups {
	groups, isOpen := c.open[number]
	if !isOpen {
		if last := len(c.spare) - 1; last >= 0 {
			groups, c.spare = c.spare[last], c.spare[:last]
		} else {
			groups = Groups{}
		}
		c.open[number] = groups
	}
	return groups
}

func (c *Cutter) addWindowLine(entry *Entry) error {
	line, isWindow := entry.Record.(*stream.Window)
	if !isWindow || line.Step != "" && !c.cut.By.Step {
		return nil
	}
	c.grain = max(c.grain, line.DurationMicros)
	if c.interval > 0 && c.interval < c.grain {
		if !c.cut.Widen || c.emitted || len(c.open) > 0 {
			return c.refuseInterval(entry.Run, "is finer than")
		}
		c.setInterval(c.grain)
	}
	start, end := line.StartMicros, line.StartMicros+line.DurationMicros
	middle := start + line.DurationMicros/2
	straddles := start < c.from && c.from < end || start < c.to && c.to < end
	if c.interval > 0 && c.number(start) != c.number(max(end-1, start)) {
		if c.interval%c.grain != 0 {
			return c.refuseInterval(entry.Run, "is not a multiple of")
		}
		straddles = true
	}
	if straddles {
		c.Straddling++
	}
	if groups, _, _ := c.place(middle); groups != nil {
		groups.addWindow(line, entry.Summary, c.cut.By)
		if line.Step == "" {
			c.countLate(middle, entry.Summary.Total())
		}
	}
	return nil
}

func (c *Cutter) refuseInterval(run *Run, reason string) error {
	grain := time.Duration(c.grain) * time.Microsecond
	return fmt.Errorf("an interval of %v %s the %v windows that run %s is already summed up in, which cannot be split; use a multiple of %[3]v",
		c.cut.Interval, reason, grain, run.ID)
}
