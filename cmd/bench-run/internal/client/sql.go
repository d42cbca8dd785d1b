package client

import (
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/script"
)

// runSQL sends a command and, outside a pipeline, waits for its results.
func (c *Client) runSQL(command *script.Command) *fault {
	if c.expired {
		return timeoutFault()
	}
	if c.pipeline.open {
		return c.queueInPipeline(command)
	}
	if c.needsPreparing(command) {
		if f := c.prepare(command); f != nil {
			return f
		}
	}
	c.queue(command)
	if c.Mode != script.Simple {
		c.conn.Sync()
	}
	wasInBlock := c.conn.InTransaction()
	f := c.exchange(command, 1)
	if f == nil {
		c.noteAnyCommit()
	} else if c.mayCommit(command, &wasInBlock) {
		c.commitSent = true
	}
	return f
}

// queue adds a command's messages to the output.
func (c *Client) queue(command *script.Command) {
	c.txn.Ops++
	switch {
	case command.Varies:
		c.queueVariant(command)
	case c.Mode == script.Simple:
		c.sql = command.AppendSQL(c.sql[:0], c.variables)
		if c.Debug {
			c.Env.Infof("client %d sending %s", c.id, c.sql)
		}
		c.conn.Query(c.sql)
	case c.Mode == script.Extended:
		if c.Debug {
			c.Env.Infof("client %d sending %s", c.id, command.Text)
		}
		c.execute(wire.Statement{SQL: command.Text}, command.Params)
	default:
		if c.Debug {
			c.Env.Infof("client %d sending %s", c.id, command.StatementName)
		}
		c.execute(wire.Statement{Name: command.StatementName, SQL: command.Text, Prepared: true}, command.Params)
	}
}

// execute queues a statement with the present values of its parameters.
func (c *Client) execute(statement wire.Statement, params []script.Param) {
	c.conn.Execute(statement, len(params), func(i int) ([]byte, bool) { return params[i].Value(c.variables) })
}

// sentText returns the SQL that an error's position refers to. Like libpq, it
// no longer knows the text of a prepared statement.
func (c *Client) sentText(command *script.Command) string {
	switch {
	case command == nil || c.Mode == script.Simple || command.Varies && !c.pipeline.open:
		return string(c.sql)
	case command.Varies || c.Mode == script.Prepared && command.StatementName != "":
		return ""
	default:
		return command.Text
	}
}
