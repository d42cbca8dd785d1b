package experiment

import (
	"context"
	"io"
	"maps"
	"time"

	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// An order says which run to make.
type order struct {
	plan.Repeat[Configuration]
	seed uint64
	// minDuration lengthens a trial that needs more samples.
	minDuration time.Duration
}

// A Run is one repeat of a configuration, from when its database has been set
// up and warmed up until it is closed.
type Run struct {
	experiment *Experiment
	order      order
	setup      *setup
	// moreFollow is set once the run has been measured, if the experiment goes on.
	moreFollow bool
	// completed is set once it has been measured without an error.
	completed bool
}

// A recorder takes the result of a measurement, and reports whether the plan
// has further runs. It is called before the run's #end line, which says so.
type recorder func(*load.Result, Findings) (moreFollow bool)

// makeRun opens a run, measures it and closes it.
func (e *Experiment) makeRun(ctx context.Context, order order, record recorder) (*load.Result, error) {
	run, err := e.openRun(ctx, order)
	if err != nil {
		return nil, err
	}
	measured, err := run.measure(ctx, record)
	if closeErr := run.close(ctx); err == nil {
		err = closeErr
	}
	return measured, err
}

// openRun does all that comes before a measurement. The caller must close the run.
func (e *Experiment) openRun(ctx context.Context, order order) (*Run, error) {
	run := &Run{experiment: e, order: order, setup: e.sharedSetup}
	if run.setup != nil {
		return run, nil // It was warmed up for the first run.
	}
	var err error
	if run.setup, err = e.openSetup(ctx, order.Values.Environment, order.Labels); err != nil {
		return nil, e.startError(err)
	}
	if !e.options.SetsUpEachRun() {
		e.sharedSetup = run.setup
	}
	if order.WarmUp {
		if err := run.warmUp(ctx); err != nil {
			_ = run.close(ctx) // The first failure is the one to tell.
			return nil, err
		}
	}
	return run, nil
}

// close gives up the run's set-up, unless that serves other runs too.
func (r *Run) close(ctx context.Context) error {
	e := r.experiment
	if r.setup == e.sharedSetup {
		return nil
	}
	db := r.setup.database
	defer db.release()
	if err := r.setup.disconnect(); err != nil {
		return err
	}
	if e.meetings != nil && (r.moreFollow || r.completed && db.IsCopy) {
		// The next set-up, or the copy's removal, would disturb the shards that are still measuring.
		if err := e.meetings.Gather(ctx, db.betweenSetups()); err != nil {
			return e.startError(err)
		}
	}
	return nil
}

func (r *Run) warmUp(ctx context.Context) error {
	e := r.experiment
	demand := r.demand(stream.PhaseWarmup)
	demand.Duration = e.options.Load.Warmup
	labels := maps.Clone(r.order.Labels)
	if r.setup == e.sharedSetup {
		// This warm-up serves all repeats and trials.
		delete(labels, result.RepeatLabel)
		delete(labels, result.TrialLabel)
	}
	warmed, _, err := r.runPhase(ctx, demand, labels, func(*load.Result, Findings) bool { return true })
	if err != nil {
		return err
	}
	if warmed.Outcome != stream.Complete {
		return cli.Errorf(cli.ExitIncomplete, "Run was aborted during the warm-up; nothing was measured.")
	}
	return nil
}

// measure makes the measurement. It returns an error if the experiment cannot go on.
func (r *Run) measure(ctx context.Context, record recorder) (*load.Result, error) {
	measured, findings, err := r.runPhase(ctx, r.measuredDemand(), r.order.Labels, record)
	if err != nil {
		return nil, err
	}
	if err := r.judge(measured, findings); err != nil {
		return nil, err
	}
	return measured, nil
}

// measuredDemand returns what the measurement asks of the clients.
func (r *Run) measuredDemand() Demand {
	o := r.experiment.options
	demand := r.demand(stream.PhaseRun)
	demand.Duration = max(o.Duration, r.order.minDuration)
	demand.Transactions = o.Transactions
	if o.Interleave > 0 {
		demand.Title = Describe(r.order.Labels)
	}
	return demand
}

// judge prints a measurement's warnings. It returns an error if the experiment cannot go on.
func (r *Run) judge(measured *load.Result, findings Findings) error {
	r.moreFollow = measured.MoreFollow
	r.printWarnings(measured.Warnings)
	if err := r.failure(findings); err != nil {
		return err
	}
	if measured.Outcome != stream.Complete {
		return cli.Errorf(cli.ExitIncomplete, "Run was aborted; the above results are incomplete.")
	}
	r.completed = true
	return nil
}

// demand returns what the run asks of its clients, but for a limit.
func (r *Run) demand(phase stream.Phase) Demand {
	return Demand{Phase: phase, Clients: r.order.Values.Clients, Rate: r.order.Values.Rate, Seed: r.order.seed}
}

// completeSpec adds what the experiment knows of a run to what its work does.
func (r *Run) completeSpec(spec load.Spec, demand Demand, labels map[string]string) load.Spec {
	spec.Phase = demand.Phase
	spec.Duration = demand.Duration
	spec.Labels = withoutSecrets(labels)
	spec.Clock = r.setup.clock
	spec.Fingerprint = r.experiment.fingerprint
	if r.experiment.producer.Streaming() {
		settings := r.settings(demand)
		maps.Copy(settings, spec.Settings)
		spec.Settings = settings
		spec.Host = r.experiment.hostFacts()
		spec.Versions = map[string]string{"server": r.setup.serverVersion}
	}
	return spec
}

func (r *Run) target() *Target { return r.order.Values.Target }

// failure returns the error with which a run's findings end the experiment, or nil.
func (r *Run) failure(findings Findings) error {
	if findings.violated() {
		return cli.Errorf(cli.ExitFailed, "%s%s", r.target().prefix(), findings.Check)
	}
	return findings.Err
}

func (r *Run) printWarnings(warnings []warning.Warning) {
	if r.experiment.producer.Console() == io.Discard {
		return // The stream's reader has left, so the tool ends quietly.
	}
	for _, w := range warnings {
		if w.Kind == warning.MissedRate {
			// In a sweep, the user must learn which configurations missed their rates.
			labels := maps.Clone(r.order.Labels)
			delete(labels, result.RepeatLabel)
			w.Subject = Describe(labels)
		}
		r.target().Warn(w)
		if w.Kind == warning.IdleWrite {
			r.addToSavedSummary(w)
		}
	}
}
