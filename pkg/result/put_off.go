package result

import "slices"

// withholdForPutOffWork takes back the verdicts Same and Better if the sides wrote
// in short turns. What a system puts off, such as checkpoints, vacuum and compaction,
// then falls into the other side's turns, so a side that leaves more of it is not
// charged for that. Worse stays, as the safe answer for a gate, and gets the caveat too.
func (c *Comparison) withholdForPutOffWork() {
	c.PutOffWork = slices.ContainsFunc(slices.Concat(c.olds, c.news), func(run *Run) bool { return run.Details.PutOffWork })
	if !c.PutOffWork || c.Verdict == Inconclusive {
		return
	}
	if c.Verdict != Worse {
		c.Verdict = Inconclusive
		c.Withheld = true
	}
	c.Reason += ", but the runs wrote in short turns, which hides the work that writes leave for later; confirm it without --interleave"
}
