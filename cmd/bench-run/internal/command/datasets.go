package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/scripthash"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// readDatasets loads the data sets that come from files, once for all runs.
func (s *session) readDatasets() error {
	w := s.setup.Workload
	s.setup.Rows, s.dataHashes = make([]*script.Rows, len(w.Datasets)), map[string]string{}
	for i, d := range w.Datasets {
		if d.Query != nil {
			continue
		}
		table, hash, err := readTable(s.producer.Context(), d)
		if err != nil {
			return d.Errorf("%w", err)
		}
		if s.setup.Rows[i], err = d.Fill(table, &w.Symbols); err != nil {
			return err
		}
		s.dataHashes["data_hash."+d.Name] = hash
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
// and tells all clients their sizes.
func (s *session) queryDatasets(ctx context.Context) error {
	w, first := s.setup.Workload, s.pool.variables[0]
	var conn *pgconn.PgConn
	for i, d := range w.Datasets {
		if d.Query == nil {
			s.setup.Rows[i].Announce(first)
		}
	}
	for i, d := range w.Datasets {
		if d.Query == nil {
			continue
		}
		var err error
		if conn == nil {
			if conn, err = pgconnect.Connect(ctx, s.ownConnection); err != nil {
				return err
			}
			defer conn.Close(ctx)
			if err := w.InitSession(ctx, conn, first); err != nil {
				return err
			}
		}
		s.setup.Rows[i] = nil // the previous run's may go
		table, err := queryTable(ctx, conn, string(d.Query.AppendSQL(nil, first)))
		if err != nil {
			return cmp.Or(context.Cause(ctx), d.Errorf("%w", w.Explain(err, d.Query, first)))
		}
		if s.setup.Rows[i], err = d.Fill(table, &w.Symbols); err != nil {
			return err
		}
		s.setup.Rows[i].Announce(first)
	}
	for _, rows := range s.setup.Rows {
		for _, variables := range s.pool.variables {
			rows.Announce(variables)
		}
	}
	return nil
}

// queryTable returns the rows of the last statement of sql.
func queryTable(ctx context.Context, conn *pgconn.PgConn, sql string) (*dataset.Table, error) {
	results, table := conn.Exec(ctx, sql), &dataset.Table{}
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

// warnOfUnsetVariables tells, once, of names that are probably slips.
func (s *session) warnOfUnsetVariables(at point) {
	given := []string{"scale", "client_id", "random_seed", "default_seed"}
	for _, variable := range slices.Concat(s.options.Variables, at.variables) {
		given = append(given, variable.Name)
	}
	w := s.setup.Workload
	for _, warning := range script.Unset(w.AllScripts(), s.setup.Mode, &w.Symbols, s.setup.Rows, given) {
		if !s.told[warning] {
			s.told[warning] = true
			s.options.Advise("%s", warning)
		}
	}
}

// recordInputs adds what the scripts depend on to a run's settings.
func (s *session) recordInputs(settings map[string]string) {
	maps.Copy(settings, s.dataHashes)
	if init := s.setup.Workload.SessionInit; init != nil {
		settings["session_init"] = init.Name
		scripthash.Record(settings, init.Name, init.Source)
	}
}
