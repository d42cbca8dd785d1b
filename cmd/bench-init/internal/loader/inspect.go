package loader

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// Both queries take a list of numbered names, and resolve them through the
// search path, as the actions do.
const (
	tablesQuery = `select i, relkind = 'r', relpersistence = 'u',
  exists (select 1 from pg_catalog.pg_constraint where contype = 'f' and c.oid in (conrelid, confrelid))
from (values %s) as t (i, name) join pg_catalog.pg_class c on c.oid = to_regclass(name)`

	partitionsQuery = `select i, c.oid::regclass,
  exists (select 1 from pg_catalog.pg_constraint where contype = 'p' and conrelid = c.oid)
from (values %s) as t (i, name) join pg_catalog.pg_inherits on inhparent = to_regclass(name)
join pg_catalog.pg_class c on c.oid = inhrelid
where relispartition
order by c.oid`
)

// inspect finds out as much of the layout as the action's plan depends on.
func (l *Loader) inspect(ctx context.Context, conn *pgconn.PgConn, action plan.Action) (plan.Layout, error) {
	layout := plan.Layout{ServerVersion: pgconnect.MajorVersion(conn), Ours: l.created, Tables: map[*dataset.Table]plan.Relation{}}
	var err error
	switch {
	case action == plan.GenerateClient || action == plan.GenerateServer || action == plan.ForeignKeys:
		err = l.ask(ctx, conn, tablesQuery, func(t *dataset.Table, row []string) {
			layout.Tables[t] = plan.Relation{Ordinary: row[0] == "t", Unlogged: row[1] == "t"}
			layout.HasForeignKeys = layout.HasForeignKeys || row[2] == "t"
		})
	case (action == plan.Vacuum || action == plan.PrimaryKeys) && l.Settings.Jobs > 1:
		err = l.ask(ctx, conn, partitionsQuery, func(t *dataset.Table, row []string) {
			layout.Tables[t] = plan.Relation{Partitions: append(layout.Tables[t].Partitions, plan.Partition{Name: row[0], HasKey: row[1] == "t"})}
		})
	}
	if err == nil && l.keeper != nil && action == plan.GenerateClient {
		layout.Kept, layout.AlsoEmptied, err = l.keeper.PlanEmptying(ctx)
	}
	return layout, err
}

// ask runs one of the queries, and hands over each row with its table.
func (l *Loader) ask(ctx context.Context, conn *pgconn.PgConn, format string, use func(t *dataset.Table, row []string)) error {
	var names []string
	tables := map[string]*dataset.Table{}
	for i, t := range l.Settings.Data.Tables {
		tables[strconv.Itoa(i)] = t
		names = append(names, fmt.Sprintf("(%d, %s)", i, suite.Literal(t.Name)))
	}
	rows, err := query(ctx, conn, fmt.Sprintf(format, strings.Join(names, ", ")))
	for _, row := range rows {
		use(tables[row[0]], row[1:])
	}
	return err
}
