package chart

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A Unit says how the values of an axis are written.
type Unit int

// The units.
const (
	Number         Unit = iota // 12,345, or 12.5k at a tick
	Duration                   // seconds, written from "250 ns" to "7,300 s"
	Elapsed                    // seconds into a run, written as "90 s" or "1 h 30 min"
	Bytes                      // written in powers of 1024
	BytesPerSecond             // likewise
	Percent                    // from 0 to 100
	Nines                      // a percentile as its number of nines: 2 is 99%
	Clock                      // Unix seconds, written as a date and a time in UTC
)

const day = 86400.0 // seconds

// Missing stands for a value that is not known.
const Missing = "–"

// Format writes a value for reading, to at least three significant digits.
func (u Unit) Format(value float64) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Missing
	}
	switch u {
	case Duration:
		return scaled(value*1e9, 1000, " ns", " µs", " ms", " s")
	case Elapsed:
		return elapsed(value)
	case Clock:
		return instant(value).Format("2006-01-02 15:04:05.999")
	case Bytes:
		return scaled(value, 1024, " B", " KiB", " MiB", " GiB", " TiB", " PiB")
	case BytesPerSecond:
		return Bytes.Format(value) + "/s"
	case Percent:
		return significant(value) + "%"
	case Nines:
		return decimal(100-100*math.Pow(10, -value), int(math.Ceil(value))) + "%"
	default:
		return significant(value)
	}
}

// Column returns the one unit that a column of such values has in a
// spreadsheet, and the factor that turns a value into it.
func (u Unit) Column() (name string, factor float64) {
	if u == Duration {
		return "ms", 1e3
	}
	return map[Unit]string{Elapsed: "s", Bytes: "bytes", BytesPerSecond: "bytes/s", Percent: "%", Clock: "UTC"}[u], 1
}

func instant(seconds float64) time.Time {
	return time.UnixMilli(int64(math.Round(seconds * 1e3))).UTC()
}

// clockLabel writes as little of a time as tells it from others in a span.
func clockLabel(seconds, span float64) string {
	switch at := instant(seconds); {
	case span > 300*day:
		return at.Format("2006-01-02")
	case math.Mod(seconds, day) == 0 && span > 3600:
		return at.Format("Jan 2")
	case span > 3600:
		return at.Format("15:04")
	default:
		return at.Format("15:04:05.999")
	}
}

// tickLabel writes a round value as briefly as it can.
func (u Unit) tickLabel(value float64) string {
	switch {
	case value == 0:
		return "0"
	case u == Number:
		return scaled(value, 1000, "", "k", "M", "G", "T", "P")
	default:
		return u.Format(value)
	}
}

// scaled writes value in the largest unit that it reaches once rounded.
func scaled(value, factor float64, units ...string) string {
	i := 0
	for ; i < len(units)-1 && math.Abs(value) >= factor-0.5; i++ {
		value /= factor
	}
	return significant(value) + units[i]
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
	return decimal(value, max(2-int(math.Floor(math.Log10(size))), 0))
}

// decimal writes value with thousands separators and without trailing zeros.
func decimal(value float64, decimals int) string {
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

func elapsed(seconds float64) string {
	if seconds < 0 {
		return "-" + elapsed(-seconds)
	}
	if seconds < 120 {
		return decimal(seconds, 3) + " s"
	}
	var parts []string
	rest := math.Round(seconds*10) / 10
	for _, unit := range []struct {
		seconds float64
		name    string
	}{{3600, " h"}, {60, " min"}} {
		if count := math.Floor(rest / unit.seconds); count > 0 {
			parts = append(parts, decimal(count, 0)+unit.name)
			rest -= count * unit.seconds
		}
	}
	if rest > 0.05 {
		parts = append(parts, decimal(rest, 1)+" s")
	}
	return strings.Join(parts, " ")
}
