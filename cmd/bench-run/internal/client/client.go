package client

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// transactionsPerTurn is how many transactions that wait for nothing a client
// may run before it gives way. Switching costs as much as a short script.
const transactionsPerTurn = 16

// A Client is one simulated user.
type Client struct {
	*Setup
	id        int
	variables *expr.Env

	conn     *wire.Conn    // nil while there is none
	prepared []bool        // on conn, by statement
	seenUp   int64         // the number of outages that conn is known to have outlived
	opened   time.Duration // when in this round conn was opened; 0 if before it
	sql      []byte        // the latest simple query or variant
	variants variants
	pipeline pipeline
	capture  capture

	// Of the current round:
	*Thread
	task               sched.Task
	done               int64 // transactions of any status
	answered, timedOut bool  // some transaction was; some did

	// Of the current transaction:
	txn           load.Transaction
	script        *Script
	command       int
	deadline      time.Duration
	expired       bool // the deadline has passed
	waited        bool // the other clients have had a turn
	commitSent    bool // a statement that may commit has been sent
	opsBeforeTry  int64
	iterations    uint          // of loops
	finalThinking time.Duration // follows it
}

// New returns a client without a connection.
func New(setup *Setup, id int, variables *expr.Env) *Client {
	return &Client{Setup: setup, id: id, variables: variables}
}

func (c *Client) run(thread *Thread, task sched.Task) {
	c.Thread, c.task, c.done, c.seenUp, c.opened = thread, task, 0, 0, 0
	c.answered, c.timedOut = false, false
	err := c.attach()
	if err == nil {
		err = c.runTransactions()
	}
	if !errors.Is(err, errFinished) {
		c.abort(err)
	}
	if c.timedOut && !c.answered {
		c.round.update(func(totals *Totals) { totals.Starved++ })
	}
}

func (c *Client) hasWork(now time.Duration) bool {
	return !c.worker.Over(now) && (c.round.Transactions == 0 || c.done < c.round.Transactions)
}

// runTransactions returns errFinished, or why the client must abort.
func (c *Client) runTransactions() error {
	for {
		if err := c.begin(); err != nil {
			return err
		}
		err := c.transact()
		if c.ConnectEachTime {
			c.disconnectTimed()
		}
		if err != nil {
			return err
		}
		if c.finalThinking > 0 && !c.think(c.finalThinking) || !c.hasWork(c.txn.End) {
			return errFinished
		}
		if !c.waited && c.done%transactionsPerTurn == 0 {
			c.task.Yield()
		}
	}
}

// begin picks the next transaction and waits until it can start.
func (c *Client) begin() error {
	c.expired, c.waited, c.finalThinking = false, false, 0
	c.variables.Begin()
	if c.conn == nil && !c.ConnectEachTime {
		// Before taking an arrival, which a connected client could serve.
		if err := c.reconnect(); err != nil {
			return err
		}
	}
	c.txn = load.Transaction{Client: c.id, Name: c.chooseScript(c.Workload)}
	c.script, c.variables.Script = c.Workload.Scripts[c.txn.Name], c.txn.Name
	if c.Debug {
		c.Env.Infof("client %d executing script \"%s\"", c.id, c.script.Name)
	}
	if c.pacer != nil {
		if err := c.awaitArrival(); err != nil {
			return err
		}
	}
	if c.conn == nil {
		if err := c.connectForTransaction(); err != nil {
			return err
		}
	}
	c.txn.Start = c.worker.Now()
	if c.pacer == nil {
		c.txn.Due = c.txn.Start
	}
	if !c.setDeadline() {
		return errFinished
	}
	return nil
}

// setDeadline limits the transaction, and reports false if the run was interrupted.
func (c *Client) setDeadline() bool {
	c.deadline = c.finalDeadline()
	if c.Timeout > 0 {
		c.deadline = min(c.deadline, after(c.txn.Start, c.Timeout))
	}
	if c.worker.Context().Err() != nil {
		return false // a new deadline would undo the interrupt
	}
	c.task.SetDeadline(c.deadline)
	return true
}

// finalDeadline returns when the round's grace period ends.
func (c *Client) finalDeadline() time.Duration {
	if c.round.Duration == 0 {
		return sched.Never
	}
	return after(c.round.Duration, c.Grace)
}

// awaitArrival takes the thread's next arrival, skipping those that are
// already too old to meet the latency limit, and sleeps until it is due.
func (c *Client) awaitArrival() error {
	for {
		now := c.worker.Now()
		c.txn.Due = c.pacer.Next(now)
		switch {
		case c.round.Duration > 0 && c.txn.Due > c.round.Duration:
			return errFinished
		case c.LatencyLimit > 0 && now-c.txn.Due > c.LatencyLimit:
			c.txn.Start = now
			c.record(stream.Skipped, now)
			if !c.hasWork(now) {
				return errFinished
			}
		case c.txn.Due <= now:
			return nil
		case c.sleep(c.txn.Due):
			return nil
		default:
			return errFinished
		}
	}
}

func (c *Client) sleep(until time.Duration) bool {
	c.waited = true
	return c.task.Sleep(until)
}

// record ends the current transaction.
func (c *Client) record(status stream.Status, now time.Duration) {
	c.txn.Status, c.txn.End = status, now
	c.worker.Record(&c.txn)
	c.done++
	c.timedOut = c.timedOut || status == stream.Timeout
	c.answered = c.answered || status != stream.Timeout && status != stream.Skipped
	if c.txn.Retries > 0 {
		c.round.Retried[c.txn.Name].Add(1)
	}
	if status == stream.OK && c.LatencyLimit > 0 && now-c.txn.Due > c.LatencyLimit {
		c.late++
	}
	if c.Log != nil {
		c.Log.Write(c.worker.Run, &c.txn, c.done)
	}
}

// abort ends the client for good, and with it the run's claim to be complete.
func (c *Client) abort(err error) {
	messages := []string{err.Error()}
	var place, hint string
	if f, ok := errors.AsType[*fault](err); ok {
		messages, place, hint = f.messages, f.place, f.hint
	}
	var text strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&text, "%s: error: %s\n", c.Env.Program, message)
	}
	if place != "" {
		fmt.Fprintf(&text, "%s: detail: The command is at %s.\n", c.Env.Program, place)
	}
	if hint != "" {
		fmt.Fprintf(&text, "%s: hint: %s\n", c.Env.Program, hint)
	}
	c.Env.Printf("%s", text.String())
	c.worker.Event(stream.EventClientAborted, strings.Join(messages, "\n"), 0)
	c.worker.Abort()
	c.round.update(func(totals *Totals) {
		if totals.AbortedThread < 0 {
			totals.AbortedThread = c.worker.Index
		}
	})
	if c.ExitOnAbort {
		c.worker.Stop()
	}
	c.Disconnect()
}

// ID returns the client's number.
func (c *Client) ID() int { return c.id }
