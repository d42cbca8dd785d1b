package lua

import (
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

func (s *State) openBase() {
	s.relay = s.L.NewFunction(relay)
	s.Library("_G", Functions{
		"tonumber": convertToNumber,
		"tostring": func(L *glua.LState) int { return results(L, glua.LString(toString(L, L.CheckAny(1)))) },
		"error":    raiseError,
		"assert":   assert,
		"pcall":    func(L *glua.LState) int { return s.protectedCall(L, nil) },
		"xpcall": func(L *glua.LState) int {
			handler := L.CheckFunction(2)
			L.Remove(2)
			return s.protectedCall(L, handler)
		},
	})
	s.L.SetGlobal("_printregs", glua.LNil)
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
