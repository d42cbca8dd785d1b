package client

import (
	"context"
	"errors"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
)

// nudgeLimit is how long the sessions get to answer a nudge.
const nudgeLimit = 5 * time.Second

// Nudge sends a query on the session of each client that has one, and discards
// the answers. No run may be under way. A session that does not answer is
// dropped, and the next run connects it again.
func Nudge(ctx context.Context, driver sched.Driver, clients []*Client, sql string) error {
	var failures []error
	var bodies []func(sched.Task)
	for _, c := range clients {
		if c.conn == nil || c.conn.InTransaction() {
			continue
		}
		bodies = append(bodies, func(task sched.Task) {
			if err := c.nudge(task, sql); err != nil {
				failures = append(failures, err)
				c.drop()
			}
		})
	}
	if len(bodies) == 0 {
		return nil
	}
	start := time.Now()
	_, err := driver.Run(ctx, func() time.Duration { return time.Since(start) }, bodies)
	return errors.Join(append(failures, err)...)
}

func (c *Client) nudge(task sched.Task, sql string) error {
	if err := task.Attach(c.conn.Socket); err != nil {
		return err
	}
	task.SetDeadline(nudgeLimit)
	c.conn.Query([]byte(sql))
	if err := c.conn.Flush(); err != nil {
		return err
	}
	for {
		kind, _, err := c.conn.Receive(false)
		if err != nil || kind == wire.ReadyForQuery {
			return err
		}
	}
}
