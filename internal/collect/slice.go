package collect

import (
	"cmp"
	"math"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Slice is the part of one run that --from and --to leave, in Unix
// microseconds. A limit of 0 is none.
type Slice struct{ FromMicros, ToMicros int64 }

// IsWhole reports whether the slice has no limit.
func (s Slice) IsWhole() bool { return s == Slice{} }

// Holds reports whether a transaction that ended at a time counts.
func (s Slice) Holds(micros int64) bool {
	limits := s.span()
	return limits.from <= micros && micros < limits.to
}

// Touches reports whether a span of time reaches the slice.
func (s Slice) Touches(fromMicros, toMicros int64) bool {
	limits := s.span()
	return limits.from <= toMicros && fromMicros <= limits.to
}

// Limit returns the cut with the slice's limits.
func (s Slice) Limit(cut input.Cut) input.Cut {
	cut.FromMicros = s.FromMicros
	cut.ToMicros = s.ToMicros
	return cut
}

func (s Slice) span() span {
	return span{from: cmp.Or(s.FromMicros, math.MinInt64), to: cmp.Or(s.ToMicros, math.MaxInt64)}
}

// prepares reports whether a run only leads up to a measured one. Times from
// the start are meant for the measured run, and such a run lies before them all.
func (s *Selection) prepares(run *input.Run) bool {
	return !s.counts(run) && (run.Phase == stream.PhaseLoad || run.Phase == stream.PhaseWarmup)
}

// precedesSlice reports whether a run lies before --from, whatever its own times.
func (s *Selection) precedesSlice(run *input.Run) bool {
	return s.From.IsRelative() && s.prepares(run)
}

// sliceOf returns the part that counts of a selected run.
func (s *Selection) sliceOf(run *input.Run) Slice {
	slice := Slice{FromMicros: s.From.In(run), ToMicros: s.To.In(run)}
	if s.To.IsRelative() && s.prepares(run) {
		slice.ToMicros = 0
	}
	return slice
}
