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
// ends it. The result is empty if there is only space and line comments.
func (s *splitter) sql() string {
	var sql strings.Builder
	s.pos = skipSpace(s.source, s.pos)
	for !s.done() {
		rest := s.source[s.pos:]
		if rest[0] == '\\' && !isEscape(rest) {
			break
		}
		text, length := s.token(rest)
		sql.WriteString(text)
		s.pos += length
		if text == ";" && s.parens == 0 && s.body.depth == 0 {
			s.body = routineBody{}
			if rest[0] == ';' {
				break
			}
		}
	}
	return sql.String()
}

func isEscape(text string) bool {
	return strings.HasPrefix(text, `\;`) || strings.HasPrefix(text, `\:`)
}

// token returns what to send for the first token of rest, and its length there.
func (s *splitter) token(rest string) (text string, length int) {
	length = 1
	switch c := rest[0]; {
	case c == '\\':
		return rest[1:2], 2
	case c == ':':
		return colonToken(rest)
	case c == '(':
		s.parens++
	case c == ')':
		s.parens = max(s.parens-1, 0)
	case c == '\'', c == '"':
		length = through(rest, 1, rest[:1])
	case c == '$':
		length = dollarLength(rest)
	case strings.HasPrefix(rest, "--"):
		length = expr.Span(rest, 0, isInLine)
	case strings.HasPrefix(rest, "/*"):
		length = commentLength(rest)
	case strings.HasPrefix(rest, "e'"), strings.HasPrefix(rest, "E'"):
		length = escapeStringLength(rest)
	case expr.IsDigit(c):
		length = numberLength(rest)
	case expr.IsNameByte(c):
		length = expr.Span(rest, 0, isIdentifierByte)
		s.body.see(rest[:length], s.parens > 0)
	}
	return rest[:length], length
}

func isInLine(c byte) bool         { return c != '\n' && c != '\r' }
func isIdentifierByte(c byte) bool { return expr.IsNameByte(c) || c == '$' }

// through returns the offset past the first closer from start on. Whatever is
// never closed runs to the end of the text.
func through(text string, start int, closer string) int {
	if i := strings.Index(text[start:], closer); i >= 0 {
		return start + i + len(closer)
	}
	return len(text)
}

// skipSpace passes over white space and line comments.
func skipSpace(text string, pos int) int {
	for {
		pos = expr.Span(text, pos, expr.IsSpace)
		if !strings.HasPrefix(text[pos:], "--") {
			return pos
		}
		pos = expr.Span(text, pos, isInLine)
	}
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

func numberLength(text string) int {
	end := expr.Span(text, 0, expr.IsDigit)
	if strings.HasPrefix(text[end:], ".") {
		end = expr.Span(text, end+1, expr.IsDigit)
	}
	return withStuckWord(text, end)
}

// withStuckWord extends a number by any word that is stuck to its end, since
// that can neither be a keyword nor open a quote.
func withStuckWord(text string, end int) int {
	if end < len(text) && expr.IsNameByte(text[end]) {
		return expr.Span(text, end, isIdentifierByte)
	}
	return end
}

// dollarLength measures a $tag$...$tag$ string, a parameter, or a lone dollar.
func dollarLength(text string) int {
	if end := expr.Span(text, 1, expr.IsDigit); end > 1 {
		return withStuckWord(text, end)
	}
	end := expr.Span(text, 1, expr.IsNameByte)
	if !strings.HasPrefix(text[end:], "$") {
		return 1
	}
	return through(text, end+1, text[:end+1])
}

func commentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// escapeStringLength measures E'...' with the pieces that continue it, either
// at once (a doubled quote) or on a later line.
func escapeStringLength(text string) int {
	for i := 2; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\'':
			next := skipSpace(text, i+1)
			gap := text[i+1 : next]
			if !strings.HasPrefix(text[next:], "'") || gap != "" && !strings.ContainsAny(gap, "\r\n") {
				return i + 1
			}
			i = next
		}
	}
	return len(text)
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
