package expr

import (
	"fmt"
	"slices"
)

// A definition is a function that the user wrote. It can call only those that
// were defined before it, so its parameters need one slot each and no stack.
type definition struct {
	parameters []Slot
	body       node
	reads      []Slot
}

// Define adds a function that later expressions may call. In its body, the
// parameters are variables that hide any others of their names.
func (s *Symbols) Define(name string, parameters []string, body string) *SyntaxError {
	name = Lower(name)
	if _, defined := s.functions[name]; defined {
		return &SyntaxError{Message: "function is defined twice", Detail: name}
	}
	if len(parameters) > maxArguments {
		return &SyntaxError{Message: "too many parameters", Detail: fmt.Sprintf("maximum is %d", maxArguments)}
	}
	d := &definition{}
	p := parser{lexer: lexer{source: body, hasText: true}, symbols: s, locals: map[string]Slot{}}
	for _, parameter := range parameters {
		if _, repeated := p.locals[parameter]; repeated || !ValidName(parameter) {
			return &SyntaxError{Message: "invalid or repeated parameter name", Detail: parameter}
		}
		p.locals[parameter] = s.Hidden()
		d.parameters = append(d.parameters, p.locals[parameter])
		s.names[p.locals[parameter]] = parameter // for messages
	}
	p.advance()
	d.body = p.expression(levelOr)
	if err := p.finish(); err != nil {
		return err
	}
	d.reads = slices.Compact(slices.Sorted(slices.Values(p.reads)))
	if s.functions == nil {
		s.functions = map[string]*definition{}
	}
	s.functions[name] = d
	return nil
}

func (p *parser) defined(d *definition) function {
	p.reads, p.beyond = append(p.reads, d.reads...), true
	return function{arity: len(d.parameters), compile: func(args []node) node {
		for i := range args {
			args[i] = args[i].asGiven()
		}
		n := parent(d.call(args, d.body.eval), append(args, d.body)...)
		if d.body.verbatim != nil {
			n.verbatim = keeping(p.symbols.Hidden(), d.call(args, d.body.verbatim))
		}
		return n
	}}
}

func (d *definition) call(args []node, body evaluator) evaluator {
	if len(args) == 0 {
		return body
	}
	return func(e *Env) Value {
		// An argument may call this function too, so none is assigned before all are known.
		var storage [maxArguments]Value
		values := storage[:len(args)]
		if worst := e.evalAll(args, values); worst.kind == failed {
			return worst
		}
		for i, v := range values {
			e.Set(d.parameters[i], v)
		}
		return body(e)
	}
}

// keeping moves a result that is a variable's text to a slot of its own,
// because the variable may be a parameter, which the next call overwrites.
func keeping(slot Slot, call evaluator) evaluator {
	return func(e *Env) Value {
		v := call(e)
		if v.kind != given {
			return v
		}
		e.Set(slot, v)
		return Value{uint64(slot), given}
	}
}
