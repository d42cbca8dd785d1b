package order

import (
	"iter"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// anyTable is the table of an access whose real table nobody can tell, as in dynamic SQL.
const anyTable = ""

// An expander adds to a query's accesses those that its text hides: in views,
// functions, triggers and cascading deletes. It goes by the names in their
// sources, so it may find too many, and never knows their rows.
type expander struct {
	catalog *Catalog
	// These remember what has been worked out.
	behindAccess  map[tableUse][]trace.Access
	behindRoutine map[string][]trace.Access
}

type tableUse struct {
	table string
	mode  trace.Mode
}

func newExpander(catalog *Catalog) *expander {
	return &expander{catalog: catalog, behindAccess: map[tableUse][]trace.Access{}, behindRoutine: map[string][]trace.Access{}}
}

// hidden returns the accesses of a query that the trace does not list.
func (e *expander) hidden(query *trace.Event) []trace.Access {
	var all []trace.Access
	for _, access := range query.Accesses {
		all = append(all, e.behind(tableUse{table: access.Table, mode: access.Mode})...)
	}
	if !query.Opaque {
		return all
	}
	if firstWord(query.SQL) == "do" {
		s := newSearch(e.catalog)
		s.inSource(query.SQL)
		return append(all, s.found...)
	}
	if len(e.catalog.routines) > 0 {
		for name := range words(query.SQL, false) {
			all = append(all, e.called(name)...)
		}
	}
	return all
}

func (e *expander) behind(use tableUse) []trace.Access {
	if e.catalog.tables[use.table] == nil {
		return nil
	}
	found, isKnown := e.behindAccess[use]
	if !isKnown {
		s := newSearch(e.catalog)
		s.behind(use)
		found = s.found
		e.behindAccess[use] = found
	}
	return found
}

func (e *expander) called(name string) []trace.Access {
	if e.catalog.routines[name] == nil {
		return nil
	}
	found, isKnown := e.behindRoutine[name]
	if !isKnown {
		s := newSearch(e.catalog)
		s.inRoutine(name)
		found = s.found
		e.behindRoutine[name] = found
	}
	return found
}

// A search follows names from source to source, and visits each once.
type search struct {
	catalog      *Catalog
	found        []trace.Access
	seenUses     map[tableUse]bool
	seenRoutines map[string]bool
	seenFinds    map[find]bool
	// locked counts the finds that lockReads has dealt with.
	locked int
	// guard is nil in a search for the order. A Guard follows more of what a use sets off.
	guard *Guard
}

// A find is a use of a table, with the table's schema if that is known.
type find struct {
	schema string
	use    tableUse
}

func newSearch(catalog *Catalog) *search {
	return &search{catalog: catalog, seenUses: map[tableUse]bool{}, seenRoutines: map[string]bool{}, seenFinds: map[find]bool{}}
}

// add adds a use of a table that may be in any schema.
func (s *search) add(table string, mode trace.Mode) {
	s.addIn("", table, mode)
}

func (s *search) addIn(schema, table string, mode trace.Mode) {
	use := tableUse{table: table, mode: mode}
	if f := (find{schema: schema, use: use}); !s.seenFinds[f] {
		s.seenFinds[f] = true
		s.found = append(s.found, trace.Access{Schema: schema, Table: table, Mode: mode})
	}
	if !s.seenUses[use] {
		s.seenUses[use] = true
		s.behind(use)
	}
}

// behind adds what one use of a table sets off.
func (s *search) behind(use tableUse) {
	if s.guard != nil {
		s.guard.follow(use)
	}
	t := s.catalog.tables[use.table]
	if t == nil || use.mode == trace.Sequence || use.mode == trace.Advisory {
		return
	}
	if s.guard == nil {
		s.inViewAndCascades(t, use) // A Guard has links for these, which know their schemas.
	}
	s.inRoutinesOf(t.Definition, false)
	if changesRows(use.mode) {
		for _, trigger := range t.Triggers {
			s.inRoutine(trigger)
		}
	}
}

// inViewAndCascades adds the tables that a use of t is passed on to.
func (s *search) inViewAndCascades(t *table, use tableUse) {
	for name := range words(t.Definition, false) {
		if s.catalog.tables[name] != nil && name != use.table {
			s.add(name, use.mode)
		}
	}
	for _, child := range t.children {
		if child.cascades && use.mode == trace.Delete {
			s.add(child.table, trace.Delete)
		}
	}
}

func changesRows(mode trace.Mode) bool {
	return mode == trace.Insert || mode == trace.Update || mode == trace.Delete
}

// inRoutinesOf follows the routines that SQL names.
func (s *search) inRoutinesOf(sql string, inStrings bool) {
	for name := range words(sql, inStrings) {
		if s.catalog.routines[name] != nil {
			s.inRoutine(name)
		}
	}
}

func (s *search) inRoutine(name string) {
	if s.seenRoutines[name] {
		return
	}
	s.seenRoutines[name] = true
	for _, source := range s.catalog.routines[name] {
		s.inSource(source)
	}
}

// inSource adds the tables that a routine's source names.
func (s *search) inSource(source string) {
	// Only dynamic SQL has its statements in strings. A DO block has them in one.
	isDynamic := slices.Contains(slices.Collect(words(source, true)), "execute")
	if isDynamic {
		s.add(anyTable, trace.Update)
	}
	s.inWords(source, isDynamic || firstWord(source) == "do")
}

// inWords adds the tables that SQL names. The latest verb says what is done to the next table.
func (s *search) inWords(sql string, inStrings bool) {
	t := tokensOf(sql, inStrings)
	if s.guard != nil {
		s.guard.followDDL(t)
	}
	t.dropSignatures()
	var previous string
	var latestTable string
	var latestSchema string
	mode := trace.Read
	for i, word := range t {
		// A routine may have the name of a table.
		if s.catalog.routines[word] != nil {
			s.inRoutine(word)
		}
		switch {
		case word == "update" && previous == "do" && latestTable != "":
			s.addIn(latestSchema, latestTable, trace.Update)
		case (word == "update" || word == "share") && (previous == "for" || previous == "key"):
			s.lockReads()
		case word == "insert":
			mode = trace.Insert
		case word == "update", word == "merge":
			mode = trace.Update
		case word == "delete", word == "truncate":
			mode = trace.Delete
		case word == "materialized" && previous == "refresh":
			mode = trace.Whole
		case word == ";":
			mode = trace.Read
		case t.is(i+1, ".") && s.schemaAt(t, i) != "" && s.catalog.tables[t.at(i+2)] != nil:
			// This is a schema, even if a table has the same name.
		case s.catalog.tables[word] != nil:
			schema := ""
			if t.is(i-1, ".") {
				schema = s.schemaAt(t, i-2)
			}
			s.addIn(schema, word, mode)
			if mode != trace.Read {
				latestTable = word
				latestSchema = schema
			}
			mode = trace.Read
		}
		if t.isName(i) || word == ";" {
			previous = word
		}
	}
}

// schemaAt returns the token at i if it names a schema, or "". What follows a % is
// a placeholder of format. Only a Guard tells schemas apart.
func (s *search) schemaAt(t tokens, i int) string {
	if s.guard == nil || !s.guard.schemas[t.at(i)] || t.is(i-1, "%") {
		return ""
	}
	return t[i]
}

// lockReads takes every table that has been read so far as locked.
func (s *search) lockReads() {
	for end := len(s.found); s.locked < end; {
		access := s.found[s.locked]
		s.locked++
		if access.Mode == trace.Read {
			s.add(access.Table, trace.Lock)
		}
	}
}

// words yields the keywords, names and semicolons of SQL as the server folds
// them. With inStrings, it also yields those within strings.
func words(sql string, inStrings bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := sql; rest != ""; {
			kind, length := script.Token(rest)
			token := rest[:length]
			rest = rest[length:]
			switch {
			case kind == script.Word || token == ";":
				if !yield(strings.ToLower(token)) {
					return
				}
			case token[0] == '"':
				if !yield(strings.Trim(token, `"`)) {
					return
				}
			case kind == script.Quoted && inStrings:
				for word := range words(stringDelimiters.Replace(token), false) {
					if !yield(word) {
						return
					}
				}
			}
		}
	}
}

var stringDelimiters = strings.NewReplacer("'", " ", "$", " ")

func firstWord(sql string) string {
	for word := range words(sql, false) {
		return word
	}
	return ""
}

// hasWord reports whether SQL has one of some words, which are in lower case.
func hasWord(sql string, inStrings bool, wanted ...string) bool {
	for word := range words(sql, inStrings) {
		if slices.Contains(wanted, word) {
			return true
		}
	}
	return false
}
