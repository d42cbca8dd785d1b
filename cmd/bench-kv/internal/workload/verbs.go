package workload

import (
	"sync/atomic"
	"time"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// verbs is the kv table of one thread.
type verbs struct {
	state  *lua.State
	store  engine.Store
	worker *load.Worker // nil at the script's top level, and in a dry run
	dryRun bool
	halted *atomic.Bool
	// loadingAs is the model for each verb's transaction, during a load.
	loadingAs *load.Transaction

	ops, retries int64 // of the unit in progress
	usage        Usage
	scans        int // that are in progress
	callbacks    int // of scans, so far

	admit                  func(size int64) error // as in Params
	admitEvery, unadmitted int64
	stalled                func(length time.Duration) // as in Params

	// Reused from call to call. None of the verbs that use them calls back into Lua.
	fetched fetched
	keys    [][]byte
	pairs   []engine.Pair
}

// fetched holds copies of what the engine returned, so that making Lua values
// of them can wait until the clock has been read.
type fetched struct {
	data  []byte
	ends  []int // of each item in data; -1 for an absent value
	limit int   // of rows
	// addRow is bound once, because a method value allocates.
	addRow func(key, value []byte) bool
}

func (f *fetched) reset() { f.data, f.ends = f.data[:0], f.ends[:0] }

func (f *fetched) add(key, value []byte) bool {
	f.data = append(append(f.data, key...), value...)
	f.ends = append(f.ends, len(f.data)-len(value), len(f.data))
	return len(f.ends)/2 < f.limit
}

func (v *verbs) open(state *lua.State, store engine.Store) {
	v.state, v.store, v.fetched.addRow = state, store, v.fetched.add
	state.Library("kv", lua.Functions{
		"put":    v.put,
		"get":    v.get,
		"del":    v.del,
		"range":  func(L *glua.LState) int { return v.rows(L, Range) },
		"rrange": func(L *glua.LState) int { return v.rows(L, RRange) },
		"scan":   func(L *glua.LState) int { return v.scan(L, Range) },
		"rscan":  func(L *glua.LState) int { return v.scan(L, RRange) },
		"mget":   v.mget,
		"mput":   v.mput,
		"mdel":   v.mdel,
	})
	// The engine does the same work, but Lua tables that nobody looks at would
	// cost several times as much as the read.
	state.WithoutResult("kv.get", v.fetchValue)
	state.WithoutResult("kv.range", func(L *glua.LState) int { return v.fetchRows(L, Range) })
	state.WithoutResult("kv.rrange", func(L *glua.LState) int { return v.fetchRows(L, RRange) })
	state.WithoutResult("kv.mget", v.fetchValues)
}

func (v *verbs) put(L *glua.LState) int {
	key, value := lua.CheckBytes(L, 1), lua.CheckBytes(L, 2)
	v.write(L, Put, 1, len(key)+len(value), func() error { return v.store.Put(key, value) })
	return 0
}

func (v *verbs) del(L *glua.LState) int {
	key, existed := lua.CheckBytes(L, 1), false
	v.write(L, Del, 1, len(key), func() (err error) {
		existed, err = v.store.Delete(key)
		return err
	})
	L.Push(glua.LBool(existed))
	return 1
}

func (v *verbs) mput(L *glua.LState) int {
	rows, size := L.CheckTable(1), 0
	v.pairs = v.pairs[:0]
	for i := range rows.Len() {
		pair, ok := toPair(rows.RawGetInt(i + 1))
		if !ok {
			L.RaiseError("item %d given to kv.mput is not a table with the strings key and val", i+1)
		}
		v.pairs, size = append(v.pairs, pair), size+len(pair.Key)+len(pair.Value)
	}
	v.write(L, MPut, len(v.pairs), size, func() error { return engine.PutAll(v.store, v.pairs) })
	return 0
}

func toPair(item glua.LValue) (engine.Pair, bool) {
	row, ok := item.(*glua.LTable)
	if !ok {
		return engine.Pair{}, false
	}
	key, hasKey := lua.ToBytes(row.RawGetString("key"))
	value, hasValue := lua.ToBytes(row.RawGetString("val"))
	return engine.Pair{Key: key, Value: value}, hasKey && hasValue
}

func (v *verbs) mdel(L *glua.LState) int {
	size, count := v.takeKeys(L), 0
	v.write(L, MDel, len(v.keys), size, func() (err error) {
		count, err = engine.DeleteAll(v.store, v.keys)
		return err
	})
	L.Push(v.state.Integer(count))
	return 1
}

// takeKeys fills v.keys from the first argument and returns their total size.
func (v *verbs) takeKeys(L *glua.LState) (size int) {
	list := L.CheckTable(1)
	v.keys = v.keys[:0]
	for i := range list.Len() {
		key, ok := lua.ToBytes(list.RawGetInt(i + 1))
		if !ok {
			L.RaiseError("key %d is a %s, not a string", i+1, list.RawGetInt(i+1).Type())
		}
		v.keys, size = append(v.keys, key), size+len(key)
	}
	return size
}

func (v *verbs) fetchValue(L *glua.LState) int {
	v.lookUp(L, Get, lua.CheckBytes(L, 1))
	return 0
}

func (v *verbs) get(L *glua.LState) int {
	if v.fetchValue(L); v.fetched.ends[0] < 0 {
		L.Push(glua.LNil)
	} else {
		L.Push(v.state.Bytes(v.fetched.data))
	}
	return 1
}

func (v *verbs) fetchValues(L *glua.LState) int {
	v.takeKeys(L)
	v.lookUp(L, MGet, v.keys...)
	return 0
}

func (v *verbs) mget(L *glua.LState) int {
	v.fetchValues(L)
	values, start := L.CreateTable(len(v.fetched.ends), 0), 0
	for i, end := range v.fetched.ends {
		if end >= 0 {
			values.RawSetInt(i+1, v.state.Bytes(v.fetched.data[start:end]))
			start = end
		}
	}
	L.Push(values)
	return 1
}

func (v *verbs) lookUp(L *glua.LState, verb Verb, keys ...[]byte) {
	f := &v.fetched
	sample := load.StepSample{Step: int(verb), Ops: int64(len(keys))}
	v.measure(L, &sample, func() error {
		f.reset()
		var misses int64
		for _, key := range keys {
			data, found, err := v.store.Get(key, f.data)
			if err != nil {
				return err
			}
			v.usage.Read += int64(len(key))
			if found {
				v.usage.Read += int64(len(data) - len(f.data))
				f.data, f.ends = data, append(f.ends, len(data))
			} else {
				f.ends, misses = append(f.ends, -1), misses+1
			}
		}
		sample.Hits, sample.Misses = sample.Ops-misses, misses
		return nil
	})
}
