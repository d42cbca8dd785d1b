package replay

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/order"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/session"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// A linkedStep is a step with what it must wait for.
type linkedStep struct {
	*order.Step
	waits []order.Wait
}

// An activity is what a lane is doing, as far as the watchdog cares.
type activity uint8

const (
	other        activity = iota // such as sleeping or connecting, which ends by itself
	awaitsSteps                  // from the feeder
	awaitsOrder                  // a step of another lane
	awaitsServer                 // the answer to a query
)

// A lane plays one session after another, each on a new connection.
type lane struct {
	*player
	index int
	task  sched.Task
	conn  *session.Conn // nil between sessions, and after a loss

	queue    []linkedStep // the first is the current one
	hasEnded bool
	// waiters are the lanes that wait for one of its steps.
	waiters []*lane

	activity activity
	// awaited is the step that it waits for, and excused is set by the watchdog to end that wait.
	awaited order.Mark
	excused bool
	// sent is when the current query was, and nextCheck is when the watchdog looks at it.
	sent      time.Duration
	nextCheck time.Duration
	// lockedOutSince is when the watchdog first saw it wait for a lock that the replay cannot release, or 0.
	lockedOutSince time.Duration

	txn transaction
}

func (l *lane) add(step linkedStep) {
	l.queue = append(l.queue, step)
	switch {
	case l.hasEnded:
		l.dropQueue()
	case l.activity == awaitsSteps:
		l.wake()
	}
}

func (l *lane) wake() {
	if l.task != nil {
		l.task.Wake()
	}
}

func (l *lane) run(task sched.Task) {
	l.task = task
	defer l.end()
	if err := l.conn.Attach(task, l.worker.Now); err != nil {
		l.abort(err)
	}
	for l.awaitStep() && l.play(l.queue[0]) {
		l.feeder.release(l.queue[0].Step)
		l.queue[0] = linkedStep{}
		l.queue = l.queue[1:]
		l.linker.Finish(l.index)
		l.wakeWaiters()
	}
}

// awaitStep reports whether the lane has another step to play, once it knows.
func (l *lane) awaitStep() bool {
	deadline := l.lastStart()
	if l.txn.isOpen {
		deadline = l.lastEnd()
	}
	l.activity = awaitsSteps
	for len(l.queue) == 0 && !l.feeder.ended && l.worker.Now() < deadline && !l.isStopped() {
		l.task.Park(deadline)
	}
	l.activity = other
	return len(l.queue) > 0 && !l.isStopped()
}

// play plays one step, and reports false if the lane must end without it.
func (l *lane) play(step linkedStep) bool {
	switch step.Kind {
	case trace.Open:
		return l.ensureConnected()
	case trace.Close:
		// A session may idle on after the log's last query, but the run does not.
		due := l.due(min(step.Start, l.header.Duration))
		goesOn := l.sleep(min(due, l.lastStart()))
		l.disconnect()
		return goesOn
	default:
		return l.playQuery(step)
	}
}

// end gives up the lane's locks and steps, so that nobody waits for them.
func (l *lane) end() {
	l.hasEnded = true
	l.disconnect()
	l.dropQueue()
	l.wakeWaiters()
	l.playing--
	if l.playing == 0 {
		l.feeder.task.Wake()
		l.watchdog.task.Wake()
	}
}

func (l *lane) dropQueue() {
	for _, step := range l.queue {
		if step.Begins != nil && !l.isStopped() && l.isBacklog(l.due(step.Start), l.lastStart()) {
			l.tally.backlog++
		}
		l.feeder.release(step.Step)
	}
	l.queue = nil
}

func (l *lane) wakeWaiters() {
	l.waiters = slices.DeleteFunc(l.waiters, func(waiter *lane) bool {
		mayGoOn := l.hasEnded || l.linker.IsOver(waiter.awaited)
		if mayGoOn {
			waiter.wake()
		}
		return mayGoOn
	})
}

// sleep waits until a time of the run, and reports false if the run was stopped.
func (l *lane) sleep(until time.Duration) bool {
	return until <= l.worker.Now() || l.task.Sleep(until)
}

// awaitOrder waits for the steps that must come first. It reports false if one
// of them never will, because the run is ending.
func (l *lane) awaitOrder(waits []order.Wait) bool {
	l.excused = false
	for _, wait := range waits {
		for !l.excused {
			mark, isBlocked := l.linker.Blocker(wait)
			if !isBlocked {
				break
			}
			if !l.awaitMark(mark) {
				return false
			}
		}
	}
	return true
}

func (l *lane) awaitMark(mark order.Mark) bool {
	owner := l.lanes[mark.Lane]
	started := l.worker.Now()
	l.activity = awaitsOrder
	l.awaited = mark
	owner.waiters = append(owner.waiters, l)
	l.watchdog.alert()
	for !l.linker.IsOver(mark) && !l.excused && !owner.hasEnded && !l.isStopped() {
		l.task.Park(sched.Never)
	}
	l.activity = other
	l.txn.orderWait += l.worker.Now() - started
	if l.linker.IsOver(mark) {
		return true
	}
	owner.waiters = slices.DeleteFunc(owner.waiters, func(waiter *lane) bool { return waiter == l })
	return l.excused
}

// ensureConnected connects unless the lane is, and reports false if the replay cannot go on.
func (l *lane) ensureConnected() bool {
	// The server takes a moment to free the place of a session that has just ended.
	const patience, pause = 5 * time.Second, 10 * time.Millisecond
	started := l.worker.Now()
	for l.conn == nil {
		var conn *session.Conn
		var err error
		l.task.Offload(func() { conn, err = l.connect(l.worker.Context()) })
		refusal, isRefused := errors.AsType[*pgconn.PgError](err)
		if isRefused && refusal.Code == pgerrcode.TooManyConnections && l.worker.Now()-started < patience && l.sleep(l.worker.Now()+pause) {
			continue
		}
		if err == nil {
			l.conn = conn
			err = conn.Attach(l.task, l.worker.Now)
		}
		if err != nil {
			l.abort(fmt.Errorf("a session could not connect: %w", err))
			return false
		}
	}
	return true
}

func (l *lane) disconnect() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
}
