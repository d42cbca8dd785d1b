// Package sqlscan finds the statements and keywords of SQL text with the
// scripts' lexer, so that quotes and comments cannot mislead it.
package sqlscan

import (
	"iter"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
)

// CutStatement splits SQL behind its first statement and that statement's
// semicolon. backslashEscapes says that standard_conforming_strings is off, so
// that a backslash escapes a quote in every string.
func CutStatement(sql string, backslashEscapes bool) (statement, rest string) {
	end := 0
	for end < len(sql) {
		if sql[end] == ';' {
			return sql[:end+1], sql[end+1:]
		}
		_, length := script.Token(sql[end:])
		if backslashEscapes && sql[end] == '\'' && strings.Contains(sql[end:end+length], `\`) {
			_, length = script.Token("E" + sql[end:])
			length -= len("E")
		}
		end += length
	}
	return sql, ""
}

// Statements yields each statement of SQL text with its semicolon. It assumes
// that standard_conforming_strings is on.
func Statements(sql string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := sql; rest != ""; {
			var statement string
			statement, rest = CutStatement(rest, false)
			if !yield(statement) {
				return
			}
		}
	}
}

// CutToken returns the first token that is neither space nor a comment, and
// what follows it. The token is empty at the end of the statement.
func CutToken(sql string) (token, rest string) {
	for sql != "" && sql[0] != ';' {
		kind, length := script.Token(sql)
		if kind != script.Comment && !expr.IsSpace(sql[0]) {
			return sql[:length], sql[length:]
		}
		sql = sql[length:]
	}
	return "", ""
}

// Is reports whether a token is one of the keywords, in any case.
func Is(token string, keywords ...string) bool {
	for _, keyword := range keywords {
		if strings.EqualFold(token, keyword) {
			return true
		}
	}
	return false
}

// Has reports whether any token of a statement is one of the keywords.
func Has(statement string, keywords ...string) bool {
	for token, rest := CutToken(statement); token != ""; token, rest = CutToken(rest) {
		if Is(token, keywords...) {
			return true
		}
	}
	return false
}
