package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Failures are the failed transactions of one or more runs, by reason.
type Failures map[string]Failure

// A Failure counts the transactions that failed for one reason, and describes the first.
type Failure struct {
	Count   int64
	Example string // as in the stream, without the user's data
	Message string // as the server or the script worded it, which may quote data
}

// Add takes in the failures of a later run.
func (all Failures) Add(more Failures) {
	for reason, failure := range more {
		if first, known := all[reason]; known {
			first.Count += failure.Count
			failure = first
		}
		all[reason] = failure
	}
}

// Examples returns a line for each reason, which quotes no data.
func (all Failures) Examples() string {
	return all.lines(func(f Failure) string { return f.Example })
}

// Messages returns the same lines with the full messages. They must go only to
// standard error or a terminal.
func (all Failures) Messages() string {
	return all.lines(func(f Failure) string { return f.Message })
}

func (all Failures) lines(describe func(Failure) string) string {
	var b strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&b, "error %s: %d, such as: %s\n", reason, all[reason].Count, describe(all[reason]))
	}
	return b.String()
}
