package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Subject is what gets totals of its own: one run, or a pool of runs.
type Subject struct {
	ID          string // "merged" for a pool
	Tool        string
	Phase       stream.Phase
	Labels      map[string]string
	StartMicros int64
	Runs        []*input.Run
	Counted     bool // its phase counts toward totals

	cutters []*input.Cutter // one for each stretch of overlapping runs
	keys    []input.Key     // seen so far, in order
	journal journal
	slowest slowest
	folded  bool // some of its transactions came in #window lines

	windows     int // that are not slivers
	thinWindows map[string]int
}

// Records reports whether the subject's logs hold what a figure needs.
func (s *Subject) Records(figure string) bool {
	field, _, _ := strings.Cut(figure, "_") // lag_max needs lag, and ops_per_sec ops
	return !slices.ContainsFunc(s.Runs, func(run *input.Run) bool { return slices.Contains(run.Unrecorded, field) })
}

// rows returns a row for each key seen so far, and at least one row.
func (s *Subject) rows(groups input.Groups, startMicros, durationMicros int64) []Row {
	for key := range groups {
		if i, known := slices.BinarySearchFunc(s.keys, key, input.Key.Compare); !known {
			s.keys = slices.Insert(s.keys, i, key)
		}
	}
	keys := s.keys
	if len(keys) == 0 {
		keys = []input.Key{{}}
	}
	rows := make([]Row, len(keys))
	for i, key := range keys {
		rows[i] = newRow(s, key, startMicros, durationMicros, groups[key])
	}
	return rows
}

type span struct{ from, to int64 }

// coveredMicros returns the length of time in which any of the spans lasted, so
// that pooled runs add their rates if they ran side by side, and average them
// if they took turns.
func coveredMicros(spans []span) int64 {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var covered, reached int64
	for _, s := range spans {
		covered += max(s.to-max(s.from, reached), 0)
		reached = max(reached, s.to)
	}
	return covered
}
