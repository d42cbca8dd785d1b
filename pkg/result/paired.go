package result

import (
	"cmp"
	"math"
	"slices"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
)

// CompareLabel compares the runs that have each value of a label with those
// that have the base value, for each combination of the other labels. An empty
// base is that of the runs' design, or else the first value.
// Runs of the same round are paired, which cancels the
// machine's drift. Runs without the label are left out.
func CompareLabel(runs []*Run, label, base string, criteria Criteria) *Comparisons {
	labelled := slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool { _, has := run.Labels[label]; return !has })
	if design := DesignOf(labelled); design != nil && design.Compare == label {
		criteria = criteria.following(design)
		if base == "" && slices.ContainsFunc(labelled, func(run *Run) bool { return run.Labels[label] == design.Base }) {
			base = design.Base
		}
	}
	sides := Partition(labelled, func(run *Run) string { return run.Labels[label] })
	baseIndex := slices.IndexFunc(sides, func(runs []*Run) bool { return base == "" || runs[0].Labels[label] == base })
	all := new(Comparisons)
	criteria.Ignore = append(slices.Clone(criteria.Ignore), label)
	for i, other := range sides {
		if baseIndex >= 0 && i != baseIndex {
			all.match(sides[baseIndex], other, criteria, label)
		}
	}
	return all
}

// rounds returns the runs of two configurations that have a part and a partner
// in the same round. If several experiments are read together, the nth run with
// some number meets the other side's nth.
func rounds(before, after *Configuration, part input.Key) (olds, news []*Run) {
	waiting := map[string][]*Run{}
	for _, run := range inTimeOrder(before.Runs) {
		waiting[run.Labels[RepeatLabel]] = append(waiting[run.Labels[RepeatLabel]], run)
	}
	for _, run := range inTimeOrder(after.Runs) {
		round := run.Labels[RepeatLabel]
		if round == "" || len(waiting[round]) == 0 {
			continue
		}
		partner := waiting[round][0]
		waiting[round] = waiting[round][1:]
		if run.Complete() && partner.Complete() && run.Parts[part] != nil && partner.Parts[part] != nil {
			olds = append(olds, partner)
			news = append(news, run)
		}
	}
	return olds, news
}

func byStart(a, b *Run) int { return cmp.Compare(a.StartMicros, b.StartMicros) }

func inTimeOrder(runs []*Run) []*Run { return slices.SortedStableFunc(slices.Values(runs), byStart) }

// tookTurns reports whether neither side was over before the other began.
func tookTurns(olds, news []*Run) bool {
	return slices.MinFunc(olds, byStart).StartMicros <= slices.MaxFunc(news, byStart).StartMicros &&
		slices.MinFunc(news, byStart).StartMicros <= slices.MaxFunc(olds, byStart).StartMicros
}

// pairedEstimate takes each round's own change as one observation.
func (c *Change) pairedEstimate(before, after []float64) estimate {
	shifts := make([]float64, len(before))
	percentOf := c.percentOf
	for i := range shifts {
		shifts[i] = c.scale(after[i]) - c.scale(before[i])
	}
	if slices.Min(after) == 0 { // which has no logarithm
		percentOf = func(percent float64) float64 { return percent }
		for i := range shifts {
			shifts[i] = c.between(before[i], after[i])
		}
	}
	n := float64(len(shifts))
	return estimate{
		shift:         morestats.Mean(shifts),
		standardError: morestats.StdDev(shifts) / math.Sqrt(n),
		freedom:       n - 1,
		percentOf:     percentOf,
	}
}

// pairedTest judges a change by Student's t test on the rounds' own changes.
func (c *Change) pairedTest(before, after []float64, level float64) {
	e := c.pairedEstimate(before, after)
	c.Percent = e.percentOf(e.shift)
	c.setInterval(e.tInterval(level), level)

	// Two or three rounds say so little about their noise that this test may miss
	// even a drop to half. The assumed noise gets a second say, with a small share
	// of the chance of a false alarm. It is too little for the tail of the latency.
	const share = 0.1
	if len(before) < FewestRuns && !c.Significant && (c.Figure == figure.TPS || c.Figure == figure.Mean) {
		assumed := c.assumedInterval(before, after, 0, share*level)
		assumed.p /= share
		if assumed.p <= level {
			c.setInterval(assumed, level)
			c.NoiseAssumed = true
		}
	}
}
