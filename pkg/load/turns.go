package load

import (
	"sync"
	"sync/atomic"
	"time"
)

// turns are one run's side of an [Interleaver]: its clock, and the gate at which
// its workers wait.
type turns struct {
	run        *Run // set before opened is closed
	drain      *drain
	beforeTurn func()
	cpu        time.Duration // that the process used during the turns

	opened   chan struct{} // closed once the #run line is written
	first    chan struct{} // closed when the first turn begins
	over     chan struct{} // gets a value when a turn has ended
	mayClose chan struct{} // closed when the run may write its #end line

	// clock is the time that the run has spent waiting, while it has its turn.
	// In between it is negative: the complement of the time that the run has had.
	clock atomic.Int64

	lock    sync.Mutex
	next    chan struct{} // closed when the next turn begins
	current turn
	active  int           // workers that have not returned
	working int           // those of them that have not passed the current turn
	passed  int           // the others, without those that returned
	rested  time.Duration // the sum of the times from which those had nothing to do
}

// A turn is a span of the run's clock.
type turn struct {
	previousEnd time.Duration // the end of the turn before
	start       time.Duration // when that one had drained
	end         time.Duration // from when nothing more may start
}

func newTurns(workers int, drain *drain, beforeTurn func()) *turns {
	t := &turns{
		drain:      drain,
		beforeTurn: beforeTurn,
		opened:     make(chan struct{}),
		first:      make(chan struct{}),
		over:       make(chan struct{}, 1),
		mayClose:   make(chan struct{}),
		active:     workers,
	}
	t.next = t.first
	t.clock.Store(^0)
	return t
}

// now returns the time that the run has had.
func (t *turns) now(start time.Time) time.Duration {
	for {
		clock := t.clock.Load()
		if clock < 0 {
			return time.Duration(^clock)
		}
		// The collector reads the clock too, and a turn may end while it does.
		if sinceStart := time.Since(start); t.clock.Load() == clock {
			return sinceStart - time.Duration(clock)
		}
	}
}

// open tells the interleaver that the run is ready for its first turn.
func (t *turns) open(r *Run) {
	t.run = r
	close(t.opened)
}

// haveEnded reports whether the run needs no more turns.
func (t *turns) haveEnded() bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.active == 0 || t.run.ctx.Err() != nil
}

// give lets the run go on until its clock shows the goal, and waits for it to drain.
func (t *turns) give(goal time.Duration) {
	r := t.run
	start := r.Now()
	if t.haveEnded() || start >= goal {
		return
	}
	if t.beforeTurn != nil {
		t.beforeTurn()
	}
	isLast := r.spec.Duration > 0 && goal >= r.spec.Duration
	if isLast {
		goal = never // The run ends as any other does.
	}
	cpuBefore := processCPU()
	t.begin(start, goal)
	select {
	case <-t.over:
	case <-r.ctx.Done():
	}
	t.cpu += processCPU() - cpuBefore

	t.lock.Lock()
	defer t.lock.Unlock()
	switch end := r.Now(); {
	case t.passed > 0:
		t.drain.add(end-goal, end-t.rested/time.Duration(t.passed))
	case isLast && start == 0:
		// Turns that have grown to a whole run must be able to shrink again.
		overrun := max(end-r.spec.Duration, 0)
		t.drain.add(overrun, overrun/2)
	}
}

// begin starts the clock and the workers.
func (t *turns) begin(start, end time.Duration) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.current = turn{previousEnd: t.current.end, start: start, end: end}
	t.working = t.active
	t.passed = 0
	t.rested = 0
	t.clock.Store(int64(time.Since(t.run.start) - start))
	close(t.next)
	t.next = make(chan struct{})
}

// stopWorking takes a worker out of the turn, which ends with the last. The caller holds the lock.
func (t *turns) stopWorking() {
	t.working--
	if t.working == 0 {
		t.clock.Store(^int64(t.run.Now()))
		nudge(t.over)
	}
}

// leave takes a worker that has returned out of this turn and all others.
func (t *turns) leave() {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.active--
	if t.run.ctx.Err() == nil { // Otherwise the worker may have been waiting, and not working.
		t.stopWorking()
	}
}

// Interleaved reports whether the run takes turns with others.
func (r *Run) Interleaved() bool { return r.turns != nil }

// TurnEnd returns the time from which the worker may start nothing until it has
// called PassTurn. Without turns that time never comes.
func (w *Worker) TurnEnd() time.Duration { return w.turn.end }

// PassTurn blocks until the run's next turn, and reports false if the run was
// stopped first. Call it from TurnEnd on, with no transaction open. idleSince is
// when the worker's clients, on average, ended their last transactions.
func (w *Worker) PassTurn(idleSince time.Duration) bool {
	t := w.turns
	t.lock.Lock()
	next := t.next
	if w.ctx.Err() == nil {
		t.passed++
		t.rested += max(idleSince, w.turn.end)
		t.stopWorking()
	}
	t.lock.Unlock()
	return w.awaitTurn(next)
}

// awaitTurn waits until a channel says that a turn has begun.
func (w *Worker) awaitTurn(begun <-chan struct{}) bool {
	select {
	case <-begun:
	case <-w.ctx.Done():
	}
	if w.ctx.Err() != nil {
		w.stopped.Store(true)
		w.turn = turn{end: never}
		return false
	}
	w.turns.lock.Lock()
	defer w.turns.lock.Unlock()
	w.turn = w.turns.current
	return true
}

// Postpone returns when an arrival counts as due. One that came while the latest
// turn drained was held back by us and not by the system, so it is due when the
// next turn starts.
func (w *Worker) Postpone(due time.Duration) time.Duration {
	if w.turn.previousEnd <= due && due < w.turn.start {
		return w.turn.start
	}
	return due
}
