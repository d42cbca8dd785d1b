// Package lists has two operations on slices that the standard library lacks.
// Both keep the order of the items.
package lists

import (
	"cmp"
	"slices"
)

// Filter returns a new slice of the items that are to be kept.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Highest keeps the count items that have the highest scores.
func Highest[T any](items []T, count int, score func(T) float64) []T {
	if len(items) <= count {
		return items
	}
	indexes := make([]int, len(items))
	scores := make([]float64, len(items))
	for i, item := range items {
		indexes[i] = i
		scores[i] = score(item)
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var kept []T
	for _, i := range slices.Sorted(slices.Values(indexes[:count])) {
		kept = append(kept, items[i])
	}
	return kept
}
