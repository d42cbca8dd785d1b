package client

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// errFinished ends a client's round without anything being wrong.
var errFinished = errors.New("finished")

// A fault is why a try at a transaction did not succeed.
type fault struct {
	// status is what the transaction counts as, if the rules let the client go
	// on. It is stream.OK for a fault that no rule survives.
	status   stream.Status
	messages []string // the errors to print if the client aborts
	cause    string   // what the server or the system said
	silent   bool     // the server said nothing
	expected bool     // the rules say to retry it

	reason    string          // an SQLSTATE or AssertReason, if there is one
	message   string          // the server's primary message
	statement *script.Command // that the server refused, if known
	hint      string
	place     string // the file and line at which the client aborted

	unstarted bool // the round ended before anything was sent, so nothing counts
}

const backendDied = "perhaps the backend died while processing"

func (f *fault) Error() string { return strings.Join(f.messages, "\n") }

func (f *fault) retryable() bool {
	return f.status == stream.Serialization || f.status == stream.Deadlock || f.expected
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

func fatal(messages ...string) *fault { return &fault{messages: messages} }

// abortedIn words a failure of the current command.
func (c *Client) abortedIn(command, reason string) string {
	return fmt.Sprintf("client %d aborted in command %d (%s) of script %d; %s", c.id, c.command, command, c.txn.Name, reason)
}

// abortedAt words a failure of one query of the current command.
func (c *Client) abortedAt(query int, cause string) string {
	return fmt.Sprintf("client %d script %d aborted in command %d query %d: %s", c.id, c.txn.Name, c.command, query, cause)
}

// locate returns the file and line of the command that a fault arose in, which
// pgbench's messages only number. It is empty where that would add nothing.
func (c *Client) locate(f *fault) string {
	if c.Workload.Symbols.PgbenchOnly || c.script.Builtin || f.reason == AssertReason || f.status == stream.Connection || c.command == len(c.script.Commands) {
		return ""
	}
	return fmt.Sprintf("%s:%d", c.script.Name, cmp.Or(f.statement, &c.script.Commands[c.command]).Line)
}

// metaFault reports the error of a meta command.
func (c *Client) metaFault(err error) *fault {
	if failure, ok := errors.AsType[*script.RunError](err); ok {
		return fatal(failure.Error(), failure.Abort(c.id, c.txn.Name, c.command))
	}
	return fatal(err.Error())
}

// serverFault classifies an error that the server sent for a statement.
func (c *Client) serverFault(e *pgconn.PgError, query int, sql string) *fault {
	const serializationFailure, deadlockDetected, queryCanceled = "40001", "40P01", "57014"
	f := &fault{status: stream.Error, cause: pgconnect.FormatError(e, sql), reason: e.Code, message: e.Message}
	f.messages = []string{c.abortedAt(query, f.cause)}
	switch {
	case endsSession(e):
		f.status = stream.Connection
	case e.Code == queryCanceled && c.expired:
		f.status, f.reason = stream.Timeout, ""
	case e.Code == serializationFailure:
		f.status = stream.Serialization
	case e.Code == deadlockDetected:
		f.status = stream.Deadlock
	default:
		f.expected = slices.Contains(c.RetryOn, e.Code)
	}
	return f
}

func endsSession(e *pgconn.PgError) bool {
	severity := e.SeverityUnlocalized
	if severity == "" { // as from PgBouncer
		severity = e.Severity
	}
	return severity == "FATAL" || severity == "PANIC"
}

// brokenFault reports a connection that failed without a word from the server.
func (c *Client) brokenFault(err error) *fault {
	f := &fault{status: stream.Connection, cause: err.Error(), silent: true}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		f.cause = "the server closed the connection unexpectedly"
	}
	f.messages = []string{c.abortedIn("SQL", backendDied)}
	return f
}

func timeoutFault() *fault {
	return &fault{status: stream.Timeout, cause: "the transaction timed out"}
}
