package client

import (
	"fmt"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// maxVariants is how many statements one command may prepare on a connection.
const maxVariants = 1000

// A variant is one of the statements that a command with quoted variables
// turns into, as its identifiers change.
type variant struct {
	name     string
	prepared bool
}

// variants are those of one connection.
type variants struct {
	byStatement []map[string]*variant // by the number of the command's statement, and then by SQL
	unconfirmed []*variant            // their Parse is under way
	params      []script.Param        // of the one that was queued last
}

// queueVariant queues a command that [script.Command.Varies]. Preparing takes
// no round trip of its own, since a pipeline could not make one.
func (c *Client) queueVariant(command *script.Command) {
	c.sql, c.variants.params = command.Bind(c.sql[:0], c.variants.params[:0], c.variables)
	if c.Debug {
		c.Env.Infof("client %d sending %s", c.id, c.sql)
	}
	statement := wire.Statement{SQL: wire.Borrow(c.sql)}
	if v := c.findVariant(command); v != nil {
		statement.Name = v.name
		statement.Prepared = v.prepared
		if !v.prepared {
			c.conn.CloseStatement(v.name) // An earlier Parse may have succeeded after all.
			v.prepared = true
			c.variants.unconfirmed = append(c.variants.unconfirmed, v)
		}
	}
	c.execute(statement, c.variants.params)
}

// findVariant returns nil if c.sql is to be sent as the unnamed statement.
func (c *Client) findVariant(command *script.Command) *variant {
	if c.Mode != script.Prepared {
		return nil
	}
	if c.variants.byStatement == nil {
		c.variants.byStatement = make([]map[string]*variant, c.Workload.statements)
	}
	known := c.variants.byStatement[command.Statement]
	if v := known[string(c.sql)]; v != nil {
		return v
	}
	if len(known) == maxVariants {
		c.state.warnOfVariants.Do(func() {
			c.worker.Warn(warning.New(warning.Unprepared, c.script.Name,
				"%s:%d has more than %d different identifiers on one connection; the statements for the others are not prepared",
				c.script.Name, command.Line, maxVariants))
		})
		return nil
	}
	if known == nil {
		known = map[string]*variant{}
		c.variants.byStatement[command.Statement] = known
	}
	v := &variant{name: fmt.Sprint(command.StatementName, "_", len(known))}
	known[string(c.sql)] = v
	return v
}

// confirm ends an exchange. After an error the server skips what follows, so
// those statements must be prepared again.
func (vs *variants) confirm(succeeded bool) {
	for _, v := range vs.unconfirmed {
		v.prepared = succeeded
	}
	vs.unconfirmed = vs.unconfirmed[:0]
}
