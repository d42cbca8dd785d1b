package script

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

const (
	maxParams       = 255   // as in pgbench
	maxQuotedParams = 65535 // the protocol's limit, for statements that pgbench cannot run anyway
)

// reference is the place of one variable in a command's text.
type reference struct {
	start, end int
	slot       expr.Slot
	quote      byte      // ' for :'name', " for :"name", 0 for :name
	within     TokenKind // Quoted or Comment if it is inside one
	before     byte      // what precedes it, or 0
}

// findVariables prepares an SQL command for substitution.
func (s *Script) findVariables(c *Command, mode Mode, symbols *expr.Symbols) error {
	c.references = findBare(c.Text, symbols)
	if s.isQuery {
		var err error
		if c.references, err = s.psqlReferences(c, c.references); err != nil {
			return err
		}
	}
	bare, limit := len(c.references), maxParams
	if !symbols.PgbenchOnly {
		c.addQuoted(symbols)
	}
	if mode == Simple {
		return nil
	}
	c.parameterized = true
	if c.Varies = len(c.references) > bare; c.Varies {
		limit = maxQuotedParams
	}
	if len(c.references) > limit {
		return fmt.Errorf("statement has too many arguments (maximum is %d): %s", limit, c.Text)
	}
	if c.Varies {
		return nil
	}
	text, params := c.Bind(nil, nil, nil)
	c.Text, c.Params = string(text), params
	return nil
}

// findBare finds each :name. As in pgbench, that pays no heed to quotes and comments.
func findBare(sql string, symbols *expr.Symbols) []reference {
	var references []reference
	var kind TokenKind
	for pos, lexed := 0, 0; pos < len(sql); {
		start := expr.Span(sql, pos, func(c byte) bool { return c != ':' })
		name := expr.Span(sql, start, func(c byte) bool { return c == ':' })
		pos = expr.Span(sql, name, expr.IsNameByte)
		if name != start+1 || !expr.ValidName(sql[name:pos]) {
			continue
		}
		for lexed <= start {
			var length int
			kind, length = Token(sql[lexed:])
			lexed += length
		}
		r := reference{start: start, end: pos, slot: symbols.Slot(sql[name:pos]), within: kind}
		if start > 0 {
			r.before = sql[start-1]
		}
		references = append(references, r)
	}
	return references
}

// addQuoted finds each :'name' and :"name". As in psql, they count only outside
// quotes and comments.
func (c *Command) addQuoted(symbols *expr.Symbols) {
	for _, start := range c.colons {
		rest := c.Text[start+1:]
		if !strings.HasPrefix(rest, "'") && !strings.HasPrefix(rest, `"`) {
			continue
		}
		if end := expr.Span(rest, 1, expr.IsNameByte); expr.ValidName(rest[1:end]) && strings.HasPrefix(rest[end:], rest[:1]) {
			c.references = append(c.references, reference{start: start, end: start + end + 2, slot: symbols.Slot(rest[1:end]), quote: rest[0]})
		}
	}
	slices.SortFunc(c.references, func(a, b reference) int { return cmp.Compare(a.start, b.start) })
}

// AppendSQL appends the text of a command that was parsed for simple mode. A
// variable that is not set stays as it was written.
func (c *Command) AppendSQL(dst []byte, env *expr.Env) []byte {
	done := 0
	for i := range c.references {
		r := &c.references[i]
		var set bool
		if dst = append(dst, c.Text[done:r.start]...); r.quote == 0 {
			dst, set = env.AppendText(dst, r.slot)
		} else if set = env.IsSet(r.slot); set {
			dst = r.appendQuoted(dst, env)
		}
		if done = r.start; set {
			done = r.end
		}
	}
	return append(dst, c.Text[done:]...)
}

// appendQuoted appends a literal or an identifier. A literal with a backslash
// is an E'...', which means the same whatever standard_conforming_strings is.
func (r *reference) appendQuoted(dst []byte, env *expr.Env) []byte {
	literal := r.quote == '\''
	if literal {
		dst = apart(dst)
	}
	if literal && env.IsNull(r.slot) {
		return append(dst, "NULL "...)
	}
	text, _ := env.Text(r.slot)
	if literal && bytes.IndexByte(text, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	dst = append(dst, r.quote)
	for _, b := range text {
		if b == r.quote || literal && b == '\\' {
			dst = append(dst, b)
		}
		dst = append(dst, b)
	}
	return append(dst, r.quote)
}

// apart keeps a value from joining the word or the quote before it.
func apart(sql []byte) []byte {
	if n := len(sql); n > 0 && (isIdentifierByte(sql[n-1]) || sql[n-1] == '\'' || sql[n-1] == '&') {
		return append(sql, ' ')
	}
	return sql
}

// A Param is a variable that is sent apart from the SQL.
type Param struct {
	slot   expr.Slot
	quoted bool
}

// Value returns what to send, or false for NULL.
func (p Param) Value(env *expr.Env) (text []byte, present bool) {
	if p.quoted && env.IsNull(p.slot) {
		return nil, false
	}
	return env.Parameter(p.slot)
}

// Bind appends the SQL and the parameters of a command that Varies. Identifiers
// become part of the SQL, and quoted names that are not set stay as written.
func (c *Command) Bind(sql []byte, params []Param, env *expr.Env) ([]byte, []Param) {
	done := 0
	for i := range c.references {
		r := &c.references[i]
		if r.quote != 0 && !env.IsSet(r.slot) {
			continue
		}
		sql, done = append(sql, c.Text[done:r.start]...), r.end
		switch r.quote {
		case '"':
			sql = r.appendQuoted(sql, env)
			continue
		case '\'':
			sql = apart(sql)
		}
		params = append(params, Param{r.slot, r.quote != 0})
		sql = strconv.AppendInt(append(sql, '$'), int64(len(params)), 10)
	}
	return append(sql, c.Text[done:]...), params
}

// Store sets the variable for one column of a captured row; nil is NULL.
func (c *Command) Store(env *expr.Env, column, text []byte) (err error) {
	if text == nil {
		err = env.SetNull(c.Prefix, column)
	} else {
		err = env.SetText(c.Prefix, column, text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Capture, err)
	}
	return nil
}
