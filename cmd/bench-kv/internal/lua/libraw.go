package lua

import glua "github.com/yuin/gopher-lua"

// openRaw replaces the functions that traverse a table or go around its
// metatable, so that they know sparse tables and the metamethods of Lua 5.4.
func (s *State) openRaw() {
	next := s.L.NewFunction(func(L *glua.LState) int {
		key, value := nextEntry(s.rawTable(L), L.Get(2))
		if key == glua.LNil {
			return results(L, key)
		}
		return results(L, key, value)
	})
	nextItem := s.L.NewFunction(func(L *glua.LState) int {
		index := s.Number(CheckNumber(L, 2) + 1)
		if value := L.GetTable(L.Get(1), index); value != glua.LNil {
			return results(L, index, value)
		}
		return results(L, glua.LNil)
	})
	s.Library("_G", Functions{
		"pairs": func(L *glua.LState) int {
			if handler := L.GetMetaField(L.CheckAny(1), "__pairs"); handler != glua.LNil {
				L.Push(handler)
				L.Call(results(L, L.Get(1)), 3)
				return 3
			}
			return results(L, next, L.CheckTable(1), glua.LNil)
		},
		"ipairs": func(L *glua.LState) int { return results(L, nextItem, L.CheckAny(1), glua.LNumber(0)) },
		"rawget": func(L *glua.LState) int { return results(L, rawGet(s.rawTable(L), L.CheckAny(2))) },
		"rawset": func(L *glua.LState) int {
			s.rawSet(L, L.CheckTable(1), L.CheckAny(2), L.CheckAny(3))
			return results(L, L.Get(1))
		},
		"rawlen": rawLength, "getmetatable": s.getMetatable, "setmetatable": s.setMetatable,
	}).RawSetString("next", next)
}

// BeforeRawUse calls fill before a script traverses the table, reads it raw or
// replaces its metatable, for a table whose __index makes fields on demand.
func (s *State) BeforeRawUse(table *glua.LTable, fill func()) { s.lazy, s.fillLazy = table, fill }

// rawTable returns the first argument.
func (s *State) rawTable(L *glua.LState) *glua.LTable {
	table := L.CheckTable(1)
	if table == s.lazy {
		s.lazy = nil
		s.fillLazy()
	}
	return table
}

func rawLength(L *glua.LState) int {
	if text, ok := L.Get(1).(glua.LString); ok {
		return results(L, glua.LNumber(len(text)))
	}
	return results(L, glua.LNumber(L.CheckTable(1).Len()))
}

func (s *State) getMetatable(L *glua.LState) int {
	if table, ok := L.CheckAny(1).(*glua.LTable); ok && s.isSparse(table) {
		return results(L, L.GetMetatable(table.Metatable))
	}
	return results(L, L.GetMetatable(L.Get(1)))
}

func (s *State) setMetatable(L *glua.LState) int {
	table := s.rawTable(L)
	L.CheckTypes(2, glua.LTNil, glua.LTTable)
	if L.GetMetaField(table, "__metatable") != glua.LNil {
		L.RaiseError("cannot change a protected metatable")
	}
	sparse := s.isSparse(table)
	if table.Metatable = L.CheckAny(2); sparse {
		s.makeSparse(table)
	}
	return results(L, table)
}
