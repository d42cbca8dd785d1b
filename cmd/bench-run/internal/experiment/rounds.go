package experiment

import (
	"context"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/internal/autorepeat"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A progress is how far an experiment has come in its plan.
type progress struct {
	plan  plan.Plan[Configuration]
	table report.Table

	finished plan.Results
	round    plan.Round[Configuration]
	runs     []*result.Run // of that round, so far
	hasRound bool          // false once the plan has ended
}

func newProgress(p plan.Plan[Configuration]) *progress {
	first, hasRound := p.Next(nil)
	return &progress{plan: p, round: first, hasRound: hasRound}
}

// record is the [recorder] of the plan's runs. With the last result of a round
// it asks the plan for the next.
func (p *progress) record(measured *load.Result, findings Findings) (moreFollow bool) {
	p.runs = append(p.runs, p.table.Add(measured, findings.Failures))
	if len(p.runs) == len(p.round.Repeats) {
		p.finished = append(p.finished, p.runs)
		p.runs = nil
		p.round, p.hasRound = p.plan.Next(p.finished)
	}
	return p.hasRound
}

// runRounds makes the rounds of a plan, which may be a single run.
func (e *Experiment) runRounds(ctx context.Context, p plan.Plan[Configuration]) error {
	referee, err := e.newReferee(p)
	if err != nil {
		return err
	}
	defer e.printConclusion(referee)
	if e.interleaver != nil {
		defer e.printTurnsRemark()
	}
	e.showProgress(p, referee)
	progress := newProgress(p)
	if e.options.Sweeping() {
		e.announce(p, referee)
		defer e.printTable(&progress.table)
	}
	for progress.hasRound && !referee.IsOver() {
		if err := e.runRound(ctx, progress.round, progress.record); err != nil {
			return err
		}
	}
	return nil
}

// runRound makes a round's runs, one after another or in turns.
func (e *Experiment) runRound(ctx context.Context, round plan.Round[Configuration], record recorder) error {
	if e.interleaver != nil {
		return e.interleaveRound(ctx, round, record)
	}
	for _, repeat := range round.Repeats {
		if _, err := e.makeRun(ctx, order{Repeat: repeat, seed: round.Seed}, record); err != nil {
			return err
		}
	}
	return nil
}

// announce says how much work lies ahead.
func (e *Experiment) announce(p plan.Plan[Configuration], referee *autorepeat.Referee) {
	o := e.options
	if referee != nil {
		e.env.Infof("%s", referee.Announce(o.Duration))
		return
	}
	announcement := p.Announce(o.Duration, o.Load.Warmup)
	if o.Copy && o.Duration > 0 {
		announcement += " and the time of copying"
	}
	if o.BeforeEach != "" && o.Duration > 0 {
		announcement += " and the time of --before-each"
	}
	e.env.Infof("%s", announcement)
}
