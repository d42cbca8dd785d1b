package pglog

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// ErrPrefix means that a log's lines begin in another way than was expected.
var ErrPrefix = errors.New("the line does not begin as expected")

var errNoSession = errors.New("the prefix needs %p or %c, or the sessions cannot be told apart")

// A Prefix reads the start of a line in stderr form.
type Prefix struct {
	pattern *regexp.Regexp
	escapes []byte // the letter of each group of the pattern
}

// Two groups of a Prefix's pattern stand for no escape of log_line_prefix.
const (
	severityGroup = 0
	verboseGroup  = 1 // the SQLSTATE that log_error_verbosity=verbose adds
)

// wellKnownSettings are the values of log_line_prefix that need no --prefix.
var wellKnownSettings = []string{
	"%m [%p] %q%u@%d ",                          // PostgreSQL's default, and Debian's
	"%m [%p] %q[user=%u,db=%d,app=%a] ",         // pganalyze's
	"%m [%p] %q[user=%u,db=%d,app=%a,host=%h] ", // the same with the host
	"%t:%r:%u@%d:[%p]:",                         // Amazon RDS
	"%m:%r:%u@%d:[%p]:%l:%e:%s:%v:%x:%c:%q%a:",  // the other one that RDS allows
	"%t-%c-",                         // Azure
	"%m [%p]: [%l-1] db=%d,user=%u ", // Cloud SQL
	"%t [%p]: [%l-1] %quser=%u,db=%d,app=%a,client=%h ", // pgBadger's, in all its spellings
	"%t [%p]: [%l-1] db=%d,user=%u,app=%a,client=%h ",
	"%t [%p]: %quser=%u,db=%d,app=%a,client=%h ",
	"%t [%p]: db=%d,user=%u,app=%a,client=%h ",
	"%t [%p-%l] %q%u@%d ", // Debian's before PostgreSQL 10
}

// syslogSettings are usual only under syslog, which adds the process itself.
var syslogSettings = []string{"", "user=%u,db=%d,app=%a,client=%h ", "db=%d,user=%u,app=%a,client=%h "}

var wellKnownPrefixes = sync.OnceValue(func() []*Prefix {
	var prefixes []*Prefix
	for _, setting := range slices.Concat(wellKnownSettings, syslogSettings) {
		// Without an = in any name, no prefix can take another's fields for one name.
		prefix, _ := parsePrefix(setting, `[^=]`) // They are all valid.
		prefixes = append(prefixes, prefix)
	}
	return prefixes
})

// ParsePrefix reads a value of log_line_prefix.
func ParsePrefix(setting string) (*Prefix, error) { return parsePrefix(setting, ".") }

var escapeSyntax = regexp.MustCompile(`(?s)%(-?\d*)(.?)|[^%]+`)

// parsePrefix takes the pattern for one character of a user's or database's name.
func parsePrefix(setting, nameCharacter string) (*Prefix, error) {
	prefix := new(Prefix)
	pattern := "^"
	closing := ""
	// Users tend to leave out the final blank, so it is optional.
	for _, piece := range escapeSyntax.FindAllStringSubmatch(strings.TrimRight(setting, " "), -1) {
		padding := piece[1]
		letter := piece[2]
		switch {
		case piece[0][0] != '%':
			pattern += regexp.QuoteMeta(piece[0])
		case letter == "%":
			pattern += "%"
		case letter == "q":
			pattern += "(?:"
			closing += ")??"
		case len(letter) == 1 && letter[0] > verboseGroup:
			group := "(" + escapePattern(letter[0], nameCharacter, strings.HasSuffix(pattern, "@")) + ")"
			if padding != "" {
				group = " *" + group + " *"
			}
			pattern += group
			prefix.escapes = append(prefix.escapes, letter[0])
		}
	}
	pattern += closing + ` *(LOG|ERROR|FATAL|PANIC|WARNING|NOTICE|INFO|DEBUG|DETAIL|HINT|QUERY|CONTEXT|LOCATION|STATEMENT|BACKTRACE):  ` +
		`(?:([0-9FHPX][0-9A-Z]{4}): )?`
	prefix.escapes = append(prefix.escapes, severityGroup, verboseGroup)
	var err error
	prefix.pattern, err = regexp.Compile(pattern)
	return prefix, err
}

// escapePattern returns the pattern for what the server writes for an escape.
func escapePattern(letter byte, nameCharacter string, followsAt bool) string {
	switch letter {
	case 'm', 't', 's':
		return `\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? [\w+-]+`
	case 'n':
		return `\d+\.\d+`
	case 'p', 'l':
		return `\d+`
	case 'c':
		return `[0-9a-f]+\.[0-9a-f]+`
	case 'r':
		return `\S*?\(\d+\)|.*?` // An IPv6 address has colons, but the port shows where it ends.
	case 'v':
		return `(?:\d+/\d+)?`
	case 'h':
		return `\S*?`
	case 'd':
		if followsAt { // In kim@example.com@shop, the first @ is the user's.
			return strings.Replace(strings.Replace(nameCharacter, "]", "@]", 1), ".", "[^@]", 1) + "*?"
		}
		return nameCharacter + "*?"
	case 'u', 'a':
		return nameCharacter + "*?"
	}
	return ".*?"
}

// namesSession reports whether the prefix tells sessions apart.
func (p *Prefix) namesSession() bool { return bytes.ContainsAny(p.escapes, "pc") }

// headOf returns as much of a line as a prefix and a severity can take up, or
// nothing if it has no severity. A pattern is slow, and a loose one could match
// within the message.
func headOf(text []byte) []byte {
	const longestPrefix = 1024
	end := bytes.Index(text[:min(len(text), longestPrefix)], []byte(":  "))
	if end < 0 {
		return nil
	}
	return text[:min(len(text), end+len(":  00000: "))]
}

// A layout says where the fields are in the head of a line.
type layout struct {
	prefix *Prefix
	bounds []int // of the pattern's groups
}

// A prefixMatcher finds the layouts of lines under any of some prefixes.
type prefixMatcher struct {
	prefixes []*Prefix
	// Heads that differ only in their digits have one layout. Remembering it spares
	// nearly all lines the pattern, which would take most of the time.
	known map[string]layout
	key   []byte
}

// match returns the layout of a line's head under the first prefix that fits.
func (m *prefixMatcher) match(head []byte) (layout, bool) {
	const mostLayouts = 10_000
	m.key = append(m.key[:0], head...)
	for i, c := range m.key {
		if '1' <= c && c <= '9' {
			m.key[i] = '0'
		}
	}
	if found, isKnown := m.known[string(m.key)]; isKnown {
		return found, true
	}
	for _, prefix := range m.prefixes {
		if bounds := prefix.pattern.FindSubmatchIndex(head); bounds != nil {
			if m.known == nil || len(m.known) >= mostLayouts {
				m.known = map[string]layout{}
			}
			m.known[string(m.key)] = layout{prefix, bounds}
			return layout{prefix, bounds}, true
		}
	}
	return layout{}, false
}

// read sets the entry to what the head of a line says, and returns where the message begins.
func (l layout) read(head string, entry *Entry) (length int) {
	bounds := l.bounds
	*entry = Entry{}
	for i, letter := range l.prefix.escapes {
		if start := bounds[2*i+2]; start >= 0 {
			entry.setField(letter, head[start:bounds[2*i+3]])
		}
	}
	if entry.Session == "" {
		entry.Session = entry.Process
	} else if entry.Process == "" {
		_, hexadecimal, _ := strings.Cut(entry.Session, ".")
		process, _ := strconv.ParseUint(hexadecimal, 16, 64) // The pattern has checked the digits.
		entry.Process = strconv.FormatUint(process, 10)
	}
	return bounds[1]
}

func (e *Entry) setField(escape byte, value string) {
	switch escape {
	case 'm', 't', 'n':
		e.Time = value
	case 'c':
		e.Session = value
	case 'p':
		e.Process = value
	case 'u':
		e.User = value
	case 'd':
		e.Database = value
	case 'a':
		e.Application = value
	case 'v':
		e.Transaction = value
	case 'e', verboseGroup:
		e.SQLState = value
	case severityGroup:
		e.Severity = value
	}
}
