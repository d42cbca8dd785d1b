package lua

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// MaxInteger is the greatest number up to which all integers are exact.
const MaxInteger = 1 << 53

const spaces = " \t\n\v\f\r"

var hexNumeral = regexp.MustCompile(`^[-+]?0[xX](?:[[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)([pP][-+]?\d+)?$`)

// ParseNumber converts text as tonumber does.
func ParseNumber(text string) (float64, bool) {
	text = strings.Trim(text, spaces)
	// Go would also take "inf", "nan" and "1_000", but no hexadecimal integer.
	if strings.Trim(text, "0123456789+-.eE") != "" {
		match := hexNumeral.FindStringSubmatch(text)
		if match == nil {
			return 0, false
		} else if match[1] == "" {
			text += "p0"
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil || errors.Is(err, strconv.ErrRange)
}

func toNumber(value glua.LValue) (float64, bool) {
	switch value := value.(type) {
	case glua.LNumber:
		return float64(value), true
	case glua.LString:
		return ParseNumber(string(value))
	}
	return 0, false
}

func isInteger(x float64) bool { return x == float64(int64(x)) && x < math.MaxInt64 }

// CheckNumber returns argument n of a Go function as a number.
func CheckNumber(L *glua.LState, n int) float64 {
	number, ok := toNumber(L.Get(n))
	if !ok {
		L.TypeError(n, glua.LTNumber)
	}
	return number
}

// CheckInteger returns argument n of a Go function, which must be whole.
func CheckInteger(L *glua.LState, n int) int {
	if number, ok := L.Get(n).(glua.LNumber); ok && isInteger(float64(number)) {
		return int(number)
	}
	number := CheckNumber(L, n)
	if !isInteger(number) {
		L.ArgError(n, "number has no integer representation")
	}
	return int(number)
}

// OptInteger is CheckInteger for an argument that may be missing.
func OptInteger(L *glua.LState, n, missing int) int {
	if L.Get(n) == glua.LNil {
		return missing
	}
	return CheckInteger(L, n)
}

// appendNumber writes x as Lua 5.4 does, taking a whole number for an integer.
func appendNumber(text []byte, x float64) []byte {
	switch {
	case isInteger(x) && math.Abs(x) <= MaxInteger:
		return strconv.AppendInt(text, int64(x), 10)
	case math.IsInf(x, 0) || math.IsNaN(x):
		return append(text, strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))...)
	}
	return strconv.AppendFloat(text, x, 'g', 14, 64)
}

// appendValue writes a string or a number, and reports false for anything else.
func appendValue(text []byte, value glua.LValue) ([]byte, bool) {
	switch value := value.(type) {
	case glua.LString:
		return append(text, value...), true
	case glua.LNumber:
		return appendNumber(text, float64(value)), true
	}
	return text, false
}

// toString converts any value as tostring does.
func toString(L *glua.LState, value glua.LValue) string {
	switch value := value.(type) {
	case glua.LString:
		return string(value)
	case glua.LNumber:
		return string(appendNumber(nil, float64(value)))
	}
	return L.ToStringMeta(value).String()
}
