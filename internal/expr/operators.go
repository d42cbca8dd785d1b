package expr

import (
	"math"
	"math/bits"
)

// infix compiles a binary operator.
func infix(operator string, x, y node) node {
	switch operator {
	case "and", "or":
		return logical(x, y, operator == "or")
	case ">": // pgbench swaps the operands, and with them the order of random draws
		return binary(less, y, x)
	case ">=":
		return binary(lessOrEqual, y, x)
	case "||":
		return binary(concatenate, x.asGiven(), y.asGiven())
	}
	n := binary(operation(operator), x, y)
	if !x.literal.absent() && !y.literal.absent() {
		// An operation that fails is left to fail if it ever runs.
		if v := n.eval(&Env{}); v.kind != failed {
			n.eval, n.literal = constant(v).eval, v
		}
	}
	return n
}

func operation(operator string) binaryOperation {
	switch operator {
	case "+":
		return add
	case "-":
		return subtract
	case "*":
		return multiply
	case "/":
		return divide
	case "%":
		return modulo
	case "=":
		return equal
	case "<>", "!=":
		return notEqual
	case "<":
		return less
	case "<=":
		return lessOrEqual
	case "&":
		return onIntegers(func(a, b int64) int64 { return a & b })
	case "|":
		return onIntegers(func(a, b int64) int64 { return a | b })
	case "#":
		return onIntegers(func(a, b int64) int64 { return a ^ b })
	case "<<":
		return onIntegers(func(a, b int64) int64 { return a << (b & 63) })
	default:
		return onIntegers(func(a, b int64) int64 { return a >> (b & 63) })
	}
}

// toBool lets booleans and absent values through.
func (e *Env) toBool(v Value) Value {
	if v.kind > boolean {
		return e.fail("cannot coerce %s to boolean", v.kind)
	}
	return v
}

// toCondition lets all but text through.
func (e *Env) toCondition(v Value) Value {
	if v.kind >= text {
		return e.toBool(v)
	}
	return v
}

// toInt converts a present value, rounding half to even.
func (e *Env) toInt(v Value) Value {
	switch v.kind {
	case integer:
		return v
	case double:
		f := math.RoundToEven(v.double())
		if -0x1p63 <= f && f < 0x1p63 {
			return Int(int64(f))
		}
		return e.fail("double to int overflow for %s", fixed(f))
	default:
		return e.fail("cannot coerce %s to int", v.kind)
	}
}

// toDouble converts a present value.
func (e *Env) toDouble(v Value) Value {
	switch v.kind {
	case double:
		return v
	case integer:
		return doubleValue(float64(v.int()))
	default:
		return e.fail("cannot coerce %s to double", v.kind)
	}
}

func integers(a, b Value) bool { return a.kind == integer && b.kind == integer }

// toInts converts two operands. If it reports false, the error is recorded.
func (e *Env) toInts(a, b Value) (x, y int64, ok bool) {
	if !integers(a, b) {
		if a = e.toInt(a); a.kind == integer {
			b = e.toInt(b)
		}
	}
	return a.int(), b.int(), integers(a, b)
}

func onIntegers(f func(a, b int64) int64) binaryOperation {
	return func(e *Env, a, b Value) Value {
		x, y, ok := e.toInts(a, b)
		if !ok {
			return Value{kind: failed}
		}
		return Int(f(x, y))
	}
}

// mixed applies an arithmetic operator or comparison to operands that are not
// both integers.
func (e *Env) mixed(a, b Value, f func(x, y float64) Value) Value {
	switch {
	case a.kind == double || b.kind == double:
		return e.onDoubles(a, b, f)
	case a.kind == integer:
		return e.toInt(b) // fails
	}
	return e.toInt(a)
}

func (e *Env) onDoubles(a, b Value, f func(x, y float64) Value) Value {
	if a, b = e.toDouble(a), e.toDouble(b); a.kind == failed || b.kind == failed {
		return Value{kind: failed}
	}
	return f(a.double(), b.double())
}

func add(e *Env, a, b Value) Value {
	if !integers(a, b) {
		return e.mixed(a, b, func(x, y float64) Value { return doubleValue(x + y) })
	}
	sum := a.int() + b.int()
	if (sum^a.int())&(sum^b.int()) < 0 {
		return e.fail("bigint add out of range")
	}
	return Int(sum)
}

func subtract(e *Env, a, b Value) Value {
	if !integers(a, b) {
		return e.mixed(a, b, func(x, y float64) Value { return doubleValue(x - y) })
	}
	difference := a.int() - b.int()
	if (a.int()^b.int())&(a.int()^difference) < 0 {
		return e.fail("bigint sub out of range")
	}
	return Int(difference)
}

func multiply(e *Env, a, b Value) Value {
	if !integers(a, b) {
		return e.mixed(a, b, func(x, y float64) Value { return doubleValue(x * y) })
	}
	// The product fits if its signed high word only extends the low word's sign.
	x, y := a.int(), b.int()
	high, low := bits.Mul64(a.bits, b.bits)
	if int64(high)-(x>>63&y)-(y>>63&x) != int64(low)>>63 {
		return e.fail("bigint mul out of range")
	}
	return Int(int64(low))
}

func divide(e *Env, a, b Value) Value {
	switch {
	case !integers(a, b):
		return e.mixed(a, b, func(x, y float64) Value { return doubleValue(x / y) })
	case b.int() == 0:
		return e.fail("division by zero")
	case a.int() == math.MinInt64 && b.int() == -1:
		return e.fail("bigint div out of range")
	}
	return Int(a.int() / b.int())
}

func modulo(e *Env, a, b Value) Value {
	x, y, ok := e.toInts(a, b)
	switch {
	case !ok:
		return Value{kind: failed}
	case y == 0:
		return e.fail("division by zero")
	}
	return Int(x % y)
}

func not(e *Env, a Value) Value {
	if a = e.toBool(a); a.kind == failed {
		return a
	}
	return boolValue(!a.holds())
}
