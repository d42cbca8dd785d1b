package grid

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Runner makes the measurements of a plan.
type Runner struct {
	Plan     *Plan
	Setups   map[string]engine.Setup
	Producer *load.Producer
	Dir      *datadir.Dir // nil if no engine is persistent
	Progress *Progress
	// Timeline, if set, gets every sample. Calls may overlap.
	Timeline func(Sample)
	// Outputs are the files that this process writes during a run. What they
	// gain is not the engine's writing.
	Outputs []*os.File

	results Results
	store   *store // the one that is open, or nil
}

// Results are what a grid has measured, even if it ended early.
type Results struct {
	Host         map[string]string
	Versions     map[string]string
	Measurements []Measurement
	Searches     []Search
	Warnings     []Warning
}

// A Warning says why a point's figures may be suspect.
type Warning struct {
	Point Point
	Text  string
}

func (r *Results) warn(point Point, texts []string) {
	for _, text := range texts {
		r.Warnings = append(r.Warnings, Warning{point, text})
	}
}

// A Search is the outcome of --find-rate for one point.
type Search struct {
	Point    Point
	Capacity load.Capacity
}

// errStopped means that a signal or a failed output ended the grid. The
// producer tells which.
var errStopped = errors.New("stopped")

// Run makes the measurements, until the first fault.
func (r *Runner) Run() (*Results, error) {
	r.describeMachine()
	var err error
	for i := 0; i < len(r.Plan.tasks) && err == nil; i++ {
		r.Progress.begin(i+1, len(r.Plan.tasks))
		if t := r.Plan.tasks[i]; r.Plan.config.Load.Objective != nil {
			err = r.search(t)
		} else {
			_, err = r.measure(t)
		}
	}
	r.Progress.clear()
	if errors.Is(err, errStopped) {
		return &r.results, nil // closing a store can take long, and its folder goes anyway
	}
	return &r.results, errors.Join(err, r.closeStore())
}

func (r *Runner) describeMachine() {
	probes := r.Plan.config.Probes
	if probes.System {
		if r.results.Host = probe.HostFacts(); r.Dir != nil {
			maps.Copy(r.results.Host, r.Dir.Facts())
		}
	}
	if probes.Build {
		r.results.Versions = map[string]string{"go": runtime.Version(), "gopher-lua": engine.ModuleVersion("github.com/yuin/gopher-lua")}
	}
}

// measure loads a store if need be, warms it up, and makes one measurement.
func (r *Runner) measure(t task) (*load.Result, error) {
	c := r.Plan.config
	if !c.SeedOnce || r.store == nil || r.store.key != t.store {
		if err := r.replaceStore(t); err != nil {
			return nil, err
		}
	}
	defer func() { r.store.uses[t.seed]++ }()
	if t.warmUp {
		if _, err := r.runPhase(t, stream.PhaseWarmup, t.Threads); err != nil {
			return nil, err
		}
	}
	return r.runPhase(t, stream.PhaseRun, t.Threads)
}

func (r *Runner) replaceStore(t task) error {
	if err := r.closeStore(); err != nil {
		return err
	} else if r.Producer.Context().Err() != nil {
		return errStopped
	}
	var err error
	if r.store, err = r.openStore(t); err != nil {
		status := cli.ExitIncomplete
		if len(r.results.Measurements) == 0 {
			status = cli.ExitUsage
		}
		return cli.Errorf(status, "could not open a %s store: %w", t.Engine, err)
	}
	if versioner, ok := r.store.Store.(engine.Versioner); ok && r.results.Versions != nil {
		r.results.Versions[t.Engine] = versioner.Version()
	}
	if !t.workload.HasLoad {
		return nil
	}
	c := r.Plan.config
	threads := c.SeedThreads
	if threads == 0 {
		if threads = t.Threads; c.SeedOnce {
			threads = slices.Max(c.Threads)
		}
	}
	_, err = r.runPhase(t, stream.PhaseLoad, threads)
	runtime.GC() // the measurement does not pay for the load's garbage
	return err
}

func (r *Runner) closeStore() error {
	if r.store == nil {
		return nil
	}
	s := r.store
	r.store = nil
	err := await(r.Producer.Context(), s.discard)
	if err != nil && r.Producer.Context().Err() == nil {
		return cli.Errorf(cli.ExitIncomplete, "could not close the %s store: %w", s.key.engine, err)
	}
	return nil
}

// search finds the highest rate at which a point meets the objective.
func (r *Runner) search(t task) (err error) {
	point, labels := t.Point, t.labels
	point.Rate = 0
	capacity := r.Producer.FindRate(t.Rate, func(trial load.Trial) (result *load.Result) {
		if r.Plan.config.SeedOnce { // a fresh store has nothing to recover from
			load.Pause(r.Producer.Context(), trial.CoolDown)
		}
		t.Trial, t.Rate, t.minDuration = trial.Number, trial.Rate, trial.MinDuration
		t.labels = plan.TrialLabels(labels, trial.Number, trial.Rate)
		result, err = r.measure(t)
		return result
	}, func(line string) { r.Progress.say(fmt.Sprintf("%s: %s", point, line)) })
	r.results.Searches = append(r.results.Searches, Search{point, capacity})
	return err
}

// Interruptible runs work that cannot be cancelled, such as the top level of a
// script. If ctx ends first, it leaves the work running and returns the cause.
func Interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := work()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// await is Interruptible for work without a result.
func await(ctx context.Context, work func() error) error {
	_, err := Interruptible(ctx, func() (struct{}, error) { return struct{}{}, work() })
	return err
}
