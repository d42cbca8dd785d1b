package expr

import "slices"

type evaluator func(*Env) Value

// node is a compiled subexpression.
type node struct {
	eval evaluator
	// verbatim, if not nil, differs from eval in that it leaves untyped text as
	// it was given, so that 007 and "no" do not turn into 7 and false.
	verbatim evaluator
	height   int   // how deeply eval recurses
	literal  Value // the value if it is a non-null literal, which parents embed
	slot     *Slot // likewise if it is a variable
}

func parent(eval evaluator, children ...node) node {
	n := node{eval: eval}
	for _, child := range children {
		n.height = max(n.height, child.height+1)
	}
	return n
}

func constant(v Value) node {
	n := node{eval: func(*Env) Value { return v }}
	if v.kind != null {
		n.literal = v
	}
	return n
}

func reference(slot Slot) node {
	typed := func(e *Env) Value {
		if v := e.variables[slot].value; v.kind >= null {
			return v
		}
		return e.resolve(slot)
	}
	return node{slot: &slot, eval: typed, verbatim: func(e *Env) Value {
		switch v := &e.variables[slot]; {
		case v.origin >= fromText:
			return Value{uint64(slot), given}
		case v.value.kind >= null:
			return v.value
		}
		return e.resolve(slot)
	}}
}

// asGiven returns the node for a parent that can take untyped text.
func (n node) asGiven() node {
	if n.verbatim == nil {
		return n
	}
	return node{eval: n.verbatim, height: n.height}
}

// selection compiles an expression whose value is that of one of its
// alternatives, and is therefore read in whichever way its parent reads.
func selection(alternatives []node, compile func(alternatives []node) evaluator) node {
	n := parent(compile(alternatives), alternatives...)
	if slices.ContainsFunc(alternatives, func(a node) bool { return a.verbatim != nil }) {
		n.verbatim = compile(allAsGiven(alternatives))
	}
	return n
}

func allAsGiven(nodes []node) []node {
	converted := make([]node, len(nodes))
	for i, n := range nodes {
		converted[i] = n.asGiven()
	}
	return converted
}

// Operations are strict: their arguments are evaluated left to right, the first
// failure stops that, and they are applied only if no argument is NULL.
type (
	unaryOperation   func(e *Env, a Value) Value
	binaryOperation  func(e *Env, a, b Value) Value
	ternaryOperation func(e *Env, a, b, c Value) Value
)

// absent reports whether v is NULL or a failure.
func (v Value) absent() bool { return v.kind <= null }

func unary(apply unaryOperation, x node) node {
	arg := x.eval
	return parent(func(e *Env) Value {
		a := arg(e)
		if a.absent() {
			return a
		}
		return apply(e, a)
	}, x)
}

// binary saves a call for each literal operand, as most operations have one.
func binary(apply binaryOperation, x, y node) node {
	left, right := x.eval, y.eval
	switch a, b := x.literal, y.literal; {
	case !a.absent() && !b.absent():
		return parent(func(e *Env) Value { return apply(e, a, b) }, x, y)
	case !a.absent() && y.slot != nil: // as in "100000 * :scale"
		slot := *y.slot
		return parent(func(e *Env) Value {
			b := e.variables[slot].value
			if b.absent() {
				if b = right(e); b.absent() {
					return b
				}
			}
			return apply(e, a, b)
		}, x, y)
	case !a.absent():
		return parent(func(e *Env) Value {
			b := right(e)
			if b.absent() {
				return b
			}
			return apply(e, a, b)
		}, x, y)
	case !b.absent():
		return parent(func(e *Env) Value {
			a := left(e)
			if a.absent() {
				return a
			}
			return apply(e, a, b)
		}, x, y)
	}
	return parent(func(e *Env) Value {
		a := left(e)
		if a.kind == failed {
			return a
		}
		b := right(e)
		if a.absent() || b.absent() {
			return Value{kind: min(a.kind, b.kind)}
		}
		return apply(e, a, b)
	}, x, y)
}

func ternary(apply ternaryOperation, args []node) node {
	return parent(func(e *Env) Value {
		var v [3]Value
		if worst := e.evalAll(args, v[:]); worst.absent() {
			return worst
		}
		return apply(e, v[0], v[1], v[2])
	}, args...)
}

// evalAll fills values from args. Its result is absent if any of them is.
func (e *Env) evalAll(args []node, values []Value) Value {
	worst := double
	for i := range values {
		values[i] = args[i].eval(e)
		if worst = min(worst, values[i].kind); worst == failed {
			break
		}
	}
	return Value{kind: worst}
}

// logical compiles AND and OR, whose right side is skipped if the left is NULL
// or has the decisive truth value.
func logical(x, y node, decisive bool) node {
	left, right := x.eval, y.eval
	return parent(func(e *Env) Value {
		if a := e.toBool(left(e)); a.absent() || a.holds() == decisive {
			return a
		}
		return e.toBool(right(e))
	}, x, y)
}

// is compiles a test of whether a subject is, or is not, NULL, TRUE or FALSE.
func is(subject node, target Value, wanted bool) node {
	arg := subject.eval
	return parent(func(e *Env) Value {
		v := arg(e)
		switch v.kind {
		case failed:
			return v
		case given:
			v = e.typedIfPossible(v)
		}
		return boolValue((v == target) == wanted)
	}, subject)
}

// choice compiles CASE. The last result, which has no condition, is the ELSE.
func choice(conditions, results []node) node {
	n := selection(results, func(results []node) evaluator {
		return func(e *Env) Value {
			for i := range conditions {
				switch v := e.toCondition(conditions[i].eval(e)); {
				case v.kind == failed:
					return v
				case v.holds():
					return results[i].eval(e)
				}
			}
			return results[len(conditions)].eval(e)
		}
	})
	n.height = max(n.height, parent(nil, conditions...).height)
	return n
}
