package experiment

import (
	"context"
	"fmt"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// searchEach finds the capacity of one configuration after another. A search
// without an answer decides the exit status, but does not stop the others.
func (e *Experiment) searchEach(ctx context.Context, p plan.Plan[Configuration]) error {
	round, _ := p.Next(nil) // Searches are not repeated, so this is the only one.
	e.showProgress(p, nil)
	count := len(round.Repeats)
	status := cli.ExitOK
	for i, repeat := range round.Repeats {
		if count > 1 {
			e.producer.Print(fmt.Sprintf("search %d of %d: %s\n", i+1, count, Describe(repeat.Labels)))
		}
		capacity, err := e.search(ctx, order{Repeat: repeat, seed: round.Seed}, i < count-1)
		if err != nil {
			return err
		}
		if status == cli.ExitOK {
			status = exitStatus(capacity)
		}
	}
	if status != cli.ExitOK {
		return &cli.Error{Status: status} // The answers have been printed.
	}
	return nil
}

func exitStatus(capacity load.Capacity) int {
	switch {
	case capacity.Unfinished:
		return cli.ExitIncomplete
	case capacity.Rate == 0:
		return cli.ExitFailed
	default:
		return cli.ExitOK
	}
}

// search makes trials that differ from base in their rate or speed, and prints the answer.
func (e *Experiment) search(ctx context.Context, base order, moreSearches bool) (load.Capacity, error) {
	var table report.Table
	record := func(measured *load.Result, findings Findings) bool {
		table.Add(measured, findings.Failures)
		return moreSearches // The producer knows whether this search has more trials.
	}
	var err error
	makeTrial := func(trial load.Trial) *load.Result {
		if !load.Pause(ctx, trial.CoolDown) {
			return nil
		}
		order := base
		order.Labels = plan.TrialLabels(base.Labels, trial.Number, trial.Rate)
		order.Values.Rate = trial.Rate
		order.minDuration = trial.MinDuration
		if replay := e.options.Replay; replay != nil {
			order.Values.Speed = options.Speed(trial.Rate)
			order.Values.Rate = load.RateAtSpeed(replay.LoggedRate(), trial.Rate)
			order.Labels = plan.TrialLabels(base.Labels, trial.Number, order.Values.Rate)
			order.Labels[result.SpeedLabel] = order.Values.Speed.String()
		}
		var measured *load.Result
		if measured, err = e.makeRun(ctx, order, record); err != nil {
			return nil
		}
		return measured
	}
	tell := func(line string) { e.env.Printf("%s\n", line) }
	var capacity load.Capacity
	if replay := e.options.Replay; replay != nil {
		capacity = e.producer.FindSpeed(replay.LoggedRate(), float64(base.Values.Speed), makeTrial, tell)
	} else {
		capacity = e.producer.FindRate(base.Values.Rate, makeTrial, tell)
	}
	if e.tally.anyRunStarted {
		e.printTable(&table)
		e.producer.Print(capacity.String() + "\n")
	}
	return capacity, err
}
