package load

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// A worker calls the collector early when its lines pass linesNudge bytes,
	// and folds if they reach linesLimit before the collector comes.
	linesNudge = 512 << 10
	linesLimit = 8 << 20

	stepBatch = 256
)

// A Transaction is what a worker reports of one.
type Transaction struct {
	Client          int
	Name            int // indexes Spec.Names
	Status          stream.Status
	Due, Start, End time.Duration // Due equals Start in a closed loop
	Retries         int64
	Ops             int64
}

// A StepSample is one execution of a step.
type StepSample struct {
	Step         int // indexes Spec.Steps
	Status       stream.Status
	Latency      time.Duration
	Retries      int64
	Ops          int64
	Hits, Misses int64
}

// A Worker records the transactions of one goroutine. Recording does not
// allocate, once buffers have grown, and never waits for the stream's reader.
type Worker struct {
	*Run
	Index int // from 0

	names []string
	grace time.Duration
	pacer Pacer        // nil in a closed loop
	steps []StepSample // not yet in a tally
	turn  turn         // the latest; it has no end unless the run is interleaved

	// The collector holds the lock only to exchange buffers.
	lock           sync.Mutex
	lines          []byte
	writeLines     bool
	current        *tally
	closed, spare  []*tally
	succeeded, ops int64
	lastSuccess    time.Duration // within the grace period
}

// A tally holds what happened in one second of a run.
type tally struct {
	second int64
	// The transactions, by name: those that are in the stream as lines, and the others.
	written, folded []stats.Summary
	steps           []stats.Summary
}

func newTally(spec *Spec) *tally {
	return &tally{
		written: make([]stats.Summary, len(spec.Names)),
		folded:  make([]stats.Summary, len(spec.Names)),
		steps:   make([]stats.Summary, len(spec.Steps)),
	}
}

func newWorker(r *Run, index int) *Worker {
	w := &Worker{Run: r, Index: index, steps: make([]StepSample, 0, stepBatch), current: newTally(r.spec),
		writeLines: r.wantsLines(), grace: cmp.Or(r.producer.options.Grace, cli.Grace), turn: turn{end: never}}
	for _, name := range r.spec.Names {
		// Byte by byte, as encoding/json repairs the same name in a window.
		w.names = append(w.names, strings.Map(func(c rune) rune { return c }, name))
	}
	return w
}

type workerExit struct {
	err     error
	backlog int64
}

func (w *Worker) run(barrier <-chan struct{}, work func(*Worker) error, returned chan<- workerExit) {
	<-barrier
	if w.turns != nil {
		w.awaitTurn(w.turns.first)
	}
	exit := workerExit{err: work(w)}
	w.flushSteps()
	if w.pacer != nil {
		exit.backlog = w.pacer.Backlog(min(w.spec.Duration, w.Now()))
	}
	if w.turns != nil {
		w.turns.leave()
	}
	returned <- exit
}

// Record reports a transaction that has ended.
func (w *Worker) Record(t *Transaction) {
	record := stream.Transaction{Status: t.Status, Latency: t.End - t.Due, Lag: t.Start - t.Due, Retries: t.Retries, Ops: t.Ops}
	w.lock.Lock()
	current := w.tallyAt(t.End)
	if w.writeLines && len(w.lines) < linesLimit {
		record.Run, record.EndMicros, record.Client, record.Name = w.id, w.UnixMicros(t.End), t.Client, w.names[t.Name]
		before := len(w.lines)
		w.lines = record.AppendLine(w.lines)
		if before < linesNudge && len(w.lines) >= linesNudge {
			nudge(w.hurry)
		}
		current.written[t.Name].Add(&record)
	} else {
		current.folded[t.Name].Add(&record)
	}
	if t.Status == stream.OK {
		w.succeeded++
		w.ops += t.Ops
		// Cancelling one stuck transaction can set others free.
		if t.End-w.spec.Duration < w.grace {
			w.lastSuccess = max(w.lastSuccess, t.End)
		}
	}
	w.tallySteps(current)
	w.lock.Unlock()
}

// Step reports a step that has ended. It only notes the sample, because the
// clock of the surrounding transaction is still running.
func (w *Worker) Step(sample StepSample) {
	if w.steps = append(w.steps, sample); len(w.steps) == stepBatch {
		w.flushSteps()
	}
}

func (w *Worker) flushSteps() {
	now := w.Now()
	w.lock.Lock()
	w.tallySteps(w.tallyAt(now))
	w.lock.Unlock()
}

func (w *Worker) tallySteps(into *tally) {
	for i := range w.steps {
		sample := &w.steps[i]
		summary := &into.steps[sample.Step]
		summary.Add(&stream.Transaction{Status: sample.Status, Latency: sample.Latency, Retries: sample.Retries, Ops: sample.Ops})
		summary.Hits += sample.Hits
		summary.Misses += sample.Misses
	}
	w.steps = w.steps[:0]
}

func (w *Worker) tallyAt(t time.Duration) *tally {
	if second := int64(t / time.Second); second != w.current.second {
		w.turnTo(second)
	}
	return w.current
}

// turnTo closes the current tally and starts one for another second.
func (w *Worker) turnTo(second int64) {
	w.closed = append(w.closed, w.current)
	if last := len(w.spare) - 1; last >= 0 {
		w.current, w.spare = w.spare[last], w.spare[:last]
	} else {
		w.current = newTally(w.spec)
	}
	w.current.second = second
}

// exchange takes the worker's lines and its tallies of seconds before the
// given one, and gives it an empty buffer and emptied tallies to reuse.
func (w *Worker) exchange(second int64, writeLines bool, buffer []byte, emptied []*tally) (lines []byte, closed []*tally) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.spare = append(w.spare, emptied...)
	if w.current.second < second {
		w.turnTo(second)
	}
	lines, closed = w.lines, w.closed
	w.lines, w.closed, w.writeLines = buffer[:0], emptied[:0], writeLines
	return lines, closed
}
