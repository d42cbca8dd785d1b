package client

import (
	"context"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
)

// inspectionLimit is how long the queries of one inspection may take.
const inspectionLimit = 5 * time.Second

// An Inspector looks at a client's session between its transactions. query runs
// a statement there and returns its rows. It may be called from any thread.
type Inspector func(query func(sql string) ([][]string, error))

// Inspect shows an inspector the sessions of clients that are not in a run. It
// passes over those that have none, or are in the middle of a transaction.
func Inspect(ctx context.Context, driver sched.Driver, clients []*Client, inspector Inspector) error {
	var bodies []func(sched.Task)
	for _, c := range clients {
		if !c.isIdle() {
			continue
		}
		bodies = append(bodies, func(task sched.Task) {
			if task.Attach(c.conn.Socket) == nil {
				task.SetDeadline(inspectionLimit)
				inspector(c.query)
			}
		})
	}
	if len(bodies) == 0 {
		return nil
	}
	started := time.Now()
	_, err := driver.Run(ctx, func() time.Duration { return time.Since(started) }, bodies)
	return err
}

func (c *Client) isIdle() bool { return c.conn != nil && !c.conn.InTransaction() && !c.pipeline.open }

// inspectNowAndThen shows the Inspector some of the sessions that end with their
// transaction: the first, second, fourth, eighth and so on, which costs next to nothing.
func (c *Client) inspectNowAndThen() {
	isPowerOfTwo := c.recorded&(c.recorded-1) == 0
	if c.Inspector != nil && isPowerOfTwo && c.isIdle() && c.worker.Context().Err() == nil {
		c.task.SetDeadline(c.worker.Now() + inspectionLimit)
		c.Inspector(c.query)
	}
}

// query runs a statement that is no part of the load. If that breaks the
// connection, the client connects again for its next transaction.
func (c *Client) query(sql string) (rows [][]string, err error) {
	if c.conn == nil {
		return nil, errFinished
	}
	c.conn.Query([]byte(sql))
	if err := c.conn.Flush(); err != nil {
		c.drop()
		return nil, err
	}
	var refusal error
	for {
		kind, body, err := c.conn.Receive(true)
		switch {
		case err != nil:
			c.drop()
			return nil, err
		case kind == wire.DataRow:
			var row []string
			for _, text := range wire.Columns(nil, body) {
				row = append(row, string(text))
			}
			rows = append(rows, row)
		case kind == wire.ErrorResponse:
			refusal = c.conn.DecodeError(body)
		case kind == wire.ReadyForQuery:
			return rows, refusal
		}
	}
}
