package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// SuiteScale finds a suite's scale from the rows of a table. The hint says how to load it.
func SuiteScale(ctx context.Context, conn *pgconn.PgConn, in *suite.Instance, table suite.Name, hint string) (int, error) {
	count := suite.Statement{SQL: "select count(*) from " + table.String(), Origin: "could not find the scale"}
	var rows int64
	if err := integers(ctx, conn, count.SQL, &rows); err != nil {
		return 0, suiteError(ctx, count, err, hint)
	}
	scale, err := in.ScaleFor(rows)
	if err == nil && scale == 0 {
		err = &cli.Error{Err: fmt.Errorf("%s has %d rows, too few for any scale: the tables were never filled, or their load did not finish", table.Table, rows), Hint: hint}
	}
	return scale, err
}

// SuiteWarnings returns what a suite has to say about the database.
func SuiteWarnings(ctx context.Context, conn *pgconn.PgConn, in *suite.Instance, hint string) (warnings []string, err error) {
	const most = 5
	statements, err := in.Statements(suite.WarningsFile)
	if err != nil {
		return nil, err
	}
	for _, statement := range statements {
		rows, err := query(ctx, conn, statement.SQL)
		if err != nil {
			return nil, suiteError(ctx, statement, err, hint)
		}
		for _, row := range rows[:min(len(rows), most-len(warnings))] {
			warnings = append(warnings, strings.Join(row, " "))
		}
	}
	return warnings, nil
}

// VacuumSuite vacuums a suite's tables.
func VacuumSuite(ctx context.Context, conn *pgconn.PgConn, in *suite.Instance, hint string) error {
	tables, err := in.Tables()
	for _, t := range tables {
		vacuum := suite.Statement{SQL: "vacuum analyze " + t.Name.String(), Origin: "could not vacuum"}
		if _, err := query(ctx, conn, vacuum.SQL); err != nil {
			return suiteError(ctx, vacuum, err, hint)
		}
	}
	return err
}

func suiteError(ctx context.Context, statement suite.Statement, err error, hint string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cause := &redact.Error{Full: describe(err, statement.SQL), Recordable: redact.Text(err)}
	failure := &cli.Error{Err: fmt.Errorf("%s: %w", statement.Origin, cause)}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		failure.Hint = hint
	}
	return failure
}
