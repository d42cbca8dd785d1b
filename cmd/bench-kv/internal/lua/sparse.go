package lua

import (
	"slices"
	"unsafe"

	glua "github.com/yuin/gopher-lua"
)

// gopher-lua keeps every positive integer key in a table's array, padded with
// nil, so t[50000000] = true takes gigabytes. It also remembers every other key
// that a table ever had. So rewritten code assigns through State.set, which puts
// a key that is far from the array in the hash part, and makes the table sparse:
// it gets a stand-in for its metatable, whose __index looks there. Reading any
// other table, and #, remain single instructions of the virtual machine.
//
// Two things always hold: no key up to denseKeys is in the hash part, and
// neither is the one that follows the array, whose length is thus a border.
const denseKeys = 64

// tableParts is the layout of glua.LTable.
type tableParts struct {
	Metatable glua.LValue
	array     []glua.LValue
	dict      map[glua.LValue]glua.LValue
	strdict   map[string]glua.LValue
	keys      []glua.LValue       // of both maps, in the order of traversal, also deleted ones
	k2i       map[glua.LValue]int // a key's place in keys
}

func partsOf(table *glua.LTable) *tableParts { return (*tableParts)(unsafe.Pointer(table)) }

// arrayIndex returns a key that the virtual machine seeks in the array, or else 0.
func arrayIndex(key glua.LValue) int {
	if number, ok := key.(glua.LNumber); ok && number >= 1 && number < glua.LNumber(glua.MaxArrayIndex) && isInteger(float64(number)) {
		return int(number)
	}
	return 0
}

func rawGet(table *glua.LTable, key glua.LValue) glua.LValue {
	if arrayIndex(key) > len(partsOf(table).array) {
		return table.RawGetH(key)
	}
	return table.RawGet(key)
}

// set is object[key] = value.
func (s *State) set(L *glua.LState, object, key, value glua.LValue) {
	for range glua.MaxTableGetLoop {
		table, isTable := object.(*glua.LTable)
		if !isTable {
			L.SetTable(object, key, value)
			return
		}
		handler := glua.LNil
		if table.Metatable != glua.LNil && rawGet(table, key) == glua.LNil {
			handler = L.GetMetaField(table, "__newindex")
		}
		if handler == glua.LNil {
			s.rawSet(L, table, key, value)
			return
		} else if handler.Type() == glua.LTFunction {
			call(L, handler, table, key, value)
			return
		}
		object = handler
	}
	L.RaiseError("'__newindex' chain too long; possible loop")
}

func (s *State) rawSet(L *glua.LState, table *glua.LTable, key, value glua.LValue) {
	p := partsOf(table)
	switch index := arrayIndex(key); {
	case index == 0:
		p.forgetDeleted(key, value)
		L.RawSet(table, key, value)
	case index <= len(p.array):
		p.array[index-1] = value
		for last := len(p.array) - 1; last >= 0 && p.array[last] == glua.LNil; last-- {
			p.array = p.array[:last] // or # would pass over them every time
		}
	case value == glua.LNil || p.dict[key] != nil:
		table.RawSetH(key, value)
	case index > max(len(p.array)+1, denseKeys):
		p.forgetDeleted(key, value)
		table.RawSetH(key, value)
		s.makeSparse(table)
	default:
		p.extend(index, value)
		if len(p.array) == cap(p.array) && thinOut(table) {
			s.makeSparse(table)
		}
	}
}

// extend lengthens the array to an index, and on over the keys that follow it
// in the hash part.
func (p *tableParts) extend(index int, value glua.LValue) {
	for len(p.array) < index-1 {
		p.array = append(p.array, glua.LNil)
	}
	for value != nil {
		if p.array = append(p.array, value); p.dict == nil {
			return
		}
		key := glua.LNumber(len(p.array))
		if place, listed := p.k2i[key]; listed {
			p.keys[place] = glua.LNil
			delete(p.k2i, key)
			delete(p.dict, key)
		}
		value = p.dict[key+1]
	}
}

// thinOut moves the items of a long array that is mostly holes, as that of a
// queue becomes, to the hash part, and reports whether it did.
func thinOut(table *glua.LTable) bool {
	const shortest, leastFill = 1024, 8
	p, items := partsOf(table), 0
	if len(p.array) < shortest || p.array[len(p.array)/2] != glua.LNil {
		return false
	}
	for _, value := range p.array {
		if value != glua.LNil {
			items++
		}
	}
	if items*leastFill > len(p.array) {
		p.array = slices.Grow(p.array, 1) // so as not to count again at this length
		return false
	}
	kept := denseKeys + slices.Index(p.array[denseKeys:], glua.LNil)
	for i, value := range p.array[kept:] {
		if value != glua.LNil {
			table.RawSetH(glua.LNumber(kept+i+1), value)
		}
	}
	p.array = slices.Clone(p.array[:kept])
	return true
}

// forgetDeleted drops the deleted keys once they are the greater part. It does
// so only for a new key, which no traversal may add.
func (p *tableParts) forgetDeleted(key, value glua.LValue) {
	const slack = 32
	held := len(p.dict) + len(p.strdict)
	if len(p.keys) < 2*held+slack || value == glua.LNil {
		return
	}
	table := (*glua.LTable)(unsafe.Pointer(p))
	if table.RawGetH(key) != glua.LNil {
		return
	}
	p.keys = slices.Clone(slices.DeleteFunc(p.keys, func(key glua.LValue) bool { return table.RawGetH(key) == glua.LNil }))
	p.k2i = make(map[glua.LValue]int, held)
	for place, key := range p.keys {
		p.k2i[key] = place
	}
}

// nextEntry is next. gopher-lua's does not expect integers in the hash part.
func nextEntry(table *glua.LTable, key glua.LValue) (nextKey, value glua.LValue) {
	p, from := partsOf(table), 0
	if index := arrayIndex(key); key == glua.LNil || index > 0 && index <= len(p.array) {
		for ; index < len(p.array); index++ {
			if p.array[index] != glua.LNil {
				return glua.LNumber(index + 1), p.array[index]
			}
		}
	} else if place, listed := p.k2i[key]; listed { // else it was at the array's end, and deleted
		from = place + 1
	}
	for _, key := range p.keys[from:] {
		if value := table.RawGetH(key); value != glua.LNil {
			return key, value
		}
	}
	return glua.LNil, glua.LNil
}

// isSparse reports whether a table's metatable is a stand-in. That has the
// fields of the script's own, which is its metatable in turn.
func (s *State) isSparse(table *glua.LTable) bool {
	standIn, ok := table.Metatable.(*glua.LTable)
	return ok && (standIn == s.plainStandIn || standIn.RawGetString("__index") == s.plainStandIn.RawGetString("__index"))
}

func (s *State) makeSparse(table *glua.LTable) {
	if own, ok := table.Metatable.(*glua.LTable); !ok {
		table.Metatable = s.plainStandIn
	} else if !s.isSparse(table) {
		standIn := s.L.CreateTable(0, 1)
		own.ForEach(standIn.RawSetH)
		s.plainStandIn.ForEach(standIn.RawSetH)
		standIn.Metatable, table.Metatable = own, standIn
	}
}

// indexSparse is the __index of a stand-in.
func indexSparse(L *glua.LState) int {
	table, key := L.CheckTable(1), L.Get(2)
	if value := table.RawGetH(key); value != glua.LNil {
		return results(L, value)
	}
	switch handler := L.GetMetaField(table.Metatable, "__index"); handler.Type() {
	case glua.LTNil:
		return results(L, glua.LNil)
	case glua.LTFunction:
		return results(L, call(L, handler, table, key))
	default:
		return results(L, L.GetTable(handler, key))
	}
}

// A distantKey stands for a large integer key in a table constructor.
type distantKey struct{ key glua.LValue }

func (s *State) openSparse() {
	s.plainStandIn = s.L.SetFuncs(s.L.NewTable(), Functions{"__index": indexSparse})
	s.L.SetFuncs(s.intrinsics, Functions{
		setIntrinsic: func(L *glua.LState) int {
			s.set(L, L.Get(1), L.Get(2), L.Get(3))
			return 0
		},
		keyIntrinsic: func(L *glua.LState) int {
			if key := L.Get(1); arrayIndex(key) >= denseKeys {
				return results(L, &glua.LUserData{Value: distantKey{key}})
			}
			return results(L, L.Get(1))
		},
		tableIntrinsic: s.placeDistantKeys,
	})
}

func (s *State) placeDistantKeys(L *glua.LState) int {
	table := L.CheckTable(1)
	for _, key := range slices.Clone(partsOf(table).keys) {
		if proxy, ok := key.(*glua.LUserData); ok {
			if distant, ok := proxy.Value.(distantKey); ok {
				s.rawSet(L, table, distant.key, table.RawGetH(proxy))
				table.RawSetH(proxy, glua.LNil)
			}
		}
	}
	return 1
}
