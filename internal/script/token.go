package script

import (
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// A TokenKind is as much as scripts need to know of a token of SQL.
type TokenKind uint8

// The kinds of token.
const (
	Symbol TokenKind = iota // one byte of space, punctuation or an operator
	Word                    // a keyword, or a name without quotes
	Number                  // with any word that is stuck to it, as in 1e5; or a parameter, $1
	Quoted                  // '...', E'...', "..." or $tag$...$tag$; a doubled quote ends one and starts the next, but in E'...'
	Comment
)

// Token measures the first token of SQL text, which is not empty. What is never
// closed runs to the end.
func Token(sql string) (kind TokenKind, length int) {
	switch c := sql[0]; {
	case c == '\'', c == '"':
		return Quoted, through(sql, 1, sql[:1])
	case c == '$':
		switch length = dollarLength(sql); {
		case length == 1:
			return Symbol, 1
		case expr.IsDigit(sql[1]):
			return Number, length
		}
		return Quoted, length
	case strings.HasPrefix(sql, "--"):
		return Comment, expr.Span(sql, 0, isInLine)
	case strings.HasPrefix(sql, "/*"):
		return Comment, commentLength(sql)
	case strings.HasPrefix(sql, "e'"), strings.HasPrefix(sql, "E'"):
		return Quoted, escapeStringLength(sql)
	case expr.IsDigit(c):
		return Number, numberLength(sql)
	case expr.IsNameByte(c):
		return Word, expr.Span(sql, 0, isIdentifierByte)
	}
	return Symbol, 1
}

// CatalogName returns what the catalog calls an identifier: the text inside its
// double quotes, or else the word in lower case.
func CatalogName(identifier string) string {
	quoted, isQuoted := strings.CutPrefix(identifier, `"`)
	if !isQuoted {
		return expr.Lower(identifier)
	}
	return strings.ReplaceAll(strings.TrimSuffix(quoted, `"`), `""`, `"`)
}

// IsNumeralByte reports whether c can stand among the digits of a number in SQL, as in 1_000.
func IsNumeralByte(c byte) bool { return expr.IsDigit(c) || c == '_' }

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

func numberLength(text string) int {
	end := expr.Span(text, 0, IsNumeralByte)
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
