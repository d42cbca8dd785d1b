package loader

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
)

// Both queries resolve the names through the search path, as the actions do.
const (
	tablesQuery = `select relname, relkind = 'r',
  exists (select 1 from pg_catalog.pg_constraint where contype = 'f' and conrelid = c.oid),
  relpersistence = 'u'
from pg_catalog.pg_class c
where oid in (to_regclass('pgbench_accounts'), to_regclass('pgbench_branches'),
  to_regclass('pgbench_history'), to_regclass('pgbench_tellers'))`

	partitionsQuery = `select oid::regclass,
  exists (select 1 from pg_catalog.pg_constraint where contype = 'p' and conrelid = c.oid)
from pg_catalog.pg_class c join pg_catalog.pg_inherits on inhrelid = oid
where relispartition and inhparent = to_regclass('pgbench_accounts')
order by oid`
)

// inspect finds out as much of the layout as the action's plan depends on.
func (l *Loader) inspect(ctx context.Context, conn *pgconn.PgConn, action plan.Action) (plan.Layout, error) {
	layout := plan.Layout{ServerVersion: majorVersion(conn), Ours: l.created, Ordinary: map[string]bool{}}
	switch {
	case action == plan.GenerateClient || action == plan.GenerateServer:
		rows, err := query(ctx, conn, tablesQuery)
		for _, row := range rows {
			layout.Ordinary[row[0]] = row[1] == "t"
			layout.HasForeignKeys = layout.HasForeignKeys || row[2] == "t"
		}
		return layout, err
	case action == plan.ForeignKeys:
		rows, err := query(ctx, conn, tablesQuery)
		partitioned := slices.ContainsFunc(rows, func(row []string) bool { return row[1] != "t" })
		for _, row := range rows {
			if partitioned && row[1] == "t" && row[3] == "t" {
				layout.Unlogged = append(layout.Unlogged, row[0])
			}
		}
		return layout, err
	case (action == plan.Vacuum || action == plan.PrimaryKeys) && l.Settings.Jobs > 1:
		rows, err := query(ctx, conn, partitionsQuery)
		for _, row := range rows {
			layout.Partitions = append(layout.Partitions, plan.Partition{Name: row[0], HasKey: row[1] == "t"})
		}
		return layout, err
	}
	return layout, nil
}

// majorVersion reads texts such as "18.6 (Debian)" and "19beta1". It returns 0,
// which gets the most cautious plan, for anything else.
func majorVersion(conn *pgconn.PgConn) int {
	version := conn.ParameterStatus("server_version")
	major, _ := strconv.Atoi(strings.TrimSuffix(version, strings.TrimLeft(version, "0123456789")))
	return major
}
