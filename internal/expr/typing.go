package expr

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// resolve reads a variable that holds text, or nothing.
func (e *Env) resolve(slot Slot) Value {
	v, name := &e.variables[slot], e.symbols.names[slot]
	switch {
	case v.value.kind == undefined:
		return e.fail(`undefined variable "%s"`, name)
	case v.origin == computedText:
		return e.toText(Value{uint64(slot), given})
	}
	if value := e.typedIfPossible(Value{uint64(slot), given}); value.kind != given {
		return value
	}
	switch _, digits, end := IntegerPrefix(v.text); {
	case end < len(v.text) || end == 0:
		return e.fail(`malformed variable "%s" value: "%s"`, name, v.text)
	case digits == end:
		return e.fail(`invalid input syntax for type bigint: "%s"`, v.text)
	}
	return e.fail(`value "%s" is out of range for type bigint`, v.text)
}

// typedIfPossible returns the value that untyped text spells, or else the text.
func (e *Env) typedIfPossible(untypedText Value) Value {
	v := &e.variables[untypedText.bits]
	if v.value.kind == untyped {
		value, ok := typeText(v.text)
		if !ok || value.kind == null && v.origin == fromRow { // a row has real NULLs
			return untypedText
		}
		v.value = value
	}
	return v.value
}

// typed returns the value that untyped text spells, or fails.
func (e *Env) typed(untypedText Value) Value {
	if v := e.typedIfPossible(untypedText); v.kind != given {
		return v
	}
	return e.resolve(Slot(untypedText.bits))
}

// convert is int() and double(), which also read a number from text.
func (e *Env) convert(v Value, to unaryOperation) Value {
	if v.kind >= text {
		number, _ := typeText(e.bytes(v))
		if !number.isNumber() {
			return e.fail(`text "%s" is not a number`, e.bytes(v))
		}
		v = number
	}
	return to(e, v)
}

// typeText returns the value that a text spells, if any.
func typeText(text []byte) (Value, bool) {
	start, digits, end := IntegerPrefix(text)
	switch {
	case end == len(text):
		if digits == end {
			return Value{}, false
		}
		if i, err := strconv.ParseInt(string(text[start:]), 10, 64); err == nil {
			return Int(i), true
		}
	case abbreviates(text, "null", 4):
		return Value{kind: null}, true
	case abbreviates(text, "true", 1), abbreviates(text, "yes", 1), abbreviates(text, "on", 2):
		return boolValue(true), true
	case abbreviates(text, "false", 1), abbreviates(text, "no", 1), abbreviates(text, "off", 2):
		return boolValue(false), true
	case mayBeDouble(text[digits:]):
		if f, ok := parseDouble(string(text[start:])); ok {
			return doubleValue(f), true
		}
	}
	return Value{}, false
}

// mayBeDouble keeps names, dates and the like from parseDouble, whose refusal allocates.
func mayBeDouble(unsigned []byte) bool {
	startsWith := func(word string) bool { return abbreviates(unsigned[:min(len(word), len(unsigned))], word, len(word)) }
	if startsWith("0x") || startsWith("nan(") || abbreviates(unsigned, "nan", 3) || abbreviates(unsigned, "infinity", 3) {
		return true
	}
	end := Span(unsigned, 0, IsDigit)
	if end < len(unsigned) && unsigned[end] == '.' {
		end = Span(unsigned, end+1, IsDigit)
	}
	if end > 0 && end < len(unsigned) && unsigned[end]|0x20 == 'e' {
		_, _, length := IntegerPrefix(unsigned[end+1:])
		end += 1 + length
	}
	return end == len(unsigned)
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
