package input

import (
	"fmt"
	"slices"
)

// advance emits the windows that are settled.
func (c *Cutter) advance() error {
	if c.interval == 0 || c.finished {
		return nil
	}
	if !slices.ContainsFunc(c.runs, (*Run).isLoading) {
		return c.Finish()
	}
	if c.cut.Widen && !c.emitted && len(c.open) == 0 {
		return nil // the length of the input's windows is not known yet
	}
	settled := c.to
	for _, run := range c.runs {
		// The wall clock says when a window is due, but only the run's own lines
		// show that it has lasted so long, and that no sliver will join the window.
		if run.isLoading() {
			settled = min(settled, run.SettledMicros(), run.latest-c.longestSliver())
		}
	}
	return c.emitBefore(c.number(settled), c.to)
}

// Finish emits the windows that are left. Call it at the end of the input.
func (c *Cutter) Finish() error {
	err := c.finishWindows()
	if c.takesPrintedTotals() {
		c.Totals = Groups{}
		for _, run := range c.runs {
			c.Totals.Of(Key{}).Merge(run.printed.Total)
		}
	}
	return err
}

func (c *Cutter) finishWindows() error {
	if c.interval == 0 || c.finished {
		return nil
	}
	c.finished = true
	_, end := c.windowed()
	last := c.number(end - 1)
	if end < c.from || end == c.from && len(c.open) == 0 {
		last = c.next - 1
	}
	if c.isSliver(last, end) {
		last--
	}
	// What ended at the very end belongs to the window that ends there.
	for number, groups := range c.open {
		if number > last && last >= c.next {
			c.window(last).Merge(groups)
		} else if number > last {
			c.Totals.Merge(groups)
		}
	}
	err := c.emitBefore(last+1, end)
	c.open, c.spare = nil, nil
	return err
}

// isSliver reports whether the last window is to join the one before. A timed
// run ends just after a whole second, and the few transactions that were open
// then would show as a collapse or a spike that never happened. An empty window
// takes no sliver, which would hide the stall.
func (c *Cutter) isSliver(last, end int64) bool {
	if last <= c.next || end == c.to || end-(c.origin+last*c.interval) >= c.longestSliver() {
		return false
	}
	return c.open[last-1].any() || !c.open[last].any()
}

func (c *Cutter) longestSliver() int64 { return min(c.interval/sliverParts, DisorderMicros) }

// emitBefore emits the windows up to a number. Once the Cutter has finished, the
// last of them lasts until end.
func (c *Cutter) emitBefore(number, end int64) error {
	first := c.runs[0]
	if number-c.next > maxEmptyWindows+int64(len(c.open)) {
		return fmt.Errorf("run %s jumps ahead to the timestamp %d, which would make %d empty windows of %v; check that line, or use a longer interval",
			first.ID, first.latest, number-c.next, c.cut.Interval)
	}
	from, to := max(c.from, first.StartMicros), end
	if first.Captured() {
		from, to = c.windowed()
	}
	for ; c.next < number; c.next++ {
		edge := c.origin + c.next*c.interval
		start := max(edge, from)
		stop := max(min(edge+c.interval, to), start)
		if c.finished && c.next == number-1 {
			stop = max(end, start)
		}
		if stop == start && first.Captured() { // nothing is known of it
			continue
		}
		groups := c.window(c.next)
		window := Window{start, stop - start, max(stop-max(start, first.beginMicros()), 0), groups}
		if err := c.emit(&window); err != nil {
			return err
		}
		c.emitted = true
		c.Totals.Merge(groups)
		for _, summary := range groups {
			summary.Reset()
		}
		delete(c.open, c.next)
		c.spare = append(c.spare, groups)
	}
	return nil
}
