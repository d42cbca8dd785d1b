package experiment

import (
	"cmp"
	"context"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A TurnTaker is a Load that must do something before each of its turns in an interleaved round.
type TurnTaker interface {
	BeforeTurn()
}

// interleaveRound opens all the runs of a round, and measures them in turns.
func (e *Experiment) interleaveRound(ctx context.Context, round plan.Round[Configuration], record recorder) (err error) {
	var phases []*phase
	writes := writeWatch{}
	for _, repeat := range round.Repeats {
		run, openErr := e.openRun(ctx, order{Repeat: repeat, seed: round.Seed})
		if openErr != nil {
			return hintAtOpenRuns(openErr, len(phases))
		}
		defer func() { err = cmp.Or(err, run.close(ctx)) }()
		// A connection for the count comes first, in case the clients take the last.
		writes.begin(ctx, run)
		measurement, connectErr := run.connect(ctx, run.measuredDemand(), run.order.Labels, record)
		if connectErr != nil {
			return hintAtOpenRuns(connectErr, len(phases))
		}
		phases = append(phases, measurement)
	}

	var contenders []load.Contender
	for _, p := range phases {
		contenders = append(contenders, p.contender(ctx, writes))
	}
	e.tally.anyRunStarted = true
	for i, measured := range e.interleaver.Run(contenders) {
		p := phases[i]
		runErr := p.report(measured)
		if runErr == nil {
			runErr = p.run.judge(measured, p.findings)
		}
		err = cmp.Or(err, runErr)
	}
	return err
}

// hintAtOpenRuns explains a failure that may come from the sessions of the runs that are open.
func hintAtOpenRuns(err error, open int) error {
	if open == 0 {
		return err
	}
	failure := asFailure(err)
	if failure.Hint == "" && failure.Status != cli.ExitFailed {
		failure.Hint = "With --interleave, the sessions of all configurations are open at once."
	}
	return failure
}

// contender returns the phase as one that takes turns.
func (p *phase) contender(ctx context.Context, writes writeWatch) load.Contender {
	contender := load.Contender{Spec: p.spec, Work: p.load.Drive}
	if taker, has := p.load.(TurnTaker); has {
		contender.BeforeTurn = taker.BeforeTurn
	}
	contender.Spec.Finish = func(run *load.Run, result *load.Result) {
		p.spec.Finish(run, result)
		result.Details.PutOffWork = writes.found(ctx, p.run, result)
	}
	return contender
}

// A writeWatch finds out whether runs write, and so leave the server work that
// falls outside their turns. It has the count of each run's server from before the
// round, if that could be read. The text of a query does not show what its functions do.
type writeWatch map[*Run]int64

func (w writeWatch) begin(ctx context.Context, run *Run) {
	if count, err := server.CountWriters(ctx, run.setup.database.ForSetup); err == nil {
		w[run] = count
	}
}

// found reports whether a run has written, or cannot be told from one that has.
func (w writeWatch) found(ctx context.Context, run *Run, result *load.Result) bool {
	if slices.ContainsFunc(result.Details.Work, func(work stream.Work) bool { return work.Write && work.Calls > 0 }) {
		return true
	}
	before, isKnown := w[run]
	if !isKnown {
		return false // A server that only speaks the protocol is judged by the text alone.
	}
	after, err := server.CountWriters(ctx, run.setup.database.ForSetup)
	return mayHaveWritten(result, after-before, err)
}

// mayHaveWritten judges a run by the transaction ids that its server gave out
// meanwhile. countErr says why those could not be counted at its end.
func mayHaveWritten(result *load.Result, writers int64, countErr error) bool {
	if countErr != nil {
		return result.Outcome == stream.Complete // An interruption fails the count too, and is no sign of writes.
	}
	// Setting up a run takes a few transaction ids, and so does autovacuum.
	const (
		fewest     = 10
		leastShare = 0.001
	)
	transactions := result.Total.Total()
	return writers >= min(fewest, max(transactions, 1)) && float64(writers) >= leastShare*float64(transactions)
}

// printTurnsRemark says if the turns were longer than was asked for.
func (e *Experiment) printTurnsRemark() {
	if remark := e.interleaver.Remark(); remark != "" {
		e.producer.Print(remark + "\n")
	}
}
