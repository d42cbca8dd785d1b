package client

import (
	"errors"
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

	// These belong to the connection.
	conn            *wire.Conn    // nil while there is none
	connectedAt     time.Duration // in this run; 0 if before it
	outagesOutlived int64         // how many outages it is known to have worked after
	preparations    []preparation // by the number of the statement
	variants        variants
	pipeline        pipeline
	capture         capture
	sql             []byte // the latest simple query or variant

	// These belong to the current run.
	*Thread
	task        sched.Task
	recorded    int64 // transactions of any status
	isAdmitted  bool  // by the usher, if there is one
	anyAnswered bool
	anyStuck    bool // some transaction timed out, and was not merely too long for the run

	// These belong to the current transaction.
	txn           load.Transaction
	script        *Script
	command       int             // the index of the one that runs
	deadline      time.Duration   // by --timeout or --grace
	expired       bool            // the deadline has passed
	waited        bool            // the other clients have had a turn
	commitSent    bool            // a statement that may commit has been sent
	opsBeforeTry  int64           // the statements that earlier tries sent
	iterations    uint            // of all loops
	finalThinking time.Duration   // the pause that follows the transaction
	metricsOfTry  []stream.Metric // as in the workload's MetricNames
}

// New returns a client without a connection.
func New(setup *Setup, id int, variables *expr.Env) *Client {
	return &Client{Setup: setup, id: id, variables: variables, metricsOfTry: make([]stream.Metric, len(setup.Workload.MetricNames))}
}

// run takes the client through its thread's current run.
func (c *Client) run(thread *Thread, task sched.Task) {
	c.Thread = thread
	c.task = task
	c.connectedAt = 0
	c.outagesOutlived = 0
	c.recorded = 0
	c.anyAnswered = false
	c.anyStuck = false
	defer c.leaveTurns()

	err := c.attach()
	if err == nil {
		err = c.runTransactions()
	}
	if !errors.Is(err, errFinished) {
		c.abort(err)
	}
	if c.anyStuck && !c.anyAnswered {
		c.state.update(func(totals *Totals) { totals.Starved++ })
	}
}

// hasWork reports whether the run has another transaction for this client.
func (c *Client) hasWork(now time.Duration) bool {
	return (!c.worker.Over(now) || c.mustFinishPass()) && (c.state.Transactions == 0 || c.recorded < c.state.Transactions)
}

// runTransactions returns errFinished, or why the client must abort.
func (c *Client) runTransactions() error {
	for {
		if err := c.begin(); err != nil {
			return err
		}
		err := c.transact()
		if c.ConnectEachTime {
			c.inspectNowAndThen()
			c.disconnectTimed()
		} else if c.InPasses {
			c.endQuery()
		}
		if err != nil {
			return err
		}
		if c.finalThinking > 0 && !c.think(c.finalThinking, c.rest) {
			return errFinished
		}
		if !c.hasWork(c.txn.End) {
			return errFinished
		}
		if !c.waited && c.recorded%transactionsPerTurn == 0 {
			c.task.Yield()
		}
	}
}

// begin picks the next transaction and waits until it can start.
func (c *Client) begin() error {
	c.expired = false
	c.waited = false
	c.finalThinking = 0
	if c.usher != nil && (!c.admit() || !c.hasWork(c.worker.Now())) {
		return errFinished
	}
	c.variables.Begin()
	if c.conn == nil && !c.ConnectEachTime {
		// Before taking an arrival, which a connected client could serve.
		if err := c.reconnect(); err != nil {
			return err
		}
	}
	c.txn = load.Transaction{Client: c.id, Name: c.nextScript()}
	c.script = c.Workload.Scripts[c.txn.Name]
	c.variables.Script = c.txn.Name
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

// finalDeadline returns when the run's grace period ends.
func (c *Client) finalDeadline() time.Duration {
	if c.state.Duration == 0 {
		return sched.Never
	}
	return after(c.state.Duration, c.Grace)
}

// awaitArrival takes the thread's next arrival, skipping those that are
// already too old to meet the latency limit, and sleeps until it is due.
func (c *Client) awaitArrival() error {
	for {
		now := c.worker.Now()
		c.txn.Due = c.worker.Postpone(c.pacer.Next(now))
		switch {
		case c.state.Duration > 0 && c.txn.Due > c.state.Duration:
			return errFinished
		case c.LatencyLimit > 0 && now-c.txn.Due > c.LatencyLimit:
			c.txn.Start = now
			c.record(stream.Skipped, now)
			if !c.hasWork(now) {
				return errFinished
			}
		case c.txn.Due <= now:
			return nil
		case c.rest(c.txn.Due):
			c.txn.Due = c.worker.Postpone(c.txn.Due)
			return nil
		default:
			return errFinished
		}
	}
}

// sleep waits until a time of the run, and reports false if the run was interrupted.
func (c *Client) sleep(until time.Duration) bool {
	c.waited = true
	return c.task.Sleep(until)
}

// record ends the current transaction.
func (c *Client) record(status stream.Status, now time.Duration) {
	c.txn.Status = status
	c.txn.End = now
	c.worker.Record(&c.txn)
	c.recorded++
	if status != stream.Timeout && status != stream.Skipped {
		c.anyAnswered = true
	}
	if c.txn.Retries > 0 {
		c.state.Retried[c.txn.Name].Add(1)
	}
	if status == stream.OK && c.LatencyLimit > 0 && now-c.txn.Due > c.LatencyLimit {
		c.late++
	}
	if c.Log != nil {
		c.Log.Write(c.worker.Run, &c.txn, c.recorded)
	}
}

// ID returns the client's number.
func (c *Client) ID() int { return c.id }
