package lua

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// These match at the start of the rest of the source.
var (
	wordPattern        = regexp.MustCompile(`^\w+`)
	longBracketPattern = regexp.MustCompile(`^(?:--)?\[(=*)\[`)
	attributePattern   = regexp.MustCompile(`^<[ \t]*(const|close)[ \t]*>`)
	escapePattern      = regexp.MustCompile(`^\\(?:x[[:xdigit:]]{2}|u\{[[:xdigit:]]{1,6}\}|z\s*|\d{1,3}|[abfnrtv\\"'\n])`)
)

// missingOperators gives what to write for each operator that Lua 5.1 lacks.
var missingOperators = []struct{ operator, remedy string }{
	{"//", "math.floor(a / b)"},
	{"<<", "bit32.lshift(a, n)"},
	{">>", "bit32.rshift(a, n)"},
	{"&", "bit32.band(a, b)"},
	{"|", "bit32.bor(a, b)"},
	{"~", "bit32.bxor(a, b) or bit32.bnot(a)"},
}

// A translator turns the tokens of Lua 5.4 into those of Lua 5.1, and keeps
// each on its line.
type translator struct {
	rest string
	line int
	out  strings.Builder
}

func translate(source string) (string, error) {
	t := &translator{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), line: 1}
	if strings.HasPrefix(t.rest, "#") { // as in #!/usr/bin/env
		t.replace(t.through("\n", 0), "\n")
	}
	for t.rest != "" {
		if err := t.token(); err != nil {
			return "", err
		}
	}
	return t.out.String(), nil
}

// through returns the rest up to the end of the first closer from an offset on.
func (t *translator) through(closer string, from int) string {
	if at := strings.Index(t.rest[from:], closer); at >= 0 {
		return t.rest[:from+at+len(closer)]
	}
	return t.rest
}

func (t *translator) replace(old, replacement string) {
	t.rest = t.rest[len(old):]
	t.line += strings.Count(old, "\n")
	t.out.WriteString(replacement)
}

func (t *translator) keep(text string) { t.replace(text, text) }

func (t *translator) errorf(format string, args ...any) error {
	return &sourceError{t.line, fmt.Sprintf(format, args...)}
}

func (t *translator) token() error {
	word, opener := wordPattern.FindString(t.rest), longBracketPattern.FindStringSubmatch(t.rest)
	switch {
	case word == "break":
		t.replace(word, "do break end") // in Lua 5.1 it must end its block
	case word != "":
		t.keep(word)
	case opener != nil:
		t.keep(t.through("]"+opener[1]+"]", len(opener[0])))
	case strings.HasPrefix(t.rest, "--"):
		t.replace(t.through("\n", 0), "\n")
	case t.rest[0] == '"' || t.rest[0] == '\'':
		return t.quoted()
	default:
		return t.punctuation()
	}
	return nil
}

func (t *translator) punctuation() error {
	if attribute := attributePattern.FindStringSubmatch(t.rest); attribute != nil {
		if attribute[1] == "close" {
			return t.errorf("<close> is not available; release the value yourself")
		}
		t.replace(attribute[0], " ")
		return nil
	}
	for _, missing := range missingOperators {
		if strings.HasPrefix(t.rest, missing.operator) && !strings.HasPrefix(t.rest, "~=") {
			return t.errorf("the operator %s is not available; write %s", missing.operator, missing.remedy)
		}
	}
	if letter, _ := utf8.DecodeRuneInString(t.rest); letter >= utf8.RuneSelf || letter == 0 {
		return t.errorf("unexpected character %+q outside a string or comment", letter)
	}
	t.keep(t.rest[:1])
	return nil
}

// quoted translates a string. The line ends that \z skips are put behind it.
func (t *translator) quoted() error {
	quote, skippedLines := t.rest[:1], 0
	t.keep(quote)
	for !strings.HasPrefix(t.rest, quote) {
		if t.rest == "" || t.rest[0] == '\n' {
			return t.errorf("unfinished string")
		}
		if t.rest[0] != '\\' {
			t.keep(t.rest[:1])
			continue
		}
		escape := escapePattern.FindString(t.rest)
		translated, ok := translateEscape(escape)
		if !ok {
			return t.errorf("invalid escape sequence in a string; write \\\\ for a backslash, or \\xNN for a byte")
		}
		if translated == "" {
			skippedLines += strings.Count(escape, "\n")
		}
		t.replace(escape, translated)
	}
	t.replace(quote, quote+strings.Repeat("\n", skippedLines))
	return nil
}

// translateEscape writes bytes as \ddd, the only numeric escape of Lua 5.1.
func translateEscape(escape string) (translated string, ok bool) {
	if escape == "" {
		return "", false
	}
	var bytes []byte
	switch kind := escape[1]; {
	case kind == 'x' || kind == 'u':
		code, _ := strconv.ParseInt(strings.Trim(escape[2:], "{}"), 16, 32) // the pattern admits no other digits
		if bytes = []byte{byte(code)}; kind == 'u' {
			bytes = utf8.AppendRune(nil, rune(code))
		}
		if !utf8.ValidRune(rune(code)) {
			return "", false
		}
	case kind >= '0' && kind <= '9':
		code, err := strconv.ParseUint(escape[1:], 10, 8)
		if err != nil {
			return "", false
		}
		bytes = []byte{byte(code)}
	case kind != 'z':
		return escape, true
	}
	for _, b := range bytes {
		translated += fmt.Sprintf(`\%03d`, b)
	}
	return translated, true
}
