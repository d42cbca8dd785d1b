// Package expr is the expression language of scripts, which is pgbench's with
// text added, and the variables that it works on.
//
// A [Symbols] table gives each variable name that a run's scripts mention a
// [Slot]. [Parse] compiles an expression to closures over slots. Each client
// then evaluates the same compiled [Expr] against its own [Env], without
// allocating. Errors are worded as pgbench words them.
package expr

import (
	"math"
	"strconv"
)

// kind is the type of a value, or the reason why there is none.
type kind uint8

const (
	undefined kind = iota // a variable that was never set
	untyped               // a variable whose text no expression has read yet
	failed                // an evaluation that left its error in Env.err
	null
	boolean
	integer
	double
	text  // bits are where it starts and ends in Env.arena
	given // the untyped text of the variable whose slot is in bits
)

func (k kind) String() string {
	return [...]string{null: "null", boolean: "boolean", integer: "int", double: "double", text: "text", given: "text"}[k]
}

// Value is the result of an expression. It travels in two registers, which is
// why a failure is a kind of value rather than a second result. Text
// lies in the [Env], and is valid until the next evaluation there.
type Value struct {
	bits uint64
	kind kind
}

// Int returns an integer as a value.
func Int(i int64) Value { return Value{uint64(i), integer} }

func doubleValue(f float64) Value { return Value{math.Float64bits(f), double} }

func boolValue(b bool) Value {
	if b {
		return Value{1, boolean}
	}
	return Value{0, boolean}
}

func (v Value) int() int64      { return int64(v.bits) }
func (v Value) double() float64 { return math.Float64frombits(v.bits) }

// IsNull reports whether the value is NULL.
func (v Value) IsNull() bool { return v.kind == null }

// holds reports whether a value other than text is neither NULL, false nor zero.
func (v Value) holds() bool {
	if v.kind == double {
		return v.double() != 0
	}
	return v.bits != 0
}

// appendText appends a value other than text as it is substituted into SQL.
func (v Value) appendText(dst []byte) []byte {
	switch v.kind {
	case integer:
		return strconv.AppendInt(dst, v.int(), 10)
	case double:
		return appendDouble(dst, v.double(), 'g', 15)
	case boolean:
		return strconv.AppendBool(dst, v.holds())
	default:
		return append(dst, "NULL"...)
	}
}

// appendDouble formats like PostgreSQL's printf, which spells infinity out.
func appendDouble(dst []byte, f float64, format byte, precision int) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	default:
		return strconv.AppendFloat(dst, f, format, precision, 64)
	}
}

// fixed formats a number for an error message.
func fixed(f float64) []byte { return appendDouble(nil, f, 'f', 6) }
