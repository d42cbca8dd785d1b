package lua

import (
	"io"
	"reflect"
	"runtime"
	"testing"

	glua "github.com/yuin/gopher-lua"
)

func TestTablePartsMirrorGopherLua(t *testing.T) {
	ours, theirs := reflect.TypeFor[tableParts](), reflect.TypeFor[glua.LTable]()
	if ours.Size() != theirs.Size() {
		t.Fatalf("a table has %d bytes, not %d", theirs.Size(), ours.Size())
	}
	for field := range ours.Fields() {
		if other, _ := theirs.FieldByName(field.Name); other.Type != field.Type || other.Offset != field.Offset {
			t.Errorf("%s is a %v at %d, not a %v at %d", field.Name, other.Type, other.Offset, field.Type, field.Offset)
		}
	}
}

func liveHeap() int {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return int(memory.HeapAlloc)
}

func TestTablesCostWhatTheyHold(t *testing.T) {
	const limit = 256 << 10
	for _, source := range []string{
		"for _ = 1, 100 do t[math.random(50000000)] = true end",
		"t[5000000] = nil",
		"t.a, t[5000000] = 1, 2",
		"t = {[5000000] = true}",
		"rawset(t, 5000000, true)",
		"setmetatable({}, {__newindex = t})[5000000] = true",
		"table.move({1}, 1, 1, 5000000, t)",
		"load('t[5000000] = true')()",
		"for i = 1, 100 do t[i] = {[50000] = true} end",
		"for i = 1, 100000 do t[i] = true t[i - 10] = nil end",
		"for i = 1, 20000 do t['k' .. i] = true t['k' .. i - 10] = nil end",
	} {
		chunk, err := Compile("test.lua", "t = {} "+source)
		if err != nil {
			t.Fatal(err)
		}
		state := NewState(io.Discard, "")
		before := liveHeap()
		if _, err := state.Run(chunk); err != nil {
			t.Fatal(err)
		}
		if grown := liveHeap() - before; grown > limit {
			t.Errorf("%s takes %d bytes", source, grown)
		}
		runtime.KeepAlive(state)
	}
}

func TestUnfinishedCoroutinesAreFreed(t *testing.T) {
	var state *State
	before := runtime.NumGoroutine()
	printed, err := run("", `
		local function count() for i = 1, 10 do pcall(coroutine.yield, i) end end
		local kept = coroutine.wrap(count)
		kept()
		for _ = 1, 5000 do coroutine.wrap(count)() end
		print(kept())`, func(s *State) { state = s })
	if left := runtime.NumGoroutine() - before; printed != "2\n" || err != nil || left > 1100 {
		t.Errorf("printed %q, %v, and left %d goroutines", printed, err, left)
	}
	if state.Close(); runtime.NumGoroutine() > before {
		t.Errorf("%d goroutines outlive the state", runtime.NumGoroutine()-before)
	}
}
