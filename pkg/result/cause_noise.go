package result

import (
	"math"
	"slices"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A profilePair holds the profiles of one kind from both sides of a comparison.
type profilePair struct {
	kind       string
	olds, news []profile
	isPaired   bool // the profiles at one index are of one round
}

// newProfilePair leaves out the runs that did not record the kind. The rest are
// paired only if none is missing.
func newProfilePair(kind string, olds, news []profile, isPaired bool) profilePair {
	return profilePair{
		kind:     kind,
		isPaired: isPaired && !slices.ContainsFunc(slices.Concat(olds, news), profile.isEmpty),
		olds:     slices.DeleteFunc(slices.Clone(olds), profile.isEmpty),
		news:     slices.DeleteFunc(slices.Clone(news), profile.isEmpty),
	}
}

// causes returns all that stand out from the noise. risk is the chance that any
// does between equals. Each gets as much of it as its share of the time, so
// that dozens of trifles do not hide the one that matters.
func (pair profilePair) causes(risk float64) []Cause {
	spent := map[string]float64{}
	var total float64
	for _, p := range slices.Concat(pair.olds, pair.news) {
		for name, one := range p.spent {
			spent[name] += one.millis
			total += one.millis
		}
	}
	var causes []Cause
	for name, millis := range spent {
		for _, isSlower := range []bool{true, false} {
			// A statement below a run's cut is given the time that speaks most against a change.
			oldCost, before := costOf(pair.olds, name, isSlower)
			newCost, after := costOf(pair.news, name, !isSlower)
			added := newCost.Millis - oldCost.Millis
			if added != 0 && (added > 0) == isSlower && pair.standsOut(before, after, risk*millis/total) {
				causes = append(causes, Cause{Kind: pair.kind, Name: name, Added: added, Old: oldCost, New: newCost})
			}
		}
	}
	return causes
}

// costOf returns what something cost one side, and its time in each run. Where a
// run did not list it, that is the most that it can have taken if atMost is set.
func costOf(side []profile, name string, atMost bool) (cost Cost, millis []float64) {
	var blocks, walBytes []float64
	bounded := 0
	for _, p := range side {
		least, most := p.bounds(name)
		if atMost && most > least {
			least = most
			bounded++
		}
		millis = append(millis, least)
		if spent := p.spent[name]; spent.calls > 0 {
			blocks = append(blocks, spent.blocks/spent.calls)
			walBytes = append(walBytes, spent.walBytes/spent.calls)
		}
	}
	cost = Cost{Millis: stats.Median(millis), AtMost: 2*bounded >= len(side)}
	if len(blocks) > 0 {
		cost.Blocks = new(stats.Median(blocks))
		cost.WALBytes = new(stats.Median(walBytes))
	}
	return cost, millis
}

// standsOut reports whether the times of one thing differ by more than noise.
func (pair profilePair) standsOut(before, after []float64, risk float64) bool {
	if !pair.hasEnoughSamples(before, after) {
		return false
	}
	// Noise is in proportion to a time, so the test is of logarithms. The offset gives 0 one.
	offset := 0.01 * max(morestats.Mean(before), morestats.Mean(after))
	logarithms := func(times []float64) morestats.Sample {
		var sample morestats.Sample
		for _, millis := range times {
			sample.Xs = append(sample.Xs, math.Log(millis+offset))
		}
		return sample
	}
	olds := logarithms(before)
	news := logarithms(after)
	var test *morestats.TTestResult
	var err error
	if pair.isPaired {
		test, err = morestats.PairedTTest(olds.Xs, news.Xs, 0, morestats.LocationDiffers)
	} else {
		test, err = morestats.TwoSampleWelchTTest(olds, news, morestats.LocationDiffers)
	}
	if err == nil {
		return test.P <= risk
	}
	// A single run shows no noise, and nor do runs that are exactly alike. They
	// must differ by three deviations of the assumed noise, which is about half as much again.
	const deviation = math.Sqrt2 * AssumedNoise / 100
	return math.Abs(news.Mean()-olds.Mean()) >= 3*deviation
}

// hasEnoughSamples reports whether a difference between sampled times is three
// times the error of sampling. A handful of samples can agree by luck in every round.
func (pair profilePair) hasEnoughSamples(before, after []float64) bool {
	variance := func(side []profile, times []float64) float64 {
		var sum float64
		for i, p := range side {
			sum += times[i] * p.grain // as of a Poisson count
		}
		return sum / float64(len(side)*len(side))
	}
	deviation := math.Sqrt(variance(pair.olds, before) + variance(pair.news, after))
	return math.Abs(morestats.Mean(after)-morestats.Mean(before)) > 3*deviation
}
