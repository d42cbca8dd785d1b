package script

import "github.com/benchpipe/benchpipe/internal/expr"

// A loop is what a \for shares with its \endfor. It counts in slots of its own,
// so that nothing in the body can keep it from ending.
type loop struct {
	variable, current, last expr.Slot
	end                     expr.Expr
}

func (p *parser) parseFor(m *metaLine, c *Command) error {
	if len(m.words) < 3 || !expr.ValidName(m.words[1].text) {
		return m.quotingError("expected a variable name, the first value, a comma and the last value")
	}
	c.target = p.target(m.words[1].text)
	c.loop = &loop{variable: c.target.slot, current: p.symbols.Hidden(), last: p.symbols.Hidden()}
	return p.parseExpressions(m, 2, &c.expression, &c.loop.end)
}

func (s *Script) linkLoop(start, end int) {
	j := jumps{body: start + 1, exit: end + 1}
	s.Commands[start].jumps = j
	s.Commands[end].jumps, s.Commands[end].loop = j, s.Commands[start].loop
}

// iterate runs \for or \endfor.
func (c *Command) iterate(env *expr.Env) (next int, err error) {
	l := c.loop
	i, last := env.Integer(l.current), env.Integer(l.last)
	if c.Kind == EndFor {
		if i == last {
			return c.jumps.exit, nil
		}
		i++
	} else {
		if i, err = c.integer(&c.expression, env); err == nil {
			last, err = c.integer(&l.end, env)
		}
		if err != nil || i > last {
			return c.jumps.exit, err
		}
		env.Set(l.last, expr.Int(last))
	}
	env.Set(l.current, expr.Int(i))
	env.Set(l.variable, expr.Int(i))
	return c.jumps.body, nil
}

func (c *Command) integer(x *expr.Expr, env *expr.Env) (i int64, err error) {
	value, err := x.Eval(env)
	if err == nil {
		i, err = env.Int(value)
	}
	if err != nil {
		return 0, c.evaluationError(err)
	}
	return i, nil
}
