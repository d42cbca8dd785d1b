package client

import (
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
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
	if f != nil {
		c.commitSent = c.commitSent || c.mayCommit(command, &wasInBlock)
	} else if !c.conn.InTransaction() && !c.script.ReadOnly {
		c.commitSent = true
	}
	return f
}

// queue adds a command's messages to the output.
func (c *Client) queue(command *script.Command) {
	c.txn.Ops++
	if command.Varies {
		c.queueVariant(command)
		return
	}
	statement := ""
	switch c.Mode {
	case script.Simple:
		c.sql = command.AppendSQL(c.sql[:0], c.variables)
		if c.Debug {
			c.Env.Infof("client %d sending %s", c.id, c.sql)
		}
		c.conn.Query(c.sql)
		return
	case script.Extended:
		if c.Debug {
			c.Env.Infof("client %d sending %s", c.id, command.Text)
		}
		c.conn.Parse("", command.Text)
	case script.Prepared:
		if statement = command.StatementName; c.Debug {
			c.Env.Infof("client %d sending %s", c.id, statement)
		}
	}
	c.execute(statement, command.Params)
}

func (c *Client) execute(statement string, params []script.Param) {
	c.conn.Execute(statement, len(params), func(i int) ([]byte, bool) { return params[i].Value(c.variables) })
}

func (c *Client) needsPreparing(command *script.Command) bool {
	return c.Mode == script.Prepared && !c.prepared[command.Statement] && !command.Varies
}

// prepare prepares a command in a round trip of its own. As in pgbench, a
// statement that the server rejects is only reported: executing it then fails.
func (c *Client) prepare(command *script.Command) *fault {
	if c.Debug {
		c.Env.Infof("client %d preparing %s", c.id, command.StatementName)
	}
	c.conn.Parse(command.StatementName, command.Text)
	c.conn.Sync()
	f := c.exchange(&script.Command{Text: command.Text}, 1)
	if f != nil && (f.status == stream.Connection || f.status == stream.Timeout) {
		return f
	}
	if f != nil {
		c.Env.Errorf("%s", f.cause)
	}
	c.prepared[command.Statement] = true
	return nil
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
