package replay

import (
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A search is what the trials of a search for the highest speed have shown so far.
type search struct {
	// quickestAnswer is the lowest mean time that the server took for a query.
	quickestAnswer time.Duration
	// anyFaithful shows that the database suits the log. If a later trial loses
	// its fidelity, the cause is its speed.
	anyFaithful bool
}

// judgeTrial tells the search what a trial reached, and what held it back.
func (p *player) judgeTrial(run *load.Run, trial *load.Result) {
	p.tally.lookout.stop()
	if isFirstTrial(trial) {
		p.search = search{}
	}
	if p.tally.queries == 0 {
		return
	}
	if answer := p.tally.meanAnswer(); p.search.quickestAnswer == 0 || answer < p.search.quickestAnswer {
		p.search.quickestAnswer = answer
	}
	p.search.anyFaithful = p.search.anyFaithful || p.tally.fidelity() >= leastFidelity

	trial.ReachedSpeed = float64(p.database.Speed) * p.plannedLength().Seconds() / trial.Elapsed.Seconds()
	trial.SessionLimit = p.sessionLimit(trial)
	for _, condition := range p.options.Load.Objective {
		if name := condition.Figure(); float64(p.tally.transactions) < result.SamplesNeeded(name) {
			run.Warn(warning.New(warning.ShortLog, name, "%s rests on %d transactions, where %.0f are needed; replay more of a log, or ask for a lower percentile",
				figure.Of(name).Title, p.tally.transactions, result.SamplesNeeded(name)))
		}
	}
}

func isFirstTrial(trial *load.Result) bool { return trial.Header.Labels[result.TrialLabel] == "1" }

// plannedLength returns how long a paced replay takes if it keeps up.
func (p *player) plannedLength() time.Duration { return min(p.due(p.header.Duration), p.lastStart()) }

// sessionLimit says how far the log's sessions were the limit of a trial.
//
// Quick answers do not clear the server. A few sessions cannot make it queue, so
// it answers as quickly when they keep all its processors busy. Only a server that
// was seen to be idle is known to have had room.
func (p *player) sessionLimit(trial *load.Result) load.SessionLimit {
	const slowdownOfABusyServer = 1.5
	hasSlowed := float64(p.tally.meanAnswer()) >= slowdownOfABusyServer*float64(p.search.quickestAnswer)
	failedTooOften := float64(trial.Total.Failed()) > result.ToleratedInReplay*float64(trial.Total.Total())
	if hasSlowed || failedTooOften {
		return load.SessionsNotToBlame
	}
	for _, condition := range p.options.Load.Objective {
		if holds, _ := condition.CheckWithTimeouts(&p.tally.served, trial.Elapsed, trial.Details.ServerTimeouts()); !holds {
			return load.SessionsNotToBlame
		}
	}
	if p.tally.lookout.sawIdleServer() {
		return load.SessionsAlone
	}
	return load.SessionsWaited
}
