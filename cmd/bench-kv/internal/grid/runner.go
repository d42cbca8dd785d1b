package grid

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Runner makes the measurements of a plan.
type Runner struct {
	Plan     *Plan
	Setups   map[string]engine.Setup // by backend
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
	kept    map[storeKey]datadir.Kept

	// These are nil without --interleave.
	interleaver *load.Interleaver
	setAside    map[Configuration]*store // open, beside the one that is being worked on
}

// Results are what a grid has measured, even if it ended early.
type Results struct {
	Host         map[string]string
	Versions     map[string]string
	Measurements []Measurement
	Searches     []Search
	Warnings     []Warning
	Kept         []string // the folders that --keep has left
}

// A Warning says why a configuration's figures may be suspect.
type Warning struct {
	Configuration Configuration
	warning.Warning
}

func (r *Results) warn(configuration Configuration, warnings []warning.Warning) {
	for _, w := range warnings {
		r.Warnings = append(r.Warnings, Warning{configuration, w})
	}
}

// A Search is the outcome of --find-rate for one configuration.
type Search struct {
	Configuration Configuration
	Capacity      load.Capacity
}

// errStopped means that a signal or a failed output ended the grid. The
// producer tells which.
var errStopped = errors.New("stopped")

// Run makes the measurements, until the first fault.
func (r *Runner) Run() (*Results, error) {
	r.describeMachine()
	r.kept = map[storeKey]datadir.Kept{}
	if turn := r.Plan.config.Interleave; turn > 0 {
		r.interleaver = load.NewInterleaver(r.Producer, turn)
		r.setAside = map[Configuration]*store{}
	}
	err := r.checkKeptStores()
	if err == nil {
		err = r.runRounds()
	}
	r.Progress.clear()
	if r.interleaver != nil && r.interleaver.Remark() != "" {
		r.Progress.say(r.interleaver.Remark())
	}
	if errors.Is(err, errStopped) {
		return &r.results, nil // closing a store can take long, and its folder goes anyway
	}
	return &r.results, errors.Join(err, r.closeStores())
}

// runRounds asks the plan for one round after another.
func (r *Runner) runRounds() error {
	if referee := r.Plan.Referee; referee != nil {
		r.Producer.SetReferee(referee)
	}
	r.Producer.ShowProgress(r.Plan.agenda())
	var results plan.Results
	begun := 0
	for tasks := r.Plan.nextRound(results); tasks != nil; tasks = r.Plan.nextRound(results) {
		for i := range tasks {
			begun++
			tasks[i].position = r.Plan.position(begun)
			tasks[i].moreFollow = begun < r.Plan.layout.Size()
		}
		round, err := r.runRound(tasks)
		if err != nil {
			return err
		}
		var runs []*result.Run
		for _, measured := range round {
			runs = append(runs, result.NewRun(measured.Header, measured.Outcome, &measured.Total, measured.Elapsed))
		}
		results = append(results, runs)
	}
	return nil
}

// runRound makes a round's measurements, or else its searches, which return none.
func (r *Runner) runRound(tasks []task) ([]*load.Result, error) {
	if r.interleaver != nil {
		return r.interleave(tasks)
	}
	var round []*load.Result
	for _, t := range tasks {
		r.Progress.begin(t.position)
		if r.Plan.config.Load.Objective != nil {
			if err := r.search(t); err != nil {
				return nil, err
			}
			continue
		}
		measured, err := r.measure(t)
		if err != nil {
			return nil, err
		}
		round = append(round, measured)
	}
	return round, nil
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

func (r *Runner) setup(t task) engine.Setup { return r.Setups[t.store.backend] }

// measure gets a store, warms it up, and makes one measurement.
func (r *Runner) measure(t task) (*load.Result, error) {
	if err := r.readyStore(&t); err != nil {
		return nil, err
	}
	defer func() { r.store.uses[t.seed]++ }()
	return r.runPhase(t, stream.PhaseRun, t.Threads)
}

// readyStore does all that comes before a measurement.
func (r *Runner) readyStore(t *task) error {
	if r.Producer.Context().Err() != nil {
		return errStopped
	} else if err := r.supplyStore(t); err != nil {
		return err
	}
	if t.warmUp {
		if _, err := r.runPhase(*t, stream.PhaseWarmup, t.Threads); err != nil {
			return err
		}
		t.beganInDebt = t.beganInDebt && engine.Busy(r.store.Store)
	}
	// The kernel counts a page as it turns dirty. An engine without a memtable
	// overwrites pages, and would seem to write nothing while they are still dirty.
	if r.store.folder != "" && r.store.setup.MemtableSize == 0 {
		if err := r.store.await(r.Producer.Context(), func() error { return datadir.Sync(r.store.folder) }); err != nil {
			return r.unable("sync", *t, err)
		}
	}
	return nil
}

// search finds the highest rate at which a configuration meets the objective.
func (r *Runner) search(t task) (err error) {
	labels := t.labels
	configuration := t.Configuration
	configuration.Rate = 0
	capacity := r.Producer.FindRate(t.Rate, func(trial load.Trial) (result *load.Result) {
		if !r.Plan.config.Settle { // A store that has settled has recovered.
			load.Pause(r.Producer.Context(), trial.CoolDown)
		}
		t.Trial = trial.Number
		t.Rate = trial.Rate
		t.minDuration = trial.MinDuration
		t.labels = plan.TrialLabels(labels, trial.Number, trial.Rate)
		result, err = r.measure(t)
		return result
	}, func(line string) { r.Progress.say(fmt.Sprintf("%s: %s", configuration, line)) })
	r.results.Searches = append(r.results.Searches, Search{configuration, capacity})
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
