package expr

import "cmp"

// Expr is a compiled expression. It is immutable, so clients share it.
type Expr struct {
	value, condition evaluator
	reads            []Slot
	usesAdditions    bool
}

// UsesAdditions reports whether the expression has text or a function that pgbench lacks.
func (x *Expr) UsesAdditions() bool { return x.usesAdditions }

// Eval computes the expression for one client.
func (x *Expr) Eval(e *Env) (Value, error) {
	e.arena = e.arena[:0]
	v := x.value(e)
	if v.kind == failed {
		return v, e.err
	}
	return v, nil
}

// Assign is [Expr.Eval] and [Env.Set] in one call, as most commands need them.
func (x *Expr) Assign(e *Env, slot Slot) error {
	e.arena = e.arena[:0]
	switch value := x.value(e); {
	case value.kind == failed:
		return e.err
	case value.kind >= text:
		e.keepText(slot, value)
	default:
		v := &e.variables[slot]
		v.value, v.origin = value, computed
	}
	return nil
}

// Test computes the expression as a condition, which holds unless it is NULL,
// false or zero.
func (x *Expr) Test(e *Env) (bool, error) {
	e.arena = e.arena[:0]
	v := e.toCondition(x.condition(e))
	if v.kind == failed {
		return false, e.err
	}
	return v.holds(), nil
}

// Reads returns the variables that the expression names, once for each mention.
func (x *Expr) Reads() []Slot { return x.reads }

// Parse compiles an expression, adding its variables to symbols. The command
// number is the one that debug() prints.
func Parse(source string, symbols *Symbols, command int) (Expr, *SyntaxError) {
	list, err := ParseList(source, 1, symbols, command)
	if err != nil {
		return Expr{}, err
	}
	return list[0], nil
}

// ParseList is [Parse] for so many expressions with commas between them.
func ParseList(source string, count int, symbols *Symbols, command int) ([]Expr, *SyntaxError) {
	p := parser{lexer: lexer{source: source, hasText: !symbols.PgbenchOnly}, symbols: symbols, command: command}
	p.advance()
	list := make([]Expr, count)
	for i := range list {
		if i > 0 {
			p.expect(",")
		}
		p.reads, p.beyond = nil, false
		root := p.expression(levelOr)
		list[i] = Expr{value: p.result(root), condition: root.eval, reads: p.reads, usesAdditions: p.beyond}
	}
	if err := p.finish(); err != nil {
		return nil, err
	}
	return list, nil
}

// finish returns the first error, once all the input should have been read.
func (p *parser) finish() *SyntaxError {
	if p.token.kind != endToken {
		p.unexpected()
	}
	return cmp.Or(p.lexer.err, p.err)
}

// result returns the evaluator of a whole expression. Untyped text passes
// through unchanged, but where pgbench would have given it a type.
func (p *parser) result(root node) evaluator {
	switch {
	case root.verbatim == nil || p.symbols.PgbenchOnly:
		return root.eval
	case p.beyond:
		return root.verbatim
	}
	general := func(e *Env) Value {
		v := root.verbatim(e)
		if v.kind == given && e.variables[v.bits].origin == fromText {
			return e.typedIfPossible(v)
		}
		return v
	}
	if root.slot == nil {
		return general
	}
	slot := *root.slot
	return func(e *Env) Value {
		if v := &e.variables[slot]; v.value.kind >= null && v.origin != fromRow {
			return v.value
		}
		return general(e)
	}
}
