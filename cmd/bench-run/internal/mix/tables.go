package mix

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// inspectTables looks at pgbench's tables, if a built-in script needs them.
func (w *Work) inspectTables(ctx context.Context, db *experiment.Database, conn *pgconn.PgConn) (server.Dataset, error) {
	o := w.options
	if !slices.ContainsFunc(w.workload().Scripts, func(script *client.Script) bool { return script.Builtin }) {
		return server.Dataset{Scale: o.Scale}, nil
	}
	hint := fmt.Sprintf(`Perhaps you need to do initialization ("%s") in database "%s".`, w.persona.Loader, db.Name())
	tables, err := server.Inspect(ctx, conn, hint)
	if err != nil {
		return tables, err
	}
	if o.ScaleGiven {
		w.warnScaleIgnored("pgbench_branches", tables.Scale)
	}
	if tables.Scale < w.persona.LeastScale && !o.Defines("scale") {
		empty := errors.New("pgbench_branches is empty: the tables were never filled, or their load did not finish")
		return tables, &cli.Error{Err: empty, Hint: hint}
	}
	return tables, nil
}

func (w *Work) warnScaleIgnored(table string, scale int) {
	// Each target's scale is told, if they differ.
	subject := fmt.Sprint("--scale for ", scale)
	w.warnings.Warn(warning.New(warning.OptionIgnored, subject, "scale option ignored, using count from %s table (%d)", table, scale))
}

// prepareTables vacuums pgbench's tables, and notes their state for --check.
func (c *clients) prepareTables(ctx context.Context, conn *pgconn.PgConn) error {
	o := c.work.options
	if c.tables.Unindexed {
		c.warnings = append(c.warnings, warning.New(warning.MissingIndex, "pgbench_accounts",
			"pgbench_accounts has no index, so every transaction scans it; if its load was cut short, finish it with bench-init -I p"))
	}
	if !o.NoVacuum && o.Leads() {
		if err := c.work.vacuum.run(ctx, conn, o.VacuumAll); err != nil {
			return err
		}
		if c.work.vacuum.lacksTables {
			c.work.advice.Warn(warning.Warning{Text: "the vacuum is for pgbench's tables, which this database lacks; -n leaves it out"})
		}
	}
	if o.Check {
		ledger, err := server.NewLedger(ctx, conn, c.work.symbols())
		if err != nil {
			return err
		}
		c.setup.Ledger = ledger
		c.check = func(ctx context.Context) (server.Verdict, error) { return ledger.Check(ctx, c.database.ForSetup) }
	}
	return nil
}

// A vacuum tidies pgbench's tables before each set-up. It announces only the
// first time, and tells of each statement's failure once.
type vacuum struct {
	env       *cli.Env
	failures  *warning.Printer
	announced bool
	// lacksTables is set once a table turned out not to exist.
	lacksTables bool
}

func newVacuum(env *cli.Env) *vacuum {
	failures := warning.NewPrinter(func(text string) {
		env.Errorf("%s", text)
		env.Infof("detail: (ignoring this error and continuing anyway)")
	})
	return &vacuum{env: env, failures: failures}
}

// run vacuums the small tables and empties the history, and with all set also
// vacuums the accounts. It fails only if it is interrupted.
func (v *vacuum) run(ctx context.Context, conn *pgconn.PgConn, all bool) error {
	v.execute(ctx, conn, "starting vacuum", "vacuum pgbench_branches", "vacuum pgbench_tellers", "truncate pgbench_history")
	if all {
		v.execute(ctx, conn, "starting vacuum pgbench_accounts", "vacuum analyze pgbench_accounts")
	}
	v.announced = true
	return context.Cause(ctx)
}

func (v *vacuum) execute(ctx context.Context, conn *pgconn.PgConn, heading string, statements ...string) {
	if !v.announced {
		v.env.Printf("%s...", heading)
		defer v.env.Printf("end.\n")
	}
	for _, sql := range statements {
		err := conn.Exec(ctx, sql).Close()
		if err == nil || ctx.Err() != nil {
			continue
		}
		text := err.Error()
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			text = pgconnect.FormatError(refusal, sql)
			if refusal.Code == pgerrcode.UndefinedTable {
				v.lacksTables = true
			}
		}
		v.failures.Warn(warning.Warning{Kind: warning.VacuumFailed, Subject: sql, Text: text})
	}
}
