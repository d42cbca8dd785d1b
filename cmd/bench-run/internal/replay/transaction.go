package replay

import (
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/session"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A transaction is the one that a lane is playing.
type transaction struct {
	isOpen  bool
	logged  *trace.Transaction
	record  load.Transaction
	queries int // that have had their turn

	// paused is the time that it slept between its queries, as the application did.
	paused    time.Duration
	orderWait time.Duration
	// answering is the time that the server took.
	answering time.Duration

	// isGivenUp is set after a time-out or a lost connection. The rest is not sent.
	isGivenUp bool
	// lacksError is set if the log had an error whose cause the replay lacks.
	lacksError bool
}

var rollback = &trace.Event{SQL: "ROLLBACK", Protocol: trace.Simple}

// playQuery plays a query, and reports false if the lane must end without it.
func (l *lane) playQuery(step linkedStep) bool {
	if step.Begins != nil && !l.begin(step) {
		return false
	}
	t := &l.txn
	t.queries++
	if !t.isGivenUp {
		if !l.pause(step) || !l.awaitOrder(step.waits) || !l.send(step) {
			l.tally.abandoned++
			return false
		}
	}
	if step.Ends {
		l.finish()
	}
	return true
}

// begin waits until a transaction is due, and reports false if it is too late for it.
func (l *lane) begin(step linkedStep) bool {
	due := l.due(step.Start)
	if !l.ensureConnected() || !l.sleep(min(due, l.lastStart())) {
		return false
	}
	now := l.worker.Now()
	if l.worker.Over(now) {
		return false
	}
	if !l.isPaced() {
		due = now
	}
	l.txn = transaction{
		isOpen: true,
		logged: step.Begins,
		record: load.Transaction{Client: int(step.Session), Name: step.Begins.Shape, Due: due},
	}
	return true
}

// pause waits until a later query of a transaction is due.
func (l *lane) pause(step linkedStep) bool {
	due := l.due(step.Start)
	started := l.worker.Now()
	if due <= started {
		return true
	}
	if due > l.lastEnd() || !l.sleep(due) {
		return false
	}
	l.txn.paused += l.worker.Now() - started
	return true
}

// send sends a query and judges the answer. It reports false if the run was stopped.
func (l *lane) send(step linkedStep) bool {
	t := &l.txn
	now := l.worker.Now()
	if t.queries == 1 {
		t.record.Start = now
	}
	deadline := l.lastEnd()
	if timeout := l.options.Timeout; timeout > 0 {
		deadline = min(deadline, now+max(timeout-t.answering, 0))
	}
	if l.isStopped() {
		return false // A new deadline would undo the interrupt.
	}
	l.task.SetDeadline(deadline)

	query := step.Event
	if l.mustRollBack(step) {
		query = rollback
	}
	l.activity = awaitsServer
	l.sent = now
	l.nextCheck = now + firstCheck
	l.lockedOutSince = 0
	result := l.conn.Send(query, nil)
	l.activity = other
	t.answering += l.worker.Now() - now
	t.record.Ops++
	if result.Lost != nil {
		l.conn.Drop()
		l.conn = nil
	}
	if result.Cancelled && l.isStopped() {
		return false
	}
	l.judge(step, result)
	if result.Refusal == nil {
		l.keepVariedSettings(query)
	}
	return true
}

// mustRollBack reports whether a block's last query would commit what the log
// did not. The application has tried that again, so it would be written twice.
func (l *lane) mustRollBack(step linkedStep) bool {
	if !step.Ends || step.Begins != nil || !l.conn.InTransaction() {
		return false
	}
	if step.Failed {
		return isMatterOfTiming(step.SQLState)
	}
	return l.txn.logged.Outcome == trace.Aborted
}

// isMatterOfTiming reports whether an error depends on how sessions meet, and not on the data.
func isMatterOfTiming(sqlState string) bool {
	return sqlState == pgerrcode.SerializationFailure || sqlState == pgerrcode.DeadlockDetected || stream.MayBeTimeout(sqlState)
}

// judge compares a query's result with the log's.
func (l *lane) judge(step linkedStep, result session.Result) {
	t := &l.txn
	refusal := result.Refusal
	status := stream.OK
	switch {
	case result.Lost != nil && result.Cancelled:
		status = stream.Timeout
	case result.Lost != nil:
		status = stream.Connection
	case refusal == nil:
		l.tally.countRows(t, step.Event, result)
		// A timing error that stays away leaves the same data, unless its write is committed now.
		commitsWrite := step.Begins != nil && step.Ends && step.IsOrdered()
		if step.Failed && step.SQLState != pgerrcode.InFailedSQLTransaction && (commitsWrite || !isMatterOfTiming(step.SQLState)) {
			t.lacksError = true
		}
	case step.Failed && !result.Cancelled && (step.SQLState == "" || step.SQLState == refusal.Code):
		l.tally.loggedErrors++
	default:
		status = wire.StatusOf(refusal, result.Cancelled)
	}
	t.isGivenUp = status == stream.Timeout || status == stream.Connection
	if t.isGivenUp {
		l.leaveTransaction()
	}
	if status != stream.OK && t.record.Status == stream.OK {
		t.record.Status = status
		l.tally.countFailure(t, status, result)
	}
}

// leaveTransaction rolls back a block that is still open.
func (l *lane) leaveTransaction() {
	if l.conn != nil && l.conn.InTransaction() {
		l.sendOwn(rollback)
	}
}

// sendOwn sends a quick query that the log does not have.
func (l *lane) sendOwn(query *trace.Event) {
	if l.isStopped() {
		return
	}
	l.task.SetDeadline(l.worker.Now() + wire.CancelLimit)
	if result := l.conn.Send(query, nil); result.Lost != nil {
		l.conn.Drop()
		l.conn = nil
	}
}

// finish records the transaction.
func (l *lane) finish() {
	t := &l.txn
	t.isOpen = false
	t.record.End = l.worker.Now()
	if l.isBacklog(t.record.Due, t.record.Start) {
		l.tally.backlog++
	}
	// The pauses are the application's time. With them, a transaction would take
	// as long as in the log on any server that is fast enough.
	t.record.Due += t.paused
	t.record.Start += t.paused
	l.worker.Record(&t.record)
	l.tally.countTransaction(t)
	l.leaveTransaction()
}
