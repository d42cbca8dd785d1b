package lua

import (
	"errors"
	"io"
	"regexp"

	glua "github.com/yuin/gopher-lua"
)

// A State is one Lua interpreter, for one goroutine at a time.
type State struct {
	L *glua.LState
	// Random is the generator behind math.random.
	Random Random
	boxes

	output     io.Writer
	intrinsics *glua.LTable
	scratch    []byte
	fatal      error
	templates  templates
	patterns   map[patternKey]*pattern

	plainStandIn *glua.LTable // for a sparse table without a metatable
	lazy         *glua.LTable // see BeforeRawUse
	fillLazy     func()

	loadedFiles []string

	coroutines
	spareStacks []*glua.LState
	relay       *glua.LFunction
}

// Functions are Go functions by the names that scripts call them by.
type Functions = map[string]glua.LGFunction

// The limits of each stack.
const (
	callDepth  = 1000
	stackSlots = 1 << 20
)

// NewState returns a state whose scripts print to output, and look in dir for
// the modules that they require.
func NewState(output io.Writer, dir string) *State {
	L := glua.NewState(glua.Options{
		SkipOpenLibs: true, CallStackSize: callDepth,
		RegistrySize: 1 << 10, RegistryGrowStep: 1 << 14, RegistryMaxSize: stackSlots,
	})
	// Further stacks may be many, and so start small.
	L.Options.MinimizeStackMemory, L.Options.RegistrySize = true, 1<<7
	for _, open := range []glua.LGFunction{
		glua.OpenPackage, glua.OpenBase, glua.OpenTable, glua.OpenIo, glua.OpenOs,
		glua.OpenString, glua.OpenMath, glua.OpenDebug,
	} {
		L.Push(L.NewFunction(open))
		L.Call(0, 0)
	}
	s := &State{L: L, output: output, intrinsics: L.NewTable(), patterns: map[patternKey]*pattern{}}
	s.Random.Seed(0, 0)
	s.openBase()
	s.openSparse()
	s.openRaw()
	s.openCoroutine()
	s.openLoaders(dir)
	s.openSystem()
	s.openString()
	s.openTable()
	s.openMath()
	s.Library("bit32", bit32Functions())
	s.Library("utf8", utf8Functions()).RawSetString("charpattern", glua.LString("[\x00-\x7F\xC2-\xFD][\x80-\xBF]*"))
	return s
}

// Library adds functions to a global table, which it creates if need be.
func (s *State) Library(name string, functions Functions) *glua.LTable {
	return s.L.SetFuncs(s.L.RegisterModule(name, nil).(*glua.LTable), functions)
}

// WithoutResult provides a variant of a library function, such as "kv.range",
// for calls whose result the script does not use.
func (s *State) WithoutResult(function string, variant glua.LGFunction) {
	s.intrinsics.RawSetString(resultUnused(function), s.L.NewFunction(variant))
}

// Run runs a chunk and returns its first result.
func (s *State) Run(chunk *Chunk) (result glua.LValue, err error) {
	err = s.Protect(func() {
		s.L.Push(s.L.NewFunctionFromProto(chunk.proto))
		s.L.Call(0, 1)
		result = s.L.Get(-1)
	})
	return result, err
}

// Protect runs body, which may call Lua functions, and returns the error that
// ended it, with file and line.
func (s *State) Protect(body func()) (err error) {
	defer func() {
		// With its stack full, gopher-lua's PCall fails to call the handler.
		if cause := recover(); cause != nil {
			failure, ok := cause.(*glua.ApiError)
			if !ok {
				panic(cause)
			}
			err = errors.New(failure.Object.String())
		}
	}()
	s.L.Push(s.L.NewFunction(func(*glua.LState) int {
		body()
		return 0
	}))
	err = s.L.PCall(0, 0, s.L.NewFunction(locateError))
	if s.fatal != nil {
		return s.fatal
	}
	if failure, ok := errors.AsType[*glua.ApiError](err); ok {
		return errors.New(failure.Object.String())
	}
	return err
}

var hasLocation = regexp.MustCompile(`:\d+: `)

func locateError(L *glua.LState) int {
	message := L.ToStringMeta(L.Get(1)).String()
	if !hasLocation.MatchString(message) {
		message = Where(L) + message
	}
	L.Push(glua.LString(message))
	return 1
}

// Where returns "file:line: " for the innermost Lua function that is running.
func Where(L *glua.LState) string {
	const deepest = 10 // there are never so many Go functions in a row
	for ; L != nil; L = L.Parent {
		for level := range deepest {
			if where := L.Where(level) + " "; hasLocation.MatchString(where) {
				return where
			}
		}
	}
	return ""
}

// Abort raises an error that pcall does not catch, and that Protect returns.
// L is the state or the coroutine that is running.
func (s *State) Abort(L *glua.LState, err error) {
	if s.fatal == nil {
		s.fatal = err
	}
	s.CheckAborted(L)
}

// CheckAborted raises the error of an earlier Abort again.
func (s *State) CheckAborted(L *glua.LState) {
	if s.fatal != nil {
		L.RaiseError("%s", s.fatal)
	}
}

// takeScratch returns the empty buffer, for a function that may call back into
// Lua, and with that itself, before it puts the buffer back.
func (s *State) takeScratch() (text []byte) {
	text, s.scratch = s.scratch[:0], nil
	return text
}

// results pushes what a Go function returns to Lua.
func results(L *glua.LState, values ...glua.LValue) int {
	for _, value := range values {
		L.Push(value)
	}
	return len(values)
}
