// Package experiment takes bench-run through its runs.
//
// An [Experiment] lives as long as the invocation, and a [Target] stands for
// one database in all of it. The experiment asks its plan for one round at a
// time. For each configuration of the round it opens a [Run], measures it and
// closes it. What belongs to one run is a field of that run, so several may be
// open at once.
//
// The package knows nothing of what the clients send. That is the [Work].
package experiment

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/dbcopy"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Persona is how an experiment speaks of the program.
type Persona struct {
	Name    string
	Version string
	// ListsFailures adds a line for each reason why transactions failed.
	ListsFailures bool
	// ShowsProgress keeps a line up to date on a terminal.
	ShowsProgress bool
	// UTF8 makes that the client encoding by default, instead of the database's.
	UTF8 bool
	// SetupError words a failure to connect before a run.
	SetupError func(err error) error
}

// An Experiment is one invocation of bench-run, whether it makes one run or many.
type Experiment struct {
	env      *cli.Env
	persona  Persona
	options  *options.Options
	producer *load.Producer
	work     Work
	targets  []*Target

	// hostFacts describes this machine. It is nil if no stream is written.
	hostFacts func() map[string]string
	// background is nil without --background.
	background *background
	// fingerprint is nil without shards.
	fingerprint *stream.Fingerprint
	// meetings is nil unless there are shards that wait for each other.
	meetings *server.Meetings
	// sharedSetup serves all runs if they differ only in their load. It is nil
	// until the first is opened, and if each run has a set-up of its own.
	sharedSetup *setup
	// interleaver is nil unless the runs of a round take turns.
	interleaver *load.Interleaver
	// copiesOpened counts the set-ups that have had a copy.
	copiesOpened int
	// verifications has what --verify found, by the name of each side.
	verifications map[string]*stream.Verification

	tally tally
}

// A tally is what the runs so far mean for the end of the experiment.
type tally struct {
	anyRunStarted   bool
	checksPassed    int
	latestCheck     *server.Verdict // nil unless the latest run was checked
	failedAssertion error           // the first
}

func (t *tally) add(findings Findings) {
	t.latestCheck = findings.Check
	if findings.Check != nil && !findings.violated() {
		t.checksPassed++
	}
	if t.failedAssertion == nil {
		t.failedAssertion = findings.FailedAssertion
	}
}

// New returns an experiment that writes its runs to the producer.
func New(env *cli.Env, persona Persona, o *options.Options, producer *load.Producer, work Work) (*Experiment, error) {
	targets, err := newTargets(env, persona, o)
	if err != nil {
		return nil, persona.SetupError(err)
	}
	e := &Experiment{env: env, persona: persona, options: o, producer: producer, work: work, targets: targets}
	if producer.Streaming() {
		// Naming the distribution can mean running a script, so that is done while the first run is set up.
		e.hostFacts = sync.OnceValue(probe.HostFacts)
		go e.hostFacts()
	}
	if o.Load.Shard.Count > 0 {
		e.fingerprint = fingerprint(o, work)
	}
	if o.Interleave > 0 {
		e.interleaver = load.NewInterleaver(producer, o.Interleave)
	}
	if o.Meeting() {
		e.meetings = &server.Meetings{Env: env, RunID: o.Load.RunID, Shard: o.Load.Shard, Patience: o.ShardWait, Fingerprint: *e.fingerprint}
	}
	return e, nil
}

// Perform makes the runs and reports them. It stops at the first that fails.
func (e *Experiment) Perform(ctx context.Context) error {
	p := newPlan(e.options, e.targets)
	if err := e.checkTargets(ctx, p.Configurations); err != nil {
		return err
	}
	if err := e.verify(ctx, p.Configurations); err != nil {
		return err
	}
	var err error
	if e.options.Load.Objective != nil {
		err = e.searchEach(ctx, p)
	} else {
		err = e.runRounds(ctx, p)
	}
	if e.sharedSetup != nil {
		if closeErr := e.sharedSetup.close(); err == nil {
			err = closeErr
		}
	}
	e.reportBackground()
	e.reportChecks()
	e.reportSamplingCost()
	return e.finalError(err)
}

// reportChecks says that --check found nothing wrong, if that is so.
func (e *Experiment) reportChecks() {
	latest := e.tally.latestCheck
	switch {
	case e.options.SetsUpEachRun() && e.tally.checksPassed > 0:
		e.producer.Print(fmt.Sprintf("check passed after %d of the runs\n", e.tally.checksPassed))
	case latest != nil && len(latest.Violations) == 0:
		// With one set-up for all runs, the latest check covers them all.
		e.producer.Print(latest.String() + "\n")
	}
}

// finalError returns how the experiment ends, given what stopped it, if
// anything. A wrong answer outranks an incomplete run.
func (e *Experiment) finalError(err error) error {
	if e.tally.failedAssertion == nil {
		return err
	}
	if err != nil && !cli.IsReported(err) {
		e.env.Errorf("%s", err)
	}
	return &cli.Error{Status: cli.ExitFailed, Err: e.tally.failedAssertion}
}

// startError returns the error for a run that could not start. After earlier
// runs, that leaves the experiment incomplete. A copy that failed keeps its status.
func (e *Experiment) startError(err error) error {
	if _, copyFailed := errors.AsType[dbcopy.Error](err); copyFailed || !e.tally.anyRunStarted {
		return err
	}
	failure := asFailure(err)
	failure.Status = cli.ExitIncomplete
	return failure
}

// asFailure returns an error with the text of err, and with the status, detail
// and hint of any [cli.Error] within it. The caller may change it.
func asFailure(err error) *cli.Error {
	var failure cli.Error
	if inner, ok := errors.AsType[*cli.Error](err); ok {
		failure = *inner
	}
	failure.Err = err
	return &failure
}
