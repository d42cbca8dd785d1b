package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Errors returns a line for each reason why transactions of a run failed.
func Errors(m *Measurement) string { return errorLines(m.Details.Errors) }

func errorLines(byReason map[string]stream.Errors) string {
	var b strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		fmt.Fprintf(&b, "error %s: %d, such as: %s\n", reason, byReason[reason].Count, byReason[reason].Example)
	}
	return b.String()
}
