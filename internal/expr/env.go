package expr

import (
	"fmt"
	"io"

	"github.com/benchpipe/benchpipe/internal/random"
)

// Slot stands for a variable's name at run time.
type Slot int32

// Symbols maps variable names to slots. All scripts of a run share one table,
// which must be complete before the first [NewEnv]. The zero value is empty.
type Symbols struct {
	slots map[string]Slot
	names []string
}

// Slot returns the slot of a name, adding it if it is new.
func (s *Symbols) Slot(name string) Slot {
	slot, known := s.slots[name]
	if !known {
		if s.slots == nil {
			s.slots = map[string]Slot{}
		}
		slot = Slot(len(s.names))
		s.slots[name] = slot
		s.names = append(s.names, name)
	}
	return slot
}

// IsNameByte reports whether c may be part of a variable's name.
func IsNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c >= 0x80 || IsDigit(c)
}

// ValidName reports whether a variable may have this name.
func ValidName[T string | []byte](name T) bool {
	return len(name) > 0 && !IsDigit(name[0]) && Span(name, 0, IsNameByte) == len(name)
}

// Env is the state of one client that scripts can see.
type Env struct {
	// Random serves all of the client's random functions.
	Random random.Source
	// Script is the number of the running script, which debug() prints.
	Script int

	variables []variable
	symbols   *Symbols
	debug     io.Writer
	err       error
	scratch   []byte
}

type variable struct {
	value    Value
	verbatim bool   // set from text, which is substituted as it was given
	text     []byte // its storage is reused
}

// NewEnv returns an environment with no variable set. Each call of debug()
// writes one whole line to the writer.
func NewEnv(symbols *Symbols, source random.Source, debug io.Writer) *Env {
	return &Env{Random: source, variables: make([]variable, len(symbols.names)), symbols: symbols, debug: debug}
}

// Set assigns the result of an expression.
func (e *Env) Set(slot Slot, value Value) {
	v := &e.variables[slot]
	v.value, v.verbatim = value, false
}

// SetInt assigns an integer by name. A name that no script mentions can never
// be read, so it is dropped.
func (e *Env) SetInt(name string, i int64) {
	if slot, used := e.symbols.slots[name]; used {
		e.Set(slot, intValue(i))
	}
}

// SetText assigns a copy of text to the variable named prefix+name, as -D and
// \gset do. It fails only if that is not a valid name.
func (e *Env) SetText(prefix string, name, text []byte) error {
	e.scratch = append(append(e.scratch[:0], prefix...), name...)
	if !ValidName(e.scratch) {
		return fmt.Errorf(`invalid variable name: "%s"`, e.scratch)
	}
	if slot, used := e.symbols.slots[string(e.scratch)]; used {
		v := &e.variables[slot]
		v.value, v.verbatim, v.text = Value{kind: untyped}, true, append(v.text[:0], text...)
	}
	return nil
}

// AppendText appends a variable's text. If the variable is not set, it appends
// nothing and reports false.
func (e *Env) AppendText(dst []byte, slot Slot) ([]byte, bool) {
	switch v := &e.variables[slot]; {
	case v.verbatim:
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

// resolve reads a variable that has no type yet.
func (e *Env) resolve(slot Slot) Value {
	v, name := &e.variables[slot], e.symbols.names[slot]
	if v.value.kind == undefined {
		return e.fail(`undefined variable "%s"`, name)
	}
	value, err := typeText(name, v.text)
	if err != nil {
		return e.fail("%w", err)
	}
	v.value = value
	return value
}

// fail records why evaluation stops and returns the value that says so.
func (e *Env) fail(format string, args ...any) Value {
	e.err = fmt.Errorf(format, args...)
	return Value{kind: failed}
}
