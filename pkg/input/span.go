package input

import "slices"

// Span returns the part of a run that counts, for the rates of totals.
func (c *Cutter) Span(run *Run) (fromMicros, toMicros int64) {
	if c.takesPrintedTotals() {
		total := run.printed.TotalSpan
		return run.StartMicros + total.From, run.StartMicros + total.To
	}
	fromMicros = run.beginMicros()
	toMicros = run.measuredMicros()
	if run.Captured() {
		fromMicros, toMicros = run.windowed()
	}
	fromMicros = max(fromMicros, c.from)
	return fromMicros, max(min(toMicros, c.to), fromMicros)
}

// takesPrintedTotals reports whether the runs are captured output and count
// whole. Their windows then do not add up to their totals: a program reports
// nothing on the last moments of a run.
func (c *Cutter) takesPrintedTotals() bool {
	return !slices.ContainsFunc(c.runs, func(run *Run) bool {
		return !run.Captured() || c.from > run.StartMicros || c.to < run.StartMicros+run.printed.Length()
	})
}

// windowed returns the span for which there can be windows.
func (c *Cutter) windowed() (fromMicros, toMicros int64) {
	fromMicros, _ = c.runs[0].windowed()
	for _, run := range c.runs {
		_, to := run.windowed()
		toMicros = max(toMicros, to)
	}
	return max(fromMicros, c.from), min(toMicros, c.to)
}
