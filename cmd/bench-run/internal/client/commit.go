package client

import (
	"fmt"
	"regexp"

	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

var (
	opensBlock = regexp.MustCompile(`(?is)^(\s|/\*.*?\*/)*(begin|start\s+transaction)\b`)
	endsBlock  = regexp.MustCompile(`(?i)(^|;|\*/|\n)\s*(commit|end|prepare\s+transaction)\b`)
)

// mayCommit reports whether a command whose answer never came may have
// committed something, and follows it into a transaction block. It errs toward
// yes: even a SELECT can write.
func (c *Client) mayCommit(command *script.Command, inBlock *bool) bool {
	*inBlock = *inBlock || opensBlock.MatchString(command.Text)
	return c.mayWrite() && (!*inBlock || endsBlock.MatchString(command.Text))
}

// mayWrite reports whether the current script can commit a change.
func (c *Client) mayWrite() bool { return !c.script.ReadOnly && !c.Workload.ReadOnly }

// noteAnyCommit follows a successful exchange, which has committed unless a block is open.
func (c *Client) noteAnyCommit() {
	if !c.conn.InTransaction() && c.mayWrite() {
		c.commitSent = true
	}
}

// noteUnknownCommit reports a failed transaction that may have committed.
func (c *Client) noteUnknownCommit() {
	c.state.update(func(totals *Totals) { totals.UnknownCommits++ })
	c.worker.Event(stream.EventCommitUnknown,
		fmt.Sprintf("client %d lost its connection in command %d of %s; the transaction may have committed", c.id, c.command, c.script.Label), 0)
	if c.Ledger != nil {
		c.Ledger.MayHaveCommitted(c.variables)
	}
}
