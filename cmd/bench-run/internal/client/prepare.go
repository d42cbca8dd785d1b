package client

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A preparation is how far a statement has got on one connection.
type preparation uint8

const (
	notPrepared preparation = iota
	prepared
	rejected // The server refused it. As in pgbench, it is executed all the same, and that fails.
)

const poolerHint = "a pooler switches server connections between transactions, and does not carry prepared statements along; " +
	"use -M extended, a pool in session mode, or PgBouncer 1.21 or later with max_prepared_statements above 0"

func (c *Client) needsPreparing(command *script.Command) bool {
	return c.Mode == script.Prepared && c.preparations[command.Statement] == notPrepared && !command.Varies
}

// prepare prepares a command in a round trip of its own. As in pgbench, a
// statement that the server rejects is only reported.
func (c *Client) prepare(command *script.Command) *fault {
	if c.Debug {
		c.Env.Infof("client %d preparing %s", c.id, command.StatementName)
	}
	c.conn.Prepare(command.StatementName, command.Text)
	c.conn.Sync()
	f := c.exchange(&script.Command{Text: command.Text, Line: command.Line}, 1)
	switch {
	case f == nil:
		c.preparations[command.Statement] = prepared
	case f.endsExchange():
		return f
	case f.reason == pgerrcode.DuplicatePreparedStatement && !c.Workload.Symbols.PgbenchOnly:
		// This session is not ours alone. Going on would run whatever statement
		// another client has left under the name.
		f.status = stream.OK
		f.expected = false
		f.hint = poolerHint
		return f
	default:
		c.Env.Errorf("%s", f.cause)
		c.preparations[command.Statement] = rejected
	}
	return nil
}

// lostByPooler reports whether a fault says that the server lacks a statement
// that it had prepared for this client, and no script can have dropped it.
func (c *Client) lostByPooler(f *fault) bool {
	command := f.statement
	if f.reason != pgerrcode.InvalidSQLStatementName || c.Mode != script.Prepared || c.Workload.Symbols.PgbenchOnly {
		return false
	}
	if command.StatementName == "" || !strings.Contains(f.refusal.Message, command.StatementName) {
		return false // It is about a statement that the script prepared itself.
	}
	return c.preparations[command.Statement] != rejected && !c.Workload.dropsStatements
}

// dropsStatements reports whether a script has a DEALLOCATE or a DISCARD.
func dropsStatements(s *script.Script) bool {
	for i := range s.Commands {
		if sqlscan.Has(s.Commands[i].Text, "deallocate", "discard") {
			return true
		}
	}
	return false
}
