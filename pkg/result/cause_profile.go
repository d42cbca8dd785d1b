package result

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// waitSampleMillis is the time for which one sample of a session's wait event stands.
const waitSampleMillis = 100

// A profile is what one run spent on the causes of one kind. All times are in
// milliseconds of the average transaction.
type profile struct {
	spent map[string]spending // by name; empty if the run did not record the kind
	// unlisted is the most that something can have taken which is not in spent.
	unlisted float64
	// grain is the time for which one sample stands, or 0 for times that were measured.
	grain float64
}

// spending is what a run spent on one thing. Only a statement has more than a time.
type spending struct{ millis, calls, blocks, walBytes float64 }

func (p profile) isEmpty() bool { return len(p.spent) == 0 }

// bounds returns the least and the most time that something can have taken.
func (p profile) bounds(name string) (least, most float64) {
	if spent, isListed := p.spent[name]; isListed {
		return spent.millis, spent.millis
	}
	return 0, p.unlisted
}

// profiles returns one for each run.
func (names causeNames) profiles(runs []*Run, kind string) []profile {
	all := make([]profile, len(runs))
	for i, run := range runs {
		switch kind {
		case CauseStatement:
			all[i] = names.statementProfile(run)
		case CauseWait:
			all[i] = names.waitProfile(run)
		case CauseStep:
			all[i] = run.stepProfile()
		case CauseScript:
			all[i] = run.scriptProfile()
		}
	}
	return all
}

func (r *Run) succeeded() float64 { return cmp.Or(r.Tally.succeeded, r.Total()[figure.OK]) }

// started includes the transactions that failed, for which the server works too.
// Were its time spread over the successes alone, failures would make every statement look slower.
func (r *Run) started() float64 {
	return max(r.succeeded()+cmp.Or(r.Tally.failed, r.Total()[figure.Failed]), 1)
}

func (names causeNames) statementProfile(run *Run) profile {
	if slices.ContainsFunc(run.Warnings, func(w warning.Warning) bool { return w.Kind == warning.StatementsLost }) {
		return profile{} // Its statements would look faster than they were.
	}
	p := profile{spent: map[string]spending{}}
	shortest := math.Inf(1)
	for _, statement := range run.Details.Statements {
		millis := statement.Millis / run.started()
		shortest = min(shortest, millis)
		name := names.statements[statement.Query]
		sum := p.spent[name]
		sum.millis += millis
		sum.calls += float64(statement.Calls)
		sum.blocks += float64(statement.BlocksHit + statement.BlocksRead)
		sum.walBytes += float64(statement.WALBytes)
		p.spent[name] = sum
	}
	if len(run.Details.Statements) >= stream.MostStatements {
		p.unlisted = shortest
	}
	return p
}

func (names causeNames) waitProfile(run *Run) profile {
	p := profile{spent: map[string]spending{}, grain: waitSampleMillis / run.started()}
	for event, seconds := range run.Details.Waits {
		name := names.waits[event]
		p.spent[name] = spending{millis: p.spent[name].millis + 1000*seconds/run.started()}
	}
	return p
}

// hasSeveralScripts reports whether the tally is of more than one.
func (t *Tally) hasSeveralScripts() bool {
	scripts := map[string]bool{}
	for part := range t.nanos {
		scripts[part.Name] = true
	}
	return len(scripts) > 1
}

func (r *Run) stepProfile() profile {
	p := profile{spent: map[string]spending{}}
	several := r.Tally.hasSeveralScripts()
	nameOf := func(part input.Key) string {
		if several {
			return part.Name + ": " + part.Step
		}
		return part.Step
	}
	for part, nanos := range r.Tally.nanos {
		if part.Step != "" { // A step that succeeded counts even if its transaction then failed.
			p.spent[nameOf(part)] = spending{millis: nanos / 1e6 / r.started()}
		}
	}
	return p
}

func (r *Run) scriptProfile() profile {
	if !r.Tally.hasSeveralScripts() {
		return profile{} // A sole script explains nothing.
	}
	p := profile{spent: map[string]spending{}}
	for part, nanos := range r.Tally.nanos {
		if part.Step == "" {
			p.spent[part.Name] = spending{millis: nanos / 1e6 / max(r.succeeded(), 1)}
		}
	}
	return p
}
