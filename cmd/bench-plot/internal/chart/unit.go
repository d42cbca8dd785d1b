package chart

import (
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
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

// Format writes a value for reading, or figure.Missing if it is not a number.
func (u Unit) Format(value float64) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return figure.Missing
	}
	switch u {
	case Clock:
		return instant(value).Format("2006-01-02 15:04:05.999")
	case Nines:
		return figure.Decimal(100-100*math.Pow(10, -value), int(math.Ceil(value))) + "%"
	default:
		unit, factor := u.inCatalogue()
		return unit.Format(value * factor)
	}
}

// inCatalogue returns the unit that writes such values, and the factor that turns them into it.
func (u Unit) inCatalogue() (unit figure.Unit, factor float64) {
	switch u {
	case Duration:
		return figure.Milliseconds, 1e3
	case Elapsed:
		return figure.Seconds, 1
	case Bytes:
		return figure.Bytes, 1
	case BytesPerSecond:
		return figure.BytesPerSecond, 1
	case Percent:
		return figure.Percent, 1
	default:
		return figure.Number, 1
	}
}

// Column returns the one unit that a column of such values has in a
// spreadsheet, and the factor that turns a value into it.
func (u Unit) Column() (name string, factor float64) {
	if u == Clock {
		return "UTC", 1
	}
	unit, factor := u.inCatalogue()
	return unit.Symbol(), factor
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
		return figure.Brief(value)
	default:
		return u.Format(value)
	}
}
