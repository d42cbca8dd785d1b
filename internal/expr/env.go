package expr

import (
	"fmt"
	"io"

	"github.com/benchpipe/benchpipe/internal/random"
)

// Env is the state of one client that scripts can see.
type Env struct {
	// Random serves all of the client's random functions.
	Random random.Source
	// Script is the number of the running script, which debug() prints.
	Script int
	// Sequence is what sequence() gives next, and Stride how it goes on from
	// there. Clients that differ modulo their common stride never meet.
	Sequence, Stride int64

	variables []variable
	symbols   *Symbols
	debug     io.Writer
	err       error
	scratch   []byte
	arena     []byte // the texts of the current evaluation
	alphabet  []rune
	uuidTime  int64 // Unix milliseconds of this transaction's uuidv7(), or 0
}

type variable struct {
	value  Value // untyped while it is only text
	origin origin
	text   []byte // its storage is reused
}

// origin is how a variable was set.
type origin uint8

const (
	computed     origin = iota // by an expression, to other than text
	reported                   // by [Env.Report]
	nullInRow                  // by [Env.SetField], to NULL
	nullInResult               // by [Env.SetNull]; it is substituted as empty text
	computedText               // by an expression
	fromText                   // by [Env.SetText]; an expression decides its type
	fromRow                    // by [Env.SetField]; likewise
)

// NewEnv returns an environment with no variable set. Each call of debug()
// writes one whole line to the writer.
func NewEnv(symbols *Symbols, source random.Source, debug io.Writer) *Env {
	return &Env{Random: source, Sequence: 1, Stride: 1, variables: make([]variable, len(symbols.names)), symbols: symbols, debug: debug}
}

// Begin starts a transaction. Its tries share the time in uuidv7(), so that
// rewinding Random is enough to repeat one.
func (e *Env) Begin() { e.uuidTime = 0 }

// Set assigns the result of an expression.
func (e *Env) Set(slot Slot, value Value) {
	if value.kind >= text {
		e.keepText(slot, value)
		return
	}
	v := &e.variables[slot]
	v.value, v.origin = value, computed
}

func (e *Env) keepText(slot Slot, value Value) {
	from := computedText
	if value.kind == given {
		from = e.variables[value.bits].origin
	}
	e.variables[slot].hold(e.bytes(value), from)
}

func (v *variable) hold(text []byte, from origin) {
	v.value, v.origin, v.text = Value{kind: untyped}, from, append(v.text[:0], text...)
}

// Integer returns what a slot was last [Env.Set] to, which was an [Int].
func (e *Env) Integer(slot Slot) int64 { return e.variables[slot].value.int() }

// SetInt assigns an integer by name. A name that no script mentions can never
// be read, so it is dropped.
func (e *Env) SetInt(name string, i int64) {
	if slot, used := e.symbols.slots[name]; used {
		e.Set(slot, Int(i))
	}
}

// Report assigns an integer, unless the user has taken the name for a variable
// of their own, as a script for pgbench is free to.
func (e *Env) Report(slot Slot, i int64) {
	if v := &e.variables[slot]; v.origin == reported || v.value.kind == undefined {
		v.value, v.origin = Int(i), reported
	}
}

// SetText assigns a copy of text to the variable named prefix+name, as -D and
// \gset do. It fails only if that is not a valid name.
func (e *Env) SetText(prefix string, name, text []byte) error {
	v, err := e.named(prefix, name)
	if v != nil {
		v.hold(text, fromText)
	}
	return err
}

// SetNull is [Env.SetText] for an SQL NULL, which pgbench takes for empty text.
func (e *Env) SetNull(prefix string, name []byte) error {
	v, err := e.named(prefix, name)
	if v != nil {
		if v.hold(nil, fromText); !e.symbols.PgbenchOnly {
			v.value.kind, v.origin = null, nullInResult
		}
	}
	return err
}

// named returns nil for a variable that no script mentions.
func (e *Env) named(prefix string, name []byte) (*variable, error) {
	e.scratch = append(append(e.scratch[:0], prefix...), name...)
	if !ValidName(e.scratch) {
		return nil, fmt.Errorf(`invalid variable name: "%s"`, e.scratch)
	}
	if slot, used := e.symbols.slots[string(e.scratch)]; used {
		return &e.variables[slot], nil
	}
	return nil, nil
}

// SetField assigns a copy of a field of a data set, which is nil for NULL.
func (e *Env) SetField(slot Slot, field []byte) {
	if v := &e.variables[slot]; field == nil {
		v.value, v.origin = Value{kind: null}, nullInRow
	} else {
		v.hold(field, fromRow)
	}
}

// IsSet reports whether a variable has a value, which may be NULL.
func (e *Env) IsSet(slot Slot) bool { return e.variables[slot].value.kind != undefined }

// IsNull reports whether a variable holds NULL, and not text that spells it.
func (e *Env) IsNull(slot Slot) bool {
	v := &e.variables[slot]
	return v.value.kind == null && v.origin < fromText
}

// AppendText appends a variable's text. If the variable is not set, it appends
// nothing and reports false.
func (e *Env) AppendText(dst []byte, slot Slot) ([]byte, bool) {
	switch v := &e.variables[slot]; {
	case v.origin >= nullInResult:
		return append(dst, v.text...), true
	case v.value.kind == undefined:
		return dst, false
	default:
		return v.value.appendText(dst), true
	}
}

// Text is like AppendText, but the result is only valid until the next call of
// a method of e.
func (e *Env) Text(slot Slot) (text []byte, set bool) {
	e.scratch, set = e.AppendText(e.scratch[:0], slot)
	return e.scratch, set
}

// Parameter is [Env.Text] for a :name that is sent as a parameter, and reports
// false for an SQL NULL. As in pgbench, a computed NULL is the word.
func (e *Env) Parameter(slot Slot) (text []byte, present bool) {
	e.scratch, present = e.AppendText(e.scratch[:0], slot)
	return e.scratch, present && e.variables[slot].origin != nullInRow
}

// AppendValue appends the text of an expression's result.
func (e *Env) AppendValue(dst []byte, v Value) []byte {
	if v.kind >= text {
		return append(dst, e.bytes(v)...)
	}
	return v.appendText(dst)
}

// Int returns an expression's result as int() would convert it. NULL is an error.
func (e *Env) Int(v Value) (int64, error) {
	if v = e.convert(v, (*Env).toInt); v.kind == failed {
		return 0, e.err
	}
	return v.int(), nil
}

// Double is [Env.Int] for a variable, and for double().
func (e *Env) Double(slot Slot) (float64, error) {
	v := e.variables[slot].value
	if e.arena = e.arena[:0]; v.kind < null {
		v = e.resolve(slot)
	}
	if v.kind == failed {
		return 0, e.err
	}
	if v = e.convert(v, (*Env).toDouble); v.kind == failed {
		return 0, e.err
	}
	return v.double(), nil
}

// fail records why evaluation stops and returns the value that says so.
func (e *Env) fail(format string, args ...any) Value {
	e.err = fmt.Errorf(format, args...)
	return Value{kind: failed}
}
