package statement

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
)

type tokenKind uint8

const (
	punctuation tokenKind = iota
	operator
	word
	name     // in double quotes
	constant // a literal, or a parameter
	verbatim // a bit string
)

type token struct {
	kind  tokenKind
	text  string // as a script is to hold it; empty for a constant
	lower string // of a word, or else the text
	space string // before it
	value Value  // of a constant
	bound bool   // it was a parameter
	// parameter is the n of its $n.
	parameter int
	// length is how far behind an opening bracket its closing one is, and scope is
	// the innermost bracket around the token, or -1. matchBrackets sets them.
	length int
	scope  int
	place  *Place // of a constant, if it is known

	// Where it stands: in which clause, and within which bracket, by index or -1.
	clause string
	opener int
}

// A lexer cuts a query into statements, and those into tokens. It drops comments,
// which often name the request or the user, but keeps planner hints.
type lexer struct {
	rest       string
	parameters []Value
	syntax     StringSyntax

	// These describe the latest statement.
	tokens []token
	hints  string
	fault  Reason
}

// statement returns the tokens up to the next semicolon, valid until the next call.
func (l *lexer) statement() ([]token, Reason) {
	l.tokens = l.tokens[:0]
	l.hints = ""
	l.fault = ""
	depth := 0
	for {
		space := l.skipSpace()
		if l.rest == "" {
			break
		}
		// A token is large, so it is made where it stays.
		l.tokens = append(l.tokens, token{})
		t := &l.tokens[len(l.tokens)-1]
		l.rest = l.rest[l.read(t):]
		if t.text == ";" && depth == 0 {
			l.tokens = l.tokens[:len(l.tokens)-1]
			break
		}
		switch t.text {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		if depth < 0 || t.text == ";" || t.text == `\` || t.text == "$" || t.holdsZeroByte() {
			l.fault = Unreadable
			depth = max(depth, 0)
		}
		t.space = space
		if t.kind != word {
			t.lower = t.text
		}
		l.joinLast()
	}
	if depth != 0 {
		l.fault = Unreadable
	}
	return l.tokens, l.fault
}

// skipSpace passes over white space and comments, and returns what a script is
// to hold in their place. That includes any hints.
func (l *lexer) skipSpace() string {
	var space, hints string
	for l.rest != "" {
		if length := expr.Span(l.rest, 0, expr.IsSpace); length > 0 {
			space = l.rest[:length]
			l.rest = l.rest[length:]
			continue
		}
		if !strings.HasPrefix(l.rest, "--") && !strings.HasPrefix(l.rest, "/*") {
			break
		}
		_, length := script.Token(l.rest)
		hint := l.hintIn(l.rest[:length])
		hints += hint
		l.hints += hint
		l.rest = l.rest[length:]
		space = cmp.Or(space, " ")
	}
	return space + hints
}

// variableLike finds what a script would take for a variable, even in a comment.
var variableLike = regexp.MustCompile(`:[\w\x{80}-\x{10FFFF}]|\x00`)

// hintIn returns a comment and a blank if the comment is a planner hint, as
// pg_hint_plan reads them, and otherwise nothing.
func (l *lexer) hintIn(comment string) string {
	const mostHintBytes = 64 << 10
	if strings.HasPrefix(comment, "--") {
		return ""
	}
	isHint := strings.HasPrefix(comment, "/*+")
	// A comment that is never closed takes in whatever is put behind it.
	if _, length := script.Token(comment + " "); length > len(comment) {
		l.fault = Unreadable
	} else if isHint && (variableLike.MatchString(comment) || len(l.hints)+len(comment) > mostHintBytes) {
		l.fault = Unreadable
	}
	if !isHint || l.fault != "" {
		return ""
	}
	return comment + " "
}

// joinLast joins a number to its sign, and a string to the one that it continues.
func (l *lexer) joinLast() {
	last := len(l.tokens) - 1
	t := &l.tokens[last]
	if t.kind != constant || t.bound || last == 0 {
		return
	}
	before := &l.tokens[last-1]
	switch {
	case t.value.isNumber() && last > 1 && before.text == "-" && l.tokens[last-2].opensExpression() && !strings.HasPrefix(l.rest, "::"):
		*before = token{kind: constant, value: Number("-" + t.value.String()), space: before.space}
		l.tokens = l.tokens[:last]
	case before.kind == verbatim:
		l.fault = Unreadable // a bit string that goes on in the next line
	case before.kind == constant && !t.value.isNumber() && !before.bound:
		before.value += Value(t.value.String())
		l.tokens = l.tokens[:last]
	}
}

// read sets an empty token to the one that comes next, and returns its length.
func (l *lexer) read(t *token) int {
	kind, length := script.Token(l.rest)
	text := l.rest[:length]
	switch {
	case kind == script.Word:
		return l.readWord(t, text)
	case kind == script.Quoted:
		return l.readQuoted(t, text)
	case kind == script.Number && text[0] == '$':
		return l.readParameter(t, text)
	case kind == script.Number || text == "." && len(l.rest) > 1 && expr.IsDigit(l.rest[1]):
		return l.readNumber(t, text)
	case strings.HasPrefix(l.rest, "::") || strings.HasPrefix(l.rest, ":="):
		length = len("::")
	case isOperatorByte(text[0]):
		t.kind = operator
		length = operatorLength(l.rest)
	}
	t.text = l.rest[:length]
	return length
}

func (l *lexer) readParameter(t *token, text string) int {
	t.kind = constant
	t.bound = true
	number, err := strconv.Atoi(text[1:])
	if err != nil || number < 1 || number > len(l.parameters) {
		l.fault = cmp.Or(l.fault, NoParameters)
		t.value = Null
		t.parameter = min(max(number, 1), math.MaxUint16)
		return len(text)
	}
	t.value = l.parameters[number-1]
	t.parameter = number
	return len(text)
}

func (l *lexer) readNumber(t *token, text string) int {
	length := len(text)
	if text == "." {
		_, length = script.Token(l.rest[1:])
		length++
	}
	if last := l.rest[length-1]; (last == 'e' || last == 'E') && !strings.HasPrefix(expr.Lower(text), "0x") && len(l.rest) > length+1 && (l.rest[length] == '+' || l.rest[length] == '-') {
		length = expr.Span(l.rest, length+1, script.IsNumeralByte)
	}
	if last := l.rest[length-1]; last == '-' || last == '+' || strings.Contains(l.rest[:length], "$") {
		l.fault = Unreadable
	}
	t.kind = constant
	t.value = Number(l.rest[:length])
	return length
}

func (l *lexer) readWord(t *token, text string) int {
	after := l.rest[len(text):]
	lower := expr.Lower(text)
	switch {
	case (lower == "b" || lower == "x") && strings.HasPrefix(after, "'"):
		bits, length := Unquote(after)
		if length == 0 || strings.Trim(expr.Lower(bits), "0123456789abcdef") != "" {
			l.fault = Unreadable
		}
		t.kind = verbatim
		t.text = l.rest[:1+length]
		return 1 + length
	case lower == "u" && (strings.HasPrefix(after, "&'") || strings.HasPrefix(after, `&"`)):
		l.fault = Unreadable
	}
	t.kind = word
	t.text = text
	t.lower = lower
	return len(text)
}

func (l *lexer) readQuoted(t *token, text string) int {
	var value string
	var closed bool
	length := len(text)
	switch text[0] {
	case '"':
		for strings.HasPrefix(l.rest[length:], `"`) {
			_, more := script.Token(l.rest[length:])
			length += more
		}
		if strings.Count(l.rest[:length], `"`)%2 != 0 {
			l.fault = Unreadable
		}
		t.kind = name
		t.text = identifier(l.rest[:length])
		return length
	case '\'':
		value, length, closed = l.plainString()
	case '$':
		tag := text[:strings.IndexByte(text[1:], '$')+2]
		value, closed = strings.CutSuffix(text[len(tag):], tag)
	default:
		value, closed = unescape(text[len("E"):])
	}
	if !closed {
		l.fault = Unreadable
	}
	t.kind = constant
	t.value = Text(value)
	return length
}

// plainString reads the '...' that comes next. One that is not closed runs to the end.
func (l *lexer) plainString() (value string, length int, closed bool) {
	if l.syntax == EscapedStrings {
		length = escapedLength(l.rest)
		value, closed = unescape(l.rest[:length])
		return value, length, closed
	}
	value, length = Unquote(l.rest)
	if length == 0 {
		return "", len(l.rest), false
	}
	return value, length, true
}

func isOperatorByte(c byte) bool { return strings.IndexByte("+-*/<>=~!@#%^&|`?", c) >= 0 }

// operatorLength follows the server: an operator ends where a comment begins,
// and ends in a sign only if it has a character that standard SQL lacks.
func operatorLength(text string) int {
	const longest = 64
	end := 1
	for end < min(len(text), longest) && isOperatorByte(text[end]) && !strings.HasPrefix(text[end:], "--") && !strings.HasPrefix(text[end:], "/*") {
		end++
	}
	if strings.ContainsAny(text[:end], "~!@#%^&|`?") {
		return end
	}
	return max(len(strings.TrimRight(text[:end], "+-")), 1)
}

// oneOf reports whether a word is in a list that has a blank around each.
func oneOf(word, list string) bool {
	// Most lists are so short that a plain loop ends before a search has begun.
	const shortList = 48
	if word == "" {
		return false
	}
	if len(list) > shortList {
		return oneOfMany(word, list)
	}
	for start := 1; start+len(word) < len(list); start++ {
		end := start + len(word)
		if list[start] == word[0] && list[start-1] == ' ' && list[end] == ' ' && list[start:end] == word {
			return true
		}
	}
	return false
}

func oneOfMany(word, list string) bool {
	for at := 0; ; at++ {
		i := strings.Index(list[at:], word)
		if i < 0 {
			return false
		}
		if at += i; at > 0 && list[at-1] == ' ' && strings.HasPrefix(list[at+len(word):], " ") {
			return true
		}
	}
}

// opensExpression reports whether a value can follow the token. Behind any
// other word, a string is a literal of the type that the word names.
func (t *token) opensExpression() bool {
	switch t.kind {
	case word:
		return oneOf(t.lower, " select where and or not like ilike to escape when then else case between symmetric in from for zone by on having distinct all "+
			"returning limit offset placing both leading trailing default variadic similar using first next passing value rows range groups ")
	case punctuation:
		return t.text != ")" && t.text != "]"
	default:
		return t.kind == operator
	}
}

// unquoted returns the name that a word or a quoted name stands for.
func (t *token) unquoted() string {
	if t.kind == name && t.text[0] == '"' {
		return strings.ReplaceAll(t.text[1:len(t.text)-1], `""`, `"`)
	}
	return t.lower
}

func (t *token) holdsZeroByte() bool {
	switch t.kind {
	case word, operator:
		return false
	case constant:
		return strings.IndexByte(string(t.value), 0) >= 0
	default:
		return strings.IndexByte(t.text, 0) >= 0
	}
}

func (t *token) isName() bool { return t.kind == word || t.kind == name }
