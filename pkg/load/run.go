package load

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Spec describes one run.
type Spec struct {
	Phase    stream.Phase
	Labels   map[string]string
	Settings map[string]string
	Defaults map[string]string // as in stream.Run
	Versions map[string]string
	Host     map[string]string

	Names []string // of the kinds of transaction; Transaction.Name indexes it
	Steps []Step   // the parts that are timed; StepSample.Step indexes it

	PerMinute *stream.PerMinute // a suite's own figure, or nil
	QuerySet  *stream.QuerySet  // nil unless the names are those of a query set

	Workers  int
	Duration time.Duration // 0 if the workers decide when to end
	Rate     float64       // transactions a second offered by this process; 0 for a closed loop

	// Transactions is how many the workers will make in a run without a Duration,
	// or 0 if that is not known. Only the progress line uses it.
	Transactions int64
	// NeverRests says that the workers pause only for arrivals at the Rate. If
	// nothing ends for a while, --stop-if then takes that for a stall.
	NeverRests bool

	// Start, unless it is zero, is what the shards have agreed on among themselves.
	Start Start
	Clock *stream.Clock // of a shard, if it knows
	// Fingerprint lets readers refuse shards that were given different work.
	Fingerprint *stream.Fingerprint

	// MoreFollow says that the process is going to make another run, so that
	// readers notice if it is killed first. The trials of a search need it only
	// if something follows the search.
	MoreFollow bool

	// Fold keeps the run's transactions out of the stream as lines.
	Fold bool
	// Patience is how long workers get to return once the run is stopped. After
	// that it is closed with what they have recorded. 0 means for ever.
	Patience time.Duration

	Probes        []Probe
	ProbeInterval time.Duration // 0 means a second

	// OnSecond, if set, gets the transactions of each whole second shortly after
	// its end. The summary is valid during the call only.
	OnSecond func(elapsed time.Duration, second *stats.Summary)
	// OnSample, if set, gets every sample. Calls do not overlap.
	OnSample func(*stream.Sample)
	// Finish, if set, is called after the workers have returned and before the
	// run is closed, to add last samples and warnings.
	Finish func(*Run, *Result)

	shape stream.Shape // of which Rate is the mean, or a share of it; nil for a steady rate
	turns *turns       // nil unless an Interleaver makes the run
}

// A Step is a part of a kind of transaction: an SQL command or a verb.
type Step struct {
	Name  int // indexes Spec.Names
	Label string
}

// A Result is what a run measured.
type Result struct {
	Header  stream.Run
	Outcome stream.Outcome
	Err     error // the first that a worker returned
	Stuck   int   // workers that outlasted Spec.Patience and may still be running
	// Elapsed is the measured period, by which rates are divided. Overtime is
	// what followed it: a wait for transactions of which none succeeded.
	Elapsed, Overtime time.Duration
	CPU               time.Duration // used by the whole process during the run

	Total stats.Summary
	Names []stats.Summary // as in Spec.Names
	Steps []stats.Summary // as in Spec.Steps

	Rate    float64 // as in Spec
	Backlog int64   // transactions that were due but never started
	// Details may be set by Spec.Finish, for the #end line.
	Details stream.Details
	// ServerTimeouts may be set by Spec.Finish. It counts the failures whose SQLSTATE
	// may be that of a timeout, by their index in Names.
	ServerTimeouts map[int]int64
	// MoreFollow is what the #end line says. Spec.Finish may change it, if it
	// takes this run's result to know.
	MoreFollow bool
	// Fatal is set by Spec.Finish if it found something that ends the process
	// after this run, whatever was planned.
	Fatal bool
	// Saturated is set by Spec.Finish if the generator limited the result.
	Saturated bool
	// SessionLimit and ReachedSpeed are set by Spec.Finish in a search for a replay's
	// speed. ReachedSpeed is the log's time that was replayed, divided by Elapsed.
	SessionLimit SessionLimit
	ReachedSpeed float64
	// Verdict is that of a capacity search on its trial. It is empty if it has none.
	Verdict Verdict
	// Warnings say why the figures may be suspect. They are in the stream as
	// events; showing them to people is up to the tool.
	Warnings []warning.Warning

	spec *Spec
}

// StepName returns what the stream calls one of Steps, and its kind of transaction.
func (r *Result) StepName(index int) (name, step string) {
	of := r.spec.Steps[index]
	return r.spec.Names[of.Name], of.Label
}

// TPS returns the successful transactions per second.
func (r *Result) TPS() float64 {
	if r.Elapsed <= 0 {
		return 0
	}
	return float64(r.Total.OK()) / r.Elapsed.Seconds()
}

// A Run is a run in progress. Its methods are safe for concurrent use.
type Run struct {
	producer    *Producer
	spec        *Spec
	id          string
	start       time.Time
	startMicros int64
	workers     []*Worker
	turns       *turns // as in spec

	ctx     context.Context
	cancel  context.CancelFunc
	stopped atomic.Bool // mirrors ctx, for the hot path
	aborted atomic.Bool
	end     atomic.Int64 // when the last worker returned; 0 until then
	hurry   chan struct{}

	lock     sync.Mutex
	warnings []warning.Warning
}

// Run performs one run: it calls work once for each worker, each in its own
// goroutine, and returns when all have returned. Whatever takes time to set up
// should be ready beforehand, so that the workers start together. An error
// from one of them stops the others and aborts the run.
func (p *Producer) Run(spec Spec, work func(*Worker) error) *Result {
	if p.search != nil && spec.Phase == stream.PhaseRun && spec.Duration > 0 {
		spec.Duration = max(spec.Duration, p.search.trial.MinDuration)
	}
	p.options.applyShape(&spec)
	result := &Result{Header: p.header(&spec), Rate: spec.Rate, spec: &spec,
		Names: make([]stats.Summary, len(spec.Names)), Steps: make([]stats.Summary, len(spec.Steps))}
	r := &Run{producer: p, spec: &spec, id: result.Header.ID, hurry: make(chan struct{}, 1), turns: spec.turns}
	r.ctx, r.cancel = context.WithCancel(p.ctx)
	defer r.cancel()
	context.AfterFunc(r.ctx, func() { r.stopped.Store(true) })
	for i := range spec.Workers {
		r.workers = append(r.workers, newWorker(r, i))
	}
	barrier := make(chan struct{})
	returned := make(chan workerExit, len(r.workers))
	for _, worker := range r.workers {
		go worker.run(barrier, work, returned)
	}

	r.open(&result.Header)
	p.watch(r, &result.Header)
	cpuBefore := processCPU()
	close(barrier)
	finishProbes := r.startProbes()
	finishCollector := r.startCollector(result)
	if r.turns != nil {
		r.turns.open(r)
	}
	r.await(returned, result)
	r.outlastShape()
	// Whole microseconds, and past the last transaction's time stamp.
	result.Elapsed = r.Now().Truncate(time.Microsecond) + time.Microsecond
	result.CPU = processCPU() - cpuBefore
	r.end.Store(int64(result.Elapsed))
	result.Outcome = r.outcome()
	finishCollector()
	finishProbes()
	r.deductOvertime(result)
	if r.turns != nil {
		<-r.turns.mayClose // Closing takes work, which must not disturb the other runs.
		result.CPU = r.turns.cpu
	}
	r.close(result)
	return result
}

func (r *Run) open(header *stream.Run) {
	start, set := r.producer.awaitStart(r.spec)
	r.start, r.startMicros, header.StartMicros = start.At, start.Micros, start.Micros
	var lateness string
	if set {
		lateness = r.producer.judgeStart(header, r.Now())
	}
	r.producer.write(header.AppendLine(nil))
	if lateness != "" {
		r.Warn(warning.Warning{Kind: warning.LateStart, Text: lateness})
	}
}

// await waits for the workers to return.
func (r *Run) await(returned <-chan workerExit, result *Result) {
	var stopped <-chan struct{}
	if r.spec.Patience > 0 {
		stopped = r.ctx.Done()
	}
	var exhausted <-chan time.Time
	for result.Stuck = len(r.workers); result.Stuck > 0; {
		select {
		case exit := <-returned:
			result.Stuck--
			result.Backlog += exit.backlog
			if exit.err != nil && result.Err == nil {
				result.Err = exit.err
				r.Abort()
				r.Stop()
			}
		case <-stopped:
			stopped, exhausted = nil, time.After(r.spec.Patience)
		case <-exhausted:
			r.Abort()
			return
		}
	}
}

// deductOvertime keeps the wait for stuck transactions out of the measured
// period. Nothing new starts in it, so it would only dilute the rates.
func (r *Run) deductOvertime(result *Result) {
	const negligible = 250 * time.Millisecond
	measured := r.spec.Duration.Truncate(time.Microsecond)
	for _, worker := range r.workers {
		worker.lock.Lock()
		measured = max(measured, worker.lastSuccess.Truncate(time.Microsecond)+time.Microsecond)
		worker.lock.Unlock()
	}
	if r.spec.Duration > 0 && result.Elapsed-measured > negligible {
		result.Elapsed, result.Overtime = measured, result.Elapsed-measured
	}
}

func (r *Run) outcome() stream.Outcome {
	switch {
	case r.producer.ctx.Err() != nil:
		return stream.Interrupted
	case r.aborted.Load():
		return stream.Aborted
	default:
		return stream.Complete
	}
}

func (r *Run) close(result *Result) {
	for i := range result.Names {
		result.Total.Merge(&result.Names[i])
	}
	measured, search := r.spec.Phase == stream.PhaseRun, r.producer.search
	if measured && search == nil && result.MissedRate() { // a search overloads on purpose
		r.Warn(missedRateWarning(result))
	}
	result.MoreFollow = r.spec.MoreFollow
	if r.spec.Finish != nil {
		r.spec.Finish(r, result)
	}
	result.Details.Tries = result.tries()
	if measured {
		for _, work := range result.idleWrites() {
			r.Warn(idleWriteWarning(work))
		}
	}
	if measured && search != nil {
		if verdict := search.advance(result); verdict != nil {
			r.Emit(stream.Event{Kind: stream.EventTrial, Message: search.latest, Trial: verdict})
		}
		result.MoreFollow = result.MoreFollow || !search.over
		if search.over {
			r.Emit(stream.Event{Kind: stream.EventCapacity, Capacity: search.answer().record()})
		}
	}
	result.Warnings = r.warnings
	if referee := r.producer.referee; measured && referee != nil && !result.Fatal && result.Outcome == stream.Complete {
		result.MoreFollow = referee.Observe(result)
	}
	if result.Fatal || result.Outcome != stream.Complete {
		result.MoreFollow = false // The run itself tells readers what went wrong.
	}
	end := stream.End{
		Run:          r.id,
		EndMicros:    r.stamp(),
		Outcome:      result.Outcome,
		Transactions: result.Total.Total(),
		Shard:        result.Header.Shard,
		Invocation:   r.producer.invocation,
		MoreFollow:   result.MoreFollow,
		Details:      &result.Details,
	}
	if result.Overtime > 0 {
		end.MeasuredMicros = r.UnixMicros(result.Elapsed)
	}
	r.producer.write(end.AppendLine(nil))
}

func (r *Run) wantsLines() bool {
	return r.producer.options.Detail == DetailTransactions && !r.spec.Fold
}

// Now returns the time since the start of the run, without that of other runs' turns.
func (r *Run) Now() time.Duration {
	if r.turns != nil {
		return r.turns.now(r.start)
	}
	return time.Since(r.start)
}

// UnixMicros converts a time of the run to Unix microseconds.
func (r *Run) UnixMicros(t time.Duration) int64 { return r.startMicros + t.Microseconds() }

// stamp returns the time for a sample or an event, which is never after the end.
func (r *Run) stamp() int64 {
	if end := r.end.Load(); end > 0 {
		return r.UnixMicros(time.Duration(end))
	}
	return r.UnixMicros(r.Now())
}

// Context returns a context that ends when the workers must stop at once. It
// does not end with Spec.Duration, when what is in flight may still finish.
func (r *Run) Context() context.Context { return r.ctx }

// Over reports whether it is too late, at now, to start another transaction.
func (r *Run) Over(now time.Duration) bool {
	return r.spec.Duration > 0 && now >= r.spec.Duration || r.stopped.Load()
}

// Stop tells the workers to stop at once.
func (r *Run) Stop() { r.cancel() }

// Abort marks the results as incomplete. The workers go on.
func (r *Run) Abort() { r.aborted.Store(true) }

// Event adds an event to the stream. The length is that of what has just
// ended, or 0.
func (r *Run) Event(kind, message string, length time.Duration) {
	r.Emit(stream.Event{Kind: kind, Message: message, DurationMicros: length.Microseconds()})
}

// Emit adds an event to the stream, with this run's id and the present time.
func (r *Run) Emit(event stream.Event) {
	event.Run, event.TimeMicros = r.id, r.stamp()
	r.producer.write(event.AppendLine(nil))
}

// Warn adds a warning to the stream and to the result.
func (r *Run) Warn(w warning.Warning) {
	r.Emit(w.Event())
	r.lock.Lock()
	defer r.lock.Unlock()
	r.warnings = append(r.warnings, w)
}

// Sample adds readings to the stream.
func (r *Run) Sample(source string, metrics map[string]float64) {
	sample := stream.Sample{Run: r.id, TimeMicros: r.stamp(), Source: source, Metrics: metrics}
	r.producer.write(sample.AppendLine(nil))
	if r.spec.OnSample != nil {
		r.lock.Lock()
		defer r.lock.Unlock()
		r.spec.OnSample(&sample)
	}
}

// Progress returns the successful transactions so far, and their operations.
func (r *Run) Progress() (transactions, ops int64) {
	for _, worker := range r.workers {
		worker.lock.Lock()
		transactions += worker.succeeded
		ops += worker.ops
		worker.lock.Unlock()
	}
	return transactions, ops
}
