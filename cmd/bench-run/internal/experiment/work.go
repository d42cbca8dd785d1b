package experiment

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Work is what the clients of an experiment do, such as a mix of scripts.
// Each of its three interfaces gives the next, which lives less long:
//
//	Work     the invocation
//	Clients  one set-up of a database: a run with its warm-up, or a whole sweep
//	Load     one run of the stream, from #run to #end
//
// The conn of its methods is the set-up connection, which is closed afterwards.
type Work interface {
	// Check returns an error if the database lacks what the work needs. It
	// changes nothing, and lets a mistake stop an experiment before its first run.
	Check(ctx context.Context, db *Database, conn *pgconn.PgConn) error
	// Open readies the database, and returns clients for it that have not
	// connected yet. The caller must Close them.
	Open(ctx context.Context, db *Database, conn *pgconn.PgConn) (Clients, error)
	// Digest is equal in two processes that were given the same work.
	Digest() string
}

// Clients are the sessions that put a work's load on one database.
type Clients interface {
	// Connect connects those that the demand needs, unless they already are, so
	// that the returned load can start at once.
	Connect(ctx context.Context, demand Demand) (Load, error)
	// Close closes their connections and files.
	Close() error
}

// A Demand is what one run of the stream asks of the clients.
type Demand struct {
	Phase   stream.Phase
	Clients int     // of all shards together
	Rate    float64 // likewise; 0 for a closed loop
	Seed    uint64
	// Title tells the run from others that go on at the same time. It is empty if there are none.
	Title string

	// One of these two limits is 0.
	Duration     time.Duration
	Transactions int // for each client
}

// A Load is connected clients that are about to meet a demand.
type Load interface {
	// Spec returns what only the work knows of the run: its names, steps, workers
	// and rate, and its own settings. The experiment adds the rest.
	Spec() load.Spec
	// Drive does one worker's share of the transactions.
	Drive(worker *load.Worker) error
	// Finish is called once all workers have returned, while warnings and events
	// can still be added to the run.
	Finish(ctx context.Context, run *load.Run, result *load.Result) Findings
}

// Findings are what a work has to say of a run that has ended.
type Findings struct {
	// Report is printed for people. Where there are several runs, the experiment
	// has a table of their figures, and this is only what that lacks.
	Report string
	// Failures say why transactions failed.
	Failures report.Failures
	// Check is the verdict of --check, or nil. A violation ends the experiment.
	Check *server.Verdict
	// FailedAssertion decides the exit status, but lets the experiment go on.
	FailedAssertion error
	// Err ends the experiment.
	Err error
}

func (f Findings) violated() bool { return f.Check != nil && len(f.Check.Violations) > 0 }
