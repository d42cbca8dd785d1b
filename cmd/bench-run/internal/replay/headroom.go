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

// judgeTrial says of a trial whether the log's sessions were its limit.
//
// They were if the server's answers alone would have met the objective, and
// were not much slower than in the quietest trial. The transactions were then
// late only because their sessions were busy, or waited for each other.
func (p *player) judgeTrial(run *load.Run, trial *load.Result) {
	const (
		slowdownOfABusyServer = 1.5
		toleratedFailures     = 0.01
	)
	if trial.Header.Labels[result.TrialLabel] == "1" {
		p.search = search{}
	}
	if p.tally.queries == 0 {
		return
	}
	answer := p.tally.answering / time.Duration(p.tally.queries)
	if p.search.quickestAnswer == 0 || answer < p.search.quickestAnswer {
		p.search.quickestAnswer = answer
	}
	p.search.anyFaithful = p.search.anyFaithful || p.tally.fidelity() >= leastFidelity

	isServerBusy := float64(answer) >= slowdownOfABusyServer*float64(p.search.quickestAnswer)
	failedTooOften := float64(trial.Total.Failed()) > toleratedFailures*float64(trial.Total.Total())
	trial.SessionBound = !isServerBusy && !failedTooOften
	for _, condition := range p.options.Load.Objective {
		if holds, _ := condition.Check(&p.tally.served, trial.Elapsed); !holds {
			trial.SessionBound = false
		}
		if name := condition.Figure(); float64(p.tally.transactions) < result.SamplesNeeded(name) {
			run.Warn(warning.New(warning.ShortLog, name, "%s rests on %d transactions, where %.0f are needed; replay more of a log, or ask for a lower percentile",
				figure.Of(name).Title, p.tally.transactions, result.SamplesNeeded(name)))
		}
	}
}
