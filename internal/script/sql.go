package script

import (
	"fmt"
	"strconv"

	"github.com/benchpipe/benchpipe/internal/expr"
)

const maxParams = 255

// reference is the place of one :name in a command's text.
type reference struct {
	start, end int
	slot       expr.Slot
}

// findVariables prepares an SQL command for substitution. As in pgbench, that
// pays no heed to quotes and comments.
func (c *Command) findVariables(mode Mode, symbols *expr.Symbols) error {
	references := findReferences(c.Text, symbols)
	if mode == Simple {
		c.references = references
		return nil
	}
	if len(references) > maxParams {
		return fmt.Errorf("statement has too many arguments (maximum is %d): %s", maxParams, c.Text)
	}
	var text []byte
	done := 0
	for i, r := range references {
		text = append(append(text, c.Text[done:r.start]...), '$')
		text = strconv.AppendInt(text, int64(i+1), 10)
		c.Params = append(c.Params, r.slot)
		done = r.end
	}
	c.Text = string(text) + c.Text[done:]
	return nil
}

func findReferences(sql string, symbols *expr.Symbols) []reference {
	var references []reference
	for pos := 0; pos < len(sql); {
		start := expr.Span(sql, pos, func(c byte) bool { return c != ':' })
		name := expr.Span(sql, start, func(c byte) bool { return c == ':' })
		pos = expr.Span(sql, name, expr.IsNameByte)
		if name == start+1 && expr.ValidName(sql[name:pos]) {
			references = append(references, reference{start, pos, symbols.Slot(sql[name:pos])})
		}
	}
	return references
}

// AppendSQL appends the text to send in simple mode. A variable that is not
// set stays as it was written.
func (c *Command) AppendSQL(dst []byte, env *expr.Env) []byte {
	done := 0
	for _, r := range c.references {
		var set bool
		dst, set = env.AppendText(append(dst, c.Text[done:r.start]...), r.slot)
		if done = r.start; set {
			done = r.end
		}
	}
	return append(dst, c.Text[done:]...)
}

// Store sets the variable for one column of a captured row. An SQL NULL is
// stored as empty text.
func (c *Command) Store(env *expr.Env, column, text []byte) error {
	if err := env.SetText(c.Prefix, column, text); err != nil {
		return fmt.Errorf("%s: %w", c.Capture, err)
	}
	return nil
}
