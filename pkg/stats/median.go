package stats

import "slices"

// Median returns the middle of at least one value, or the mean of the two in
// the middle. It leaves the values in their order.
func Median(values []float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
