package lua

import (
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

func (s *State) openBase() {
	// Without a message handler, gopher-lua's pcall would cut every running
	// function off from the locals that it shares with closures.
	unchanged := s.L.NewFunction(func(*glua.LState) int { return 1 })
	s.Library("_G", Functions{
		"tonumber": convertToNumber,
		"tostring": func(L *glua.LState) int { return results(L, glua.LString(toString(L, L.CheckAny(1)))) },
		"rawlen":   rawLength,
		"pcall":    func(L *glua.LState) int { return s.protectedCall(L, unchanged) },
		"xpcall": func(L *glua.LState) int {
			handler := L.CheckFunction(2)
			L.Remove(2)
			return s.protectedCall(L, handler)
		},
	})
	s.L.SetGlobal("_printregs", glua.LNil)
}

func (s *State) protectedCall(L *glua.LState, handler *glua.LFunction) int {
	L.CheckAny(1)
	err := L.PCall(L.GetTop()-1, glua.MultRet, handler)
	s.CheckAborted(L)
	if err != nil {
		return results(L, glua.LFalse, err.(*glua.ApiError).Object) //nolint:errorlint // PCall returns no other kind
	}
	L.Insert(glua.LTrue, 1)
	return L.GetTop()
}

func convertToNumber(L *glua.LState) int {
	if L.Get(2) == glua.LNil {
		if number, ok := toNumber(L.CheckAny(1)); ok {
			return results(L, glua.LNumber(number))
		}
		return results(L, glua.LNil)
	}
	base := CheckInteger(L, 2)
	if base < 2 || base > 36 {
		L.ArgError(2, "base out of range")
	}
	if number, err := strconv.ParseInt(strings.Trim(L.CheckString(1), spaces), base, 64); err == nil {
		return results(L, glua.LNumber(number))
	}
	return results(L, glua.LNil)
}

func rawLength(L *glua.LState) int {
	if text, ok := L.Get(1).(glua.LString); ok {
		return results(L, glua.LNumber(len(text)))
	}
	return results(L, glua.LNumber(L.CheckTable(1).Len()))
}
