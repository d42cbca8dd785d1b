package lua

import (
	"math"
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// MaxString bounds what one call may build, because Go cannot recover from
// running out of memory.
const MaxString = 1 << 30

func (s *State) openString() {
	library := s.Library("string", Functions{
		"format": s.format, "rep": repeat, "byte": byteValues, "char": s.characters,
		"upper": s.shiftLetters('a', 'A'), "lower": s.shiftLetters('A', 'a'),
		"sub": s.substring, "len": s.stringLength, "reverse": s.reverse,
		"find": s.find, "match": s.firstMatch, "gmatch": s.eachMatch, "gfind": s.eachMatch, "gsub": s.substitute,
		"pack": s.pack, "unpack": unpackBinary, "packsize": packSize,
	})
	library.RawSetString("__index", glua.LNil)
	s.intrinsics.RawSetString(concatIntrinsic, s.L.NewFunction(s.concat))
	s.L.SetMetatable(library, s.indexing(s.intrinsics))
	// Without these, the virtual machine would read "010" as octal.
	s.L.SetMetatable(glua.LString(""), s.L.SetFuncs(s.indexing(library), Functions{
		"__add": arithmetic(func(a, b float64) float64 { return a + b }),
		"__sub": arithmetic(func(a, b float64) float64 { return a - b }),
		"__mul": arithmetic(func(a, b float64) float64 { return a * b }),
		"__div": arithmetic(func(a, b float64) float64 { return a / b }),
		"__mod": arithmetic(func(a, b float64) float64 { return a - math.Floor(a/b)*b }),
		"__pow": arithmetic(math.Pow),
		"__unm": arithmetic(func(a, _ float64) float64 { return -a }),
	}))
}

// indexing returns a metatable that looks missing keys up in fallback.
func (s *State) indexing(fallback *glua.LTable) *glua.LTable {
	metatable := s.L.NewTable()
	metatable.RawSetString("__index", fallback)
	return metatable
}

func arithmetic(operation func(a, b float64) float64) glua.LGFunction {
	return func(L *glua.LState) int {
		a, aIsNumber := toNumber(L.Get(1))
		b, bIsNumber := toNumber(L.Get(-1))
		if !aIsNumber || !bIsNumber {
			L.RaiseError("attempt to perform arithmetic on a value that is not a number")
		}
		return results(L, glua.LNumber(operation(a, b)))
	}
}

// concat is the .. operator, for any number of operands.
func (s *State) concat(L *glua.LState) int {
	text := s.scratch[:0]
	for i := range L.GetTop() {
		var plain bool
		if text, plain = appendValue(text, L.Get(i+1)); !plain {
			return concatObjects(L)
		}
	}
	checkLength(L, float64(len(text)))
	s.scratch = text
	L.Push(s.Bytes(text))
	return 1
}

// concatObjects joins pair by pair, from the right, with __concat where needed.
func concatObjects(L *glua.LState) int {
	right := L.Get(-1)
	for i := L.GetTop() - 1; i > 0; i-- {
		left := L.Get(i)
		if glua.LVCanConvToString(left) && glua.LVCanConvToString(right) {
			right = glua.LString(toString(L, left) + toString(L, right))
			continue
		}
		method := L.GetMetaField(left, "__concat")
		if method == glua.LNil {
			method = L.GetMetaField(right, "__concat")
		}
		if method == glua.LNil {
			if glua.LVCanConvToString(left) {
				left = right
			}
			L.RaiseError("attempt to concatenate a %s value", left.Type())
		}
		right = call(L, method, left, right)
	}
	return results(L, right)
}

// call calls a Lua function and returns its first result.
func call(L *glua.LState, function glua.LValue, arguments ...glua.LValue) glua.LValue {
	L.Push(function)
	L.Call(results(L, arguments...), 1)
	defer L.Pop(1)
	return L.Get(-1)
}

func checkLength(L *glua.LState, length float64) {
	if length > MaxString {
		L.RaiseError("the resulting string is larger than %d GiB", MaxString>>30)
	}
}

func repeat(L *glua.LState) int {
	text, count, separator := CheckBytes(L, 1), CheckInteger(L, 2), optString(L, 3)
	if count <= 0 {
		return results(L, glua.LString(""))
	}
	checkLength(L, float64(count)*float64(len(text)+len(separator)))
	return results(L, glua.LString(strings.TrimSuffix(strings.Repeat(string(text)+separator, count), separator)))
}

// span returns the offsets of text[start:end] for Lua's positions.
func span(text []byte, first, last int) (start, end int) {
	fromStart := func(position int) int {
		if position < 0 {
			return position + len(text) + 1
		}
		return position
	}
	end = max(min(fromStart(last), len(text)), 0)
	return min(max(fromStart(first), 1)-1, end), end
}

// optSpan is span for the optional arguments n and n+1. A missing last means first.
func optSpan(L *glua.LState, text []byte, n int) (start, end int) {
	first := OptInteger(L, n, 1)
	return span(text, first, OptInteger(L, n+1, first))
}

func (s *State) substring(L *glua.LState) int {
	text := CheckBytes(L, 1)
	start, end := span(text, CheckInteger(L, 2), OptInteger(L, 3, -1))
	if end-start > longestBoxedText {
		return results(L, glua.LString(checkString(L, 1)[start:end]))
	}
	return results(L, s.Bytes(text[start:end]))
}

func (s *State) stringLength(L *glua.LState) int { return results(L, s.Integer(len(CheckBytes(L, 1)))) }

func (s *State) reverse(L *glua.LState) int {
	s.scratch = append(s.scratch[:0], CheckBytes(L, 1)...)
	slices.Reverse(s.scratch)
	return results(L, s.Bytes(s.scratch))
}

func byteValues(L *glua.LState) int {
	text := CheckBytes(L, 1)
	start, end := optSpan(L, text, 2)
	for _, b := range text[start:end] {
		L.Push(glua.LNumber(b))
	}
	return end - start
}

func (s *State) characters(L *glua.LState) int {
	text := s.scratch[:0]
	for i := range L.GetTop() {
		code := CheckInteger(L, i+1)
		if code < 0 || code > math.MaxUint8 {
			L.ArgError(i+1, "value out of range")
		}
		text = append(text, byte(code))
	}
	return results(L, s.Bytes(text))
}

// shiftLetters changes the case of ASCII letters, and leaves all other bytes
// alone, whether or not they are UTF-8.
func (s *State) shiftLetters(from, to byte) glua.LGFunction {
	return func(L *glua.LState) int {
		s.scratch = append(s.scratch[:0], CheckBytes(L, 1)...)
		for i, b := range s.scratch {
			if b-from <= 'z'-'a' {
				s.scratch[i] = b - from + to
			}
		}
		return results(L, s.Bytes(s.scratch))
	}
}
