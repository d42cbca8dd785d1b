package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/progress"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// cancelTimeout is how long the server gets to answer a cancellation.
const cancelTimeout = 5 * time.Second

// A pool is the connections of one run.
type pool struct {
	conns []*pgconn.PgConn
	meter *progress.Meter

	noFreeze   atomic.Bool          // the server has refused it
	onNoFreeze func(refusal string) // is called once
	// doTask works on the first connection, which runs every stage that has one job.
	doTask func(context.Context, plan.Task) error
}

// connect opens all connections at the outset, so that a server with too few
// to spare refuses before anything is dropped.
func connect(ctx context.Context, config *pgconnect.Config, n int, meter *progress.Meter) (*pool, error) {
	config = config.Copy()
	// Merely hanging up would leave the server building an index for hours.
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: cancelTimeout}
	}
	p := &pool{meter: meter}
	for range n {
		conn, err := pgconnect.Connect(ctx, config)
		if err != nil {
			p.close()
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		if len(p.conns) == 0 {
			config = config.Pinned(conn)
		}
		p.conns = append(p.conns, conn)
	}
	return p, nil
}

func (p *pool) first() *pgconn.PgConn { return p.conns[0] }

func (p *pool) close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	for _, conn := range p.conns {
		_ = conn.Close(ctx) // everything that matters is committed or is to be rolled back
	}
}

// run spreads jobs over the connections. The first failure cancels the rest.
func (p *pool) run(ctx context.Context, jobs []plan.Job) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var taken, finished atomic.Int64
	var workers sync.WaitGroup
	for _, conn := range p.conns[:min(len(p.conns), len(jobs))] {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(jobs)); i = taken.Add(1) - 1 {
				if err := p.runJob(ctx, conn, jobs[i]); err != nil {
					fail(err)
					return
				}
				finished.Add(1)
			}
		})
	}
	workers.Wait()
	if finished.Load() == int64(len(jobs)) {
		return nil // even if a signal came too late to stop them
	}
	return context.Cause(ctx)
}

// query runs one statement and returns its rows as text.
func query(ctx context.Context, conn *pgconn.PgConn, sql string) ([][]string, error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, explain(ctx, conn, sql, err)
	}
	var rows [][]string
	for _, result := range results {
		for _, values := range result.Rows {
			row := make([]string, len(values))
			for i, value := range values {
				row[i] = string(value)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// A QueryError is a statement that failed.
type QueryError struct {
	SQL            string
	Origin         string // a file and line, or empty
	Err            error
	ConnectionLost bool
}

func (e *QueryError) Unwrap() error { return e.Err }

func (e *QueryError) Error() string {
	if refusal, ok := errors.AsType[*pgconn.PgError](e.Err); ok {
		if e.Origin != "" {
			return e.Origin + ": " + pgconnect.FormatError(refusal, e.SQL)
		}
		return "query failed: " + pgconnect.FormatError(refusal, e.SQL)
	}
	return fmt.Sprintf("query failed: lost the connection to the server (%v)", e.Err)
}

// explain turns a statement's error into a QueryError, unless we cancelled it.
func explain(ctx context.Context, conn *pgconn.PgConn, sql string, err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(context.Cause(ctx), error(&QueryError{SQL: sql, Err: err, ConnectionLost: conn.IsClosed()}))
}
