package client

import (
	"fmt"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// transact runs the current script, trying again as the rules allow, and
// records the outcome. An error ends the client.
func (c *Client) transact() error {
	generator := c.variables.Random // Each try draws the same numbers.
	for {
		c.commitSent = false
		c.opsBeforeTry = c.txn.Ops
		clear(c.metricsOfTry)
		f := c.runScript()
		if f == nil {
			return c.succeed()
		}
		if f.unstarted {
			return errFinished
		}
		if c.survives(f) {
			f = c.cleanUp(f)
		}
		connectionLost := f.status == stream.Connection || f.status == stream.Timeout && c.conn == nil
		if c.commitSent && connectionLost {
			c.noteUnknownCommit()
		}
		if !c.survives(f) {
			if f.reason == AssertReason { // unlike pgbench's aborts, it counts
				c.noteFailure(f, false, c.worker.Now())
				c.recordFailure(f, c.worker.Now())
			}
			f.place = c.locate(f)
			return f
		}
		now := c.worker.Now()
		if f.retryable() && c.worker.Over(now) {
			return errFinished // as in pgbench, it counts as neither retried nor failed
		}
		retry := f.retryable() && c.mayRetry(now)
		c.noteFailure(f, retry, now)
		if !retry {
			return c.fail(f, now)
		}
		c.txn.Retries++
		c.variables.Random = generator
	}
}

// succeed records a transaction whose script ran to its end.
func (c *Client) succeed() error {
	c.record(stream.OK, c.worker.Now())
	mergeMetrics(c.metrics, c.metricsOfTry)
	if c.Ledger != nil && c.mayWrite() {
		c.Ledger.Committed(c.variables)
	}
	if c.Reconnect {
		c.outagesOutlived = c.state.Outages.succeeded(c.worker.Run, c.connectedAt)
	}
	if c.conn.InTransaction() {
		return fatal(fmt.Sprintf("client %d aborted: end of script reached without completing the last transaction", c.id))
	}
	return nil
}

// fail records a transaction that will not be tried again.
func (c *Client) fail(f *fault, now time.Duration) error {
	if f.status == stream.Timeout {
		if c.worker.Context().Err() != nil {
			// The user cut it short, which says nothing about the server.
			c.state.update(func(totals *Totals) { totals.Abandoned++ })
			return errFinished
		}
		c.noteTimeout(f)
	}
	c.recordFailure(f, now)
	return nil
}

// noteTimeout says in a fault which limit the transaction passed. The server
// knows only that a user asked it to cancel.
func (c *Client) noteTimeout(f *fault) {
	overdue := c.deadline == c.finalDeadline()
	if overdue {
		f.cause = fmt.Sprintf("the transaction was still open when --grace (%v after -T) ran out", c.Grace)
		c.state.update(func(totals *Totals) { totals.Overdue++ })
		c.worker.Abort()
	} else {
		f.cause = fmt.Sprintf("the transaction took longer than --timeout (%v)", c.Timeout)
	}
	if f.silent {
		f.cause += ", and a cancel request brought no answer"
	}
	f.safeCause = f.cause
	f.refusal = nil

	// A statement that could be cancelled was running, and not in a pooler's queue.
	if overdue && !f.silent {
		c.state.warnOfGrace.Do(func() {
			c.worker.Warn(warning.New(warning.GraceExpired, c.script.Label,
				"line %d of %s was still running when --grace (%v after -T) ran out, and was cancelled; "+
					"unless it waited for a lock, give it time with a longer --grace, or use -t", c.lineOf(f), c.script.Label, c.Grace))
		})
	} else {
		c.anyStuck = true
	}
}

func (c *Client) recordFailure(f *fault, now time.Duration) {
	c.record(f.status, now)
	c.state.Failures.Add(c.txn.Name, f.status, f.reason, func() Failure { return c.describeFailure(f) })
}

// runScript makes one try.
func (c *Client) runScript() *fault {
	commands := c.script.Commands
	var started time.Duration
	seeking := false // the state of a conditional, as in [script.Command.Branch]
	for c.command = 0; c.command < len(commands); {
		command := &commands[c.command]
		next := c.command + 1
		if c.TimeCommands {
			started = c.worker.Now() - c.txn.Start // Times count from the start, which \think moves.
		}
		var f *fault
		if c.Debug && command.Kind != script.SQL {
			c.Env.Infof("client %d executing %s", c.id, command.Trace)
		}
		switch command.Kind {
		case script.SQL:
			f = c.runSQL(command)
		case script.Set:
			if err := command.Assign(c.variables); err != nil {
				f = c.metaFault(err)
			}
		default:
			next, seeking, f = c.runMeta(command, seeking)
		}
		if f != nil {
			return f
		}
		if c.TimeCommands {
			c.worker.Step(load.StepSample{Step: c.script.FirstStep + c.command, Latency: c.worker.Now() - c.txn.Start - started})
		}
		c.command = next
	}
	if c.pipeline.open {
		return fatal(fmt.Sprintf("client %d aborted: end of script reached with pipeline open", c.id))
	}
	return nil
}

// cleanUp readies the session for the next try, and returns the fault that
// counts, which is a new one if that fails.
func (c *Client) cleanUp(f *fault) *fault {
	if c.VerboseErrors {
		c.Env.Infof("client %d got an error in command %d (SQL) of script %d; %s", c.id, c.command, c.txn.Name, f.cause)
	}
	if f.status != stream.Connection && c.conn != nil {
		if worse := c.rollBack(); worse != nil {
			f = worse
		}
	}
	if f.status == stream.Connection {
		c.drop()
		c.state.Outages.lost(c.worker.Run, c.outagesOutlived, c.worker.Now(), f.recordable())
	}
	return f
}

// rollBack ends any open transaction block, or else drops the connection.
func (c *Client) rollBack() *fault {
	if c.pipeline.open {
		// The client gave up in mid-pipeline. A Sync would commit what is queued.
		c.drop()
		return nil
	}
	if !c.conn.InTransaction() {
		return nil
	}
	c.commitSent = false // the block is still open
	if c.expired {
		c.task.SetDeadline(c.worker.Now() + wire.CancelLimit)
	}
	c.sql = append(c.sql[:0], "ROLLBACK"...)
	c.conn.Query(c.sql)
	f := c.exchange(nil, 1)
	if f != nil && f.status != stream.Timeout {
		reason := f.cause
		if f.silent {
			reason = backendDied
		}
		f.messages = []string{fmt.Sprintf("client %d aborted while rolling back the transaction after an error; %s", c.id, reason)}
		if f.status != stream.Connection {
			f.status = stream.OK
		}
	}
	if f != nil {
		c.drop()
	}
	return f
}

// mayRetry reports whether the limits on tries and time allow another try.
func (c *Client) mayRetry(now time.Duration) bool {
	triesLeft := c.MaxTries == 0 || c.txn.Retries+1 < int64(c.MaxTries)
	withinLatencyLimit := c.LatencyLimit == 0 || now-c.txn.Due <= c.LatencyLimit
	return triesLeft && withinLatencyLimit && now < c.deadline
}

// noteFailure charges a failed try to its command, and tells of it if asked to.
func (c *Client) noteFailure(f *fault, retry bool, now time.Duration) {
	sample := load.StepSample{Step: c.script.FirstStep + c.command, Status: f.status}
	verb := "ends the failed transaction"
	if retry {
		sample.Retries = 1
		verb = "repeats the transaction after the error"
	}
	if c.TimeCommands {
		c.worker.Step(sample)
	}
	if !c.VerboseErrors {
		return
	}
	tries := fmt.Sprint("try ", c.txn.Retries+1)
	if c.MaxTries > 0 {
		tries += fmt.Sprint("/", c.MaxTries)
	}
	if c.LatencyLimit > 0 {
		tries += fmt.Sprintf(", %.3f%% of the maximum time of tries was used", 100*float64(now-c.txn.Due)/float64(c.LatencyLimit))
	}
	c.Env.Infof("client %d %s (%s)", c.id, verb, tries)
}
