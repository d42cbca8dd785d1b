package lua

import (
	"math"
	"strings"
	"unicode/utf8"

	glua "github.com/yuin/gopher-lua"
)

// MaxString bounds what one call may build, because Go cannot recover from
// running out of memory.
const MaxString = 1 << 30

func (s *State) openString() {
	library := s.Library("string", Functions{
		"format": s.format, "rep": repeat, "byte": byteValues, "char": s.characters,
		"upper": s.shiftLetters('a', 'A'), "lower": s.shiftLetters('A', 'a'),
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

// span reads the optional positions i and j of text from arguments n and n+1,
// and returns the offsets of text[start:end]. A missing j means i.
func span(L *glua.LState, text []byte, n int) (start, end int) {
	fromStart := func(position int) int {
		if position < 0 {
			return position + len(text) + 1
		}
		return position
	}
	first := OptInteger(L, n, 1)
	end = max(min(fromStart(OptInteger(L, n+1, first)), len(text)), 0)
	return min(max(fromStart(first), 1)-1, end), end
}

func byteValues(L *glua.LState) int {
	text := CheckBytes(L, 1)
	start, end := span(L, text, 2)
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

func utf8Functions() Functions {
	return Functions{
		"char": func(L *glua.LState) int {
			var text []byte
			for i := range L.GetTop() {
				code := CheckInteger(L, i+1)
				if code > utf8.MaxRune || !utf8.ValidRune(rune(max(code, -1))) {
					L.ArgError(i+1, "value out of range")
				}
				text = utf8.AppendRune(text, rune(code))
			}
			return results(L, glua.LString(text))
		},
		"codepoint": func(L *glua.LState) int {
			text := CheckBytes(L, 1)
			codes, bad := decode(L, text)
			if bad >= 0 {
				L.RaiseError("invalid UTF-8 code")
			}
			return results(L, codes...)
		},
		"len": func(L *glua.LState) int {
			text := CheckBytes(L, 1)
			last := OptInteger(L, 3, -1)
			L.SetTop(2)
			L.Push(glua.LNumber(last))
			codes, bad := decode(L, text)
			if bad >= 0 {
				return results(L, glua.LNil, glua.LNumber(bad+1))
			}
			return results(L, glua.LNumber(len(codes)))
		},
	}
}

// decode returns the characters that start in the span that arguments 2 and 3
// give, and the offset of an invalid one or else -1.
func decode(L *glua.LState, text []byte) (codes []glua.LValue, bad int) {
	for at, end := span(L, text, 2); at < end; {
		code, size := utf8.DecodeRune(text[at:])
		if code == utf8.RuneError && size == 1 {
			return nil, at
		}
		codes, at = append(codes, glua.LNumber(code)), at+size
	}
	return codes, -1
}
