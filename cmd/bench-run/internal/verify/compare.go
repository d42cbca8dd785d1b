package verify

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// gravity orders the causes that count, the gravest last.
var gravity = []stream.MismatchCause{stream.CauseOrder, stream.CauseRows, stream.CauseRowCount, stream.CauseSQLState}

// difference returns how two answers differ, or "".
func difference(a, b *answer, ordered bool) stream.MismatchCause {
	switch {
	case a.sqlState != b.sqlState:
		return stream.CauseSQLState
	case a.rows != b.rows:
		return stream.CauseRowCount
	case a.exact.unordered != b.exact.unordered:
		return stream.CauseRows
	case ordered && a.exact.ordered != b.exact.ordered:
		return stream.CauseOrder
	}
	return ""
}

// obstacle returns why a statement's answer says nothing, or "".
func (a *answer) obstacle() stream.MismatchCause {
	switch a.sqlState {
	case pgerrcode.QueryCanceled, pgerrcode.LockNotAvailable, pgerrcode.DeadlockDetected, pgerrcode.SerializationFailure:
		return stream.CauseTimeout
	case cannotRollBack:
		return stream.CauseCommits
	}
	return ""
}

// onlyRounded reports whether two answers differ only in the last digits of their numbers.
func onlyRounded(a, b *answer) bool {
	return a.magnitudes != nil && a.rounded.unordered == b.rounded.unordered && a.magnitudes.near(b.magnitudes)
}

// judge returns the cause of a mismatch between two calls, or "" if their answers
// are equal. isProven says that a cause that does not count is known to be all
// there is to the difference, and is not merely possible.
func judge(a, b *call) (cause stream.MismatchCause, isProven bool) {
	if obstacle := cmp.Or(a.answer.obstacle(), b.answer.obstacle()); obstacle != "" {
		return obstacle, true
	}
	syntax := a.syntax
	cause = difference(&a.answer, &b.answer, syntax.ordered)
	sums := syntax.sums || b.syntax.sums
	switch {
	case cause == "" || cause == stream.CauseSQLState:
		return cause, false
	case syntax.readsCatalog || b.syntax.readsCatalog:
		return stream.CauseCatalog, true
	case syntax.drawsRandom:
		return stream.CauseRandom, false
	case cause == stream.CauseRows && sums && onlyRounded(&a.answer, &b.answer):
		return stream.CauseRounding, true
	case cause == stream.CauseRows && syntax.gathers && a.answer.anagram == b.answer.anagram:
		return stream.CauseAggregate, true
	case syntax.choice == "", cause == stream.CauseRowCount && !syntax.innerChoice:
		return cause, false
	case a.tieBroken == nil || b.tieBroken == nil:
		if cause == stream.CauseRows && !syntax.innerChoice && !syntax.selects {
			return cause, false // Ties could only have changed the order.
		}
		return syntax.choice, false
	}
	broken := difference(a.tieBroken, b.tieBroken, syntax.ordered)
	isRounded := broken == stream.CauseRows && sums && onlyRounded(a.tieBroken, b.tieBroken)
	isShuffled := broken == stream.CauseRows && syntax.gathers && a.tieBroken.anagram == b.tieBroken.anagram
	if broken == "" || isRounded || isShuffled {
		return syntax.choice, true
	}
	return cause, false
}

// A drift says what changed in a statement's answers between the two passes over the first side.
type drift struct {
	sqlState, rowCount, rows bool
	// mask is set if only some columns changed, so that the others can be compared.
	mask *mask
}

func (d drift) any() bool { return d != drift{} }

// explains reports whether the statement can make such a difference by itself.
func (d drift) explains(cause stream.MismatchCause) bool {
	switch cause {
	case stream.CauseSQLState:
		return d.sqlState
	case stream.CauseRowCount:
		return d.sqlState || d.rowCount
	}
	return d.any() && d.mask == nil
}

// judge is like the function judge, but leaves out the columns that change by themselves.
func (d drift) judge(a, b *call) stream.MismatchCause {
	if d.mask != nil {
		a = d.mask.apply(a)
		b = d.mask.apply(b)
	}
	cause, _ := judge(a, b)
	return cause
}

func (v *Verifier) drift(id stream.StatementID) drift {
	var found drift
	var repetitions []repetition
	repeated := v.repeat.find(id)
	for _, first := range v.sides[0].find(id).calls {
		second := repeated.byPlace[first.place]
		if second == nil {
			continue
		}
		if cause, isProven := judge(first, second); cause != "" && !isProven {
			found.sqlState = found.sqlState || first.answer.sqlState != second.answer.sqlState
			found.rowCount = found.rowCount || first.answer.rows != second.answer.rows
			found.rows = true
		}
		if first.answer.sqlState == "" && second.answer.sqlState == "" && first.answer.rows == second.answer.rows {
			repetitions = append(repetitions, repetition{first, second})
		}
	}
	if found.rows && !found.sqlState && !found.rowCount {
		found.mask = newMask(repetitions)
	}
	return found
}

// A finding is a mismatch with the first calls that show it.
type finding struct {
	stream.Mismatch
	theirs, ours *call
}

// compare sets a statement's calls on one side against those on an earlier one.
// The cause is empty if all that can be compared are equal.
func (v *Verifier) compare(id stream.StatementID, earlier, later int) finding {
	drift := v.drift(id)
	statement := v.sides[later].find(id)
	others := v.sides[earlier].find(id)
	found := finding{Mismatch: stream.Mismatch{Side: earlier}}
	anyCompared := false
	for _, ours := range statement.calls {
		theirs := others.byPlace[ours.place]
		if theirs == nil {
			continue
		}
		anyCompared = true
		cause := drift.judge(theirs, ours)
		switch {
		case cause == "" || cause.Counts() && drift.explains(cause):
			continue
		case cause.Counts() && v.followsChoice(earlier, later, statement, ours):
			cause = stream.CauseFollows
		}
		if found.Cause == "" || slices.Index(gravity, cause) > slices.Index(gravity, found.Cause) {
			found = finding{Mismatch: stream.Mismatch{Side: earlier, Cause: cause}, theirs: theirs, ours: ours}
		}
		if cause == found.Cause {
			found.Calls++
		}
	}
	if !anyCompared {
		found.Cause = stream.CauseNotRun
	}
	if found.Cause == stream.CauseSQLState {
		found.Theirs = found.theirs.answer.sqlState
		found.Ours = found.ours.answer.sqlState
	}
	return found
}

// A divergence is a write that two sides may rightly have done differently.
type divergence struct {
	call   *call
	tables []string
}

// followsChoice reports whether a call may have seen the effect of such a write:
// in the same transaction or, if the pass commits, in one of the same tables.
func (v *Verifier) followsChoice(earlier, later int, s *statement, c *call) bool {
	return slices.ContainsFunc(v.divergences(earlier, later), func(d divergence) bool {
		sharesTable := slices.ContainsFunc(d.tables, func(table string) bool { return slices.Contains(s.tables, table) })
		return d.call.number < c.number && (d.call.transaction == c.transaction || v.sides[later].Commits() && sharesTable)
	})
}

func (v *Verifier) divergences(earlier, later int) []divergence {
	sides := [2]int{earlier, later}
	if known, isKnown := v.diverged[sides]; isKnown {
		return known
	}
	var found []divergence
	for id, s := range v.sides[later].statements {
		others := v.sides[earlier].find(id)
		for _, ours := range s.calls {
			theirs := others.byPlace[ours.place]
			if theirs == nil || !ours.syntax.writes {
				continue
			}
			differs := difference(&theirs.answer, &ours.answer, false) != ""
			if cause, _ := judge(theirs, ours); differs && !cause.Counts() {
				found = append(found, divergence{ours, s.tables})
			}
		}
	}
	if v.diverged == nil {
		v.diverged = map[[2]int][]divergence{}
	}
	v.diverged[sides] = found
	return found
}
