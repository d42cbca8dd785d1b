package client

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// ConnectLimit ends an attempt on a host that does not answer, under --reconnect
// or --timeout, if the user has set no connect_timeout.
const ConnectLimit = 5 * time.Second

const (
	// The pause between attempts to reconnect doubles up to a limit that is low
	// enough not to blur the length of an outage.
	firstPause   = 10 * time.Millisecond
	longestPause = 250 * time.Millisecond

	// outageLimit is when a client gives up in a run that has no set end.
	outageLimit = 5 * time.Minute
)

// Connect opens the client's connection, unless it has one. It blocks.
func (c *Client) Connect(ctx context.Context) error {
	if c.conn != nil {
		return nil
	}
	conn, err := wire.Connect(ctx, c.Connection, c.Driver, func(conn *pgconn.PgConn) error {
		return c.Workload.InitSession(ctx, conn, c.variables)
	})
	if err != nil {
		return err
	}
	if c.Workload.ReadOnly {
		conn.SetReadOnly()
	}
	c.conn = conn
	c.preparations = append(c.preparations[:0], make([]preparation, c.Workload.statements)...)
	c.variants = variants{}
	c.pipeline.open = false
	return nil
}

// Disconnect closes the client's connection, if it has one.
func (c *Client) Disconnect() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

// drop hangs up in the middle of an exchange.
func (c *Client) drop() {
	if c.conn != nil {
		c.conn.Drop()
		c.conn = nil
	}
}

// giveUp drops a connection on which even a cancel request brought no answer.
// That is how a host looks that has lost its power or its network.
func (c *Client) giveUp() {
	c.drop()
	switch {
	case c.worker.Context().Err() != nil:
		// The user interrupted the run, which says nothing about the server.
	case c.Reconnect:
		c.state.Outages.lost(c.worker.Run, c.outagesOutlived, c.txn.Start, "the server stopped answering")
	case c.deadline != c.finalDeadline():
		c.state.warnOfSilence.Do(func() {
			message := fmt.Sprintf("the server stopped answering at %.1f s and ignored a cancel request; a client that cannot "+
				"connect again within %g s aborts, unless --reconnect is given", c.txn.Start.Seconds(), c.connectLimit().Seconds())
			c.Env.Warnf("%s", message) // now, and not with the run's other warnings
			c.worker.Emit(warning.Warning{Kind: warning.ServerSilent, Text: message}.Event())
		})
	}
}

// attach makes the connection, if there is one, the one that the task waits for.
func (c *Client) attach() error {
	if c.conn == nil {
		return nil
	}
	return c.task.Attach(c.conn.Socket)
}

// disconnectTimed disconnects, and counts that as connection time, as pgbench does under -C.
func (c *Client) disconnectTimed() {
	started := c.worker.Now()
	c.Disconnect()
	c.noteConnecting(started)
}

func (c *Client) noteConnecting(since time.Duration) {
	spent := c.worker.Now() - since
	c.state.update(func(totals *Totals) { totals.Connecting += spent })
}

// connectForTransaction connects, and under -C reports that as a step.
func (c *Client) connectForTransaction() error {
	started := c.worker.Now()
	err := c.reconnect()
	if err == nil && c.ConnectEachTime {
		c.worker.Step(load.StepSample{Step: c.ConnectStep(c.txn.Name), Latency: c.worker.Now() - started})
	}
	return err
}

// connectLimit is how long an attempt to connect may take under --timeout.
func (c *Client) connectLimit() time.Duration { return max(c.Timeout, ConnectLimit) }

// reconnect connects in the middle of a run. Under --reconnect it keeps
// trying until the run is over.
func (c *Client) reconnect() error {
	started := c.worker.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		attempted := c.worker.Now()
		err := c.connectOnce()
		now := c.worker.Now()
		switch {
		case err == nil:
			c.connectedAt = now
			return c.attach()
		case c.worker.Context().Err() != nil:
			return errFinished
		case !c.Reconnect || c.state.Duration == 0 && now-started > outageLimit:
			f := fatal(fmt.Sprintf("client %d aborted while establishing connection", c.id)).causedBy(err)
			f.safeCause += ": " + redact.Text(err)
			return f
		}
		c.state.Outages.refused(c.worker.Run, attempted, redact.Text(err))
		// Jitter keeps the clients from returning all at once.
		if !c.sleep(now+pause/2+rand.N(pause/2)) || c.worker.Over(c.worker.Now()) {
			return errFinished
		}
	}
}

// connectOnce makes one attempt, while the thread's other clients go on.
func (c *Client) connectOnce() error {
	started := c.worker.Now()
	defer c.noteConnecting(started)
	deadline := c.finalDeadline()
	if c.Timeout > 0 && !c.Reconnect && c.Connection.ConnectTimeout == 0 {
		deadline = min(deadline, after(started, c.connectLimit()))
	}
	ctx, cancel := c.contextUntil(deadline)
	defer cancel()
	var err error
	c.offload(func() { err = c.Connect(ctx) })
	return err
}
