// Package server is what bench-run does on connections of its own: it looks at
// the tables and vacuums them before a run, samples the server during it, and
// checks the data afterwards.
package server

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

const undefinedTable = "42P01"

// A Dataset describes pgbench's tables.
type Dataset struct {
	Scale           int
	PartitionMethod string // "range", "hash", or empty
	Partitions      int
	Unindexed       bool // pgbench_accounts has no index
}

// query runs one statement and returns its rows as text. NULL is empty.
func query(ctx context.Context, conn *pgconn.PgConn, sql string) ([][]string, error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil || len(results) == 0 {
		return nil, err
	}
	var rows [][]string
	for _, row := range results[0].Rows {
		texts := make([]string, len(row))
		for i, value := range row {
			texts[i] = string(value)
		}
		rows = append(rows, texts)
	}
	return rows, nil
}

// integers runs a query that returns one row of the given number of integers.
func integers(ctx context.Context, conn *pgconn.PgConn, sql string, into ...*int64) error {
	rows, err := query(ctx, conn, sql)
	if err != nil {
		return err
	}
	if len(rows) != 1 || len(rows[0]) != len(into) {
		return fmt.Errorf("unexpected answer to %q", sql)
	}
	for i, text := range rows[0] {
		if *into[i], err = strconv.ParseInt(text, 10, 64); err != nil {
			return fmt.Errorf("unexpected answer to %q: %w", sql, err)
		}
	}
	return nil
}

// describe lays an error out as libpq would.
func describe(err error, sql string) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgconnect.FormatError(failure, sql)
	}
	return err.Error()
}

// Inspect finds the scale and the layout of the tables. The hint says how to
// create them.
func Inspect(ctx context.Context, conn *pgconn.PgConn, hint string) (Dataset, error) {
	const countBranches = "select count(*) from pgbench_branches"
	var scale int64
	if err := integers(ctx, conn, countBranches, &scale); err != nil {
		if ctx.Err() != nil {
			return Dataset{}, err
		}
		failure := &cli.Error{Err: fmt.Errorf("could not count number of branches: %s", describe(err, countBranches))}
		if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Code == undefinedTable {
			failure.Hint = hint
		}
		return Dataset{}, failure
	}
	dataset := Dataset{Scale: int(scale)}
	rows, err := query(ctx, conn, `select p.partstrat, c.relhasindex,
		(select pg_catalog.count(*) from pg_catalog.pg_inherits i where i.inhparent = c.oid)
		from pg_catalog.pg_class c left join pg_catalog.pg_partitioned_table p on p.partrelid = c.oid
		where c.oid = pg_catalog.to_regclass('pgbench_accounts')`)
	if err != nil {
		return dataset, context.Cause(ctx) // a server with other catalogs counts as unpartitioned
	}
	if len(rows) == 0 {
		return Dataset{}, &cli.Error{Err: errors.New(`no pgbench_accounts table found in "search_path"`), Hint: hint}
	}
	switch strategy := rows[0][0]; strategy {
	case "":
		dataset.Unindexed = rows[0][1] == "f"
	case "r":
		dataset.PartitionMethod = "range"
	case "h":
		dataset.PartitionMethod = "hash"
	default:
		return Dataset{}, fmt.Errorf("unexpected partition method: \"%s\"", strategy)
	}
	dataset.Partitions, _ = strconv.Atoi(rows[0][2])
	return dataset, nil
}
