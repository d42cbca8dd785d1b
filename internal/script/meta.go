package script

import (
	"errors"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

const maxWords = 256

// word is a run of bytes between white space in a meta command.
type word struct {
	text  string
	start int // offset from the command's backslash
}

func (w word) end() int { return w.start + len(w.text) }

// argument is a word that is either literal text or stands for a variable.
type argument struct {
	text     string
	variable bool
	slot     expr.Slot
}

// metaLine is a meta command that is being parsed.
type metaLine struct {
	source string // from the backslash through the final newline
	words  []word // the name first; at most one more than maxWords
}

func newMetaLine(source string) metaLine {
	m := metaLine{source: source}
	spaced := strings.ReplaceAll(source[1:], "\\\n", "  ")
	for pos := 0; len(m.words) <= maxWords; {
		start := expr.Span(spaced, pos, expr.IsSpace)
		if pos = expr.Span(spaced, start, func(c byte) bool { return !expr.IsSpace(c) }); pos == start {
			break
		}
		m.words = append(m.words, word{spaced[start:pos], start + 1})
	}
	return m
}

func (m *metaLine) label() string { return strings.TrimRight(m.source, "\r\n") }

// An error in a meta command has one to three lines: the message, the command,
// and a pointer into it.

func (m *metaLine) briefError(message string) error {
	return errors.New(message + ` in command "` + m.words[0].text + `"`)
}

func (m *metaLine) quotingError(message string) error {
	return errors.New(m.briefError(message).Error() + "\n" + m.label())
}

func (m *metaLine) pointingError(message string, column int) error {
	return errors.New(m.quotingError(message).Error() + "\n" + strings.Repeat(" ", column) + "^ error found here")
}

func (p *parser) addMeta(source string, line int) error {
	m := newMetaLine(source)
	if len(m.words) == 0 {
		return nil
	}
	if p.isQuery {
		if isTaken, err := p.addPsqlMeta(&m, line); isTaken {
			return err
		}
	}
	c := Command{name: m.words[0].text, Label: m.label(), Line: line}
	var err error
	name := expr.Lower(c.name)
	if p.symbols.PgbenchOnly && slices.Contains([]string{"for", "endfor", "think", "assert", "dataset", "pick", "metric"}, name) {
		name = "" // is invalid
	}
	switch name {
	case "dataset":
		return p.declareDataset(&m, line)
	case "pick":
		c.Kind, err = Pick, p.parsePick(&m, &c)
	case "metric":
		c.Kind = Metric
		err = p.parseMetric(&m, &c)
	case "for":
		c.Kind, err = For, p.parseFor(&m, &c)
	case "assert":
		c.Kind, err = Assert, p.parseExpression(&m, &c, 1)
	case "set":
		c.Kind, err = Set, p.parseSet(&m, &c)
	case "if":
		c.Kind, err = If, p.parseExpression(&m, &c, 1)
	case "elif":
		c.Kind, err = Elif, p.parseExpression(&m, &c, 1)
	default:
		if len(m.words) > maxWords {
			return m.briefError("too many arguments")
		}
		if name == "gset" || name == "aset" {
			return p.attachCapture(&m, name == "aset")
		}
		err = p.parseWords(&m, &c, name)
	}
	c.Trace = `\` + c.name
	for _, w := range m.words[1:] {
		c.Trace += " " + w.text
	}
	p.Commands = append(p.Commands, c)
	return err
}

func (p *parser) parseSet(m *metaLine, c *Command) error {
	if len(m.words) < 2 {
		return m.briefError("missing argument")
	}
	c.target = p.target(m.words[1].text)
	return p.parseExpression(m, c, 2)
}

// target is a variable to assign. An invalid name is an error only when the
// command runs.
func (p *parser) target(name string) argument {
	if !expr.ValidName(name) {
		return argument{text: name}
	}
	return argument{name, true, p.symbols.Slot(name)}
}

// parseExpression compiles what follows the given number of words, and drops
// it from the words.
func (p *parser) parseExpression(m *metaLine, c *Command, words int) error {
	return p.parseExpressions(m, words, &c.expression)
}

func (p *parser) parseExpressions(m *metaLine, words int, into ...*expr.Expr) error {
	m.words = m.words[:words]
	start := m.words[words-1].end()
	list, err := expr.ParseList(m.source[start:], len(into), p.symbols, len(p.Commands)+1)
	if err != nil {
		return m.pointingError(err.Error(), start+err.End-1)
	}
	for i := range list {
		*into[i] = list[i]
	}
	return nil
}

// parseWords handles the commands that take no expression.
func (p *parser) parseWords(m *metaLine, c *Command, name string) error {
	switch name {
	case "sleep":
		c.Kind = Sleep
		return p.parseWait(m, c)
	case "think":
		c.Kind = Think
		return p.parseWait(m, c)
	case "endfor":
		c.Kind = EndFor
	case "shell":
		return p.parseShell(m, c)
	case "setshell":
		return p.parseSetShell(m, c)
	case "else":
		c.Kind = Else
	case "endif":
		c.Kind = Endif
	case "startpipeline":
		c.Kind = StartPipeline
	case "syncpipeline":
		c.Kind = SyncPipeline
	case "endpipeline":
		c.Kind = EndPipeline
	default:
		return m.quotingError("invalid command")
	}
	if len(m.words) > 1 {
		return m.quotingError("unexpected argument")
	}
	return nil
}

// attachCapture applies \gset or \aset to the command before it.
func (p *parser) attachCapture(m *metaLine, all bool) error {
	const misplaced = `\gset must follow an SQL command`
	if len(m.words) > 2 {
		return m.quotingError("too many arguments")
	}
	if len(p.Commands) == 0 {
		return errors.New(misplaced)
	}
	c := &p.Commands[len(p.Commands)-1]
	switch {
	case c.Kind != SQL:
		return errors.New(misplaced + " (" + c.Label + ")")
	case c.Capture != Discard, p.settled == len(p.Commands):
		return errors.New(misplaced)
	}
	if c.Capture = Gset; all {
		c.Capture = Aset
	}
	if len(m.words) == 2 {
		c.Prefix = m.words[1].text
	}
	return nil
}
