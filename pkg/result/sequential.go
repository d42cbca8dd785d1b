package result

import (
	"fmt"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// FewestSequentialRounds is the first round after which the sequential test can
// give a verdict. An experiment that ended earlier was not stopped for its
// results, so the ordinary test holds for it.
const FewestSequentialRounds = 4

// effectVariance is that of the prior on the change, in units of the variance of
// a round. More decides a large change in fewer rounds, and a small one in more.
// 4 is about the least with which 4 rounds suffice for a plain change.
const effectVariance = 4

// sequentialInterval applies the sequential t test of Lai (1976), also called the
// safe t test. Its statistic is the Bayes factor of a normal prior on the
// standardized change. Without a change that is a martingale, so by Ville's
// inequality the chance that it ever reaches 1/level is at most the level. The
// p-value and the interval therefore hold whenever the rounds are stopped.
func (e estimate) sequentialInterval(level float64) interval {
	n := e.freedom + 1
	spread := 1 + n*effectVariance
	x := e.t() * e.t() / e.freedom
	logFactor := n/2*math.Log((1+x)/(1+x/spread)) - math.Log(spread)/2

	// The critical t is where the factor equals 1/level.
	ratio := math.Pow(math.Sqrt(spread)/level, 2/n)
	critical := math.MaxFloat32 // for a level that so few rounds cannot reach
	if ratio < spread {
		critical = math.Sqrt(e.freedom * (ratio - 1) / (1 - ratio/spread))
	}
	return e.within(critical, min(math.Exp(-logFactor), 1))
}

// sequentialTest is pairedTest for rounds that went on until they gave a verdict.
func (c *Change) sequentialTest(before, after []float64, level float64) {
	e := c.pairedEstimate(before, after)
	c.Percent = e.percentOf(e.shift)
	c.setInterval(e.sequentialInterval(level), level)
}

// DesignOf returns the design of the first of the runs that went on until a
// verdict, or nil if their number was fixed.
func DesignOf(runs []*Run) *stream.Design {
	i := slices.IndexFunc(runs, func(run *Run) bool { return run.Design != nil && run.Design.Repeat == stream.RepeatAuto })
	if i < 0 {
		return nil
	}
	return runs[i].Design
}

// following returns the criteria with what they leave open taken from a design,
// so that a reader asks the question that the experiment did.
func (criteria Criteria) following(design *stream.Design) Criteria {
	if criteria.Tolerance == 0 && 0 < design.Tolerance && design.Tolerance < 100 {
		criteria.Tolerance = design.Tolerance
	}
	criteria.DifferentWork = criteria.DifferentWork || design.DifferentWork
	return criteria
}

// describeBounds says what an experiment learnt that ended without a verdict.
func describeBounds(leading Change) string {
	return fmt.Sprintf("%s %s; any change is between %s and %s",
		leading.Figure, leading.Format(leading.Percent), leading.Format(leading.Low), leading.Format(leading.High))
}
