package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
)

// newContext makes ctx. Its __index computes iter, since storing that for every
// unit would take a tenth of the harness's time, and puts each of the user's
// own fields in place when it is first read, which tells Unread.
func (t *Thread) newContext(w *Workload) *glua.LTable {
	L := t.state.L
	ctx, unread := L.NewTable(), map[string]Value{}
	ctx.RawSetString("seed", glua.LNumber(t.params.Seed))
	ctx.RawSetString("pass", glua.LNumber(t.params.Pass))
	ctx.RawSetString("thread", glua.LNumber(t.params.Thread))
	ctx.RawSetString("threads", glua.LNumber(t.params.Threads))
	for name, value := range t.params.Fields {
		if slices.Contains([]string{"users", "items", "ops", "batch", "seed", "pass"}, name) {
			ctx.RawSetString(name, value.lua)
			w.fieldsRead.Store(name, true)
		} else {
			unread[name] = value
		}
	}
	// Without a metatable, a field that is absent is much quicker to read.
	mayReadIter := !w.SelfContained() || strings.Contains(w.Source, "iter")
	reveal := func(name string) {
		if ctx.RawGetString(name) == glua.LNil {
			ctx.RawSetString(name, unread[name].lua)
		}
		w.fieldsRead.Store(name, true)
		delete(unread, name)
	}
	if mayReadIter || len(unread) > 0 {
		ctx.Metatable = L.SetFuncs(L.NewTable(), lua.Functions{"__index": func(L *glua.LState) int {
			name, _ := L.Get(2).(glua.LString)
			if name == "iter" {
				L.Push(t.state.Integer(t.iter))
				return 1
			} else if _, defined := unread[string(name)]; defined {
				reveal(string(name))
			}
			L.Push(ctx.RawGetString(string(name)))
			return 1
		}})
	}
	t.state.BeforeRawUse(ctx, func() {
		for _, name := range slices.Sorted(maps.Keys(unread)) {
			reveal(name)
		}
	})
	return ctx
}

// Unread returns a warning for each -D that no thread of the workloads has read.
func Unread(defines map[string]string, workloads []*Workload) (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		if !slices.ContainsFunc(workloads, func(w *Workload) bool { _, read := w.fieldsRead.Load(name); return read }) {
			warnings = append(warnings, fmt.Sprintf("-D %s had no effect, since no workload read ctx.%[1]s", name))
		}
	}
	return warnings
}
