// Package verify compares the answers and the plans of a work's statements on
// the sides of an experiment. It measures nothing.
//
// A side is a database with its settings. The work sends its statements through
// one [Pass] for each side, and through a second for the first side. That one
// comes last, so an answer that moves with the clock differs between the two.
//
// To follow a statement, read pass.go, session.go and call.go, which run it;
// sandbox.go, which undoes it; digest.go and explain.go, which sum up its answer and plan;
// and compare.go, which sets those against another side's, without the columns that
// columns.go finds unstable. Rows and values stay in this process and on standard
// error. The stream gets only conclusions.
package verify

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Verifier holds the passes of one experiment.
type Verifier struct {
	sides  []*Pass
	repeat *Pass // the second over the first side
	// diverged caches the divergences of each pair of sides.
	diverged map[[2]int][]divergence
}

// A Side says how a pass is to treat its database.
type Side struct {
	Name string // for people, as in "target=old"; empty if there is only one
	// Disposable means that the database is a copy, so the pass may commit.
	Disposable bool
	// OwnValues means that its scripts get other variables than the first side's.
	OwnValues bool
	// Timeout limits each statement, unless it is 0.
	Timeout time.Duration
	Warn    func(warning.Warning)
}

// Add returns the pass over one more side.
func (v *Verifier) Add(side Side) *Pass {
	pass := newPass(side)
	if len(v.sides) > 0 {
		pass.base = v.sides[0]
	}
	v.sides = append(v.sides, pass)
	return pass
}

// Repeat returns the second pass over the first side.
func (v *Verifier) Repeat() *Pass {
	v.repeat = newPass(v.sides[0].side)
	v.repeat.base = v.sides[0]
	v.repeat.isRepeat = true
	return v.repeat
}

// Conclude returns what the stream is to say of each side, once all passes have ended.
func (v *Verifier) Conclude() []*stream.Verification {
	id := strings.ToLower(rand.Text()[:8])
	statements := v.statementIDs()
	var all []*stream.Verification
	for number, pass := range v.sides {
		verification := &stream.Verification{ID: id, Side: number, Indexes: pass.indexes.uses(), LeftOutPercent: pass.LeftOutPercent}
		for _, statement := range statements {
			verification.Statements = append(verification.Statements, v.conclude(statement, number))
		}
		if pass.unrecorded > 0 {
			pass.side.Warn(warning.New(warning.Unverified, "",
				"--verify compares at most %d different statements, and ran %d calls of others unchecked", mostStatements, pass.unrecorded))
		}
		all = append(all, verification)
	}
	fit(all)
	return all
}

// statementIDs returns those that any side has, in the order in which they came.
// One that only controls a transaction or a session is left out, unless it failed.
func (v *Verifier) statementIDs() []stream.StatementID {
	var ids []stream.StatementID
	listed := map[stream.StatementID]bool{}
	for _, pass := range v.sides {
		for _, id := range pass.order {
			if s := pass.statements[id]; !listed[id] && (!s.isControl || s.anyFailed()) {
				listed[id] = true
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (v *Verifier) conclude(id stream.StatementID, side int) stream.VerifiedStatement {
	ours := v.sides[side].find(id)
	drift := v.drift(id)
	concluded := stream.VerifiedStatement{
		StatementID:  id,
		Text:         ours.text,
		Calls:        len(ours.calls),
		SQLState:     ours.constantError(),
		Unstable:     drift.any(),
		Plans:        ours.plans,
		UnstablePlan: !samePlans(v.sides[0].find(id).plans, v.repeat.find(id).plans),
	}
	if drift.mask != nil {
		concluded.UnstableColumns = v.sides[0].find(id).nameColumns(drift.mask.hiddenColumns())
	}
	for earlier := range side {
		if found := v.compare(id, earlier, side); found.Cause != "" {
			concluded.Mismatches = append(concluded.Mismatches, found.Mismatch)
		}
	}
	return concluded
}

func samePlans(a, b []stream.Plan) bool {
	return slices.EqualFunc(a, b, func(a, b stream.Plan) bool { return slices.Equal(a.Nodes, b.Nodes) })
}

// fit shortens the verifications until each takes at most a quarter of a line of
// the stream. All sides lose the same statements, and those with nothing to report first.
func fit(all []*stream.Verification) {
	const room = stream.MaxLineLength / 4
	sizes := map[int]int{} // by the place of a statement, on the side where it is largest
	ranks := map[int]int{}
	for _, verification := range all {
		for i, s := range verification.Statements {
			encoded, _ := json.Marshal(s) // It has no value that JSON lacks.
			sizes[i] = max(sizes[i], len(encoded))
			switch {
			case slices.ContainsFunc(s.Mismatches, func(m stream.Mismatch) bool { return m.Cause.Counts() }):
				ranks[i] = 2
			case !samePlans(s.Plans, all[0].Statements[i].Plans):
				ranks[i] = max(ranks[i], 1)
			}
		}
	}
	places := slices.Sorted(maps.Keys(sizes))
	slices.SortStableFunc(places, func(a, b int) int { return ranks[b] - ranks[a] })
	used := 0
	places = slices.DeleteFunc(places, func(i int) bool {
		used += sizes[i]
		return used > room
	})
	slices.Sort(places)
	for _, verification := range all {
		kept := []stream.VerifiedStatement{}
		for _, i := range places {
			kept = append(kept, verification.Statements[i])
		}
		verification.Unlisted = len(verification.Statements) - len(kept)
		verification.Statements = kept
	}
}
