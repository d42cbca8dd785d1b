package order

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// An Escape is a way in which a replay would reach outside its database. Either
// ForeignTable is set, or the other two are.
type Escape struct {
	// ForeignTable is one that would be written to.
	ForeignTable string
	// Code is what would be set off, such as "function mirror" or "rule copy on orders".
	Code string
	// Action is what that code uses, such as dblink_exec.
	Action string
}

// A Guard finds escapes. bench-capture sees only the log's own text, and so cannot
// leave out what the database's code does.
//
// It follows more than the order does: every routine, even one that claims not to
// write, and every hook. It serves one trace, since no code needs a second visit.
type Guard struct {
	// search takes a hook for a routine that has the hook's name.
	search        *search
	hooks         map[string][]hook // by their tables
	links         map[string][]link // by the tables that they lead from
	eventTriggers []eventTrigger
	schemas       map[string]bool
	// escapes has the routines and hooks that reach outside, by their names.
	escapes map[string]Escape

	seenUses   map[tableUse]bool // of the trace's own statements
	pathWasSet bool
	// checked counts the search's finds that are known to write no foreign table.
	checked int
}

// ReadGuard reads the code of the database whose catalog is given.
func ReadGuard(ctx context.Context, conn *pgconn.PgConn, catalog *Catalog) (*Guard, error) {
	code, err := readStoredCode(ctx, conn)
	if err != nil {
		return nil, err
	}
	wider := &Catalog{tables: maps.Clone(catalog.tables), routines: map[string][]string{}, foreign: catalog.foreign}
	g := &Guard{
		search:        newSearch(wider),
		hooks:         map[string][]hook{},
		links:         map[string][]link{},
		eventTriggers: code.EventTriggers,
		schemas:       map[string]bool{},
		escapes:       map[string]Escape{},
		seenUses:      map[tableUse]bool{},
	}
	g.search.guard = g
	for _, r := range code.Routines {
		if trace.IsOutsideFunction(r.Name) {
			continue // Its caller is the one to name.
		}
		wider.routines[r.Name] = append(wider.routines[r.Name], r.searchable())
		if action := r.outsideAction(); action != "" {
			g.escapes[r.Name] = Escape{Code: "function " + r.Name, Action: action}
		}
	}
	for _, h := range code.Hooks {
		g.hooks[h.Table] = append(g.hooks[h.Table], h)
		g.addCode(h.Name, h.Source)
		if h.Table != "" && wider.tables[h.Table] == nil {
			wider.tables[h.Table] = &table{Name: h.Table} // The order has no materialized views.
		}
	}
	for _, l := range code.Links {
		g.links[l.From] = append(g.links[l.From], l)
	}
	for _, e := range code.EventTriggers {
		g.addCode(e.Name, e.Source)
	}
	for _, schema := range code.Schemas {
		g.schemas[schema] = true
	}
	return g, nil
}

// addCode makes the SQL of a hook or an event trigger known as a routine.
func (g *Guard) addCode(name, source string) {
	routines := g.search.catalog.routines
	routines[name] = append(routines[name], source)
	if action := outsideAction(source); action != "" {
		g.escapes[name] = Escape{Code: name, Action: action}
	}
}

// Find returns an escape of a trace, or nil. It reads the trace only if the
// database has foreign tables, or code that reaches outside.
func (g *Guard) Find(ctx context.Context, reader *trace.Reader) (*Escape, error) {
	catalog := g.search.catalog
	mayWriteForeign := len(catalog.foreign) > 0 && !reader.Header.ReadOnly
	if !mayWriteForeign && len(g.escapes) == 0 {
		return nil, nil
	}
	g.follow(tableUse{table: anyTable, mode: trace.Read})
	for _, e := range g.eventTriggers {
		if e.IsOnLogin && e.IsEnabled {
			g.search.inRoutine(e.Name)
		}
	}
	for ctx.Err() == nil {
		query, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		g.followQuery(query)
		if !mayWriteForeign {
			continue
		}
		if name := g.foreignWrite(query); name != "" {
			return &Escape{ForeignTable: name}, nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.escapes)) {
		if g.search.seenRoutines[name] {
			return new(g.escapes[name]), nil
		}
	}
	return nil, context.Cause(ctx)
}

// followQuery visits all that a query sets off.
func (g *Guard) followQuery(query *trace.Event) {
	for _, access := range query.Accesses {
		g.followOwn(tableUse{table: access.Table, mode: access.Mode})
		if truncates(query, access) {
			g.followTruncation(access.Table, hasWord(query.SQL, false, "cascade"), map[string]bool{})
		}
		if access.Mode == trace.Whole && hasStatement(query.SQL, "select", "with") {
			g.followCommand(command{verb: "select"}) // SELECT INTO creates a table.
		}
	}
	switch {
	case hasStatement(query.SQL, "do"):
		g.search.inWords(query.SQL, true)
	case hasStatement(query.SQL, ddlVerbs...):
		// What the log defines is not in the catalog, so it counts as run.
		g.search.inWords(query.SQL, hasWord(query.SQL, false, "function", "procedure"))
	case query.Opaque:
		g.search.inRoutinesOf(query.SQL, false)
	}
}

// followOwn visits what lies behind a use that the trace lists. The use is not
// among those found, since the trace knows its schema and the search does not.
func (g *Guard) followOwn(use tableUse) {
	if !g.seenUses[use] {
		g.seenUses[use] = true
		g.search.behind(use)
	}
}

// followTruncation takes a truncation for a delete, from every table that it reaches.
func (g *Guard) followTruncation(name string, cascades bool, seen map[string]bool) {
	seen[name] = true
	g.followOwn(tableUse{table: name, mode: trace.Delete})
	for _, child := range g.search.catalog.table(name).children {
		if cascades && !seen[child.table] {
			g.followTruncation(child.table, cascades, seen)
		}
	}
}

// follow visits the hooks and links of one use of a table.
func (g *Guard) follow(use tableUse) {
	for _, h := range g.hooks[use.table] {
		if h.Modes == nil || slices.Contains(h.Modes, use.mode) {
			g.search.inRoutine(h.Name)
		}
	}
	for _, l := range g.links[use.table] {
		if l.FromMode == use.mode {
			g.search.addIn(l.ToSchema, l.To, l.ToMode)
		}
	}
}

// followDDL visits the event triggers that the DDL among some tokens may fire.
func (g *Guard) followDDL(t tokens) {
	for i := range t {
		if t.startsDDL(i) {
			g.followCommand(t.commandAt(i))
		}
	}
}

func (g *Guard) followCommand(c command) {
	for _, e := range g.eventTriggers {
		if e.mayFireOn(c) {
			g.search.inRoutine(e.Name)
		}
	}
}

// hasStatement reports whether any statement of a logged query begins with one of some verbs.
func hasStatement(sql string, verbs ...string) bool {
	if !strings.Contains(sql, ";") {
		return slices.Contains(verbs, firstWord(sql))
	}
	previous := ";"
	for word := range words(sql, false) {
		if previous == ";" && slices.Contains(verbs, word) {
			return true
		}
		previous = word
	}
	return false
}
