// Package replay is the work of a trace: each session of a server's log runs
// again, on a connection of its own and at the logged times.
//
// All sessions are tasks of one thread, so they share their state without locks.
// A [lane] plays sessions, the [feeder] gives the lanes their steps, and the
// [watchdog] ends the waits that the server's locks would make endless. Package
// order says what waits for what, and package session sends the queries.
package replay

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/order"
	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// A Work is the [experiment.Work] of the trace that --replay names.
type Work struct {
	env     *cli.Env
	options *options.Options
	header  *trace.Header
	varied  []string // the settings that the log must not override

	// search is the current one, under --find-rate.
	search search
}

// New returns the work. The options must have been resolved.
func New(env *cli.Env, o *options.Options) *Work {
	return &Work{env: env, options: o, header: &o.Replay.Header, varied: variedSettings(o)}
}

// Check refuses a database in which the trace would write to a foreign table,
// or set off code that reaches outside.
func (w *Work) Check(ctx context.Context, _ *experiment.Database, conn *pgconn.PgConn) error {
	_, err := w.readCatalog(ctx, conn)
	return err
}

func (w *Work) readCatalog(ctx context.Context, conn *pgconn.PgConn) (*order.Catalog, error) {
	catalog, err := order.ReadCatalog(ctx, conn)
	if err != nil {
		return nil, err
	}
	guard, err := order.ReadGuard(ctx, conn, catalog)
	if err != nil {
		return nil, err
	}
	return catalog, w.refuseEscape(ctx, guard)
}

func (w *Work) refuseEscape(ctx context.Context, guard *order.Guard) error {
	reader, err := trace.OpenFolder(w.options.Replay.Folder)
	if err != nil {
		return err
	}
	defer reader.Close()
	switch escape, err := guard.Find(ctx, reader); {
	case escape == nil:
		return err
	case escape.ForeignTable != "":
		return &cli.Error{
			Err:  fmt.Errorf("the log writes to the foreign table %s, so a replay would change data outside this database", escape.ForeignTable),
			Hint: "Replace it with an ordinary table, as with --before-each, or capture the log with --read-only.",
		}
	default:
		return &cli.Error{
			Err:  fmt.Errorf("the log may set off the %s, which uses %s, so a replay would reach outside this database", escape.Code, escape.Action),
			Hint: "Replace or drop it in the copy, as with --before-each.",
		}
	}
}

// Open reads the database's keys and sequences. Its clients serve one run.
func (w *Work) Open(ctx context.Context, db *experiment.Database, conn *pgconn.PgConn) (experiment.Clients, error) {
	catalog, err := w.readCatalog(ctx, conn)
	if err != nil {
		return nil, err
	}
	p := newPlayer(w, db, catalog)
	p.tables = w.countTables(ctx, conn)
	return p, nil
}

// Digest covers the trace's header, which sums its events up.
func (w *Work) Digest() string {
	return load.Digest(w.header.Began.UnixMicro(), w.header.Totals, w.header.Shapes, w.header.ReadOnly)
}
