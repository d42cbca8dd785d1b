package result

import (
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// shortestLevel is how many points it takes to tell a new level from outliers.
const shortestLevel = 3

// FewestPoints is how many points a history needs to show a change of level.
const FewestPoints = 2 * shortestLevel

// noiseOf estimates the standard deviation of values that keep to levels, from
// the steps between neighbours, of which few cross from one level to another.
func noiseOf(values []float64, least float64) float64 {
	const (
		medianStep = 0.9539         // of normal noise, in deviations
		clipAt     = 3 * math.Sqrt2 // A larger step, in deviations, is taken for an outlier or an edge.
	)
	steps := make([]float64, len(values)-1)
	for i := range steps {
		steps[i] = math.Abs(values[i+1] - values[i])
	}
	rough := max(stats.Median(steps)/medianStep, least)
	squares := 0.0
	for _, step := range steps {
		squares += math.Pow(min(step, clipAt*rough), 2)
	}
	return max(math.Sqrt(squares/float64(2*len(steps))), least)
}

// withoutOutliers replaces each value that is far from the median of those
// around it by that median, which leaves the edges between levels sharp. Up to
// four in a row are outliers, but at either end three already make a level.
func withoutOutliers(values []float64, noise float64) []float64 {
	const (
		longestRow = 4
		far        = 3 // deviations
	)
	cleaned := slices.Clone(values)
	for i, value := range values {
		reach := max(min(longestRow, i, len(values)-1-i), shortestLevel-1)
		from := max(min(i-reach, len(values)-2*reach-1), 0)
		if local := stats.Median(values[from:min(from+2*reach+1, len(values))]); math.Abs(value-local) > far*noise {
			cleaned[i] = local
		}
	}
	return cleaned
}

// levelStarts returns where each level begins, from 0. It finds the partition
// with the least squared error, where each further level costs a penalty that
// steady noise repays in under one history of a hundred.
func levelStarts(values []float64, noise float64) []int {
	n := len(values)
	// The noise is itself an estimate, and a poor one in a short history.
	threshold := tQuantile(0.8*float64(n), 1-0.0002/math.Pow(float64(n), 0.75))
	penalty := threshold * threshold * noise * noise
	return bestPartition(values, penalty)
}

// placeStarts moves each start to where the values themselves put it. Replacing
// outliers can shift an edge that lies near one. Here an outlier costs the same
// on either side, by the biweight loss of Fearnhead and Rigaill.
func placeStarts(values []float64, starts []int, noise float64) []int {
	const far = 4 // deviations
	loss := func(value, level float64) float64 { return math.Pow(min(math.Abs(value-level), far*noise), 2) }
	bounds := append(slices.Clone(starts), len(values))
	for i := 1; i < len(starts); i++ {
		before := stats.Median(values[bounds[i-1]:bounds[i]])
		after := stats.Median(values[bounds[i]:bounds[i+1]])
		first := bounds[i-1] + shortestLevel
		last := bounds[i+1] - shortestLevel
		bounds[i] = first
		var cost, leastCost float64 // relative to a start at first
		for at := first; at < last; at++ {
			cost += loss(values[at], before) - loss(values[at], after)
			if cost <= leastCost { // An outlier at the very edge stays with the old level.
				leastCost = cost
				bounds[i] = at + 1
			}
		}
	}
	return bounds[:len(starts)]
}
