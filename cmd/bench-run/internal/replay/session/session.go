// Package session sends a trace's queries as their client did: in the same
// protocol, and with the same prepared statements. It knows nothing of times,
// nor of the order between sessions.
package session

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// A Conn is the connection of one logged session.
type Conn struct {
	// PID is that of its server process. Behind a pooler it is made up.
	PID uint32

	wire  *wire.Conn
	task  sched.Task
	clock func() time.Duration
	// prepared has the SQL of each statement that the server is known to have, by name.
	prepared map[string]string
}

// Connect opens a session. It blocks. The application's notices are dropped.
func Connect(ctx context.Context, config *pgconnect.Config, driver sched.Driver, readOnly bool) (*Conn, error) {
	c := &Conn{prepared: map[string]string{}}
	config = config.Copy()
	config.OnNotice = func(*pgconn.PgConn, *pgconn.Notice) {}
	var err error
	c.wire, err = wire.Connect(ctx, config, driver, func(conn *pgconn.PgConn) error {
		c.PID = conn.PID()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if readOnly {
		c.wire.SetReadOnly()
	}
	return c, nil
}

// Attach gives the connection to the task that will send on it.
func (c *Conn) Attach(task sched.Task, clock func() time.Duration) error {
	c.task = task
	c.clock = clock
	return task.Attach(c.wire.Socket)
}

// InTransaction reports whether a transaction block is open.
func (c *Conn) InTransaction() bool { return c.wire.InTransaction() }

// Close ends the session politely.
func (c *Conn) Close() { c.wire.Close() }

// Drop ends a session that is lost.
func (c *Conn) Drop() { c.wire.Drop() }

// A Result is the server's answer to one query.
type Result struct {
	// Refusal is the server's error, or nil.
	Refusal *pgconn.PgError
	// Lost is set if the connection cannot be used any more.
	Lost error
	// Cancelled is set if the task's deadline passed, and the server was asked to cancel.
	Cancelled bool

	// Counted is set if a command reported its rows, and Rows is their sum.
	Counted bool
	Rows    int64
	// Verb is INSERT, UPDATE, DELETE or MERGE if a command was one.
	Verb string
	// Unmatched is set if such a command changed no row.
	Unmatched bool
}

// A RowReader gets the bodies of the messages that describe and hold rows. The
// kind is [wire.RowDescription] or [wire.DataRow].
type RowReader func(kind byte, body []byte)

var errCopy = errors.New("the server asked for the data of a COPY, which a log does not have")

// Send sends a query and waits for its result. Without a reader, rows are dropped as they come.
func (c *Conn) Send(query *trace.Event, readRows RowReader) Result {
	answers := c.queue(query)
	if err := c.wire.Flush(); err != nil {
		return Result{Lost: err}
	}
	var result Result
	for answers > 0 && result.Lost == nil {
		kind, body, err := c.wire.Receive(readRows != nil)
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded) && !result.Cancelled:
			result.Cancelled = true
			result.Lost = c.wire.Cancel(c.task, c.clock())
		case err != nil:
			result.Lost = err
		case kind == wire.ReadyForQuery:
			answers--
		case kind == wire.CommandComplete:
			c.takeTag(&result, body)
		case kind == wire.ErrorResponse:
			result.Refusal = c.wire.DecodeError(body)
		case kind == wire.CopyIn, kind == wire.CopyBoth:
			result.Lost = errCopy
		case kind == wire.RowDescription, kind == wire.DataRow:
			readRows(kind, body)
		}
	}
	if query.Protocol == trace.Prepared && result.Refusal == nil {
		c.prepared[query.Name] = query.SQL
	}
	return result
}

// queue queues a query, and returns how many times the server will say that it is ready.
func (c *Conn) queue(query *trace.Event) (answers int) {
	answers = 1
	if name := deallocated(query.SQL); name != "" {
		// The client may have prepared it before the log began, or never have run it.
		if _, isPrepared := c.prepared[name]; !isPrepared && !query.Failed {
			c.wire.CloseStatement(name)
			c.wire.Prepare(name, "")
			c.wire.Sync()
			answers++
		}
		delete(c.prepared, name)
	}
	if query.Protocol == trace.Simple {
		c.wire.Query([]byte(query.SQL))
		return answers
	}
	statement := wire.Statement{SQL: query.SQL, Types: query.Types}
	if query.Protocol == trace.Prepared && query.Name != "" {
		statement.Name = query.Name
		sql, isKnown := c.prepared[query.Name]
		statement.Prepared = isKnown && sql == query.SQL
		if !statement.Prepared {
			// The name may stand for other SQL, or be left from a try that failed.
			c.wire.CloseStatement(query.Name)
			delete(c.prepared, query.Name)
		}
	}
	c.wire.Execute(statement, len(query.Values), func(i int) ([]byte, bool) {
		if query.Values[i] == nil {
			return nil, false
		}
		return []byte(*query.Values[i]), true
	})
	c.wire.Sync()
	return answers
}

// deallocated returns the name in a DEALLOCATE of one statement, or "".
func deallocated(sql string) string {
	word, rest := sqlscan.CutToken(sql)
	if !sqlscan.Is(word, "deallocate") {
		return ""
	}
	if word, rest = sqlscan.CutToken(rest); sqlscan.Is(word, "prepare") {
		word, _ = sqlscan.CutToken(rest)
	}
	switch {
	case sqlscan.Is(word, "all"):
		return ""
	case strings.HasPrefix(word, `"`):
		return strings.Trim(word, `"`)
	default:
		return strings.ToLower(word)
	}
}

var writeVerbs = []string{"INSERT", "UPDATE", "DELETE", "MERGE"}

// takeTag notes a command's tag, such as "UPDATE 3".
func (c *Conn) takeTag(result *Result, body []byte) {
	tag := wire.Borrow(bytes.TrimSuffix(body, []byte{0}))
	if tag == "DEALLOCATE ALL" || tag == "DISCARD ALL" {
		clear(c.prepared)
	}
	if strings.TrimRight(tag, "0123456789") == tag {
		return
	}
	result.Counted = true
	result.Rows += wire.RowCount(body)
	for _, verb := range writeVerbs {
		if strings.HasPrefix(tag, verb) {
			result.Verb = verb
			result.Unmatched = result.Unmatched || wire.RowCount(body) == 0
		}
	}
}
