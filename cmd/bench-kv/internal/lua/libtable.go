package lua

import (
	"slices"

	glua "github.com/yuin/gopher-lua"
)

// gopher-lua's concat overflows its stack on a few thousand items, and its
// sort and remove go wrong once the last item has been set to nil.
func (s *State) openTable() {
	s.Library("table", Functions{
		"concat": s.join, "sort": sortTable, "remove": removeItem, "move": moveItems, "pack": packTable,
	}).RawSetString("unpack", s.L.GetGlobal("unpack"))
}

func (s *State) join(L *glua.LState) int {
	table, separator := L.CheckTable(1), L.OptString(2, "")
	text := s.scratch[:0]
	for i, last := OptInteger(L, 3, 1), OptInteger(L, 4, table.Len()); i <= last; i++ {
		var plain bool
		if text, plain = appendValue(text, table.RawGet(glua.LNumber(i))); !plain {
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

func sortTable(L *glua.LState) int {
	table, less := L.CheckTable(1), L.LessThan
	if order := L.OptFunction(2, nil); order != nil {
		less = func(a, b glua.LValue) bool { return glua.LVAsBool(call(L, order, a, b)) }
	}
	items := make([]glua.LValue, table.Len())
	for i := range items {
		items[i] = table.RawGetInt(i + 1)
	}
	slices.SortFunc(items, func(a, b glua.LValue) int {
		if less(a, b) {
			return -1
		}
		return 1 // the sort only ever asks "less?"
	})
	for i, item := range items {
		table.RawSetInt(i+1, item)
	}
	return 0
}

func removeItem(L *glua.LState) int {
	table := L.CheckTable(1)
	length := table.Len()
	position := OptInteger(L, 2, length)
	switch {
	case position == length+1 || length == 0 && position == 0:
		return results(L, glua.LNil)
	case position < 1 || position > length:
		L.ArgError(2, "position out of bounds")
	}
	return results(L, table.Remove(position))
}

func moveItems(L *glua.LState) int {
	from := L.CheckTable(1)
	first, last, target, to := CheckInteger(L, 2), CheckInteger(L, 3), CheckInteger(L, 4), L.OptTable(5, from)
	for step := 0; step <= last-first; step++ {
		offset := step
		if target > first { // backwards, in case the two overlap
			offset = last - first - step
		}
		L.SetTable(to, glua.LNumber(target+offset), L.GetTable(from, glua.LNumber(first+offset)))
	}
	return results(L, to)
}

func packTable(L *glua.LState) int {
	table := L.CreateTable(L.GetTop(), 1)
	for i := range L.GetTop() {
		table.RawSetInt(i+1, L.Get(i+1))
	}
	table.RawSetString("n", glua.LNumber(L.GetTop()))
	return results(L, table)
}
