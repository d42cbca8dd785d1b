package lua

import (
	"unicode/utf8"

	glua "github.com/yuin/gopher-lua"
)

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
	for at, end := optSpan(L, text, 2); at < end; {
		code, size := utf8.DecodeRune(text[at:])
		if code == utf8.RuneError && size == 1 {
			return nil, at
		}
		codes, at = append(codes, glua.LNumber(code)), at+size
	}
	return codes, -1
}
