package expr

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsSpace reports whether c is white space in the C locale.
func IsSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// Span returns the index of the first byte from start on that is not in a class.
func Span[T string | []byte](text T, start int, class func(byte) bool) int {
	for start < len(text) && class(text[start]) {
		start++
	}
	return start
}

// Lower folds ASCII letters only, so that no other letter can spell a keyword.
func Lower(word string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, word)
}

// IntegerPrefix finds the leading "spaces, sign, digits" of a text, any of which
// may be missing. The sign is at start, and the digits run from digits to end.
func IntegerPrefix[T string | []byte](text T) (start, digits, end int) {
	start = Span(text, 0, IsSpace)
	digits = start
	if digits < len(text) && (text[digits] == '+' || text[digits] == '-') {
		digits++
	}
	return start, digits, Span(text, digits, IsDigit)
}

// typeText gives a variable that was set from text its type and value.
func typeText(name string, text []byte) (Value, error) {
	if start, digits, end := IntegerPrefix(text); end == len(text) && end > 0 {
		if digits == end {
			return Value{}, fmt.Errorf(`invalid input syntax for type bigint: "%s"`, text)
		}
		i, err := strconv.ParseInt(string(text[start:]), 10, 64)
		if err != nil {
			return Value{}, fmt.Errorf(`value "%s" is out of range for type bigint`, text)
		}
		return intValue(i), nil
	}
	switch {
	case abbreviates(text, "null", 4):
		return Value{kind: null}, nil
	case abbreviates(text, "true", 1), abbreviates(text, "yes", 1), abbreviates(text, "on", 2):
		return boolValue(true), nil
	case abbreviates(text, "false", 1), abbreviates(text, "no", 1), abbreviates(text, "off", 2):
		return boolValue(false), nil
	}
	if f, ok := parseDouble(string(text[Span(text, 0, IsSpace):])); ok {
		return doubleValue(f), nil
	}
	return Value{}, fmt.Errorf(`malformed variable "%s" value: "%s"`, name, text)
}

func abbreviates(text []byte, word string, shortest int) bool {
	return shortest <= len(text) && len(text) <= len(word) && bytes.EqualFold(text, []byte(word[:len(text)]))
}

// parseDouble accepts what C's strtod consumes entirely and finds in range.
func parseDouble(text string) (float64, bool) {
	unsigned := text
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		unsigned = text[1:]
	}
	exponentMarks := "eE"
	switch {
	case isNaN(unsigned):
		return math.NaN(), true
	case strings.Contains(text, "_"):
		return 0, false
	case strings.HasPrefix(unsigned, "0x"), strings.HasPrefix(unsigned, "0X"):
		if exponentMarks = "pP"; !strings.ContainsAny(text, exponentMarks) {
			text += "p0"
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	if mark := strings.IndexAny(text, exponentMarks); mark >= 0 {
		text = text[:mark]
	}
	const smallestNormal = 0x1p-1022
	underflow := math.Abs(f) < smallestNormal && strings.Trim(text, "+-.0xX") != ""
	return f, err == nil && !underflow
}

// isNaN recognises "nan" and "nan(payload)".
func isNaN(text string) bool {
	if len(text) < 3 || !strings.EqualFold(text[:3], "nan") {
		return false
	}
	return len(text) == 3 || text[3] == '(' && text[Span(text, 4, IsNameByte):] == ")"
}
