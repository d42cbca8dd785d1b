package client

import (
	"cmp"

	"github.com/benchpipe/benchpipe/internal/script"
)

// pipelineFlushSize is how much a pipeline queues before sending, as in libpq.
const pipelineFlushSize = 64 << 10

// A pipeline is the state between \startpipeline and \endpipeline.
type pipeline struct {
	open   bool
	syncs  int               // queued so far; each gets a ReadyForQuery
	queued []*script.Command // the statements, to find the one that an error is for
}

func (c *Client) startPipeline() *fault {
	if c.Mode == script.Simple {
		return fatal(c.abortedIn("startpipeline", "cannot use pipeline mode with the simple query protocol"))
	}
	if c.pipeline.open {
		return fatal(c.abortedIn("startpipeline", "already in pipeline mode"))
	}
	if c.Mode == script.Prepared {
		if f := c.preparePipeline(); f != nil {
			return f
		}
	}
	c.pipeline = pipeline{open: true, queued: c.pipeline.queued[:0]}
	return nil
}

// preparePipeline prepares every statement up to the next \endpipeline, since
// that takes round trips, which a pipeline cannot make.
func (c *Client) preparePipeline() *fault {
	for i := c.command + 1; i < len(c.script.Commands) && c.script.Commands[i].Kind != script.EndPipeline; i++ {
		if command := &c.script.Commands[i]; command.Kind == script.SQL && c.needsPreparing(command) {
			if f := c.prepare(command); f != nil {
				return f
			}
		}
	}
	return nil
}

func (c *Client) queueInPipeline(command *script.Command) *fault {
	if command.Capture != script.Discard {
		name := command.Capture.String()
		return fatal(c.abortedIn(name, `\`+name+" is not allowed in pipeline mode"))
	}
	if c.needsPreparing(command) {
		// It follows an \endpipeline that a conditional skipped.
		c.conn.Prepare(command.StatementName, command.Text)
		c.preparations[command.Statement] = prepared
	}
	c.queue(command)
	c.pipeline.queued = append(c.pipeline.queued, command)
	if c.conn.Queued() >= pipelineFlushSize {
		if err := c.conn.Flush(); err != nil {
			return c.brokenFault(err)
		}
	}
	return nil
}

// syncPipeline queues a Sync for the meta command of the given name.
func (c *Client) syncPipeline(name string) *fault {
	if !c.pipeline.open {
		return fatal(c.abortedIn(name, "not in pipeline mode"))
	}
	c.conn.Sync()
	c.pipeline.syncs++
	return nil
}

// endPipeline sends the rest of the pipeline and waits for all its results.
func (c *Client) endPipeline() *fault {
	if f := c.syncPipeline("endpipeline"); f != nil {
		return f
	}
	inBlock := c.conn.InTransaction()
	f := c.exchange(nil, c.pipeline.syncs)
	c.pipeline.open = false
	if f == nil {
		c.noteAnyCommit()
		return nil
	}
	if !c.survives(f) {
		c.drop() // results are still coming, and statements may still be going out
	}
	for _, command := range c.pipeline.queued {
		if c.mayCommit(command, &inBlock) {
			c.commitSent = true
		}
	}
	if c.conn == nil || f.endsExchange() {
		return f
	}
	// pgbench ends a failed pipeline with one more Sync, which is part of what a retry costs.
	c.conn.Sync()
	return cmp.Or(c.roundTrip(nil, 1), f)
}
