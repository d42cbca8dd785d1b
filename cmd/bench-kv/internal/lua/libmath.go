package lua

import (
	"math"

	glua "github.com/yuin/gopher-lua"
)

func (s *State) openMath() {
	library := s.Library("math", Functions{
		"random": s.random, "randomseed": s.randomSeed,
		"floor": s.unary(math.Floor), "ceil": s.unary(math.Ceil),
		"modf": splitNumber, "log": logarithm, "atan": arcTangent, "tointeger": toInteger, "type": numberType,
		"ult": func(L *glua.LState) int {
			return results(L, glua.LBool(uint64(CheckInteger(L, 1)) < uint64(CheckInteger(L, 2))))
		},
	})
	library.RawSetString("huge", glua.LNumber(math.Inf(1)))
	library.RawSetString("maxinteger", glua.LNumber(MaxInteger-1))
	library.RawSetString("mininteger", glua.LNumber(-MaxInteger))
}

func (s *State) unary(function func(float64) float64) glua.LGFunction {
	return func(L *glua.LState) int {
		L.Push(s.Number(function(CheckNumber(L, 1))))
		return 1
	}
}

func splitNumber(L *glua.LState) int {
	whole, fraction := math.Modf(CheckNumber(L, 1))
	if math.IsInf(whole, 0) {
		fraction = 0
	}
	return results(L, glua.LNumber(whole), glua.LNumber(fraction))
}

func logarithm(L *glua.LState) int {
	x := CheckNumber(L, 1)
	switch base := float64(L.OptNumber(2, math.E)); base {
	case 2:
		return results(L, glua.LNumber(math.Log2(x)))
	case 10:
		if whole := math.Round(math.Log10(x)); math.Pow(10, whole) == x {
			return results(L, glua.LNumber(whole)) // Go makes it 2.9999999999999996 for 1000
		}
		return results(L, glua.LNumber(math.Log10(x)))
	default:
		return results(L, glua.LNumber(math.Log(x)/math.Log(base)))
	}
}

func arcTangent(L *glua.LState) int {
	return results(L, glua.LNumber(math.Atan2(CheckNumber(L, 1), float64(L.OptNumber(2, 1)))))
}

func toInteger(L *glua.LState) int {
	if number, ok := toNumber(L.CheckAny(1)); ok && isInteger(number) {
		return results(L, glua.LNumber(number))
	}
	return results(L, glua.LNil)
}

func numberType(L *glua.LState) int {
	switch number, ok := L.CheckAny(1).(glua.LNumber); {
	case !ok:
		return results(L, glua.LNil)
	case isInteger(float64(number)):
		return results(L, glua.LString("integer"))
	default:
		return results(L, glua.LString("float"))
	}
}

// bit32Functions stand in for the bit operators, as they did in Lua 5.2.
func bit32Functions() Functions {
	fold := func(start uint32, combine func(a, b uint32) uint32) glua.LGFunction {
		return func(L *glua.LState) int {
			bits := start
			for i := range L.GetTop() {
				bits = combine(bits, uint32(CheckInteger(L, i+1)))
			}
			return results(L, glua.LNumber(bits))
		}
	}
	shift := func(direction int) glua.LGFunction {
		return func(L *glua.LState) int {
			bits, left := uint32(CheckInteger(L, 1)), direction*CheckInteger(L, 2)
			return results(L, glua.LNumber(bits<<max(left, 0)>>max(-left, 0)))
		}
	}
	return Functions{
		"band":   fold(math.MaxUint32, func(a, b uint32) uint32 { return a & b }),
		"bor":    fold(0, func(a, b uint32) uint32 { return a | b }),
		"bxor":   fold(0, func(a, b uint32) uint32 { return a ^ b }),
		"bnot":   func(L *glua.LState) int { return results(L, glua.LNumber(^uint32(CheckInteger(L, 1)))) },
		"lshift": shift(1),
		"rshift": shift(-1),
	}
}
