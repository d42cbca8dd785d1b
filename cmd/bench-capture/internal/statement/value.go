package statement

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/internal/suite"
)

// A Value is a literal or a parameter, or a list of them. Millions are kept, so
// it is a single string: each item is a letter for its kind and then its text,
// and a zero byte, which no text of PostgreSQL's holds, stands between items.
type Value string

// Null is SQL's NULL.
const Null Value = "0"

// Text returns a string literal, or a parameter.
func Text(text string) Value { return Value("s" + text) }

// Number returns a numeric literal.
func Number(text string) Value { return Value("n" + text) }

func (v Value) String() string { return string(v[1:]) }
func (v Value) isNumber() bool { return v[0] == 'n' }

func list(items []Value) Value {
	size := len(items)
	for _, item := range items {
		size += len(item)
	}
	var b strings.Builder
	b.Grow(size)
	for i, item := range items {
		if i > 0 {
			b.WriteByte(0)
		}
		b.WriteString(string(item))
	}
	return Value(b.String())
}

func (v Value) length() int { return strings.Count(string(v), "\x00") + 1 }

// All yields the values of a list, or the only one.
func (v Value) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest, hasMore := string(v), true; hasMore; {
			var item string
			item, rest, hasMore = strings.Cut(rest, "\x00")
			if !yield(Value(item)) {
				return
			}
		}
	}
}

// Items returns what All yields.
func (v Value) Items() []Value { return slices.AppendSeq(make([]Value, 0, v.length()), v.All()) }

// Unquote reads the '...' at the start of text, where a quote is written twice.
// The length is 0 if there is none, or it is not closed.
func Unquote(text string) (value string, length int) {
	for end := 0; strings.HasPrefix(text[end:], "'"); {
		closing := strings.IndexByte(text[end+1:], '\'')
		if closing < 0 {
			break
		}
		if end += closing + 2; !strings.HasPrefix(text[end:], "'") {
			return strings.ReplaceAll(text[1:end-1], "''", "'"), end
		}
	}
	return "", 0
}

// escapedLength measures the '...' at the start of text, in which a backslash escapes.
func escapedLength(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '\\' || strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == '\'' {
			return i + 1
		}
	}
	return len(text)
}

// unescape reads a '...' in which a backslash escapes, and reports whether it is one closed piece of text.
func unescape(token string) (string, bool) {
	var b []byte
	digits := func(from, most, base int) (value rune, end int) {
		for end = from; end < min(from+most, len(token)); end++ {
			digit, err := strconv.ParseUint(token[end:end+1], base, 8)
			if err != nil {
				break
			}
			value = value*rune(base) + rune(digit)
		}
		return value, end
	}
	for i := 1; i < len(token); {
		switch c := token[i]; {
		case c == '\'' && !strings.HasPrefix(token[i+1:], "'"):
			return string(b), i == len(token)-1 && utf8.Valid(b)
		case c == '\'':
			b, i = append(b, c), i+2
		case c != '\\' || i+1 == len(token):
			b, i = append(b, c), i+1
		case token[i+1] == 'u' || token[i+1] == 'U':
			var r, low rune
			if r, i = digits(i+2, map[byte]int{'u': 4, 'U': 8}[token[i+1]], 16); utf16.IsSurrogate(r) {
				low, i = digits(min(i+2, len(token)), 4, 16)
				r = utf16.DecodeRune(r, low)
			}
			b = utf8.AppendRune(b, r)
		default:
			value, end := digits(i+1, 3, 8)
			if hex, hexEnd := digits(i+2, 2, 16); token[i+1] == 'x' && hexEnd > i+2 {
				value, end = hex, hexEnd
			} else if letter := strings.IndexByte("bfnrt", token[i+1]); letter >= 0 {
				value, end = rune("\b\f\n\r\t"[letter]), i+2
			} else if end == i+1 {
				value, end = rune(token[i+1]), i+2
			}
			b, i = append(b, byte(value)), end
		}
	}
	return "", false
}

// A script's :name is replaced even within quotes, and its CRLF becomes LF.
func needsEscape(r rune) bool { return r == ':' || r == '\\' || r < ' ' }

func escaped(text, format string) string {
	var b strings.Builder
	for _, r := range text {
		if needsEscape(r) {
			fmt.Fprintf(&b, format, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Literal writes a value so that a script sends it unchanged.
func (v Value) Literal() string {
	text := strings.ReplaceAll(v.String(), "'", "''")
	switch {
	case v == Null:
		return "NULL"
	case v.isNumber():
		return text
	case strings.ContainsFunc(text, needsEscape):
		return " E'" + escaped(text, `\x%02x`) + "'"
	}
	return "'" + text + "'"
}

// Identifier writes a name so that a script sends it unchanged.
func Identifier(name string) string {
	return identifier(suite.Quote(name))
}

// identifier does the same for a name that is in its quotes.
func identifier(quoted string) string {
	if strings.ContainsFunc(quoted, needsEscape) {
		return ` U&` + escaped(quoted, `\%04x`)
	}
	return quoted
}
