package order

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// ForeignWrite returns the name of a foreign table that a trace would write to,
// or "". It reads the trace only if the database has such tables.
func (c *Catalog) ForeignWrite(ctx context.Context, reader *trace.Reader) (string, error) {
	if len(c.foreign) == 0 || reader.Header.ReadOnly {
		return "", nil
	}
	expander := newExpander(c)
	pathWasSet := false
	for ctx.Err() == nil {
		query, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		if len(query.Accesses) == 0 && hasWord(query.SQL, true, "search_path", "schema") {
			pathWasSet = true
		}
		for _, access := range query.Accesses {
			if name := c.foreignTarget(query, access, pathWasSet); name != "" {
				return name, nil
			}
		}
		for _, access := range expander.hidden(query) {
			if name := c.foreignTarget(query, access, true); name != "" {
				return name, nil
			}
		}
	}
	return "", context.Cause(ctx)
}

// foreignTarget returns the foreign table that an access may write to, or "".
// anySchema says that a name without a schema may lie outside the search path.
func (c *Catalog) foreignTarget(query *trace.Event, access trace.Access, anySchema bool) string {
	truncates := access.Mode == trace.Whole && hasWord(query.SQL, false, "truncate")
	if !changesRows(access.Mode) && !truncates {
		return ""
	}
	i := slices.IndexFunc(c.foreign, func(f foreignTable) bool {
		switch {
		case f.Name != access.Table:
			// A write to a parent reaches its children, but only partitions get its inserts.
			return slices.Contains(f.Ancestors, access.Table) && (f.IsPartition || access.Mode != trace.Insert)
		case access.Schema != "":
			return f.Schema == access.Schema
		default:
			return f.Visible || anySchema
		}
	})
	if i < 0 {
		return ""
	}
	return c.foreign[i].Schema + "." + c.foreign[i].Name
}
