package client

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// errFinished ends a client's run without anything being wrong.
var errFinished = errors.New("finished")

// A fault is why a try at a transaction did not succeed.
type fault struct {
	// status is what the transaction counts as, if the rules let the client go
	// on. It is stream.OK for a fault that no rule survives.
	status stream.Status
	reason string // an SQLSTATE or AssertReason, if there is one

	refusal   *pgconn.PgError // the server's error, if it sent one
	statement *script.Command // the one that the server refused, if known

	// These may quote the user's data, and so go only to standard error.
	cause    string   // what the server or the system said
	messages []string // the errors to print if the client aborts

	// These quote no data.
	safeCause string // the cause, where there is no refusal to describe
	hint      string
	place     string // the file and line at which the client aborted

	silent    bool // the server said nothing
	expected  bool // the rules say to retry its SQLSTATE
	unstarted bool // the run ended before anything was sent, so nothing counts
}

const backendDied = "perhaps the backend died while processing"

func (f *fault) Error() string { return strings.Join(f.messages, "\n") }

// recordable words the cause for the stream.
func (f *fault) recordable() string {
	if f.refusal != nil {
		return redact.ServerError(f.refusal)
	}
	return f.safeCause
}

func (f *fault) retryable() bool {
	return f.status == stream.Serialization || f.status == stream.Deadlock || f.expected
}

// endsExchange reports whether nothing more should be sent for this try,
// because the connection is lost or the time is up.
func (f *fault) endsExchange() bool {
	return f.status == stream.Connection || f.status == stream.Timeout
}

// survives reports whether the client goes on after a fault.
func (c *Client) survives(f *fault) bool {
	switch f.status {
	case stream.Serialization, stream.Deadlock, stream.Timeout:
		return true
	case stream.Error:
		return c.ContinueOnError || f.expected
	case stream.Connection:
		return c.Reconnect
	default:
		return false
	}
}

// fatal returns a fault that no rule survives. The message must quote no data.
func fatal(message string) *fault {
	return &fault{messages: []string{message}, safeCause: message}
}

// causedBy puts an error, which may quote data, before the fault's messages.
func (f *fault) causedBy(err error) *fault {
	f.messages = slices.Insert(f.messages, 0, err.Error())
	return f
}

// abortedIn words a failure of the current command as pgbench does.
func (c *Client) abortedIn(command, reason string) string {
	return fmt.Sprintf("client %d aborted in command %d (%s) of script %d; %s", c.id, c.command, command, c.txn.Name, reason)
}

// lineOf returns the script's line in which a fault arose, or 0 at its end.
func (c *Client) lineOf(f *fault) int {
	switch {
	case f.statement != nil:
		return f.statement.Line
	case c.command < len(c.script.Commands):
		return c.script.Commands[c.command].Line
	default:
		return 0
	}
}

// locate returns the file and line of the command that a fault arose in, which
// pgbench's messages only number. It is empty where that would add nothing.
func (c *Client) locate(f *fault) string {
	line := c.lineOf(f)
	if line == 0 || c.Workload.Symbols.PgbenchOnly || c.script.Builtin {
		return ""
	}
	if f.reason == AssertReason || f.status == stream.Connection {
		return ""
	}
	return fmt.Sprintf("%s:%d", c.script.Name, line)
}

// metaFault reports the error of a meta command, which may quote a variable.
func (c *Client) metaFault(err error) *fault {
	if failure, ok := errors.AsType[*script.RunError](err); ok {
		return fatal(failure.Abort(c.id, c.txn.Name, c.command)).causedBy(failure)
	}
	return &fault{messages: []string{err.Error()}, safeCause: c.abortedIn("meta", "the command failed")}
}

// serverFault classifies the error that the server sent for a query of the
// current command. The error's position refers to sql.
func (c *Client) serverFault(e *pgconn.PgError, query int, sql string) *fault {
	f := &fault{
		status:  wire.StatusOf(e, c.expired),
		refusal: e,
		cause:   pgconnect.FormatError(e, sql),
	}
	f.messages = []string{fmt.Sprintf("client %d script %d aborted in command %d query %d: %s", c.id, c.txn.Name, c.command, query, f.cause)}
	if f.status != stream.Timeout {
		f.reason = e.Code
	}
	f.expected = f.status == stream.Error && slices.Contains(c.RetryOn, e.Code)
	return f
}

// brokenFault reports a connection that failed without a word from the server.
func (c *Client) brokenFault(err error) *fault {
	cause := wire.DescribeLoss(err)
	return &fault{
		status:    stream.Connection,
		cause:     cause,
		safeCause: cause,
		messages:  []string{c.abortedIn("SQL", backendDied)},
		silent:    true,
	}
}

func timeoutFault() *fault {
	const cause = "the transaction timed out"
	return &fault{status: stream.Timeout, cause: cause, safeCause: cause}
}

// abort ends the client for good, and with it the run's claim to be complete.
func (c *Client) abort(err error) {
	f, isFault := errors.AsType[*fault](err)
	if !isFault {
		f = &fault{messages: []string{err.Error()}, safeCause: redact.Text(err)}
	}
	c.printAbort(f)
	c.worker.Event(stream.EventClientAborted, c.recordableAbort(f), 0)
	c.worker.Abort()
	c.state.update(func(totals *Totals) {
		if totals.AbortedThread < 0 {
			totals.AbortedThread = c.worker.Index
		}
	})
	if c.ExitOnAbort {
		c.worker.Stop()
	}
	c.Disconnect()
}

// printAbort writes once, so that the lines of several threads do not mix.
func (c *Client) printAbort(f *fault) {
	var text strings.Builder
	for _, message := range f.messages {
		fmt.Fprintf(&text, "%s: error: %s\n", c.Env.Program, message)
	}
	if f.place != "" {
		fmt.Fprintf(&text, "%s: detail: The command is at %s.\n", c.Env.Program, f.place)
	}
	if f.hint != "" {
		fmt.Fprintf(&text, "%s: hint: %s\n", c.Env.Program, f.hint)
	}
	c.Env.Printf("%s", text.String())
}

// recordableAbort words an abort for the stream.
func (c *Client) recordableAbort(f *fault) string {
	if f.status == stream.OK && f.refusal == nil {
		return f.safeCause // A fatal fault names its client itself.
	}
	return fmt.Sprintf("client %d aborted in command %d of %s: %s", c.id, c.command, c.script.Label, f.recordable())
}
