package client

import (
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/internal/script"
)

// runThink waits, and moves the transaction's start on by as much, so that the
// wait counts neither as latency nor toward a time limit.
func (c *Client) runThink(command *script.Command) *fault {
	length, err := command.Duration(c.variables)
	switch {
	case err != nil:
		return c.metaFault(err)
	case command.Final:
		c.finalThinking = after(c.finalThinking, length)
		return nil
	case length == 0:
		return nil
	case c.txn.Retries > 0 && c.txn.Ops == c.opsBeforeTry:
		return nil // A retry does not ask the user again before its first statement.
	}
	started := c.worker.Now()
	wait := c.sleep
	if c.txn.Ops == 0 {
		wait = c.rest
	}
	if whole := c.think(length, wait); !whole && c.txn.Ops == 0 {
		return &fault{unstarted: true}
	}
	waited := c.worker.Now() - started
	c.txn.Due += waited
	c.txn.Start += waited
	if c.expired || !c.setDeadline() {
		c.expired = true
		return timeoutFault()
	}
	return nil
}

// think waits, but not past the end of the run, and reports whether that was
// for the whole length.
func (c *Client) think(length time.Duration, wait func(until time.Duration) bool) bool {
	until := after(c.worker.Now(), length)
	if end := c.state.Duration; end > 0 && until > end {
		wait(end)
		return false
	}
	return wait(until)
}

// Thinks reports whether any script has a \think.
func (w *Workload) Thinks() bool {
	return slices.ContainsFunc(w.Scripts, func(s *Script) bool {
		return slices.ContainsFunc(s.Commands, func(c script.Command) bool { return c.Kind == script.Think })
	})
}
