package workload

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Params say what a thread is for.
type Params struct {
	Phase           stream.Phase
	Thread, Threads int
	Seed            int
	Turn            int              // the measurements that the store has had with this seed
	Pass            int              // the warm-ups and runs that the store has had
	Fields          map[string]Value // the rest of ctx
	// Admit, if set, is told of the bytes that are written, about once for each
	// megabyte of all threads. Its error ends the run.
	Admit func(size int64) error
	// Stalled, if set, is told of each write that has just taken too long.
	Stalled func(length time.Duration)
	// Background makes Run call the script's background function, if it has one.
	Background bool
}

// A Thread runs one phase of a workload, once.
type Thread struct {
	params  Params
	state   *lua.State
	exports *glua.LTable // what the script returned
	ctx     *glua.LTable
	iter    int // the unit in progress, from 1; 0 in a load
	verbs   verbs
	metrics []threadMetric
}

// What a thread draws random numbers for.
const (
	forScript = iota
	forArrivals
	forValues
)

// NewThread runs the top level of the script in a new Lua state.
func (w *Workload) NewThread(store engine.Store, params Params) (*Thread, error) {
	t := &Thread{params: params, state: lua.NewState(w.output, filepath.Dir(w.Path))}
	t.state.Random = t.random(forScript)
	t.verbs.open(t.state, store)
	t.verbs.stalled = params.Stalled
	t.verbs.admit, t.verbs.admitEvery = params.Admit, int64(1<<20/max(params.Threads, 1))
	values := t.random(forValues)
	openGenerators(t.state, values.Uint64())
	t.openMetrics(&w.metricNames)
	exports, err := t.state.Run(w.chunk)
	if err != nil {
		return nil, err
	}
	var ok bool
	if t.exports, ok = exports.(*glua.LTable); !ok {
		return nil, fmt.Errorf("%s: a workload must end by returning a table, as in: return {run = function(ctx) ... end}", w.file)
	}
	t.ctx = t.newContext(w)
	return t, nil
}

// random returns a generator that no other turn, phase or purpose shares. That of
// the script in a first turn's run is what math.randomseed(seed + thread) gives.
func (t *Thread) random(purpose int64) (random lua.Random) {
	phase := map[stream.Phase]int64{stream.PhaseRun: 0, stream.PhaseLoad: 1, stream.PhaseWarmup: 2}[t.params.Phase]
	random.Seed(int64(t.params.Seed+t.params.Thread), int64(t.params.Turn)<<16|purpose<<8|phase)
	return random
}

// Usage is what threads have done that the recorded samples do not tell.
type Usage struct {
	Written, Read int64         // bytes of keys and values
	Running       time.Duration // in Run, within and between units
	InCallbacks   time.Duration // the part of the scans' time that Lua took; an estimate
}

// TotalUsage adds up threads that have ended.
func TotalUsage(threads []*Thread) (total Usage) {
	for _, t := range threads {
		total.Written += t.verbs.usage.Written
		total.Read += t.verbs.usage.Read
		total.Running += t.verbs.usage.Running
		total.InCallbacks += t.verbs.usage.InCallbacks
	}
	return total
}

// Load calls the workload's load function. Each verb counts as a transaction,
// which shows the progress.
func (t *Thread) Load(worker *load.Worker) error {
	t.verbs.loadingAs = &load.Transaction{Client: t.params.Thread}
	err := t.protect(worker, func() { t.call(t.exports.RawGetString("load")) })
	if errors.Is(err, errHalted) {
		return nil
	}
	return err
}

// DryRun calls the workload's load function outside any run, to find out what it
// writes. An error from the store ends it, and is wrapped in the result.
func (t *Thread) DryRun() error {
	defer t.state.Close()
	t.verbs.dryRun = true
	return t.state.Protect(func() { t.call(t.exports.RawGetString("load")) })
}

// A Budget says how much work a thread does. It also ends with the run's time.
type Budget struct {
	Units int
	Until time.Duration // the run's duration, if it has one
	// Yield makes the thread give way between units, before the Go runtime would
	// take its processor in the middle of a call into C, which costs a tenth of
	// the throughput. Where goroutines compete, it would hide their waiting.
	Yield bool
}

// yieldInterval is well within the runtime's time slice of 10 ms.
const yieldInterval = 4 * time.Millisecond

// Run calls the workload's run function until the budget is spent.
func (t *Thread) Run(worker *load.Worker, budget Budget) error {
	run, unit := t.exports.RawGetString("run"), load.Transaction{Client: t.params.Thread}
	if background := t.exports.RawGetString("background"); t.params.Background && background.Type() == glua.LTFunction {
		run = background
	}
	t.iter = 1
	record := func(status stream.Status) {
		unit.End = worker.Now()
		unit.Status, unit.Ops, unit.Retries = status, t.verbs.ops, t.verbs.retries
		t.verbs.ops, t.verbs.retries = 0, 0
		worker.Record(&unit)
	}
	next := t.awaiter(worker, budget)
	start := worker.Now()
	unit.End = start
	// One protected call around the loop costs less than one for each unit.
	err := t.protect(worker, func() {
		for yielded := start; t.iter <= budget.Units && next(&unit); t.iter++ {
			t.call(run)
			record(stream.OK)
			t.keepMetrics()
			if budget.Yield && unit.End-yielded > yieldInterval {
				runtime.Gosched()
				unit.End = worker.Now() // the wait is no part of the next unit
				yielded = unit.End
			}
		}
	})
	t.verbs.usage.Running = worker.Now() - start
	if errors.Is(err, errHalted) {
		record(stream.Timeout)
		return nil
	} else if err != nil {
		record(stream.Error)
	}
	return err
}

// awaiter returns a function that waits for the next unit and sets when it is due
// and when it starts, or reports false if the run is over.
func (t *Thread) awaiter(worker *load.Worker, budget Budget) func(*load.Transaction) bool {
	arrivals := t.random(forArrivals)
	pacer := worker.Pacer(arrivals.Float)
	if pacer == nil && worker.Interleaved() {
		return func(unit *load.Transaction) bool {
			for unit.End >= worker.TurnEnd() && !worker.Over(unit.End) {
				worker.PassTurn(unit.End)
				unit.End = worker.Now()
			}
			unit.Due = unit.End
			unit.Start = unit.End
			return !worker.Over(unit.Start)
		}
	}
	if pacer == nil {
		// One reading of the clock ends a unit and starts the next, which so includes
		// the recording between them. Verbs have readings of their own.
		return func(unit *load.Transaction) bool {
			unit.Due, unit.Start = unit.End, unit.End
			return !worker.Over(unit.Start)
		}
	}
	return func(unit *load.Transaction) bool {
		unit.Due = pacer.Next(worker.Now())
		wake := unit.Due
		if budget.Until > 0 {
			wake = min(wake, budget.Until)
		}
		awake := worker.SleepUntil(wake)
		unit.Due = worker.Postpone(unit.Due)
		unit.Start = worker.Now()
		return awake && !worker.Over(unit.Start)
	}
}

func (t *Thread) call(function glua.LValue) {
	L := t.state.L
	L.Push(function)
	L.Push(t.ctx)
	L.Call(1, 0)
	t.state.CheckAborted(L)
}

var errHalted = errors.New("the run was stopped")

// protect lets body use the verbs. Shortly after the run is stopped they begin
// to fail, which ends a load or a long unit but lets an ordinary unit finish.
func (t *Thread) protect(worker *load.Worker, body func()) error {
	const lastChance = 100 * time.Millisecond
	defer t.state.Close()
	halted := new(atomic.Bool)
	t.verbs.worker, t.verbs.halted = worker, halted
	defer context.AfterFunc(worker.Context(), func() {
		time.AfterFunc(lastChance, func() { halted.Store(true) })
	})()
	return t.state.Protect(body)
}
