package expr

import "bytes"

func equal(e *Env, a, b Value) Value {
	if integers(a, b) {
		return boolValue(a == b)
	}
	return e.compare(a, b, equal, func(x, y float64) Value { return boolValue(x == y) })
}

func notEqual(e *Env, a, b Value) Value {
	if integers(a, b) {
		return boolValue(a != b)
	}
	return e.compare(a, b, notEqual, func(x, y float64) Value { return boolValue(x != y) })
}

func less(e *Env, a, b Value) Value {
	if integers(a, b) {
		return boolValue(a.int() < b.int())
	}
	return e.compare(a, b, less, func(x, y float64) Value { return boolValue(x < y) })
}

func lessOrEqual(e *Env, a, b Value) Value {
	if integers(a, b) {
		return boolValue(a.int() <= b.int())
	}
	return e.compare(a, b, lessOrEqual, func(x, y float64) Value { return boolValue(x <= y) })
}

// compare applies a comparison to operands that are not both integers. Untyped
// text takes the type of the other side; two such are numbers if both can be.
func (e *Env) compare(a, b Value, operation binaryOperation, onDoubles func(x, y float64) Value) Value {
	x, y := a, b
	switch {
	case a.kind < text && b.kind < text:
		return e.mixed(a, b, onDoubles)
	case a.kind == given && b.kind == given:
		if x, y = e.typedIfPossible(a), e.typedIfPossible(b); !x.absent() && !y.absent() && (!x.isNumber() || !y.isNumber()) {
			x, y = a, b
		}
	case a.kind == given && b.kind < text:
		x = e.typed(a)
	case b.kind == given && a.kind < text:
		y = e.typed(b)
	case a.kind < text || b.kind < text:
		return e.fail("cannot compare %s with %s", a.kind, b.kind)
	}
	switch {
	case x.absent() || y.absent():
		return Value{kind: min(x.kind, y.kind)}
	case x.kind >= text:
		return operation(e, Int(int64(bytes.Compare(e.bytes(x), e.bytes(y)))), Int(0))
	}
	return operation(e, x, y)
}

func (v Value) isNumber() bool { return v.kind == integer || v.kind == double }

// withIntegerShortcut speeds up a comparison of two variables that both hold
// integers, whether or not those came as text.
func withIntegerShortcut(comparison node, operator string, x, y *Slot) node {
	if x == nil || y == nil {
		return comparison
	}
	if operator[0] == '>' {
		operator, x, y = "<"+operator[1:], y, x
	}
	general, apply, left, right := comparison.eval, operation(operator), *x, *y
	comparison.eval = func(e *Env) Value {
		if a, b := e.variables[left].value, e.variables[right].value; integers(a, b) {
			return apply(e, a, b)
		}
		return general(e)
	}
	return comparison
}
