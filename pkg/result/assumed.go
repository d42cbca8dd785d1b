package result

import (
	"math"
	"slices"

	morestats "github.com/aclements/go-moremath/stats"
)

// AssumedNoise is the standard deviation between runs, in percent, that is
// assumed where they are too few to show their own.
const AssumedNoise = 10

// FewestRuns is how many runs on each side show their own noise.
const FewestRuns = 4

// assumedInterval judges a change by very few runs. It is a z test with the
// assumed noise, or a t test where the runs show more noise than that.
// transactions is the number in a run, which makes a share less certain still.
func (c Change) assumedInterval(before, after []float64, transactions, level float64) interval {
	noise := AssumedNoise / 100.0
	if c.IsShare() {
		share := morestats.Mean(slices.Concat(before, after))
		binomial := share * (100 - share) / max(transactions, 1)
		noise = math.Hypot(noise*share, math.Sqrt(binomial))
	}
	return c.intervalAssuming(noise, before, after, level)
}

// intervalAssuming is assumedInterval for a standard deviation on the change's scale.
func (c Change) intervalAssuming(noise float64, before, after []float64, level float64) interval {
	// The assumption counts for this many runs, as the prior does in Smyth's moderated t test.
	const priorFreedom = 8

	scale := c.scale
	percentOf := c.percentOf
	if !c.IsShare() && slices.Min(after) == 0 { // which has no logarithm
		scale = func(value float64) float64 { return value / c.Old }
		percentOf = func(shift float64) float64 { return 100 * shift }
	}
	olds := mapped(before, scale)
	news := mapped(after, scale)
	errorPerNoise := math.Sqrt(1/float64(len(olds)) + 1/float64(len(news)))
	e := estimate{
		shift:         morestats.Mean(news) - morestats.Mean(olds),
		standardError: noise * errorPerNoise,
		freedom:       math.Inf(1),
		percentOf:     percentOf,
	}
	found := e.tInterval(level)
	if freedom := float64(len(olds) + len(news) - 2); freedom > 0 {
		squares := lagSumsOf(centred(olds)).squares + lagSumsOf(centred(news)).squares
		e.standardError = math.Sqrt(squares/freedom) * errorPerNoise
		e.freedom = freedom + priorFreedom
		found = found.joined(e.tInterval(level))
	}
	return found
}

// mapped returns what a function makes of each value.
func mapped(values []float64, f func(float64) float64) []float64 {
	results := make([]float64, len(values))
	for i, value := range values {
		results[i] = f(value)
	}
	return results
}
