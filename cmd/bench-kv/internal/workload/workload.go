// Package workload loads Lua workloads and runs them against a store.
//
// A workload is a script that returns a table with a run function. One call of
// it is a unit. A unit calls verbs (kv.put, kv.get, ...), each of which is one
// latency sample and stands for one or more primitive operations. A Thread is
// one Lua state that runs one phase.
package workload

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/workloads"
)

// A Workload is a compiled script with what it says about itself.
type Workload struct {
	Name    string
	Path    string // "" if it is bundled, "-" if it came from standard input
	Source  string
	HasLoad bool
	// HasBackground means that it has a function to run beside run.
	HasBackground bool

	metricNames metricNames
	Batched     bool
	Sweep       Sweep
	// Modules are the other Lua files that its top level loads.
	Modules []string

	file       string // for messages
	chunk      *lua.Chunk
	output     io.Writer
	fieldsRead sync.Map // the names in ctx that any thread has read
}

// A Sweep is a workload's own axis of the grid. Its Param is "" if it has none.
type Sweep struct {
	Param  string
	Values []Value
	// SharesStore means that what load writes does not depend on the value.
	SharesStore bool
}

// A Value is a number, a string or a boolean for a field of ctx.
type Value struct{ lua glua.LValue }

// ParseValue takes text for a number or a boolean if it reads as one.
func ParseValue(text string) Value {
	if number, ok := lua.ParseNumber(text); ok {
		return Value{glua.LNumber(number)}
	} else if text == "true" || text == "false" {
		return Value{glua.LBool(text == "true")}
	}
	return Value{glua.LString(text)}
}

// Number returns n as a Value.
func Number(n int) Value { return Value{glua.LNumber(n)} }

func (v Value) String() string {
	if v.lua == nil {
		return ""
	}
	return v.lua.String()
}

// Open reads and compiles the workload in a file or, if there is no such file,
// the bundled one of that name. What the script prints goes to output.
func Open(name string, stdin io.Reader, output io.Writer) (*Workload, error) {
	w := &Workload{Path: name, file: name, output: output}
	if err := w.read(stdin); err != nil {
		return nil, err
	}
	var err error
	if w.chunk, err = lua.Compile(w.file, w.Source, "kv", "gen"); err != nil {
		return nil, err
	}
	if err := w.checkMetrics(); err != nil {
		return nil, err
	}
	thread, err := w.NewThread(nil, Params{})
	if err != nil {
		return nil, err
	}
	w.Modules = thread.state.LoadedFiles()
	if err := w.describe(thread.exports); err != nil {
		return nil, fmt.Errorf("%s: %w", w.file, err)
	}
	return w, nil
}

func (w *Workload) read(stdin io.Reader) (err error) {
	if w.Path == "-" {
		w.file = "stdin"
		w.Source, err = lua.ReadSource(stdin)
		return err
	}
	info, err := os.Stat(w.Path)
	if source, ok := workloads.Source(w.Path); ok && (err != nil || info.IsDir()) {
		w.Path, w.file, w.Source = "", w.Path+".lua", source
		return nil
	} else if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("workload %q is neither a file nor one of the bundled ones: %s", w.Path, strings.Join(workloads.Names(), ", "))
	}
	file, err := os.Open(w.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if w.Source, err = lua.ReadSource(file); err != nil {
		return fmt.Errorf("workload %s: %w", w.Path, err)
	}
	return nil
}

// File returns a name under which the source keeps the workload's name.
func (w *Workload) File() string { return filepath.Base(w.file) }

// SelfContained reports whether a copy of Source is all that the workload needs.
func (w *Workload) SelfContained() bool { return w.chunk.SelfContained }

func (w *Workload) describe(exports *glua.LTable) error {
	if exports.RawGetString("run").Type() != glua.LTFunction {
		return errors.New("the table that the workload returns needs a function called run")
	}
	load := exports.RawGetString("load")
	if w.HasLoad = load != glua.LNil; w.HasLoad && load.Type() != glua.LTFunction {
		return fmt.Errorf("load must be a function, not a %s", load.Type())
	}
	if w.Name = glua.LVAsString(exports.RawGetString("name")); w.Name == "" {
		w.Name = strings.TrimSuffix(w.File(), ".lua")
	}
	w.HasBackground = exports.RawGetString("background").Type() == glua.LTFunction
	w.Batched = glua.LVAsBool(exports.RawGetString("batched"))
	if sweep := exports.RawGetString("sweep"); glua.LVAsBool(sweep) {
		return w.Sweep.parse(sweep)
	}
	return nil
}

func (s *Sweep) parse(value glua.LValue) error {
	malformed := errors.New(`sweep must look like {param = "valuebytes", values = {256, 4096}}`)
	table, ok := value.(*glua.LTable)
	if !ok {
		return malformed
	}
	s.Param = glua.LVAsString(table.RawGetString("param"))
	s.SharesStore = table.RawGetString("seed_per_value") == glua.LFalse
	values, ok := table.RawGetString("values").(*glua.LTable)
	if !ok || s.Param == "" || values.Len() == 0 {
		return malformed
	}
	if slices.Contains([]string{"workload", "engine", "threads", "repeat", "rate", "trial", "thread", "iter", "ops", "seed"}, s.Param) {
		return fmt.Errorf("a sweep's param cannot be %q, which bench-kv uses itself", s.Param)
	}
	for i := range values.Len() {
		value := values.RawGetInt(i + 1)
		if !glua.LVCanConvToString(value) && value.Type() != glua.LTBool {
			return fmt.Errorf("value %d of the sweep is a %s, not a number, a string or a boolean", i+1, value.Type())
		}
		s.Values = append(s.Values, Value{value})
	}
	return nil
}
