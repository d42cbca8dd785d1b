package mix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// bindSuite gives the suite the variables of a database's runs.
func (w *Work) bindSuite(db *experiment.Database, scale int) *suite.Instance {
	var values []suite.Assignment
	for _, variable := range db.Variables {
		values = append(values, suite.Assignment(variable))
	}
	return w.options.Suite.Bind(scale, 0, values)
}

func (w *Work) suiteHint(db *experiment.Database) string {
	return fmt.Sprintf(`Perhaps you need to load the suite ("bench-init --suite %s") in database "%s".`,
		w.options.Suite.Path(""), db.Name())
}

// withLoadedValues returns the variables with the values that the suite was
// loaded with, wherever the command line has given none.
func (w *Work) withLoadedValues(variables []options.Variable, loaded []suite.Assignment) []options.Variable {
	variables = slices.Clone(variables)
	for _, value := range loaded {
		at := slices.IndexFunc(variables, func(v options.Variable) bool { return v.Name == value.Name })
		if at < 0 {
			variables = append(variables, options.Variable(value))
		} else if w.options.Suite.Defaulted[value.Name] {
			variables[at].Value = value.Value
		}
	}
	return variables
}

// inspectSuite finds the scale, and gives db the variables of the suite's load.
func (w *Work) inspectSuite(ctx context.Context, db *experiment.Database, conn *pgconn.PgConn) (server.Dataset, error) {
	o := w.options
	loaded, err := server.ReadSuiteLoad(ctx, conn, o.Suite.Suite)
	if err != nil {
		return server.Dataset{}, err
	}
	db.Variables = w.withLoadedValues(db.Variables, loaded.Variables)
	table, known := o.Suite.ScaleTable()
	if !known && o.ScaleGiven {
		return server.Dataset{Scale: o.Scale}, nil
	}
	if !known {
		return server.Dataset{Scale: cmp.Or(loaded.Scale, o.Scale)}, nil
	}
	scale, err := server.SuiteScale(ctx, conn, w.bindSuite(db, o.Scale), table, w.suiteHint(db))
	if err != nil {
		return server.Dataset{}, err
	}
	if o.ScaleGiven && o.Scale != scale {
		w.warnScaleIgnored(table.Table, scale)
	}
	return server.Dataset{Scale: scale}, nil
}

// prepareSuite reads a suite's checks, asks for its warnings and vacuums its tables.
func (c *clients) prepareSuite(ctx context.Context, conn *pgconn.PgConn) error {
	o := c.work.options
	instance := c.work.bindSuite(c.database, c.tables.Scale)
	hint := c.work.suiteHint(c.database)
	if o.Check {
		checks, err := instance.Checks()
		if err != nil {
			return err
		}
		c.check = func(ctx context.Context) (server.Verdict, error) {
			return server.CheckSuite(ctx, c.database.ForSetup, checks)
		}
	}
	texts, err := server.SuiteWarnings(ctx, conn, instance, hint)
	if err != nil {
		return err
	}
	for i, text := range texts {
		w := warning.Warning{Kind: warning.SuiteAdvice, Subject: strconv.Itoa(i + 1), Text: text}
		c.warnings = append(c.warnings, w)
		c.database.Target.Warn(w) // Told now, it may still spare the user the run.
	}
	if o.VacuumAll && !o.NoVacuum && o.Leads() {
		return server.VacuumSuite(ctx, conn, instance, hint)
	}
	return nil
}

// perMinute returns the suite's own figure, or nil if this mix has none.
func (w *Work) perMinute() *stream.PerMinute {
	chosen := w.options.Suite
	if chosen == nil || !slices.Contains(w.workload().Names(), chosen.Run.PerMinute) {
		return nil
	}
	return &stream.PerMinute{Name: chosen.Run.PerMinute, Label: cmp.Or(chosen.Run.PerMinuteLabel, chosen.Run.PerMinute)}
}

// perMinuteLine returns the line with the suite's own figure, if it has one.
func (l *scriptLoad) perMinuteLine() string {
	m := l.measurement
	figure := m.Header.PerMinute
	if figure == nil {
		return ""
	}
	successes := m.Names[slices.Index(l.setup.Workload.Names(), figure.Name)].OK()
	line := fmt.Sprintf("%s a minute = %.1f", figure.Label, float64(successes)/m.Elapsed.Minutes())
	if l.work.options.Sweeping() {
		line += " (" + experiment.Describe(m.Header.Labels) + ")"
	}
	return line + "\n"
}
