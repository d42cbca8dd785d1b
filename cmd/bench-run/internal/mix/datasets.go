package mix

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/datafile"
	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/script"
)

// readDatasets loads the data sets that come from files, once for all runs.
func (w *Work) readDatasets(ctx context.Context) error {
	datasets := w.workload().Datasets
	w.fileRows = make([]*script.Rows, len(datasets))
	w.fileHashes = map[string]string{}
	for i, d := range datasets {
		if d.Query != nil {
			continue
		}
		table, err := datafile.Read(ctx, d)
		if err != nil {
			return cmp.Or(context.Cause(ctx), d.Errorf("%w", err))
		}
		if w.fileRows[i], err = d.Fill(table, w.symbols()); err != nil {
			return err
		}
		w.fileHashes[d.Name] = table.Hash()
	}
	return nil
}

// queryDatasets loads the other data sets, as the first client would see them,
// and tells all clients their sizes. It changes the session of conn.
func (c *clients) queryDatasets(ctx context.Context, conn *pgconn.PgConn) error {
	workload := c.setup.Workload
	first := c.pool.variables[0]
	c.setup.Rows = slices.Clone(c.work.fileRows)
	for _, rows := range c.setup.Rows {
		if rows != nil {
			rows.Announce(first)
		}
	}
	if anyQuery := slices.Contains(c.setup.Rows, nil); anyQuery {
		if err := workload.InitSession(ctx, conn, first); err != nil {
			return err
		}
	}
	for i, d := range workload.Datasets {
		if d.Query == nil {
			continue
		}
		table, err := queryTable(ctx, conn, workload.SetupSQL(d.Query, first))
		if err != nil {
			return cmp.Or(context.Cause(ctx), d.Errorf("%w", workload.Explain(err, d.Query, first)))
		}
		if c.setup.Rows[i], err = d.Fill(table, &workload.Symbols); err != nil {
			return err
		}
		c.setup.Rows[i].Announce(first)
	}
	for _, rows := range c.setup.Rows {
		for _, variables := range c.pool.variables {
			rows.Announce(variables)
		}
	}
	return nil
}

// queryTable returns the rows of the last statement of sql.
func queryTable(ctx context.Context, conn *pgconn.PgConn, sql string) (*dataset.Table, error) {
	defer awaitCancellation(ctx, conn)
	results := conn.Exec(ctx, sql)
	table := &dataset.Table{}
	for results.NextResult() {
		rows := results.ResultReader()
		table = &dataset.Table{}
		for _, field := range rows.FieldDescriptions() {
			table.Columns = append(table.Columns, field.Name)
		}
		for rows.NextRow() {
			if err := table.Add(rows.Values()); err != nil {
				return nil, err // closing the connection ends the query
			}
		}
		_, _ = rows.Close() // results keeps the error
	}
	return table, results.Close()
}

// awaitCancellation gives pgconn the time to cancel an interrupted query, which it
// does in the background. The server would otherwise go on after we have exited.
func awaitCancellation(ctx context.Context, conn *pgconn.PgConn) {
	const patience = 2 * time.Second
	if ctx.Err() == nil || !conn.IsClosed() {
		return
	}
	select {
	case <-conn.CleanupDone():
	case <-time.After(patience):
	}
}
