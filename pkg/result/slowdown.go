package result

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
)

// A Slowdown is a latency that rose significantly, and by more than the
// tolerance. It may hide under any verdict, since the rest may make up for it.
type Slowdown struct {
	Part input.Key // the script or step; zero for a figure of all that is compared
	Change
}

// Subject names what got slower.
func (s Slowdown) Subject() string {
	switch {
	case s.Part.Step != "":
		return fmt.Sprintf("step %s of %s", Quote(s.Part.Step), Quote(s.Part.Name))
	case s.Part.Name != "":
		return "script " + Quote(s.Part.Name)
	}
	return s.Figure
}

// Slowdowns returns the scripts that got slower, then the steps, and then the
// latencies of the whole. Of each kind the greatest comes first.
func (c *Comparison) Slowdowns() []Slowdown {
	if c.Verdict == Invalid {
		return nil
	}
	if c.IsOfQuerySet() {
		return c.slowerQueries()
	}
	var scripts, steps []input.Key
	for _, part := range slices.SortedFunc(maps.Keys(c.news[0].Tally.counts), input.Key.Compare) {
		switch {
		case !c.IsWhole():
		case part.Step != "":
			steps = append(steps, part)
		default:
			scripts = append(scripts, part)
		}
	}
	all := slices.Concat(c.slowerParts(scripts), c.slowerParts(steps))
	for _, change := range c.certainChanges() {
		if change.Worsening() > 0 && change.Figure != figure.TPS {
			all = append(all, Slowdown{Change: change})
		}
	}
	return all
}

// slowerParts tests the mean latency of each part. They share the chance of a
// false alarm, by Bonferroni's rule. A sole part says no more than the whole.
func (c *Comparison) slowerParts(parts []input.Key) []Slowdown {
	if len(parts) < 2 {
		return nil
	}
	level := alpha / float64(len(parts))
	var slower []Slowdown
	for _, part := range parts {
		before, after := c.meanLatencies(part)
		if c.Method == Paired && len(before) < 2 {
			continue
		}
		change := c.test(figure.Mean, part, before, after, alpha)
		if !change.Significant || change.Worsening() <= c.Tolerance {
			continue
		}
		// Few ranks, or few sequential rounds, cannot reach so low a level, however far
		// apart the sides are.
		hasLeastP := c.Method == UTest || c.Sequential
		if change.P <= level || hasLeastP && change.assumedInterval(before, after, 0, level).p <= level {
			slower = append(slower, Slowdown{Part: part, Change: change})
		}
	}
	slices.SortStableFunc(slower, func(a, b Slowdown) int { return cmp.Compare(b.Percent, a.Percent) })
	return slower
}

// meanLatencies returns those of a part, in milliseconds, from each run that has
// it. A paired run counts only if its partner has it too.
func (c *Comparison) meanLatencies(part input.Key) (before, after []float64) {
	of := func(runs, partners []*Run) []float64 {
		var means []float64
		for i, run := range runs {
			if run.Tally.counts[part] > 0 && (c.Method != Paired || partners[i].Tally.counts[part] > 0) {
				means = append(means, run.Tally.nanos[part]/run.Tally.counts[part]/1e6)
			}
		}
		return means
	}
	return of(c.olds, c.news), of(c.news, c.olds)
}
