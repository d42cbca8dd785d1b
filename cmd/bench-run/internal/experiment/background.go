package experiment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A background is a second work, whose load lasts as long as each warm-up and
// measurement. It is a run of its own in the stream, in a phase that readers
// count only if they are asked to. The methods do nothing on nil.
type background struct {
	*options.Background
	work Work
	// foregroundVariables counts those that an environment has before the varied ones.
	foregroundVariables int
	table               report.Table
}

// SetBackground gives the experiment the work of --background.
func (e *Experiment) SetBackground(work Work) {
	e.background = &background{Background: e.options.Background, work: work, foregroundVariables: len(e.options.Variables)}
}

// database returns the background's view of one that the main work has not seen
// yet. It has the same server settings, but its own variables and protocol.
func (b *background) database(db *Database) *Database {
	own := *db
	own.Variables = slices.Concat(b.Options.Variables, db.Variables[b.foregroundVariables:])
	own.Protocol = b.Options.Mode
	return &own
}

func backgroundError(err error) error {
	if err == nil {
		return nil
	}
	return asFailure(fmt.Errorf("in the background: %w", err))
}

func (b *background) check(ctx context.Context, db *Database, conn *pgconn.PgConn) error {
	if b == nil {
		return nil
	}
	return backgroundError(b.work.Check(ctx, b.database(db), conn))
}

// openClients returns the clients of the main work, and those of the background or nil.
func (e *Experiment) openClients(ctx context.Context, db *Database, conn *pgconn.PgConn) (main, beside Clients, err error) {
	if b := e.background; b != nil {
		if beside, err = b.work.Open(ctx, b.database(db), conn); err != nil {
			return nil, nil, backgroundError(err)
		}
	}
	if main, err = e.work.Open(ctx, db, conn); err != nil {
		closeBackground(beside)
		return nil, nil, err
	}
	return main, beside, nil
}

// closeBackground closes its clients, if there are any.
func closeBackground(clients Clients) {
	if clients != nil {
		_ = clients.Close() // They write no log, so nothing can be lost.
	}
}

// A backgroundLoad is the background of one phase of one run.
type backgroundLoad struct {
	*background
	load Load
	spec load.Spec

	run      *load.Run
	ended    chan struct{}
	result   *load.Result // once it has ended
	findings Findings     // likewise
}

// connectBackground connects the run's background, and notes it among the main
// load's settings. It returns nil if the run has none.
func (r *Run) connectBackground(ctx context.Context, main Demand, mainSpec *load.Spec) (*backgroundLoad, error) {
	clients := r.order.Values.BackgroundClients
	if clients == 0 {
		return nil, nil
	}
	b := &backgroundLoad{background: r.experiment.background, ended: make(chan struct{})}
	// With the same seed, it would fetch the very rows that the main load reads.
	demand := Demand{Phase: stream.PhaseBackground, Clients: clients, Rate: b.Rate, Seed: plan.Seed(main.Seed, math.MaxInt32)}
	if main.Phase == stream.PhaseWarmup {
		demand.Phase = stream.PhaseWarmup
	}
	var err error
	if b.load, err = r.setup.background.Connect(ctx, demand); err != nil {
		return nil, backgroundError(err)
	}
	b.spec = r.completeSpec(b.load.Spec(), demand, b.labels(mainSpec.Labels, clients))
	b.spec.Fold = true
	b.spec.Finish = func(run *load.Run, result *load.Result) { b.findings = b.load.Finish(ctx, run, result) }
	if r.experiment.producer.Streaming() {
		delete(b.spec.Settings, "duration") // It has none of its own.
		mainSpec.Settings["background"] = b.Describe(clients)
		mainSpec.Settings["background_hash"] = b.work.Digest()
	}
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), mainSpec.Workers+b.spec.Workers+1))
	return b, nil
}

// labels describe the background's own load, and keep the main load's under other names.
func (b *background) labels(foreground map[string]string, clients int) map[string]string {
	labels := maps.Clone(foreground)
	if b.Sweep() != nil {
		delete(labels, options.BackgroundLabel) // Its clients say the same.
	}
	for _, name := range []string{"clients", result.RateLabel} {
		if value, has := labels[name]; has {
			labels["foreground_"+name] = value
			delete(labels, name)
		}
	}
	labels["clients"] = strconv.Itoa(clients)
	if b.Rate > 0 {
		labels[result.RateLabel] = b.RateText()
	}
	return labels
}

// start returns once the load is on. It has the main run stop it before anything
// else is done at the end, and returns the function that drives that run.
func (b *backgroundLoad) start(producer *load.Producer, main *load.Spec, drive func(*load.Worker) error) func(*load.Worker) error {
	if b == nil {
		return drive
	}
	started := make(chan *load.Run)
	beside := producer.Beside()
	go func() {
		defer close(b.ended)
		b.result = beside.Run(b.spec, func(worker *load.Worker) error {
			if worker.Index == 0 {
				started <- worker.Run
			}
			return b.load.Drive(worker)
		})
	}()
	b.run = <-started

	finish := main.Finish
	main.Finish = func(run *load.Run, result *load.Result) {
		b.stop(run, result)
		finish(run, result)
	}
	return func(worker *load.Worker) error {
		// Only a failure ends the background first. The main run is then of no use.
		defer context.AfterFunc(b.run.Context(), worker.Stop)()
		return drive(worker)
	}
}

// stop ends the background, and tells the main run what was wrong with it.
func (b *backgroundLoad) stop(main *load.Run, measured *load.Result) {
	b.run.Stop()
	<-b.ended
	if b.spec.Phase == stream.PhaseBackground {
		b.table.Add(b.result, b.findings.Failures)
	}
	if b.failure() != nil {
		measured.Outcome = stream.Aborted
		main.Event(stream.EventClientAborted, "a client of the background aborted", 0)
		return
	}
	for _, w := range b.warnings() {
		main.Warn(w)
	}
}

// toleratedFailures is the share of a background's transactions that may fail
// without a warning. A few conflicts are part of a real load.
const toleratedFailures = 0.05

// warnings say why a background that has ended was not the load that was asked for.
func (b *backgroundLoad) warnings() []warning.Warning {
	const (
		subject     = string(stream.PhaseBackground)
		consequence = ", so the server did not have the load that was asked for"
	)
	var warnings []warning.Warning
	switch total := &b.result.Total; {
	case total.OK() == 0 && total.Failed() > 0:
		warnings = append(warnings, warning.New(warning.NothingSucceeded, subject, "every transaction of the background failed"+consequence))
	case float64(total.Failed()) > toleratedFailures*float64(total.Total()):
		warnings = append(warnings, warning.New(warning.BackgroundFailed, subject,
			"%d of the background's %d transactions failed"+consequence, total.Failed(), total.Total()))
	default:
		// A rare script may be the heavy one.
		for i, name := range b.spec.Names {
			if script := &b.result.Names[i]; script.OK() == 0 && script.Failed() > 0 {
				warnings = append(warnings, warning.New(warning.BackgroundFailed, name,
					"script %s of the background always failed"+consequence, result.Quote(name)))
			}
		}
	}
	if b.result.MissedRate() {
		warnings = append(warnings, warning.New(warning.BackgroundBehind, subject,
			"the background did not keep up its rate of %s transactions a second, so the server had less load than was asked for; "+
				"lower that rate, or give it more clients", b.RateText()))
	}
	return warnings
}

// failure returns the error with which a background that has ended ends the experiment, or nil.
func (b *backgroundLoad) failure() error {
	switch {
	case b == nil:
		return nil
	case b.findings.FailedAssertion != nil:
		return backgroundError(&cli.Error{Status: cli.ExitFailed, Err: b.findings.FailedAssertion})
	case b.result.Err != nil:
		return backgroundError(&cli.Error{Status: cli.ExitIncomplete, Err: b.result.Err})
	case b.result.Outcome == stream.Aborted:
		return backgroundError(&cli.Error{Status: cli.ExitIncomplete, Err: errors.New("a client aborted, so the run was stopped")})
	}
	return nil
}

// reportBackground prints the table of its runs, below all that is about the main load.
func (e *Experiment) reportBackground() {
	if b := e.background; b != nil && b.table.String() != "" {
		e.producer.Print("in the background, " + result.Quote(b.Workload) + ":\n")
		e.printTable(&b.table)
	}
}
