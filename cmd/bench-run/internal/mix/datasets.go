package mix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/input"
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
		table, hash, err := readTable(ctx, d)
		if err != nil {
			return d.Errorf("%w", err)
		}
		if w.fileRows[i], err = d.Fill(table, w.symbols()); err != nil {
			return err
		}
		w.fileHashes[d.Name] = hash
	}
	return nil
}

func readTable(ctx context.Context, d *script.Dataset) (table *dataset.Table, hash string, err error) {
	file, err := d.Open()
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, "", fmt.Errorf("could not open %s: %w", d.Path(), failure.Err)
	} else if err != nil {
		return nil, "", err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // ends the reading
	decoded, err := input.Open(nil, file)
	if err != nil {
		return nil, "", fmt.Errorf("could not read %s: %w", d.Path(), errors.Unwrap(err))
	}
	if table, err = dataset.ReadCSV(decoded[0], d.Path()); err != nil {
		return nil, "", cmp.Or(context.Cause(ctx), err)
	}
	return table, table.Hash(), nil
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
