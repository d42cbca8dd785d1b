// Package lua runs scripts that were written for Lua 5.4 on gopher-lua, which
// is a Lua 5.1 with faults of its own. Wherever it can, it gives the result
// that Lua 5.4 gives; where it cannot, an error that says what to write.
//
// It works in three layers: the source is translated to the older syntax, the
// syntax tree is rewritten around faults and slow paths of the virtual machine,
// and much of the standard library is replaced.
//
// An intrinsic is a Go function that only rewritten code calls.
package lua

import (
	"errors"
	"fmt"
	"io"
	"strings"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/benchpipe/benchpipe/pkg/text"
)

const maxSourceMiB = 16

// A Chunk is a compiled script. Any number of states may run it at once.
type Chunk struct {
	proto *glua.FunctionProto
	// SelfContained means that the script cannot reach other code.
	SelfContained bool
}

// ReadSource reads a script, without any byte-order mark.
func ReadSource(r io.Reader) (string, error) {
	source, err := text.ReadAll(r, maxSourceMiB)
	if errors.Is(err, text.ErrTooLarge) {
		return "", fmt.Errorf("larger than %d MiB, which is the limit for a Lua file", maxSourceMiB)
	}
	return source, err
}

// Compile compiles a script that will be the first to run in its state. The
// name appears in errors. Libraries are global tables, besides the standard
// ones, whose fields may be looked up once instead of at every use.
func Compile(name, source string, libraries ...string) (*Chunk, error) {
	return compile(name, source, append([]string{"math", "string", "table", "bit32"}, libraries...))
}

func compile(name, source string, libraries []string) (*Chunk, error) {
	chunk, err := build(name, source, libraries)
	if failure, ok := errors.AsType[*parse.Error](err); ok {
		err = &sourceError{failure.Pos.Line, fmt.Sprintf("%s near '%s'", strings.ToLower(failure.Message), failure.Token)}
		if failure.Pos.Line == parse.EOF {
			err = &sourceError{strings.Count(strings.TrimSpace(source), "\n") + 1, failure.Message + " at the end of the file"}
		}
	} else if failure, ok := errors.AsType[*glua.CompileError](err); ok {
		err = &sourceError{failure.Line, failure.Message}
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return chunk, nil
}

func build(name, source string, libraries []string) (*Chunk, error) {
	translated, err := translate(source)
	if err != nil {
		return nil, err
	}
	statements, err := parse.Parse(strings.NewReader(translated), name)
	if err != nil {
		return nil, err
	}
	usage := survey(statements)
	if statements, err = rewrite(statements, usage.constant(libraries)); err != nil {
		return nil, err
	}
	proto, err := glua.Compile(statements, name)
	return &Chunk{proto: proto, SelfContained: !usage.reachesOut()}, err
}

// A sourceError is a fault on a line of the script.
type sourceError struct {
	line    int
	message string
}

func (e *sourceError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.message) }
