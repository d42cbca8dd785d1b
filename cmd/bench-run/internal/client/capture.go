package client

import (
	"fmt"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/script"
)

// A capture holds the last row of the current result, for \gset and \aset.
type capture struct {
	description []byte // the body of the RowDescription
	row         []byte // the body of the latest DataRow
	rows        int
	complete    bool // the result has ended
}

// reset readies the capture for another result, and keeps its buffers.
func (held *capture) reset() {
	held.rows = 0
	held.complete = false
}

// captureMessage follows the results of a command with \gset or \aset. The
// number of results includes one that this message completes.
func (c *Client) captureMessage(command *script.Command, kind byte, body []byte, results int) *fault {
	held := &c.capture
	if held.complete && kind != wire.ReadyForQuery {
		held.reset()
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

// storeRow sets a variable for each column of the row that is held.
func (c *Client) storeRow(command *script.Command, query int) *fault {
	for name, text := range wire.Columns(c.capture.description, c.capture.row) {
		if err := command.Store(c.variables, name, text); err != nil {
			return c.captureFault(query, "error storing into variable "+command.Prefix+string(name)).causedBy(err)
		}
	}
	return nil
}

func (c *Client) captureFault(query int, reason string) *fault {
	return fatal(fmt.Sprintf("client %d script %d command %d query %d: %s", c.id, c.txn.Name, c.command, query, reason))
}
