// Package mix is the work that pgbench does: each client draws one weighted
// script after another. The scripts are built in, or come from files or a suite.
package mix

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/scripthash"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Persona is what the program's name changes in a mix.
type Persona struct {
	Extras report.Extras
	// Loader is the command that fills pgbench's tables.
	Loader string
	// LeastScale is the lowest that the built-in scripts accept.
	LeastScale int
	// ClientError words a client's failure to connect.
	ClientError func(err error, id int) error
}

// A Work is the [experiment.Work] of the scripts that the options name.
type Work struct {
	// Streaming says that the runs are written as a stream, which has the rows of their tables.
	Streaming bool

	env         *cli.Env
	persona     Persona
	options     *options.Options
	shellOutput io.Writer

	// fileRows has the rows of each data set that comes from a file, and nil for the others.
	fileRows   []*script.Rows
	fileHashes map[string]string // by the data set's name
	draws      *drawsByDatabase
	vacuum     *vacuum
	censuses   map[string]server.Census // by all that they depend on

	// warnings are those that pgbench prints too, and advice are our own.
	warnings *warning.Printer
	advice   *warning.Printer
	// firstPass is nil until --verify has begun.
	firstPass *passInputs
	// everConnected is set once the clients of a run have all connected.
	everConnected bool
}

// New returns the work, having read its data sets' files. The \shell commands
// of its scripts print to shellOutput.
func New(ctx context.Context, env *cli.Env, persona Persona, o *options.Options, shellOutput io.Writer) (*Work, error) {
	w := &Work{
		env:         env,
		persona:     persona,
		options:     o,
		shellOutput: shellOutput,
		draws:       newDrawsByDatabase(len(o.Targets) > 1),
		vacuum:      newVacuum(env),
		censuses:    map[string]server.Census{},
		warnings:    warning.NewPrinter(func(text string) { env.Warnf("%s", text) }),
		advice:      warning.NewPrinter(func(text string) { o.Advise("%s", text) }),
	}
	if err := w.readDatasets(ctx); err != nil {
		return nil, err
	}
	return w, nil
}

// workload returns the scripts as parsed for the first protocol. All protocols
// have the same scripts and data sets.
func (w *Work) workload() *client.Workload { return w.options.Workload(w.options.Mode) }

// symbols returns the names of the variables, which serve all protocols.
func (w *Work) symbols() *expr.Symbols { return &w.workload().Symbols }

// Check looks for the tables of a suite or of the built-in scripts, and makes
// sure that the sessions' set-up keeps the varied settings.
func (w *Work) Check(ctx context.Context, db *experiment.Database, conn *pgconn.PgConn) error {
	tables, err := w.inspect(ctx, db, conn)
	if err != nil {
		return err
	}
	// Two targets may lead to one database, so all are surveyed before any is changed.
	w.survey(ctx, db, conn, tables.Scale)
	return w.trySessionInit(ctx, db, tables.Scale)
}

// inspect makes sure that the database can serve, and finds its scale and layout.
func (w *Work) inspect(ctx context.Context, db *experiment.Database, conn *pgconn.PgConn) (server.Dataset, error) {
	if err := server.VerifySessionInit(ctx, conn, db.ForSetup, w.workload().SessionInit); err != nil {
		return server.Dataset{}, err
	}
	if w.options.Suite != nil {
		return w.inspectSuite(ctx, db, conn)
	}
	return w.inspectTables(ctx, db, conn)
}

// Open tidies the tables, makes the clients and loads the data sets that are queries.
func (w *Work) Open(ctx context.Context, db *experiment.Database, conn *pgconn.PgConn) (experiment.Clients, error) {
	o := w.options
	c := &clients{work: w, database: db}
	c.setup = &client.Setup{
		Rules:        o.Rules,
		Workload:     o.Workload(db.Protocol),
		Connection:   db.ForClients,
		Driver:       sched.Default(),
		Env:          w.env,
		ShellOutput:  w.shellOutput,
		ShellEnviron: db.Environ(),
	}
	c.setup.Mode = db.Protocol

	var err error
	if c.tables, err = w.inspect(ctx, db, conn); err != nil {
		return nil, err
	}
	if o.Suite != nil {
		err = c.prepareSuite(ctx, conn)
	} else {
		err = c.prepareTables(ctx, conn)
	}
	if err != nil {
		return nil, err
	}
	c.survey = w.survey(ctx, db, conn, c.tables.Scale)
	c.overrides = newOverrides(db.Settings)
	if len(db.Settings) > 0 {
		c.setup.Inspector = c.overrides.inspect
	}
	// Variables start afresh with the sessions, whose state a script may keep in them.
	if c.pool, err = newPool(o, c.setup, w.symbols(), c.tables.Scale, db.Variables); err != nil {
		return nil, err
	}
	if !db.IsCopy { // A copy has none of the rows that earlier runs wrote or read.
		c.draws = w.draws.find(ctx, db.Target, conn)
		if c.setup.Ledger != nil && o.Interleave > 0 && c.draws.isInUse() {
			return nil, errors.New("--check cannot tell whose transactions changed the balances while runs take turns on one database; add --copy")
		}
		c.draws.handTo(c.pool)
	}
	if err = c.queryDatasets(ctx, conn); err == nil {
		err = cmp.Or(c.checkVariables(), c.checkScripts())
	}
	if err != nil {
		_ = c.Close() // Nothing has been logged yet.
		return nil, err
	}
	return c, nil
}

// Digest covers the scripts' texts and weights. It leaves out their names, since
// each host may keep its files elsewhere.
func (w *Work) Digest() string {
	var parts []any
	for _, s := range w.workload().Scripts {
		parts = append(parts, scripthash.Of(s.Source), s.Weight)
	}
	if sessionInit := w.workload().SessionInit; sessionInit != nil {
		parts = append(parts, scripthash.Of(sessionInit.Source))
	}
	return load.Digest(parts...)
}
