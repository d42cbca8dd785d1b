//go:build slow

package docs

import (
	"slices"
	"testing"
)

// A slow example may build on those before it, so its whole page runs.
func TestSlowExamples(t *testing.T) {
	runPages(t, func(examples []example) []example {
		if !slices.ContainsFunc(examples, func(e example) bool { return e.slow }) {
			return nil
		}
		return examples
	})
}
