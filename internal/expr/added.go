package expr

import (
	"math"
	"time"
)

// addedFunction looks up a function that pgbench lacks.
func addedFunction(name string) (f function) {
	switch name {
	case "length":
		f = ofOne(length).takingText(0)
	case "substr":
		f = ofThree(substring).takingText(0)
		f.omitted = func() node { return constant(Int(math.MaxInt64)) }
	case "lpad", "rpad":
		f = ofThree(pad(name == "lpad")).takingText(0, 2)
		f.omitted = func() node { return textConstant(" ") }
	case "random_string":
		f = ofThree(randomString).takingText(2)
		f.omitted = func() node { return textConstant(lettersAndDigits) }
	case "random_pattern":
		f = ofOne(randomPattern).takingText(0)
	case "uuidv4":
		f = ofNone(uuidv4)
	case "uuidv7":
		f = ofNone(uuidv7)
	case "now":
		f = ofNone(now)
	case "sequence":
		f = ofNone(sequence)
	case "random_choice":
		f = function{arity: variadic, compile: func(args []node) node { return selection(args, randomChoice) }}
	case "coalesce":
		f = function{arity: variadic, compile: func(args []node) node { return selection(args, coalesce) }}
	case "choose":
		f = function{arity: variadic, compile: choose}
	}
	return f
}

func ofNone(eval evaluator) function {
	return function{compile: func([]node) node { return node{eval: eval} }}
}

// takingText converts the arguments at some positions to text.
func (f function) takingText(positions ...int) function {
	compile := f.compile
	f.compile = func(args []node) node {
		for _, i := range positions {
			args[i] = textArgument(args[i])
		}
		return compile(args)
	}
	return f
}

func now(e *Env) Value {
	start := len(e.arena)
	e.arena = append(time.Now().UTC().AppendFormat(e.arena, "2006-01-02 15:04:05.000000"), "+00"...)
	return e.textFrom(start)
}

func sequence(e *Env) Value {
	e.Sequence += e.Stride
	return Int(e.Sequence - e.Stride)
}

func randomChoice(alternatives []node) evaluator {
	return func(e *Env) Value { return alternatives[e.Random.UpTo(uint64(len(alternatives)-1))].eval(e) }
}

func coalesce(alternatives []node) evaluator {
	return func(e *Env) (v Value) {
		for i := range alternatives {
			if v = alternatives[i].eval(e); v.kind != null {
				break
			}
		}
		return v
	}
}

// choose compiles choose(i, first, second, ...).
func choose(args []node) node {
	index := unary((*Env).toInt, args[0])
	n := selection(args[1:], func(alternatives []node) evaluator {
		return func(e *Env) Value {
			switch i := index.eval(e); {
			case i.absent():
				return i
			case i.int() < 1 || i.int() > int64(len(alternatives)):
				return e.fail("choose has values 1 to %d (not %d)", len(alternatives), i.int())
			default:
				return alternatives[i.int()-1].eval(e)
			}
		}
	})
	n.height = max(n.height, index.height+1)
	return n
}
