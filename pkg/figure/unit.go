package figure

import (
	"math"
	"strconv"
	"strings"
)

// A Unit says what a number measures, and so how it is written.
type Unit int

// The units.
const (
	Number Unit = iota
	Count
	Ratio
	PerSecond
	Milliseconds
	Seconds
	Bytes
	BytesPerSecond
	Percent // from 0 to 100
)

// Missing stands for a value that is not known.
const Missing = "–"

// Symbol returns the unit for the title of a column of plain numbers. It is
// empty for a mere number.
func (u Unit) Symbol() string {
	switch u {
	case Ratio:
		return "times"
	case PerSecond:
		return "per second"
	case Milliseconds:
		return "ms"
	case Seconds:
		return "s"
	case Bytes:
		return "bytes"
	case BytesPerSecond:
		return "bytes/s"
	case Percent:
		return "%"
	default:
		return ""
	}
}

// Format writes a value for people, to at least three significant digits and in
// a fitting multiple of the unit: "12,345", "250 µs", "1 h 30 min", "1.5 GiB".
// NaN and the infinities are Missing.
func (u Unit) Format(value float64) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Missing
	}
	switch u {
	case Milliseconds:
		// The median of two runs may end in half a nanosecond. Whether that is rounded
		// up must not depend on the error of the conversions that it went through.
		nanoseconds := math.Round(value*1e9) / 1e3
		return scaled(nanoseconds, 1000, " ns", " µs", " ms", " s")
	case Seconds:
		return elapsed(value)
	case Bytes:
		return scaled(value, 1024, " B", " KiB", " MiB", " GiB", " TiB", " PiB")
	case BytesPerSecond:
		return Bytes.Format(value) + "/s"
	case Percent:
		return significant(value) + "%"
	default:
		return significant(value)
	}
}

// Cell writes a value for a narrow column whose title has the unit. It is a
// plain number, which programs can read too.
func (u Unit) Cell(value float64) string {
	fixed := func(decimals int) string { return strconv.FormatFloat(value, 'f', decimals, 64) }
	switch {
	case u == Milliseconds, (u == PerSecond || u == Number) && 0 < value && value < 10, u == Percent && 0 < value && value < 0.01:
		return fixed(cellDecimals(value))
	case u == PerSecond && value < 1e5, u == Number:
		return fixed(1)
	case (u == Ratio || u == Percent) && value < 1000:
		return fixed(2)
	case u == Seconds && value >= 0.001:
		return strings.TrimSuffix(strings.TrimRight(fixed(3), "0"), ".")
	case u == Seconds, u == Count:
		return Plain(value)
	default:
		return fixed(0)
	}
}

// cellDecimals keeps three significant digits of a small value, and a large one
// within six characters.
func cellDecimals(value float64) int {
	decimals := 3
	for limit := 0.1; 0 < value && value < limit && decimals < 6; limit /= 10 {
		decimals++
	}
	for limit := 1e2; value >= limit && decimals > 0; limit *= 10 {
		decimals--
	}
	return decimals
}

// Limit writes a value as a user would give it in a condition: "23.4ms", "0.1%".
// It has three decimals, or as many as four significant digits need, so that a
// value just beyond a limit does not look equal to it.
func (u Unit) Limit(value float64) string {
	scale := 1e3
	for scale < 1e6 && math.Abs(value)*scale < 1000 {
		scale *= 10
	}
	text := strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64)
	if u == Milliseconds || u == Percent {
		text += u.Symbol()
	}
	return text
}

// Plain writes a number for programs: to six decimals at most, and without an
// exponent or separators.
func Plain(value float64) string {
	if math.Abs(value) < 1e9 {
		value = math.Round(value*1e6) / 1e6
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Share writes a percentage to so many decimals. It never rounds a part to none
// or to all, but writes "<0.1%" or ">99.9%".
func Share(percent float64, decimals int) string {
	fixed := func(value float64) string { return strconv.FormatFloat(value, 'f', decimals, 64) + "%" }
	step := math.Pow10(-decimals)
	switch text := fixed(percent); {
	case percent > 0 && text == fixed(0):
		return "<" + fixed(step)
	case percent < 100-1e-9 && text == fixed(100):
		return ">" + fixed(100-step)
	default:
		return text
	}
}

// Brief writes a number in as few characters as it can, as in "12.5k".
func Brief(value float64) string { return scaled(value, 1000, "", "k", "M", "G", "T", "P") }

// Decimal writes a number with thousands separators, rounded to so many
// decimals, and without trailing zeros.
func Decimal(value float64, decimals int) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'f', decimals, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	text := strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
	if value < 0 && text != "0" {
		return "-" + text
	}
	return text
}

// scaled writes a value in the largest multiple that it reaches once rounded.
func scaled(value, factor float64, multiples ...string) string {
	i := 0
	for ; i < len(multiples)-1 && math.Abs(value) >= factor-0.5; i++ {
		value /= factor
	}
	return significant(value) + multiples[i]
}

// significant writes all whole digits, and decimals up to three digits in all.
func significant(value float64) string {
	size := math.Abs(value)
	if size == 0 {
		return "0"
	}
	if size >= 1e18 || size < 1e-9 {
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
	return Decimal(value, max(2-int(math.Floor(math.Log10(size))), 0))
}

// elapsed writes a length of time as "90 s" or, from two minutes on, as "1 h 30 min".
func elapsed(seconds float64) string {
	if seconds < 0 {
		return "-" + elapsed(-seconds)
	}
	if seconds < 120 {
		return Decimal(seconds, 3) + " s"
	}
	var parts []string
	rest := math.Round(seconds*10) / 10
	for _, unit := range []struct {
		seconds float64
		name    string
	}{{3600, " h"}, {60, " min"}} {
		if count := math.Floor(rest / unit.seconds); count > 0 {
			parts = append(parts, Decimal(count, 0)+unit.name)
			rest -= count * unit.seconds
		}
	}
	if rest > 0.05 {
		parts = append(parts, Decimal(rest, 1)+" s")
	}
	return strings.Join(parts, " ")
}
