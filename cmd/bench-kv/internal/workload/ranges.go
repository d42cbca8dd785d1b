package workload

import (
	"bytes"
	"errors"
	"math"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// rowLimit reads the optional limit of a range.
func rowLimit(L *glua.LState, n int) int {
	if L.Get(n) == glua.LNil {
		return math.MaxInt
	}
	if limit := checkSize(L, n); limit > 0 {
		return limit
	}
	return math.MaxInt
}

// visitRange reads rows in the direction of a verb, Range or RRange.
func (v *verbs) visitRange(verb Verb, lo, hi []byte, visit func(key, value []byte) bool) error {
	if bytes.Compare(lo, hi) >= 0 {
		return nil
	}
	if verb == RRange {
		return v.store.ReverseRange(lo, hi, visit)
	}
	return v.store.Range(lo, hi, visit)
}

func (v *verbs) fetchRows(L *glua.LState, verb Verb) int {
	lo, hi := lua.CheckBytes(L, 1), lua.CheckBytes(L, 2)
	v.fetched.limit = rowLimit(L, 3)
	v.measure(L, &load.StepSample{Step: int(verb), Ops: 1}, func() error {
		v.fetched.reset()
		return v.visitRange(verb, lo, hi, v.fetched.addRow)
	})
	v.usage.Read += int64(len(v.fetched.data))
	return 0
}

// rows is kv.range or kv.rrange.
func (v *verbs) rows(L *glua.LState, verb Verb) int {
	v.fetchRows(L, verb)
	data, ends := v.fetched.data, v.fetched.ends
	rows := L.CreateTable(len(ends)/2, 0)
	for start := 0; len(ends) > 0; start, ends = ends[1], ends[2:] {
		row := L.CreateTable(0, 2)
		row.RawSetString("key", v.state.Bytes(data[start:ends[0]]))
		row.RawSetString("val", v.state.Bytes(data[ends[0]:ends[1]]))
		rows.Append(row)
	}
	L.Push(rows)
	return 1
}

// callBack gives a row to a scan's callback, and reports whether that wants no
// more. The time of all such calls is estimated from a few, because timing each
// would slow the scan down.
func (v *verbs) callBack(L *glua.LState, callback *glua.LFunction, key, value []byte) bool {
	const oneIn = 61 // a prime, so as not to fall in step with the length of the scans
	if v.callbacks++; v.callbacks%oneIn == 0 && v.scans == 1 && !v.dryRun {
		start := v.worker.Now()
		defer func() { v.usage.InCallbacks += oneIn * (v.worker.Now() - start) }()
	}
	L.Push(callback)
	L.Push(v.state.Bytes(key))
	L.Push(v.state.Bytes(value))
	L.Call(2, 1)
	stop := glua.LVAsBool(L.Get(-1))
	L.Pop(1)
	return stop
}

// scan is kv.scan or kv.rscan.
func (v *verbs) scan(L *glua.LState, verb Verb) int {
	lo, hi, callback, limit := lua.CheckBytes(L, 1), lua.CheckBytes(L, 2), L.CheckFunction(3), rowLimit(L, 4)
	visited := 0
	visit := func(key, value []byte) bool {
		visited++
		v.usage.Read += int64(len(key) + len(value))
		return !v.callBack(L, callback, key, value) && visited < limit
	}
	v.scans++
	defer func() { v.scans-- }() // also when the script catches an error of the callback
	v.measure(L, &load.StepSample{Step: int(verb), Ops: 1}, func() error {
		// A suspended scan would hold the engine's iterator, with its clock running.
		var err error
		v.state.WithoutYield(func() { err = v.visitRange(verb, lo, hi, visit) })
		if err != nil && visited > 0 {
			return errors.New(err.Error()) // no longer transient: a retry would show rows twice
		}
		return err
	})
	L.Push(v.state.Integer(visited))
	return 1
}
