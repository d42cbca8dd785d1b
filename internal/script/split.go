package script

import (
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// splitter cuts a script into commands. It knows just enough of SQL's tokens to
// tell which semicolons and backslashes are inside something else.
type splitter struct {
	source string
	pos    int
	parens int
	body   routineBody
}

func (s *splitter) done() bool { return s.pos == len(s.source) }

// meta takes the meta command at the current position, if there is one, from
// its backslash up to and including the newline that ends it.
func (s *splitter) meta() (start int, source string) {
	start = s.pos
	if rest := s.source[start:]; !strings.HasPrefix(rest, `\`) || isEscape(rest) {
		return start, ""
	}
	for {
		s.pos = through(s.source, s.pos, "\n")
		if s.done() || s.pos == start+2 || s.source[s.pos-2] != '\\' {
			return start, s.source[start:s.pos]
		}
	}
}

// sql takes the SQL up to the next meta command, or through the semicolon that
// ends it. The result is empty if there is only space and line comments, and
// colons lists the offsets in it of those that could start :'name' or :"name".
func (s *splitter) sql() (start int, text string, colons []int) {
	var sql strings.Builder
	s.pos = skipSpace(s.source, s.pos)
	start = s.pos
	for !s.done() {
		rest := s.source[s.pos:]
		if rest[0] == '\\' && !isEscape(rest) {
			break
		}
		text, length := s.token(rest)
		if text == ":" && rest[0] == ':' {
			colons = append(colons, sql.Len())
		}
		sql.WriteString(text)
		s.pos += length
		if text == ";" && s.parens == 0 && s.body.depth == 0 {
			s.body = routineBody{}
			if rest[0] == ';' {
				break
			}
		}
	}
	return start, sql.String(), colons
}

func isEscape(text string) bool {
	return strings.HasPrefix(text, `\;`) || strings.HasPrefix(text, `\:`)
}

// token returns what to send for the first token of rest, and its length there.
func (s *splitter) token(rest string) (text string, length int) {
	length = 1
	switch rest[0] {
	case '\\':
		return rest[1:2], 2
	case ':':
		return colonToken(rest)
	case '(':
		s.parens++
	case ')':
		s.parens = max(s.parens-1, 0)
	default:
		var kind TokenKind
		if kind, length = Token(rest); kind == Word {
			s.body.see(rest[:length], s.parens > 0)
		}
	}
	return rest[:length], length
}

// colonToken takes a cast, a variable, or psql's test for a variable, :{?name},
// which pgbench answers while loading, when none is set.
func colonToken(text string) (string, int) {
	length := expr.Span(text, 1, expr.IsNameByte)
	switch {
	case strings.HasPrefix(text, "::"):
		length = 2
	case strings.HasPrefix(text, ":{?"):
		if end := expr.Span(text, 3, expr.IsNameByte); end > 3 && strings.HasPrefix(text[end:], "}") {
			return "FALSE", end + 1
		}
	}
	return text[:length], length
}

// routineBody follows a statement's words to tell when they are inside the
// BEGIN ... END of a function or procedure, where semicolons end nothing.
type routineBody struct {
	opening opening
	depth   int
}

// opening is how far a statement has matched CREATE [OR REPLACE] FUNCTION|PROCEDURE.
type opening uint8

const (
	atStart opening = iota
	afterCreate
	afterOr
	afterReplace
	inRoutine
	inOtherStatement
)

func (b *routineBody) see(word string, inParens bool) {
	if b.opening == inOtherStatement {
		return
	}
	switch word = expr.Lower(word); {
	case b.opening != inRoutine:
		b.opening = b.opening.next(word)
	case inParens:
	case word == "begin", word == "case" && b.depth > 0:
		b.depth++
	case word == "end" && b.depth > 0:
		b.depth--
	}
}

func (o opening) next(word string) opening {
	switch {
	case o == atStart && word == "create", o == afterCreate && word == "or", o == afterOr && word == "replace":
		return o + 1
	case (o == afterCreate || o == afterReplace) && (word == "function" || word == "procedure"):
		return inRoutine
	}
	return inOtherStatement
}
