package client

import (
	"errors"
	"os"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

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

// roundTrip is exchange without the line of --debug, which pgbench does not
// print while it cleans up after a failure.
func (c *Client) roundTrip(command *script.Command, syncs int) *fault {
	c.waited = true
	if err := c.conn.Flush(); err != nil {
		return c.brokenFault(err)
	}
	capturing := command != nil && command.Capture != script.Discard
	c.capture.reset()
	var first *fault
	results := 0
	var rows int64 // of all the statements in the command
	refused := false
	for syncs > 0 {
		kind, body, f := c.receive(capturing)
		switch kind {
		case wire.ReadyForQuery:
			if c.Debug && c.pipeline.open && first == nil {
				c.Env.Infof("client %d pipeline ending, ongoing syncs: %d", c.id, syncs)
			}
			syncs--
		case wire.CommandComplete, wire.EmptyQuery:
			count := wire.RowCount(body)
			rows += count
			// After an error the server skips statements, so results lose their places.
			if c.pipeline.open && !refused && results < len(c.pipeline.queued) {
				c.countCall(c.pipeline.queued[results], count)
			}
			results++
			if c.Workload.countsRows {
				c.variables.Report(c.Workload.rowCount, count)
			}
		case wire.ErrorResponse:
			refused = true
			f = c.errorAfter(results, command, body)
		case wire.CopyIn, wire.CopyOut, wire.CopyBoth:
			return fatal("COPY is not supported in pgbench, aborting")
		}
		if f == nil && first == nil && capturing {
			f = c.captureMessage(command, kind, body, results)
		}
		if f == nil {
			continue
		}
		// The rest is drained, unless the session is lost or the client aborts in
		// a pipeline, whose later statements could take any time.
		isLost := f.status == stream.Connection || c.conn == nil
		abortsInPipeline := first == nil && c.pipeline.open && !c.survives(f)
		if isLost || abortsInPipeline {
			return f
		}
		if first == nil {
			first = f
		}
	}
	if command != nil && results > 0 && !refused {
		c.countCall(command, rows)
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
		}
		alreadyCancelled := c.expired
		c.expired = true
		if alreadyCancelled || c.conn.Cancel(c.task, c.worker.Now()) != nil {
			c.giveUp()
			f := timeoutFault()
			f.silent = true
			return 0, nil, f
		}
	}
}

// errorAfter returns the fault for an ErrorResponse that follows so many results.
func (c *Client) errorAfter(results int, command *script.Command, body []byte) *fault {
	if queued := c.pipeline.queued; c.pipeline.open && len(queued) > 0 {
		// Each statement of a pipeline is a query of its own.
		command = queued[min(results, len(queued)-1)]
		results = 0
	}
	f := c.serverFault(c.conn.DecodeError(body), results, c.sentText(command))
	f.statement = command
	switch {
	case command == nil || f.status != stream.Error:
	case c.lostByPooler(f):
		f.hint = poolerHint
	default:
		f.hint = command.QuotingHint(c.Mode, c.variables, &c.Workload.Symbols)
	}
	return f
}
