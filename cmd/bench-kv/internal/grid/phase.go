package grid

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/internal/scripthash"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	// grace is how long a unit may go on after the run's time is up.
	grace = 10 * time.Second
	// patience is how long a stopped run waits for a thread. Lua cannot be
	// interrupted without slowing all of it down, so one that is in an endless
	// loop is left behind.
	patience = time.Second
)

// A phase is one run of the stream.
type phase struct {
	*Runner
	task    task
	store   *store // The Runner's may be another by the time that the phase ends.
	kind    stream.Phase
	spec    load.Spec
	threads []*workload.Thread // this shard's
	total   int                // of all shards' threads
	first   int                // the number of this shard's first thread among those
	overran atomic.Bool

	background *background // nil without one
	meter      *meter
	trialWatch *trialWatch       // nil unless it is a trial of a search
	warnings   []warning.Warning // about the figures that a measurement lacks
	storeErr   error             // of the work on the store after the threads have ended
}

// runPhase returns an error unless the phase was completed.
func (r *Runner) runPhase(t task, kind stream.Phase, threads int) (*load.Result, error) {
	p, err := r.newPhase(t, kind, threads)
	if err != nil {
		return nil, err
	}
	if kind != stream.PhaseLoad { // what happens until an agreed start is no part of the run
		const lead = 50 * time.Millisecond
		load.Pause(r.Producer.Context(), time.Until(r.Plan.config.Load.StartAt.Add(-lead)))
	}
	p.meter = r.startMeter()
	if t.Trial > 0 && kind == stream.PhaseRun {
		p.trialWatch = watchTrial(r.store, r.Plan.config.Load.Objective, &p.spec)
	}
	p.background.start(r.Producer, p.allThreads())
	result := r.Producer.Run(p.spec, p.work)
	return result, p.conclude(result)
}

// newPhase returns a phase on the current store, with its threads ready.
func (r *Runner) newPhase(t task, kind stream.Phase, threads int) (*phase, error) {
	p := &phase{Runner: r, task: t, store: r.store, kind: kind, total: threads}
	if err := await(r.Producer.Context(), p.prepare); r.Producer.Context().Err() != nil {
		return nil, errStopped
	} else if err != nil {
		return nil, p.wrapError(err)
	}
	return p, nil
}

// conclude takes in the phase's result, and returns an error unless it was completed.
func (p *phase) conclude(result *load.Result) error {
	if p.kind != stream.PhaseLoad {
		p.store.passes++
	}
	if p.task.Trial == 0 { // a search overloads on purpose, and judges for itself
		p.results.warn(p.task.Configuration, result.Warnings)
	}
	return p.verdict(result)
}

func (p *phase) prepare() error {
	c := p.Plan.config
	count := p.total
	if p.kind != stream.PhaseLoad { // each shard loads all of its own store
		p.first, count = c.Load.Share(p.total)
	}
	for i := range count {
		thread, err := p.task.workload.NewThread(p.store.Store, p.params(p.first+i, p.total))
		if err != nil {
			return err
		}
		p.threads = append(p.threads, thread)
	}
	p.spec = load.Spec{
		Phase: p.kind, Labels: p.task.labels, Settings: p.settings(), Versions: p.versions(), Host: p.results.Host,
		Names: []string{p.task.Workload}, Steps: workload.Steps(), Workers: count,
		Fold: p.kind == stream.PhaseLoad, Patience: patience, Finish: p.finish,
		MoreFollow: p.kind != stream.PhaseRun || p.task.moreFollow, Fingerprint: p.fingerprint(),
	}
	if p.kind != stream.PhaseLoad {
		p.spec.Rate = p.task.Rate * float64(count) / float64(p.total)
		p.spec.Duration = max(c.Duration, p.task.minDuration)
	}
	if p.kind == stream.PhaseRun && p.spec.Duration == 0 {
		p.spec.Transactions = int64(c.Ops) * int64(count) / int64(p.total)
	}
	p.spec.NeverRests = true
	if p.kind == stream.PhaseWarmup {
		p.spec.Duration = c.Load.Warmup
	}
	if !p.takesTurns() { // Their counters would go on during the other turns.
		p.addProbes()
	}
	if p.kind != stream.PhaseLoad && p.task.background != nil {
		return p.prepareBackground()
	}
	return nil
}

// fingerprint sums up what the shards of a run must be given alike.
func (p *phase) fingerprint() *stream.Fingerprint {
	c := p.Plan.config
	scripts := map[string]string{}
	scripthash.Record(scripts, "foreground", p.task.workload.Source)
	background := ""
	if b := p.task.background; b != nil {
		scripthash.Record(scripts, "background", b.workload.Source)
		background = b.asBackground()
	}
	variables := map[string]string{}
	for name, value := range p.task.fields {
		variables[name] = cli.HideSecret(name, value.String())
	}
	options := c.Settings()
	delete(options, "seed")
	return &stream.Fingerprint{
		Scripts:   load.Digest(scripts),
		Variables: load.Digest(variables),
		Targets:   load.Digest(p.task.Engine, p.task.Varied),
		Load:      load.Digest(options, p.total, p.task.Rate, c.Load.Shape, background),
	}
}

func (p *phase) params(thread, threads int) workload.Params {
	fields := maps.Clone(p.task.fields)
	fields["seed"] = workload.Number(p.store.seed) // a run may work out from it what the load wrote
	return workload.Params{Phase: p.kind, Thread: thread, Threads: threads, Seed: p.task.seed,
		Turn: p.store.uses[p.task.seed], Pass: p.store.passes, Fields: fields, Admit: p.store.admit, Stalled: p.store.slowWrite}
}

// allThreads counts the background's too.
func (p *phase) allThreads() int {
	if p.background == nil {
		return len(p.threads)
	}
	return len(p.threads) + len(p.background.threads)
}

func (p *phase) settings() map[string]string {
	c := p.Plan.config
	settings := c.Settings()
	settings["seed"] = strconv.Itoa(p.task.seed)
	settings["items"] = p.task.fields["items"].String()
	settings["users"] = p.task.fields["users"].String()
	scripthash.Record(settings, p.task.Workload, p.task.workload.Source)
	for name := range c.Defines {
		settings["define."+name] = cli.HideSecret(name, p.task.fields[name].String())
	}
	for key, value := range p.store.setup.Settings {
		settings[p.task.backend.Driver.Name+"."+key] = value
	}
	for topic, caveat := range p.store.setup.Caveats {
		settings[p.task.backend.Driver.Name+".differs."+topic] = caveat
	}
	if original := p.task.original; original != nil {
		settings["from"] = filepath.Base(original.Path)
	}
	if b := p.task.background; b != nil && p.kind != stream.PhaseLoad {
		settings["background"] = b.asBackground()
		if b.Workload != p.task.Workload {
			scripthash.Record(settings, b.Workload, b.workload.Source)
		}
	}
	settings["batch"] = p.task.fields["batch"].String()
	if p.task.Param != "" {
		settings["sweep"] = p.task.Param
	}
	if p.kind == stream.PhaseLoad {
		settings["seed_threads"] = strconv.Itoa(p.total)
	}
	return settings
}

// versions leaves out those of the other engines.
func (p *phase) versions() map[string]string {
	versions := maps.Clone(p.results.Versions)
	maps.DeleteFunc(versions, func(name, _ string) bool {
		_, err := engine.Lookup(name)
		return err == nil && name != p.task.backend.Driver.Name
	})
	return versions
}

func (p *phase) work(worker *load.Worker) error {
	if worker.Index == 0 {
		p.store.attach(worker.Run)
		go p.supervise(p.store.healthy, worker.Run)
	}
	thread := p.threads[worker.Index]
	if p.kind == stream.PhaseLoad {
		return thread.Load(worker)
	}
	budget := workload.Budget{Units: math.MaxInt, Until: p.spec.Duration}
	budget.Yield = p.task.backend.Driver.CallsC && p.allThreads() <= runtime.GOMAXPROCS(0)
	if budget.Until == 0 {
		_, budget.Units = load.Split(p.Plan.config.Ops, p.total, p.first+worker.Index)
	}
	return thread.Run(worker, budget)
}

// supervise aborts the run if the engine or the background fails, or a unit outlasts the grace.
func (p *phase) supervise(healthy context.Context, run *load.Run) {
	for failed := false; !failed; {
		var overdue <-chan time.Time
		if p.spec.Duration > 0 {
			overdue = time.After(p.spec.Duration + grace - run.Now())
		}
		select {
		case <-run.Context().Done():
			return
		case <-healthy.Done():
			failed = true
		case <-p.background.failed():
			failed = true
		case <-overdue:
			// The clock of a run that takes turns falls behind the timer's.
			failed = run.Now() >= p.spec.Duration+grace
			p.overran.Store(failed)
		}
	}
	run.Abort()
	run.Stop()
}

// fault returns what aborted the run, or nil.
func (p *phase) fault(result *load.Result) error {
	switch cause := context.Cause(p.store.healthy); {
	case cause != nil:
		return &workload.EngineError{Err: fmt.Errorf("the engine failed: %w", cause)}
	case result.Err != nil:
		return result.Err
	case p.overran.Load():
		return errOverran
	case p.storeErr != nil && !errors.Is(p.storeErr, errStopped):
		return &workload.EngineError{Err: fmt.Errorf("the engine failed: %w", p.storeErr)}
	}
	return p.background.fault()
}

var errOverran = fmt.Errorf("a unit was still running %s after the end; is there an endless loop, or has the engine stalled?", grace)

func (p *phase) verdict(result *load.Result) error {
	if fault := p.fault(result); fault != nil {
		return p.wrapError(fault)
	} else if result.Outcome != stream.Complete {
		return errStopped
	}
	return nil
}

// wrapError says in which phase and configuration an error arose.
func (p *phase) wrapError(err error) error {
	return &cli.Error{Status: cli.ExitIncomplete, Err: err, Detail: fmt.Sprintf("in the %s phase of %s", p.kind, p.task.Configuration)}
}
