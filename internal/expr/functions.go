package expr

import (
	"fmt"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/internal/libm"
	"github.com/benchpipe/benchpipe/internal/random"
)

const (
	variadic     = -1
	maxArguments = 16
)

type function struct {
	arity   int
	omitted func() node // if not nil, stands in for a last argument that is left out
	compile func(args []node) node
}

// function looks up a function by its lower-case name.
func (p *parser) function(name string) (f function, known bool) {
	// These come first, so that adding a function to the language breaks no suite.
	if d, defined := p.symbols.functions[name]; defined {
		return p.defined(d), true
	}
	switch name {
	case "pi":
		f.compile = func([]node) node { return constant(doubleValue(math.Pi)) }
	case "debug":
		f = function{arity: 1, compile: func(args []node) node { return debug(p.maybeText(args[0]), p.command) }}
	case "abs":
		f = ofOne(abs)
	case "int":
		f = ofOne(func(e *Env, a Value) Value { return e.convert(a, (*Env).toInt) })
	case "double":
		f = ofOne(func(e *Env, a Value) Value { return e.convert(a, (*Env).toDouble) })
	case "sqrt":
		f = ofDouble(math.Sqrt)
	case "ln":
		f = ofDouble(libm.Log)
	case "exp":
		f = ofDouble(libm.Exp)
	case "pow", "power":
		f = ofTwo(power)
	case "mod":
		f = ofTwo(modulo)
	case "least", "greatest":
		f = function{arity: variadic, compile: func(args []node) node { return extremum(args, name == "least") }}
	case "random":
		f = ofTwo(uniform)
	case "random_exponential":
		f = ofThree(skewed(exponential))
	case "random_gaussian":
		f = ofThree(skewed(gaussian))
	case "random_zipfian":
		f = ofThree(skewed(zipfian))
	case "hash", "hash_murmur2":
		f = p.seeded(ofTwo(onIntegers(random.Murmur2)))
	case "hash_fnv1a":
		f = p.seeded(ofTwo(onIntegers(random.FNV1a)))
	case "permute":
		f = p.seeded(ofThree(permute))
	default:
		if !p.symbols.PgbenchOnly {
			f, p.beyond = addedFunction(name), true
		}
	}
	return f, f.compile != nil
}

func ofOne(apply unaryOperation) function {
	return function{arity: 1, compile: func(args []node) node { return unary(apply, args[0]) }}
}

func ofTwo(apply binaryOperation) function {
	return function{arity: 2, compile: func(args []node) node { return binary(apply, args[0], args[1]) }}
}

func ofThree(apply ternaryOperation) function {
	return function{arity: 3, compile: func(args []node) node { return ternary(apply, args) }}
}

func ofDouble(f func(float64) float64) function {
	return ofOne(func(e *Env, a Value) Value {
		if a = e.toDouble(a); a.kind == failed {
			return a
		}
		return doubleValue(f(a.double()))
	})
}

// seeded makes :default_seed the default of a function's last argument.
func (p *parser) seeded(f function) function {
	f.omitted = func() node { return reference(p.symbols.Slot("default_seed")) }
	return f
}

func debug(x node, command int) node {
	return parent(func(e *Env) Value {
		v := x.eval(e)
		if v.kind == given {
			if v = e.typedIfPossible(v); v.kind == given {
				v = e.toText(v)
			}
		}
		if v.kind == failed {
			return v
		}
		e.scratch = fmt.Appendf(e.scratch[:0], "debug(script=%d,command=%d): %s", e.Script, command, v.kind)
		if v.kind != null {
			e.scratch = e.AppendValue(append(e.scratch, ' '), v)
		}
		e.scratch = append(e.scratch, '\n')
		_, _ = e.debug.Write(e.scratch) // a lost diagnostic must not abort the client
		return v
	}, x)
}

func abs(e *Env, a Value) Value {
	if a.kind == integer {
		return Int(max(a.int(), -a.int()))
	}
	if a = e.toDouble(a); a.double() < 0 { // unlike math.Abs, this keeps -0, as pgbench does
		return doubleValue(-a.double())
	}
	return a
}

func power(e *Env, a, b Value) Value {
	return e.onDoubles(a, b, func(x, y float64) Value { return doubleValue(libm.Pow(x, y)) })
}

// extremum compiles least and greatest.
func extremum(args []node, least bool) node {
	return parent(func(e *Env) Value {
		var storage [maxArguments]Value
		values := storage[:min(len(args), maxArguments)]
		switch worst := e.evalAll(args, values); {
		case worst.kind != failed && len(args) > maxArguments:
			return e.fail("too many function arguments, maximum is %d", maxArguments)
		case worst.absent():
			return worst
		}
		return e.extreme(values, least)
	}, args...)
}

func (e *Env) extreme(values []Value, least bool) Value {
	convert := (*Env).toInt
	if slices.ContainsFunc(values, func(v Value) bool { return v.kind == double }) {
		convert = (*Env).toDouble
	}
	var best Value
	for i, v := range values {
		if v = convert(e, v); v.kind == failed {
			return v
		}
		// The later value wins unless it is beaten, which decides for NaN and -0.
		if i == 0 || least && !less(e, best, v).holds() || !least && !less(e, v, best).holds() {
			best = v
		}
	}
	return best
}

// toRange converts and checks the bounds of a random function. If it reports
// false, the error is recorded.
func (e *Env) toRange(a, b Value) (lo, hi int64, ok bool) {
	lo, hi, ok = e.toInts(a, b)
	switch {
	case !ok:
	case lo > hi:
		e.fail("empty range given to random")
	case uint64(hi-lo) >= math.MaxInt64:
		e.fail("random range is too large")
	default:
		return lo, hi, true
	}
	return 0, 0, false
}

func uniform(e *Env, a, b Value) Value {
	// Nearly every script draws from a plain range, which needs no conversion.
	if integers(a, b) && a.int() <= b.int() && b.bits-a.bits < math.MaxInt64 {
		return Int(e.Random.Uniform(a.int(), b.int()))
	}
	lo, hi, ok := e.toRange(a, b)
	if !ok {
		return Value{kind: failed}
	}
	return Int(e.Random.Uniform(lo, hi))
}

// skewed adapts a distribution that has a parameter.
func skewed(draw func(e *Env, lo, hi int64, p float64) Value) ternaryOperation {
	return func(e *Env, a, b, c Value) Value {
		lo, hi, ok := e.toRange(a, b)
		if !ok {
			return Value{kind: failed}
		}
		if c = e.toDouble(c); c.kind == failed {
			return c
		}
		return draw(e, lo, hi, c.double())
	}
}

func exponential(e *Env, lo, hi int64, p float64) Value {
	if p > 0 {
		return Int(e.Random.Exponential(lo, hi, p))
	}
	return e.fail("exponential parameter must be greater than zero (not %s)", fixed(p))
}

func gaussian(e *Env, lo, hi int64, p float64) Value {
	switch {
	case math.IsInf(p, 1):
		return e.fail("gaussian parameter must be finite")
	case p >= random.MinGaussian:
		return Int(e.Random.Gaussian(lo, hi, p))
	}
	return e.fail("gaussian parameter must be at least %f (not %s)", random.MinGaussian, fixed(p))
}

func zipfian(e *Env, lo, hi int64, p float64) Value {
	if random.MinZipfian <= p && p <= random.MaxZipfian {
		return Int(e.Random.Zipfian(lo, hi, p))
	}
	return e.fail("zipfian parameter must be in range [%.3f, %.0f] (not %s)", random.MinZipfian, random.MaxZipfian, fixed(p))
}

func permute(e *Env, a, b, seed Value) Value {
	i, size, ok := e.toInts(a, b)
	if !ok {
		return Value{kind: failed}
	}
	if seed = e.toInt(seed); seed.kind == failed {
		return seed
	}
	if size <= 0 {
		return e.fail("permute size parameter must be greater than zero")
	}
	return Int(random.Permute(i, size, seed.int()))
}
