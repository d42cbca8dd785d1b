package order

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// foreignWrite returns the name of a foreign table that a query would write to,
// or "". The query must have been followed.
func (g *Guard) foreignWrite(query *trace.Event) string {
	catalog := g.search.catalog
	if len(query.Accesses) == 0 && hasWord(query.SQL, true, "search_path", "schema") {
		g.pathWasSet = true
	}
	for _, access := range query.Accesses {
		if truncates(query, access) {
			access.Mode = trace.Delete
		}
		if name := catalog.foreignTarget(access, g.pathWasSet); name != "" {
			return name
		}
	}
	for _, access := range g.search.found[g.checked:] {
		if name := catalog.foreignTarget(access, true); name != "" {
			return name
		}
	}
	g.checked = len(g.search.found)
	return ""
}

func truncates(query *trace.Event, access trace.Access) bool {
	return access.Mode == trace.Whole && hasWord(query.SQL, false, "truncate")
}

// foreignTarget returns the foreign table that an access may write to, or "".
// anySchema says that a name without a schema may lie outside the search path.
func (c *Catalog) foreignTarget(access trace.Access, anySchema bool) string {
	if !changesRows(access.Mode) {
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
