package client

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Setup is what all clients share for as long as the process lives.
type Setup struct {
	Rules
	Workload     *Workload
	Rows         []*script.Rows // of each of its Datasets
	Connection   *pgconnect.Config
	Driver       sched.Driver
	Env          *cli.Env
	ShellOutput  io.Writer // where \shell commands print
	ShellEnviron []string  // their environment; nil for our own
	Ledger       Ledger    // nil unless commits are checked
	// Inspector, unless it is nil, is shown some of the sessions that ConnectEachTime ends.
	Inspector Inspector
}

// A Ledger is told of the transactions that changed data, or may have. It is
// called from all threads, with the variables that the script left.
type Ledger interface {
	Committed(variables *expr.Env)
	MayHaveCommitted(variables *expr.Env)
}

// A Log is told of every transaction of one thread.
type Log interface {
	Write(run *load.Run, t *load.Transaction, number int64)
}

// A RunState is the limits of one run, and what its threads count together.
type RunState struct {
	Duration     time.Duration // or else:
	Transactions int64         // for each client

	// Retried counts the transactions that took more than one try, by script.
	Retried  []atomic.Int64
	Outages  Outages
	Failures Failures

	// Each of these warnings is given once, by the first client that has cause.
	warnOfSilence  sync.Once
	warnOfVariants sync.Once
	warnOfGrace    sync.Once

	lock    sync.Mutex // guards the rest
	totals  Totals
	metrics []stream.Metric // as in the workload's MetricNames
	work    []commandWork   // by the number of the statement
}

// Totals are the figures of a run that the stream has no field for.
type Totals struct {
	Late           int64         // successes above the latency limit
	UnknownCommits int64         // failures that may have committed
	Overdue        int64         // cancelled at the end of the grace period
	Starved        int64         // clients that had time-outs and nothing else, unless only their work was too long for the run
	Abandoned      int64         // cancelled by an interrupt, and not counted
	Connecting     time.Duration // spent opening and closing connections
	LeastIdle      time.Duration // of the busiest thread
	// AbortedThread is the first thread in which a client aborted, or -1.
	AbortedThread int
}

// NewRunState returns the state of a run without limits.
func NewRunState(workload *Workload) *RunState {
	return &RunState{
		Retried: make([]atomic.Int64, len(workload.Scripts)),
		totals:  Totals{LeastIdle: sched.Never, AbortedThread: -1},
		work:    make([]commandWork, workload.statements),
		metrics: make([]stream.Metric, len(workload.MetricNames)),
	}
}

// Totals returns the figures of a run that has ended.
func (r *RunState) Totals() Totals { return r.totals }

// TotalRetried returns the transactions so far that took more than one try.
func (r *RunState) TotalRetried() int64 {
	var total int64
	for i := range r.Retried {
		total += r.Retried[i].Load()
	}
	return total
}

func (r *RunState) update(change func(*Totals)) {
	r.lock.Lock()
	defer r.lock.Unlock()
	change(&r.totals)
}

// A Thread runs clients.
type Thread struct {
	Log Log // may be nil

	choice   random.Source // picks scripts
	throttle random.Source // draws arrival times

	// These belong to the current run.
	state   *RunState
	worker  *load.Worker
	usher   *usher          // nil unless the run is interleaved
	pacer   load.Pacer      // nil in a closed loop
	late    int64           // successes above the latency limit
	metrics []stream.Metric // as in the workload's MetricNames
	work    []commandWork   // by the number of the statement
}

// NewThread returns a thread that picks scripts and arrival times from the
// given generators.
func NewThread(choice, throttle random.Source) *Thread {
	return &Thread{choice: choice, throttle: throttle}
}

// Run takes the clients through a run.
func (t *Thread) Run(state *RunState, worker *load.Worker, driver sched.Driver, clients []*Client) error {
	t.state = state
	t.worker = worker
	t.pacer = worker.Pacer(t.throttle.Float64)
	t.late = 0
	t.work = make([]commandWork, len(state.work))
	t.metrics = make([]stream.Metric, len(state.metrics))
	bodies := make([]func(sched.Task), len(clients))
	for i, c := range clients {
		bodies[i] = func(task sched.Task) { c.run(t, task) }
	}
	idle, err := driver.Run(worker.Context(), worker.Now, t.withUsher(bodies))
	state.addWork(t.work)
	state.addMetrics(t.metrics)
	state.update(func(totals *Totals) {
		totals.Late += t.late
		totals.LeastIdle = min(totals.LeastIdle, idle)
	})
	return err
}

// chooseScript draws a script's index by weight.
func (t *Thread) chooseScript(workload *Workload) int {
	if len(workload.Scripts) == 1 {
		return 0
	}
	draw := int64(t.choice.UpTo(uint64(workload.totalWeight - 1)))
	index := 0
	for draw >= workload.Scripts[index].Weight {
		draw -= workload.Scripts[index].Weight
		index++
	}
	return index
}
