package expr

import (
	"strconv"
	"strings"
)

// SyntaxError says why an expression does not parse.
type SyntaxError struct {
	Message string
	Detail  string // the offending text, if the message has any
	End     int    // offset just past the token at which the fault showed
}

func (e *SyntaxError) Error() string {
	if e.Detail == "" {
		return e.Message
	}
	return e.Message + " (" + e.Detail + ")"
}

type tokenKind uint8

const (
	endToken      tokenKind = iota
	symbolToken             // an operator, punctuation or a keyword
	literalToken            // a number, TRUE, FALSE or NULL
	variableToken           // :name
	textToken               // 'text', as written
	functionToken           // any other word
)

// minIntDigits is lexed as a symbol, because it is a number only after a minus.
const minIntDigits = "9223372036854775808"

type token struct {
	kind  tokenKind
	text  string // in lower case for a keyword, without the colon for a variable
	value Value  // of a literal
	end   int
}

// lexer yields the tokens of one expression.
type lexer struct {
	source  string
	pos     int
	hasText bool         // there are quotes and ||
	err     *SyntaxError // the last bad token so far, which is the one that pgbench reports
}

func (l *lexer) next() token {
	l.skipSpace()
	if l.pos == len(l.source) {
		return token{end: l.pos}
	}
	rest := l.source[l.pos:]
	switch c := rest[0]; {
	case IsDigit(c), c == '.' && len(rest) > 1 && IsDigit(rest[1]):
		return l.number(rest)
	case IsNameByte(c):
		return l.word(rest)
	case c == '\'' && l.hasText:
		return l.quoted(rest)
	case strings.HasPrefix(rest, "||") && l.hasText:
		return l.take(symbolToken, 2)
	case c == ':' && len(rest) > 1 && IsNameByte(rest[1]):
		l.pos++
		return l.take(variableToken, Span(rest[1:], 0, IsNameByte))
	}
	switch rest[:min(2, len(rest))] {
	case "<>", "!=", "<=", ">=", "<<", ">>":
		return l.take(symbolToken, 2)
	}
	t := l.take(symbolToken, 1)
	if !strings.ContainsAny(t.text, "+-*/%=<>|#&~(),") {
		l.reject(t, "unexpected character")
	}
	return t
}

func (l *lexer) skipSpace() {
	for {
		l.pos = Span(l.source, l.pos, IsSpace)
		if !strings.HasPrefix(l.source[l.pos:], "\\\n") {
			return
		}
		l.pos++
	}
}

func (l *lexer) take(kind tokenKind, length int) token {
	l.pos += length
	return token{kind: kind, text: l.source[l.pos-length : l.pos], end: l.pos}
}

func (l *lexer) reject(t token, message string) {
	l.err = &SyntaxError{Message: message, Detail: t.text, End: t.end}
}

func (l *lexer) word(rest string) token {
	t := l.take(functionToken, Span(rest, 0, IsNameByte))
	switch word := Lower(t.text); word {
	case "and", "or", "not", "is", "isnull", "notnull", "case", "when", "then", "else", "end":
		t.kind, t.text = symbolToken, word
	case "true", "false":
		t.kind, t.value = literalToken, boolValue(word == "true")
	case "null":
		t.kind, t.value = literalToken, Value{kind: null}
	}
	return t
}

// quoted takes a text, in which two quotes stand for one.
func (l *lexer) quoted(rest string) token {
	end := 0
	for strings.HasPrefix(rest[end:], "'") {
		length := strings.IndexByte(rest[end+1:], '\'')
		if length < 0 {
			t := l.take(symbolToken, len(strings.TrimRight(rest, "\n")))
			l.reject(t, "unterminated quoted string")
			return t
		}
		end += length + 2
	}
	return l.take(textToken, end)
}

// unquote returns what a textToken stands for.
func unquote(quoted string) string {
	return strings.ReplaceAll(strings.ReplaceAll(quoted[1:len(quoted)-1], "''", "'"), "\\\n", "")
}

func (l *lexer) number(rest string) token {
	whole := Span(rest, 0, IsDigit)
	t := l.take(literalToken, numberEnd(rest, whole))
	switch {
	case len(t.text) > whole:
		f, ok := parseDouble(t.text)
		if t.value = doubleValue(f); !ok {
			l.reject(t, "double constant overflow")
		}
	case t.text == minIntDigits:
		t.kind = symbolToken
	default:
		i, err := strconv.ParseInt(t.text, 10, 64)
		if t.value = Int(i); err != nil {
			l.reject(t, "bigint constant overflow")
		}
	}
	return t
}

// numberEnd passes over the fraction and the exponent that may follow the
// digits which end at pos.
func numberEnd(text string, pos int) int {
	if strings.HasPrefix(text[pos:], ".") {
		pos = Span(text, pos+1, IsDigit)
	}
	if pos == len(text) || text[pos] != 'e' && text[pos] != 'E' {
		return pos
	}
	if start, digits, end := IntegerPrefix(text[pos+1:]); start == 0 && end > digits {
		return pos + 1 + end
	}
	return pos
}
