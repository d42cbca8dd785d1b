package script

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// Parse loads a script and adds its variables to symbols. A byte-order mark and
// CRLF line ends make no difference. An error is laid out as pgbench's are, and
// may have several lines.
func Parse(name string, source []byte, mode Mode, symbols *expr.Symbols) (*Script, error) {
	source, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text := strings.ReplaceAll(string(source), "\r\n", "\n")
	p := parser{
		Script:   Script{Name: name, Source: text},
		splitter: splitter{source: text},
		symbols:  symbols,
	}
	if err := p.readCommands(); err != nil {
		return nil, err
	}
	if err := p.linkConditionals(); err != nil {
		return nil, err
	}
	for i := range p.Commands {
		if c := &p.Commands[i]; c.Kind == SQL {
			if err := c.findVariables(mode, symbols); err != nil {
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
}

func (p *parser) readCommands() error {
	if at := strings.IndexByte(p.splitter.source, 0); at >= 0 {
		return p.errorAt(at, "unexpected zero byte; save the script as UTF-8 text")
	}
	for !p.splitter.done() {
		if sql := p.splitter.sql(); sql != "" {
			p.Commands = append(p.Commands, Command{Kind: SQL, Text: sql, Label: firstLine(sql)})
		}
		if start, source := p.splitter.meta(); source != "" {
			if err := p.addMeta(source); err != nil {
				return p.errorAt(start, err.Error())
			}
		}
	}
	if len(p.Commands) == 0 {
		return fmt.Errorf(`empty command list for script "%s"`, p.Name)
	}
	return nil
}

func (p *parser) errorAt(offset int, message string) error {
	return fmt.Errorf("%s:%d: %s", p.Name, 1+strings.Count(p.splitter.source[:offset], "\n"), message)
}

func firstLine(sql string) string {
	const maxLabel = 127
	return sql[:min(expr.Span(sql, 0, isInLine), maxLabel)]
}
