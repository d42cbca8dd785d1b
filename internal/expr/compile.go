package expr

type evaluator func(*Env) Value

// node is a compiled subexpression.
type node struct {
	eval    evaluator
	height  int   // how deeply eval recurses
	literal Value // the value if it is a non-null literal, which parents embed
	slot    *Slot // likewise if it is a variable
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
	return node{slot: &slot, eval: func(e *Env) Value {
		if v := e.variables[slot].value; v.kind >= null {
			return v
		}
		return e.resolve(slot)
	}}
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
		if a := e.toBool(left(e)); a.absent() || a.True() == decisive {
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
		if v.kind == failed {
			return v
		}
		return boolValue((v == target) == wanted)
	}, subject)
}

// choice compiles CASE. The last result, which has no condition, is the ELSE.
func choice(conditions, results []node) node {
	return parent(func(e *Env) Value {
		for i := range conditions {
			switch v := conditions[i].eval(e); {
			case v.kind == failed:
				return v
			case v.True():
				return results[i].eval(e)
			}
		}
		return results[len(conditions)].eval(e)
	}, parent(nil, conditions...), parent(nil, results...))
}
