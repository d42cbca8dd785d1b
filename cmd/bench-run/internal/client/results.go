package client

import (
	"errors"
	"fmt"
	"os"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A capture holds the last row of the current result, for \gset and \aset.
type capture struct {
	description, row []byte
	rows             int
	complete         bool
}

// exchange sends what is queued and reads the results up to the given number
// of ReadyForQuery messages. The first error decides. The command is nil for
// a pipeline or a statement of the client's own.
func (c *Client) exchange(command *script.Command, syncs int) *fault {
	if c.Debug {
		c.Env.Infof("client %d receiving", c.id)
	}
	f := c.roundTrip(command, syncs)
	if len(c.variants.unconfirmed) > 0 {
		c.variants.confirm(f == nil)
	}
	return f
}

// settle is the exchange that cleans up after a failure. It is not traced.
func (c *Client) settle() *fault { return c.roundTrip(nil, 1) }

func (c *Client) roundTrip(command *script.Command, syncs int) *fault {
	c.waited = true
	if err := c.conn.Flush(); err != nil {
		return c.brokenFault(err)
	}
	capturing := command != nil && command.Capture != script.Discard
	c.capture.rows, c.capture.complete = 0, false
	var first *fault
	for results := 0; syncs > 0; {
		kind, body, f := c.receive(capturing)
		switch kind {
		case wire.ReadyForQuery:
			if c.Debug && c.pipeline.open && first == nil {
				c.Env.Infof("client %d pipeline ending, ongoing syncs: %d", c.id, syncs)
			}
			syncs--
		case wire.CommandComplete, wire.EmptyQuery:
			if results++; c.Workload.countsRows {
				c.variables.Report(c.Workload.rowCount, wire.RowCount(body))
			}
		case wire.ErrorResponse:
			f = c.errorAfter(results, command, body)
		case wire.CopyIn, wire.CopyOut, wire.CopyBoth:
			return fatal("COPY is not supported in pgbench, aborting")
		}
		if f == nil && first == nil && capturing {
			f = c.captureMessage(command, kind, body, results)
		}
		// The rest is drained, unless the session is lost or the client aborts in
		// a pipeline, whose later statements could take any time.
		if f != nil && (first == nil && c.pipeline.open && !c.survives(f) || f.status == stream.Connection || c.conn == nil) {
			return f
		}
		if first == nil {
			first = f
		}
	}
	return first
}

// receive returns the next message. At the deadline it cancels the statement,
// and gives the connection up if that brings no answer either.
func (c *Client) receive(wantRows bool) (kind byte, body []byte, f *fault) {
	for {
		kind, body, err := c.conn.Receive(wantRows)
		switch {
		case err == nil:
			return kind, body, nil
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return 0, nil, c.brokenFault(err)
		case c.expired || !c.cancel():
			c.giveUp()
			return 0, nil, timeoutFault()
		}
	}
}

// errorAfter returns the fault for an ErrorResponse that follows so many results.
func (c *Client) errorAfter(results int, command *script.Command, body []byte) *fault {
	if queued := c.pipeline.queued; c.pipeline.open && len(queued) > 0 {
		// Each statement of a pipeline is a query of its own.
		command, results = queued[min(results, len(queued)-1)], 0
	}
	f := c.serverFault(wire.DecodeError(body), results, c.sentText(command))
	if f.statement = command; command != nil && f.status == stream.Error {
		f.hint = command.QuotingHint(c.Mode, c.variables, &c.Workload.Symbols)
	}
	return f
}

// captureMessage follows the results of a command with \gset or \aset. The
// number of results includes one that this message completes.
func (c *Client) captureMessage(command *script.Command, kind byte, body []byte, results int) *fault {
	held := &c.capture
	if held.complete && kind != wire.ReadyForQuery {
		held.rows, held.complete = 0, false
	}
	switch kind {
	case wire.RowDescription:
		held.description = append(held.description[:0], body...)
	case wire.DataRow:
		held.row = append(held.row[:0], body...)
		held.rows++
	case wire.CommandComplete, wire.EmptyQuery:
		held.complete = true
		if command.Capture == script.Aset && held.rows > 0 {
			return c.storeRow(command, results-1)
		}
	case wire.ReadyForQuery:
		if command.Capture != script.Gset {
			break
		}
		if held.rows != 1 {
			return c.captureFault(results-1, fmt.Sprintf("expected one row, got %d", held.rows))
		}
		return c.storeRow(command, results-1)
	}
	return nil
}

func (c *Client) storeRow(command *script.Command, query int) *fault {
	for name, text := range wire.Columns(c.capture.description, c.capture.row) {
		if err := command.Store(c.variables, name, text); err != nil {
			f := c.captureFault(query, "error storing into variable "+command.Prefix+string(name))
			return fatal(err.Error(), f.messages[0])
		}
	}
	return nil
}

func (c *Client) captureFault(query int, reason string) *fault {
	return fatal(fmt.Sprintf("client %d script %d command %d query %d: %s", c.id, c.txn.Name, c.command, query, reason))
}
