package result

import (
	"math"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// AssumedQueryNoise is the least standard deviation of one query's time between
// runs, in percent, that is assumed where they are too few to show their own. A
// few calls vary much more than the mean of a whole run.
const AssumedQueryNoise = 25

// assumedQueryNoise returns a generous standard deviation for the logarithm of a
// query's time in a run. A short query has more, because a call may at any time
// wait a millisecond for a processor or for a cold cache.
func assumedQueryNoise(before, after querySide) float64 {
	const (
		hiccupMillis = 1
		leastNoise   = AssumedQueryNoise / 100.0
	)
	var variance float64
	for _, side := range []querySide{before, after} {
		if side.millis == nil {
			return 0
		}
		callsInRun := float64(side.calls()) / float64(len(side.millis))
		hiccup := math.Log1p(hiccupMillis / stats.Median(side.millis) / math.Sqrt(callsInRun))
		variance += (leastNoise*leastNoise + hiccup*hiccup) / 2
	}
	return math.Sqrt(variance)
}

// testTimes judges the times of a query, or their geometric means, with one value
// from each run. noise is what to assume of them, on the scale of logarithms.
func (c *Comparison) testTimes(name string, before, after []float64, noise, level float64) Change {
	change := newChange(name, before, after)
	switch {
	case !change.Measured:
	case c.Sequential:
		change.sequentialTest(before, after, level)
	case c.Method == Paired:
		// At so low a level, a few rounds may miss even a tenfold change. The assumed
		// noise gets a second say, with a small share of the chance of a false alarm.
		const share = 0.1
		e := change.pairedEstimate(before, after)
		change.Percent = e.percentOf(e.shift)
		own := e.tInterval((1 - share) * level)
		own.p = min(own.p/(1-share), 1)
		change.setInterval(own, level)
		assumed := change.intervalAssuming(noise, before, after, share*level)
		assumed.p /= share
		if !change.Significant && assumed.p <= level {
			change.setInterval(assumed, level)
			change.NoiseAssumed = true
		}
	default:
		shift := morestats.Mean(mapped(after, math.Log)) - morestats.Mean(mapped(before, math.Log))
		change.Percent = change.percentOf(shift)
		change.setInterval(change.intervalAssuming(noise, before, after, level), level)
		change.NoiseAssumed = true
	}
	if change.NoiseAssumed {
		change.ownNoise = int(math.Round(100 * noise))
	}
	return change
}
