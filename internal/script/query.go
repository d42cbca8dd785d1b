package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// ParseQuery loads a file of a query set, which may have been written for psql.
// It is a script, but psql's rules hold wherever the two languages disagree.
func ParseQuery(name string, source []byte, mode Mode, symbols *expr.Symbols) (*Script, error) {
	s, err := parse(Script{Name: name, isQuery: true}, source, mode, symbols)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(s.Commands, func(c Command) bool { return c.Kind == SQL }) {
		return nil, fmt.Errorf("%s has no SQL statement", name)
	}
	return s, nil
}

// isBlank reports whether SQL is only comments and semicolons.
func isBlank(sql string) bool {
	for sql != "" {
		kind, length := Token(sql)
		if kind != Comment && sql[0] != ';' && !expr.IsSpace(sql[0]) {
			return false
		}
		sql = sql[length:]
	}
	return true
}

// psqlDisplayCommands only change how psql shows results.
var psqlDisplayCommands = []string{"a", "C", "echo", "f", "H", "o", "out", "pset", "qecho", "t", "T", "timing", "warn", "x"}

// addPsqlMeta takes a meta command as psql would. It reports false for one that
// the language of scripts is to read.
func (p *parser) addPsqlMeta(m *metaLine, line int) (isTaken bool, err error) {
	name := m.words[0].text
	switch {
	case name == "q" || name == "quit":
		p.splitter.pos = len(p.splitter.source)
		return true, nil
	case name == "g" || name == "gx" || slices.Contains(psqlDisplayCommands, name):
		// Any meta command ends the statement before it, which is all that \g is for.
		if slices.ContainsFunc(m.words[1:], func(w word) bool { return strings.HasPrefix(w.text, `\`) }) {
			return true, m.quotingError("put what follows on a line of its own")
		}
		return true, nil
	case name == "set" && len(m.words) > 2 && expr.ValidName(m.words[1].text):
		value, isText, err := psqlValue(strings.TrimSpace(m.source[m.words[1].end():]))
		if err != nil {
			return true, m.quotingError(err.Error())
		}
		if isText {
			p.Commands = append(p.Commands, Command{
				Kind:    Set,
				Line:    line,
				Label:   m.label(),
				Trace:   `\set ` + m.words[1].text,
				name:    name,
				target:  p.target(m.words[1].text),
				literal: append([]byte{}, value...),
			})
		}
		return isText, nil
	case slices.Contains([]string{"!", "c", "connect", "copy", "gexec", "i", "include", "ir", "include_relative", "unset", "watch"}, name):
		return true, m.quotingError("only psql can run this, and leaving it out would change the work,")
	}
	return false, nil
}

// psqlValue returns the text that psql's \set makes of one word or one quoted
// string. So 2024-01-31 is a date, and no subtraction. Anything else is an expression.
func psqlValue(argument string) (value string, isText bool, err error) {
	if !strings.HasPrefix(argument, "'") {
		return argument, !strings.ContainsAny(argument, " \t\n(:`"), nil
	}
	var text strings.Builder
	for i := 1; i < len(argument); i++ {
		switch rest := argument[i:]; {
		case rest == "'":
			return text.String(), true, nil
		case strings.HasPrefix(rest, "''"), strings.HasPrefix(rest, `\'`), strings.HasPrefix(rest, `\\`):
			i++
		case rest[0] == '\\':
			return "", false, errors.New(`only the escapes \' and \\ are supported`)
		case rest[0] == '\'':
			return "", false, nil
		}
		text.WriteByte(argument[i])
	}
	return "", false, nil
}

// psqlReferences keeps those of a command's bare references that are variables
// in psql: none inside quotes or comments. It also drops the colons that belong
// to SQL itself, in a slice such as a[lo:hi] and in json_object('key':value).
func (s *Script) psqlReferences(c *Command, references []reference) ([]reference, error) {
	var kept []reference
	brackets := 0
	lexed := 0
	for _, r := range references {
		for lexed < r.start {
			_, length := Token(c.Text[lexed:])
			switch c.Text[lexed] {
			case '[':
				brackets++
			case ']':
				brackets--
			}
			lexed += length
		}
		isWholeString := r.within == Quoted && r.before == '\'' && strings.HasPrefix(c.Text[r.end:], "'")
		if isWholeString && slices.ContainsFunc(s.Commands, func(other Command) bool { return other.target.variable && other.target.slot == r.slot }) {
			name := c.Text[r.start+1 : r.end]
			return nil, s.errorIn(c.Line, fmt.Sprintf("in a query set, as in psql, a variable inside quotes is only text; write :'%s' for ':%[1]s'", name))
		}
		followsOperand := isIdentifierByte(r.before) || r.before == ')' || r.before == ']' || r.before == '"'
		if r.within != Quoted && r.within != Comment && r.before != '\'' && (brackets == 0 || !followsOperand) {
			kept = append(kept, r)
		}
	}
	return kept, nil
}
