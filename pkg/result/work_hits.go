package result

import (
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
)

// addLookups counts the hits and misses of one verb.
func (t *Tally) addLookups(verb input.Key, hits, misses float64) {
	if hits+misses == 0 {
		return
	}
	if t.lookups == nil {
		t.lookups = map[input.Key]workSample{}
	}
	t.lookups[verb] = pooled([]workSample{t.lookups[verb], {calls: hits + misses, sum: hits, squares: hits}})
}

// lookups returns those of each verb that looks keys up. A run that was read from
// totals has no tally, and at most the figures of its parts.
func (r *Run) lookups() map[input.Key]workSample {
	if r.Tally.lookups != nil {
		return r.Tally.lookups
	}
	var ofParts Tally
	for part, figures := range r.Parts {
		ofParts.addLookups(part, figures[figure.Hits], figures[figure.Misses])
	}
	return ofParts.lookups
}

// lookupSamples returns, for each verb, a sample from each run that used it.
func lookupSamples(side *Configuration) map[input.Key][]workSample {
	samples := map[input.Key][]workSample{}
	for _, run := range side.Counted() {
		for verb, sample := range run.lookups() {
			samples[verb] = append(samples[verb], sample)
		}
	}
	return samples
}

// hitRateDifferences compares the share of a key-value store's lookups that found their key.
func (c *Comparison) hitRateDifferences() []WorkDifference {
	olds := lookupSamples(c.Old)
	news := lookupSamples(c.New)
	var differences []WorkDifference
	for _, verb := range slices.SortedFunc(maps.Keys(news), input.Key.Compare) {
		if differBeyondNoise(olds[verb], news[verb]) {
			differences = append(differences, WorkDifference{
				Measure:     HitRate,
				Name:        verb.Step,
				Old:         100 * pooled(olds[verb]).mean(),
				New:         100 * pooled(news[verb]).mean(),
				Invalidates: isFarApart(olds[verb], news[verb]),
			})
		}
	}
	return differences
}
