package script

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/pkg/text"
)

// Parse loads a script and adds its variables to symbols. A byte-order mark and
// CRLF line ends make no difference. An error is laid out as pgbench's are, and
// may have several lines.
func Parse(name string, source []byte, mode Mode, symbols *expr.Symbols) (*Script, error) {
	s, err := parse(Script{Name: name}, source, mode, symbols)
	if err == nil && len(s.Commands) == 0 {
		return nil, fmt.Errorf(`empty command list for script "%s"`, name)
	}
	return s, err
}

// ParseSessionInit loads the script that sets a connection up. It runs in simple
// mode, before any data set is loaded, and neither waits nor leaves the process.
func ParseSessionInit(name string, source []byte, symbols *expr.Symbols) (*Script, error) {
	s, err := parse(Script{Name: name}, source, Simple, symbols)
	if err != nil {
		return nil, err
	}
	for i := range s.Commands {
		if c := &s.Commands[i]; c.Kind != SQL && c.Kind != Set && c.Kind != Assert && !c.Kind.Branches() {
			return nil, s.errorIn(c.Line, `\`+c.name+" cannot be used to set a session up")
		}
	}
	return s, nil
}

// parse fills in a script that has only its name and its kind.
func parse(s Script, source []byte, mode Mode, symbols *expr.Symbols) (*Script, error) {
	source, err := io.ReadAll(text.NewReader(bytes.NewReader(source)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	content := strings.ReplaceAll(string(source), "\r\n", "\n")
	if !symbols.PgbenchOnly && !strings.Contains(content, "\n") { // Its lines may end in CR alone.
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	s.Source = content
	p := parser{
		Script:   s,
		splitter: splitter{source: content},
		symbols:  symbols,
		line:     1,
	}
	if err := p.readCommands(); err != nil {
		return nil, err
	}
	if err := p.linkBlocks(); err != nil {
		return nil, err
	}
	if err := p.checkPipelines(); err != nil {
		return nil, err
	}
	p.markFinalThinking()
	for i := range p.Commands {
		if c := &p.Commands[i]; c.Kind == SQL {
			if err := p.findVariables(c, mode, symbols); err != nil {
				return nil, err
			}
		}
	}
	return &p.Script, nil
}

type parser struct {
	Script
	splitter splitter
	symbols  *expr.Symbols

	line, counted int // the line of the command being read, and its offset
	settled       int // commands that come before the latest \dataset, which nothing can attach to
}

func (p *parser) readCommands() error {
	if at := strings.IndexByte(p.splitter.source, 0); at >= 0 {
		return p.errorIn(p.lineAt(at), "unexpected zero byte; save the script as UTF-8 text")
	}
	for !p.splitter.done() {
		if start, sql, colons := p.splitter.sql(); sql != "" && (!p.isQuery || !isBlank(sql)) {
			p.Commands = append(p.Commands, Command{Kind: SQL, Text: sql, Label: firstLine(sql), Line: p.lineAt(start), colons: colons})
		}
		if start, source := p.splitter.meta(); source != "" {
			if err := p.addMeta(source, p.lineAt(start)); err != nil {
				return p.errorIn(p.line, err.Error())
			}
		}
	}
	return nil
}

// lineAt returns the line of an offset, which is never less than the one before.
func (p *parser) lineAt(offset int) int {
	p.line += strings.Count(p.splitter.source[p.counted:offset], "\n")
	p.counted = offset
	return p.line
}

func (s *Script) errorIn(line int, message string) error {
	return fmt.Errorf("%s:%d: %s", s.Name, line, message)
}

func firstLine(sql string) string {
	const maxLabel = 127
	return sql[:min(expr.Span(sql, 0, isInLine), maxLabel)]
}
