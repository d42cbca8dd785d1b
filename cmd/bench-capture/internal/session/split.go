package session

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/internal/script"
)

// split finds the query's statements, and any flaw of its text.
func (q *Query) split(splitter *statement.Splitter, syntax statement.StringSyntax, spacingUnsure bool) {
	switch {
	case q.Protocol == pglog.FastPath:
		q.Flaw = FastPath
	case q.Bytes() > MaxQueryBytes:
		q.Flaw = TooLarge
	default:
		q.Statements = splitter.Split(q.SQL, q.Parameters, syntax)
		q.Flaw = cmp.Or(q.Flaw, q.textFlaw(syntax, spacingUnsure))
	}
	if q.Flaw != "" && len(q.Statements) == 0 {
		q.Statements = []*statement.Statement{{LeftOut: q.Flaw}}
	}
}

func (q *Query) textFlaw(syntax statement.StringSyntax, spacingUnsure bool) statement.Reason {
	inParameter := func(test func(string) bool) bool {
		return slices.ContainsFunc(q.Parameters, func(v statement.Value) bool { return test(v.String()) })
	}
	// Quotes are found by the standard rules, so with other rules any break may be within a string.
	quotesUnsure := syntax == statement.EscapedStrings && strings.Contains(q.SQL, `\'`) && hasBreak(q.SQL)
	switch {
	case isGarbled(q.SQL) || inParameter(isGarbled):
		return NotUTF8
	case holdsAnotherEntry(q.SQL):
		return Damaged
	case spacingUnsure && (quotesUnsure || hasQuotedBreak(q.SQL) || inParameter(hasBreak)):
		return Respaced
	}
	return ""
}

// isGarbled finds bytes that are not UTF-8, and the character that a decoder
// puts in their place.
func isGarbled(text string) bool {
	return !utf8.ValidString(text) || strings.Contains(text, "\uFFFD")
}

func hasBreak(text string) bool { return strings.ContainsAny(text, "\n\r\t") }

func hasQuotedBreak(sql string) bool {
	return anyToken(sql, func(kind script.TokenKind, text, _ string) bool { return kind == script.Quoted && hasBreak(text) })
}

// holdsAnotherEntry finds a line that has run into the next entry. That happens
// when a cut-off file is joined to another, or processes write to one file at once.
func holdsAnotherEntry(sql string) bool {
	return strings.Contains(sql, "LOG:  ") &&
		anyToken(sql, func(_ script.TokenKind, text, rest string) bool {
			return text == "LOG" && strings.HasPrefix(rest, ":  ")
		})
}

// anyToken reports whether a token of the SQL passes a test, which also sees what follows it.
func anyToken(sql string, test func(kind script.TokenKind, text, rest string) bool) bool {
	for sql != "" {
		kind, length := script.Token(sql)
		if test(kind, sql[:length], sql[length:]) {
			return true
		}
		sql = sql[length:]
	}
	return false
}

// A stringSetting follows a session's standard_conforming_strings.
type stringSetting struct {
	current statement.StringSyntax
	// These are what holds after the session's transaction.
	ifCommitted  statement.StringSyntax
	ifRolledBack statement.StringSyntax
	inBlock      bool
}

// noteEscapes takes the server's word that backslashes escape. Unless the
// session has set that itself, it is the session's default.
func (s *stringSetting) noteEscapes() {
	if s.current != statement.EscapedStrings {
		s.current = statement.EscapedStrings
		s.ifCommitted = s.current
		s.ifRolledBack = s.current
	}
}

// follow applies a query. The server parses a whole query before it runs any
// of it, so a change holds from the next one on.
func (s *stringSetting) follow(q *Query) {
	if q.Failed {
		return
	}
	for _, next := range q.Statements {
		switch {
		case next.Kind == statement.Begin:
			s.inBlock = true
		case next.Kind.EndsBlock():
			s.inBlock = next.Chains
			if next.Kind == statement.Rollback {
				s.ifCommitted = s.ifRolledBack
			}
		case next.SetsStrings:
			s.current = next.Strings
			if !next.Local {
				s.ifCommitted = next.Strings
			}
		}
		if !s.inBlock {
			s.current = s.ifCommitted
			s.ifRolledBack = s.ifCommitted
		}
	}
}
