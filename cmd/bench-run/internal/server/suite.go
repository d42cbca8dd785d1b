package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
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
	failure := &cli.Error{Err: fmt.Errorf("%s: %s", statement.Origin, describe(err, statement.SQL))}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		failure.Hint = hint
	}
	return failure
}

// CheckSuite runs a suite's checks. Each query sees one snapshot, so others may
// still be at work.
func CheckSuite(ctx context.Context, config *pgconnect.Config, checks []suite.Check) (Verdict, error) {
	conn, err := ConnectPatiently(ctx, config)
	if err != nil {
		return Verdict{}, fmt.Errorf("--check could not connect: %w", err)
	}
	defer conn.Close(ctx)
	verdict := Verdict{Rules: len(checks)}
	for _, check := range checks {
		var found breaches
		for _, statement := range check.Queries {
			if err := found.add(ctx, conn, statement.SQL); err != nil {
				return Verdict{}, fmt.Errorf("--check could not run %w", suiteError(ctx, statement, err, ""))
			}
		}
		if name := check.File; found.rows > 0 {
			if check.Rule != "" {
				name += " (" + check.Rule + ")"
			}
			verdict.Violations = append(verdict.Violations, name+" is broken by "+found.String())
		} else if !found.asked && check.Queries != nil {
			return Verdict{}, fmt.Errorf("--check: %s has no query, so it could never fail", check.Queries[0].Origin)
		}
	}
	return verdict, nil
}

// breaches counts the rows that a check returns, and keeps only the first.
type breaches struct {
	asked bool // a statement was one that returns rows
	rows  int64
	first []string
}

func (b *breaches) add(ctx context.Context, conn *pgconn.PgConn, sql string) error {
	results := conn.Exec(ctx, sql)
	for results.NextResult() {
		result := results.ResultReader()
		b.asked = b.asked || result.FieldDescriptions() != nil
		for result.NextRow() {
			if b.rows++; b.rows > 1 {
				continue
			}
			for i, value := range result.Values() {
				if value == nil {
					value = []byte("NULL")
				}
				b.first = append(b.first, fmt.Sprintf("%s=%.60s", result.FieldDescriptions()[i].Name, value))
			}
		}
	}
	return results.Close()
}

func (b *breaches) String() string {
	if b.rows == 1 {
		return "1 row: " + strings.Join(b.first, " ")
	}
	return fmt.Sprintf("%d rows, such as: %s", b.rows, strings.Join(b.first, " "))
}
