package lua

import (
	"slices"

	glua "github.com/yuin/gopher-lua"
)

// gopher-lua's functions know neither metamethods nor sparse tables.
func (s *State) openTable() {
	library := s.Library("table", Functions{
		"concat": s.join, "sort": s.sortItems, "insert": s.insertItem, "remove": s.removeItem, "move": s.moveItems,
		"pack": packTable, "unpack": s.unpackItems,
	})
	s.L.SetGlobal("unpack", library.RawGetString("unpack"))
}

// A list is a table as the table library uses it.
type list struct {
	state *State
	L     *glua.LState
	table *glua.LTable
}

func (s *State) checkList(L *glua.LState) list { return list{s, L, L.CheckTable(1)} }

func (l list) length() int { return l.L.ObjLen(l.table) }

func (l list) get(i int) glua.LValue {
	if value := l.table.RawGetInt(i); value != glua.LNil {
		return value
	}
	return l.L.GetTable(l.table, l.state.Integer(i))
}

func (l list) set(i int, value glua.LValue) {
	l.state.set(l.L, l.table, l.state.Integer(i), value)
}

// move copies count items to another list, or to a place that may overlap them.
func (l list) move(first, count int, to list, target int) {
	array := partsOf(l.table).array
	// The last item stays as it is, so the array need not shrink.
	if l == to && l.table.Metatable == glua.LNil && count > 0 && min(first, target) >= 1 && max(first, target)+count <= len(array) {
		copy(array[target-1:], array[first-1:][:count])
		return
	}
	for step := range count {
		if target > first {
			step = count - 1 - step
		}
		to.set(target+step, l.get(first+step))
	}
}

func (s *State) join(L *glua.LState) int {
	items, separator := s.checkList(L), optString(L, 2)
	text := s.takeScratch()
	for i, last := OptInteger(L, 3, 1), OptInteger(L, 4, items.length()); i <= last; i++ {
		var plain bool
		if text, plain = appendValue(text, items.get(i)); !plain {
			L.RaiseError("invalid value at index %d in table for table.concat", i)
		}
		if i < last {
			text = append(text, separator...)
		}
		checkLength(L, float64(len(text)))
	}
	s.scratch = text
	return results(L, s.Bytes(text))
}

func (s *State) sortItems(L *glua.LState) int {
	items, less := s.checkList(L), L.LessThan
	if order := L.OptFunction(2, nil); order != nil {
		less = func(a, b glua.LValue) bool { return glua.LVAsBool(call(L, order, a, b)) }
	}
	length := items.length()
	if length >= glua.MaxArrayIndex { // which only a __len can claim
		L.ArgError(1, "array too big")
	}
	sorted := make([]glua.LValue, max(length, 0))
	for i := range sorted {
		sorted[i] = items.get(i + 1)
	}
	slices.SortFunc(sorted, func(a, b glua.LValue) int {
		if less(a, b) {
			return -1
		}
		return 1 // the sort only ever asks "less?"
	})
	for i, item := range sorted {
		items.set(i+1, item)
	}
	return 0
}

func (s *State) insertItem(L *glua.LState) int {
	items := s.checkList(L)
	end := items.length() + 1
	switch L.GetTop() {
	case 2:
		items.set(end, L.Get(2))
	case 3:
		position := CheckInteger(L, 2)
		if position < 1 || position > end {
			L.ArgError(2, "position out of bounds")
		} else if position < end {
			items.set(end, items.get(end-1))
			items.move(position, end-1-position, items, position+1)
		}
		items.set(position, L.Get(3))
	default:
		L.RaiseError("wrong number of arguments to 'insert'")
	}
	return 0
}

func (s *State) removeItem(L *glua.LState) int {
	items := s.checkList(L)
	last := items.length()
	position := OptInteger(L, 2, last)
	if position != last && (position < 1 || position > last+1) {
		L.ArgError(2, "position out of bounds")
	}
	removed := items.get(position)
	if position < last {
		items.move(position+1, last-1-position, items, position)
		items.set(last-1, items.get(last))
	}
	items.set(max(position, last), glua.LNil)
	return results(L, removed)
}

func (s *State) moveItems(L *glua.LState) int {
	from, first, last, target := s.checkList(L), CheckInteger(L, 2), CheckInteger(L, 3), CheckInteger(L, 4)
	to := list{s, L, L.OptTable(5, from.table)}
	from.move(first, last-first+1, to, target)
	return results(L, to.table)
}

func packTable(L *glua.LState) int {
	table := L.CreateTable(L.GetTop(), 1)
	for i := range L.GetTop() {
		table.RawSetInt(i+1, L.Get(i+1))
	}
	table.RawSetString("n", glua.LNumber(L.GetTop()))
	return results(L, table)
}

func (s *State) unpackItems(L *glua.LState) int {
	items := s.checkList(L)
	first, last := OptInteger(L, 2, 1), OptInteger(L, 3, items.length())
	if last-first >= stackSlots {
		L.RaiseError("too many results to unpack")
	}
	for i := first; i <= last; i++ {
		L.Push(items.get(i))
	}
	return max(last-first+1, 0)
}
