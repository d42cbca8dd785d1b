package sqlscan

import (
	"strings"

	"github.com/benchpipe/benchpipe/internal/script"
)

// A Name is that of a table or function, as the catalog spells it.
type Name struct {
	Schema string // empty if the SQL gives none
	Name   string
	// Numbered means that a variable completes it, as in sbtest:n.
	Numbered bool
}

// Uses are the names that SQL gives where a table or a function can stand. Only
// the server knows which of them are one: the name of a WITH query is not.
type Uses struct {
	Reads   []Name // to select, update, delete or merge
	Resizes []Name // to insert, delete, merge or truncate
	Calls   []Name
	// Writes means that it inserts, updates, deletes or merges.
	Writes bool
}

// A role says what a statement does to the table whose name comes next.
type role struct {
	reads   bool
	resizes bool
}

// A usesScanner goes through SQL token by token.
type usesScanner struct {
	Uses
	rest     string
	previous string
	expected role // the zero value unless a table's name can come next
	// lists has an entry for each open parenthesis, and one for outside them all.
	// It is what a comma there would announce.
	lists []role
}

// FindUses scans any number of statements.
func FindUses(sql string) Uses {
	var s usesScanner
	for statement := range Statements(sql) {
		s.rest = statement
		s.previous = ""
		s.expected = role{}
		s.lists = []role{{}}
		for token := s.next(); token != ""; token = s.next() {
			s.take(token)
			s.previous = token
		}
	}
	return s.Uses
}

func (s *usesScanner) next() (token string) {
	token, s.rest = CutToken(s.rest)
	// The lexer ends a quoted name at a doubled quote.
	for strings.HasPrefix(token, `"`) && strings.HasPrefix(s.rest, `"`) {
		var more string
		more, s.rest = CutToken(s.rest)
		token += more
	}
	return token
}

func (s *usesScanner) peek() string {
	token, _ := CutToken(s.rest)
	return token
}

func (s *usesScanner) take(token string) {
	list := &s.lists[len(s.lists)-1]
	expected := s.expected
	s.expected = role{}
	switch {
	case token == "(":
		s.lists = append(s.lists, role{})
		if !Is(s.previous, "using") { // That is a join's list of columns.
			s.expected = expected
		}
	case token == ")":
		s.lists = s.lists[:max(len(s.lists)-1, 1)]
	case token == ",":
		s.expected = *list
	case Is(token, "only", "lateral"), Is(token, "table") && Is(s.previous, "truncate"):
		s.expected = expected
	case Is(token, "from") && Is(s.previous, "delete"), Is(token, "into") && Is(s.previous, "merge"):
		s.expected = role{reads: true, resizes: true}
		s.Writes = true
	case Is(token, "into") && Is(s.previous, "insert"):
		s.expected = role{resizes: true}
		s.Writes = true
	case Is(token, "update") && !Is(s.previous, "for", "key", "do", "on", "then"):
		s.expected = role{reads: true}
		s.Writes = true
	case Is(token, "truncate"):
		s.expected = role{resizes: true}
		*list = s.expected
	case Is(token, "from") && !Is(s.previous, "distinct"), Is(token, "join", "using"):
		s.expected = role{reads: true}
		*list = s.expected
	case Is(token, "table") && (s.previous == "" || s.previous == "("):
		s.expected = role{reads: true}
	case Is(token, "select", "values", "where", "group", "order", "window", "limit", "for", "set", "returning"):
		*list = role{}
	case isName(token) && s.previous != ":":
		s.takeName(token, expected)
	}
}

func (s *usesScanner) takeName(first string, expected role) {
	name := Name{Name: script.CatalogName(first)}
	for s.peek() == "." {
		s.next()
		if !isName(s.peek()) {
			return
		}
		name = Name{Schema: name.Name, Name: script.CatalogName(s.next())}
	}
	name.Numbered = strings.HasPrefix(s.rest, ":") && !strings.HasPrefix(s.rest, "::")
	isInserted := expected.resizes && !expected.reads // A list of columns may follow.
	if s.peek() == "(" && !isInserted {
		s.Calls = append(s.Calls, name)
		return
	}
	if expected.reads {
		s.Reads = append(s.Reads, name)
	}
	if expected.resizes {
		s.Resizes = append(s.Resizes, name)
	}
}

func isName(token string) bool {
	if token == "" {
		return false
	}
	kind, _ := script.Token(token)
	return kind == script.Word || token[0] == '"'
}

// Assignment returns the setting that a SET statement changes, in lower case,
// and whether that lasts only for the transaction. It returns "" for any other statement.
func Assignment(statement string) (setting string, isLocal bool) {
	first, rest := CutToken(statement)
	if !Is(first, "set") {
		return "", false
	}
	token, rest := CutToken(rest)
	isLocal = Is(token, "local")
	if isLocal || Is(token, "session") {
		token, rest = CutToken(rest)
	}
	for isName(token) {
		setting += strings.ToLower(script.CatalogName(token))
		if token, rest = CutToken(rest); token != "." {
			break
		}
		setting += "."
		token, rest = CutToken(rest)
	}
	return setting, isLocal
}
