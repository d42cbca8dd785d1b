package expr

import (
	"fmt"
	"math"
)

// Parsing recurses once for each level of nesting, and evaluation once for each
// operator of a chain as well. These limits keep both stacks small.
const (
	maxNesting = 10_000
	maxHeight  = 100_000
)

// Precedence levels, loosest first.
const (
	levelOr = iota + 1
	levelAnd
	levelNot
	levelIs
	levelComparison
	levelBits
	levelSum
	levelProduct
	levelSign
)

// parser is a precedence-climbing parser that compiles as it goes. After an
// error it sees only the end of the input, so every rule simply runs out.
type parser struct {
	lexer   lexer
	token   token
	symbols *Symbols
	command int
	nesting int
	reads   []Slot
	locals  map[string]Slot // the parameters of the function that is being defined
	beyond  bool            // the expression has something that pgbench lacks
	err     *SyntaxError
}

func (p *parser) advance() token {
	t := p.token
	p.token = p.lexer.next()
	return t
}

func (p *parser) at(symbol string) bool {
	return p.token.kind == symbolToken && p.token.text == symbol
}

func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected()
	}
}

func (p *parser) unexpected() node { return p.fail(p.token, "syntax error", "") }

// fail records the first error and returns a stand-in for the missing node.
func (p *parser) fail(at token, message, detail string) node {
	if p.err == nil {
		p.err = &SyntaxError{Message: message, Detail: detail, End: at.end}
	}
	for p.token.kind != endToken {
		p.advance()
	}
	return constant(Value{kind: null})
}

// expression parses operands joined by operators of the given level or tighter.
func (p *parser) expression(lowest int) node {
	if p.nesting++; p.nesting > maxNesting {
		p.fail(p.token, "expression is nested too deeply", fmt.Sprintf("maximum is %d levels", maxNesting))
	}
	left := p.operand()
	for p.level() >= lowest {
		if left = p.operation(left); left.height > maxHeight {
			p.fail(p.token, "too many operators in a row", fmt.Sprintf("maximum is %d", maxHeight))
		}
	}
	p.nesting--
	return left
}

// level is the precedence of the current token as an infix or postfix
// operator, or 0 if it is neither.
func (p *parser) level() int {
	if p.token.kind != symbolToken {
		return 0
	}
	switch p.token.text {
	case "or":
		return levelOr
	case "and":
		return levelAnd
	case "is", "isnull", "notnull":
		return levelIs
	case "=", "<>", "!=", "<", "<=", ">", ">=":
		return levelComparison
	case "|", "||", "#", "&", "<<", ">>":
		return levelBits
	case "+", "-":
		return levelSum
	case "*", "/", "%":
		return levelProduct
	}
	return 0
}

// operation parses the current operator and whatever it takes on its right.
func (p *parser) operation(left node) node {
	level := p.level()
	operator := p.advance().text
	if level == levelIs {
		return p.test(operator, p.maybeText(left))
	}
	right := p.expression(level + 1)
	if level == levelComparison && p.level() == levelComparison {
		return p.unexpected()
	}
	if level == levelComparison && left.literal.absent() && right.literal.absent() {
		return withIntegerShortcut(infix(operator, p.maybeText(left), p.maybeText(right)), operator, left.slot, right.slot)
	}
	p.beyond = p.beyond || operator == "||"
	return infix(operator, left, right)
}

// maybeText lets an operand be text where pgbench insists on a typed value.
func (p *parser) maybeText(n node) node {
	if p.symbols.PgbenchOnly {
		return n
	}
	return n.asGiven()
}

// test parses the rest of IS [NOT] NULL, TRUE or FALSE, ISNULL or NOTNULL.
func (p *parser) test(operator string, subject node) node {
	if operator != "is" {
		return is(subject, Value{kind: null}, operator == "isnull")
	}
	negated := p.accept("not")
	if t := p.token; t.kind != literalToken || t.value.kind != null && t.value.kind != boolean {
		return p.unexpected()
	}
	return is(subject, p.advance().value, !negated)
}

func (p *parser) operand() node {
	switch {
	case p.token.kind == literalToken:
		return constant(p.advance().value)
	case p.token.kind == variableToken:
		return p.variable(p.advance().text)
	case p.token.kind == textToken:
		p.beyond = true
		return textConstant(unquote(p.advance().text))
	case p.token.kind == functionToken:
		return p.call()
	case p.accept("("):
		inner := p.expression(levelOr)
		p.expect(")")
		return inner
	case p.accept("+"):
		return p.expression(levelSign)
	case p.accept("-"):
		if p.accept(minIntDigits) {
			return constant(Int(math.MinInt64))
		}
		return infix("-", constant(Int(0)), p.expression(levelSign))
	case p.accept("~"):
		return infix("#", constant(Int(-1)), p.expression(levelBits+1))
	case p.accept("not"):
		return unary(not, p.expression(levelNot))
	case p.accept("case"):
		return p.caseBody()
	}
	return p.unexpected()
}

func (p *parser) variable(name string) node {
	slot, local := p.locals[name]
	if !local {
		slot = p.symbols.Slot(name)
		p.reads = append(p.reads, slot)
	}
	return reference(slot)
}

func (p *parser) caseBody() node {
	var conditions, results []node
	for more := true; more; more = p.at("when") {
		p.expect("when")
		conditions = append(conditions, p.expression(levelOr))
		p.expect("then")
		results = append(results, p.expression(levelOr))
	}
	otherwise := constant(Value{kind: null})
	if p.accept("else") {
		otherwise = p.expression(levelOr)
	}
	p.expect("end")
	return choice(conditions, append(results, otherwise))
}

func (p *parser) call() node {
	name := p.advance()
	lowered := Lower(name.text)
	f, known := p.function(lowered)
	if !known {
		return p.fail(name, "unexpected function name", name.text)
	}
	p.expect("(")
	var args []node
	// pgbench's grammar lets a comma come before the first argument.
	for more := p.accept(",") || !p.at(")"); more; more = p.accept(",") {
		args = append(args, p.expression(levelOr))
	}
	closing := p.token
	p.expect(")")
	if f.omitted != nil && len(args) == f.arity-1 {
		args = append(args, f.omitted())
	}
	switch {
	case f.arity == variadic && len(args) == 0:
		return p.fail(closing, "at least one argument expected", lowered)
	case f.arity != variadic && len(args) != f.arity:
		return p.fail(closing, "unexpected number of arguments", lowered)
	}
	return f.compile(args)
}
