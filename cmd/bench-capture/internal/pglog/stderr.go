package pglog

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
)

// ErrPrefix means that a log's lines begin in another way than was expected.
var ErrPrefix = errors.New("the line does not begin as expected")

// A Prefix reads the start of a line in stderr form.
type Prefix struct {
	pattern *regexp.Regexp
	escapes []byte // the letter of each of its groups, and L for the severity
}

const severities = `(LOG|ERROR|FATAL|PANIC|WARNING|NOTICE|INFO|DEBUG|DETAIL|HINT|QUERY|CONTEXT|LOCATION|STATEMENT|BACKTRACE):  `

// UsualPrefix reads PostgreSQL's default log_line_prefix, and Debian's.
func UsualPrefix() *Prefix {
	prefix, _ := ParsePrefix("%m [%p] %q%u@%d ") // it is valid
	return prefix
}

var escapeSyntax = regexp.MustCompile(`(?s)%(-?\d*)(.?)|[^%]+`)

// ParsePrefix reads a value of log_line_prefix.
func ParsePrefix(setting string) (*Prefix, error) {
	const clock = `\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? [\w+-]+`
	patterns := map[string]string{"m": clock, "t": clock, "s": clock, "n": `\d+\.\d+`, "p": `\d+`, "l": `\d+`, "c": `[0-9a-f]+\.[0-9a-f]+`}
	p, pattern, closing := new(Prefix), "^", ""
	for _, piece := range escapeSyntax.FindAllStringSubmatch(strings.TrimRight(setting, " "), -1) {
		switch padding, letter := piece[1], piece[2]; {
		case piece[0][0] != '%':
			pattern += regexp.QuoteMeta(piece[0])
		case letter == "%":
			pattern += "%"
		case letter == "q":
			pattern, closing = pattern+"(?:", closing+")??"
		case len(letter) == 1:
			group := "(.*?)"
			if known, has := patterns[letter]; has {
				group = "(" + known + ")"
			}
			if padding != "" {
				group = " *" + group + " *"
			}
			pattern, p.escapes = pattern+group, append(p.escapes, letter[0])
		}
	}
	if !bytes.ContainsAny(p.escapes, "pc") {
		return nil, errors.New("it needs %p or %c, or the sessions cannot be told apart")
	}
	p.escapes = append(p.escapes, 'L')
	var err error
	// Users tend to leave out the final blank. With log_error_verbosity=verbose, a SQLSTATE follows.
	p.pattern, err = regexp.Compile(pattern + closing + " *" + severities + `(?:[0-9][0-9A-Z]{4}: )?`)
	return p, err
}

// read fills in what the start of a line says, and returns the rest.
func (p *Prefix) read(line []byte, entry *Entry) (rest []byte, matched bool) {
	// A pattern is slow, and a loose one could match within the message.
	const longestPrefix = 1024
	end := bytes.Index(line[:min(len(line), longestPrefix)], []byte(":  "))
	if end < 0 {
		return nil, false
	}
	head := string(line[:min(len(line), end+len(":  00000: "))])
	at := p.pattern.FindStringSubmatchIndex(head)
	if at == nil {
		return nil, false
	}
	*entry = Entry{}
	var process string
	fields := [128]*string{'m': &entry.Time, 't': &entry.Time, 'n': &entry.Time, 'c': &entry.Session, 'p': &process,
		'u': &entry.User, 'd': &entry.Database, 'a': &entry.Application}
	for i, letter := range p.escapes[:len(p.escapes)-1] {
		if from := at[2*i+2]; from >= 0 && letter < 128 && fields[letter] != nil {
			*fields[letter] = head[from:at[2*i+3]]
		}
	}
	if entry.Severity = head[at[len(at)-2]:at[len(at)-1]]; entry.Session == "" {
		entry.Session = process
	}
	return line[at[1]:], true
}

var statementLine = regexp.MustCompile(`^.{0,1000}?LOG:  (\w{5}: )?(duration:|statement:|execute) `)

// An assembler joins the lines of an entry, which the server writes together.
type assembler struct {
	prefix *Prefix
	visit  func(*Entry) error

	entry, next                       Entry
	message, detail, statement, other []byte
	field                             *[]byte // that a continuation adds to; nil between entries
	crlf                              bool
}

func readStderr(text io.Reader, prefix *Prefix, visit func(*Entry) error) error {
	a := &assembler{prefix: prefix, visit: visit}
	if err := eachLine(text, a.add); err != nil {
		return err
	}
	return a.finish()
}

func (a *assembler) add(line []byte, _ bool) error {
	if more, continues := bytes.CutPrefix(line, []byte("\t")); continues {
		if a.field != nil {
			return a.extend("\n", more)
		}
		return nil
	}
	rest, matched := a.prefix.read(line, &a.next)
	if !matched && statementLine.Match(line) {
		return ErrPrefix
	} else if !matched {
		return nil // what an archive_command printed, for one
	}
	switch ours := a.field != nil && a.next.Session == a.entry.Session; a.next.Severity {
	case "DETAIL", "STATEMENT", "HINT", "QUERY", "CONTEXT", "LOCATION", "BACKTRACE":
		if !ours {
			return a.finish()
		}
		if a.field = &a.other; a.next.Severity == "DETAIL" {
			a.field = &a.detail
		} else if a.next.Severity == "STATEMENT" {
			a.field = &a.statement
		}
		*a.field = (*a.field)[:0]
	default:
		if err := a.finish(); err != nil {
			return err
		}
		a.entry, a.field, a.crlf = a.next, &a.message, bytes.HasSuffix(line, []byte("\r"))
	}
	return a.extend("", rest)
}

func (a *assembler) extend(separator string, text []byte) error {
	if a.crlf {
		text = bytes.TrimSuffix(text, []byte("\r"))
	}
	if *a.field = append(append(*a.field, separator...), text...); len(*a.field) > maxEntryBytes {
		return errTooLong
	}
	return nil
}

func (a *assembler) finish() error {
	if a.field == nil {
		return nil
	}
	a.entry.Message, a.entry.Detail, a.entry.Statement = string(a.message), string(a.detail), string(a.statement)
	a.field, a.message, a.detail, a.statement = nil, a.message[:0], a.detail[:0], a.statement[:0]
	return a.visit(&a.entry)
}
