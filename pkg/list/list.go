// Package list has what the standard package slices lacks.
package list

import "slices"

// AppendNew appends those items that are not there yet. It searches for each,
// so it is for short lists.
func AppendNew[T comparable](known []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(known, item) {
			known = append(known, item)
		}
	}
	return known
}
