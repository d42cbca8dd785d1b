package lua

import (
	"fmt"
	"strings"
	"time"

	glua "github.com/yuin/gopher-lua"
)

// dateLayouts are the conversions of strftime, in the C locale, that Go has a layout for.
var dateLayouts = map[byte]string{
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'c': time.ANSIC, 'd': "02", 'D': "01/02/06", 'e': "_2",
	'F': time.DateOnly, 'h': "Jan", 'H': "15", 'I': "03", 'j': "002", 'm': "01", 'M': "04", 'n': "\n", 'p': "PM",
	'r': "03:04:05 PM", 'R': "15:04", 'S': "05", 't': "\t", 'T': time.TimeOnly, 'x': "01/02/06", 'X': time.TimeOnly,
	'y': "06", 'Y': "2006", 'z': "-0700", 'Z': "MST", '%': "%",
}

func appendDatePart(text []byte, t time.Time, conversion byte) (_ []byte, known bool) {
	if layout, ok := dateLayouts[conversion]; ok {
		return t.AppendFormat(text, layout), true
	}
	const week = 7
	isoYear, isoWeek := t.ISOWeek()
	sinceSunday, sinceMonday := int(t.Weekday()), (int(t.Weekday())+week-1)%week
	part, known := map[byte]struct{ digits, number int }{
		'C': {2, t.Year() / 100}, 'g': {2, isoYear % 100}, 'G': {1, isoYear}, 'u': {1, sinceMonday + 1}, 'w': {1, sinceSunday},
		'U': {2, (t.YearDay() + week - 1 - sinceSunday) / week}, 'V': {2, isoWeek}, 'W': {2, (t.YearDay() + week - 1 - sinceMonday) / week},
	}[conversion]
	return fmt.Appendf(text, "%0*d", part.digits, part.number), known
}

// date is os.date.
func date(L *glua.LState) int {
	t := time.Unix(int64(OptInteger(L, 2, int(time.Now().Unix()))), 0)
	format, universal := strings.CutPrefix(L.OptString(1, "%c"), "!")
	if universal {
		t = t.In(time.FixedZone("GMT", 0))
	}
	if format == "*t" {
		return results(L, setDateFields(L, L.NewTable(), t))
	}
	var text []byte
	for {
		literal, rest, found := strings.Cut(format, "%")
		if text = append(text, literal...); !found {
			return results(L, glua.LString(text))
		}
		// The modifiers E and O change nothing in the C locale.
		if len(rest) > 1 && (rest[0] == 'E' || rest[0] == 'O') {
			rest = rest[1:]
		}
		known := rest != ""
		if known {
			text, known = appendDatePart(text, t, rest[0])
		}
		if !known {
			L.ArgError(1, "invalid conversion specifier '%"+rest+"'")
		}
		format = rest[1:]
	}
}

func setDateFields(L *glua.LState, table *glua.LTable, t time.Time) *glua.LTable {
	for _, field := range []struct {
		name   string
		number int
	}{
		{"year", t.Year()}, {"month", int(t.Month())}, {"day", t.Day()}, {"hour", t.Hour()}, {"min", t.Minute()}, {"sec", t.Second()},
		{"yday", t.YearDay()}, {"wday", int(t.Weekday()) + 1},
	} {
		L.SetField(table, field.name, glua.LNumber(field.number))
	}
	L.SetField(table, "isdst", glua.LBool(t.IsDST()))
	return table
}

// calendarTime is os.time, which also brings the fields of its argument into range.
func calendarTime(L *glua.LState) int {
	if L.Get(1) == glua.LNil {
		return results(L, glua.LNumber(time.Now().Unix()))
	}
	const required, noon = -1, 12
	table := L.CheckTable(1)
	field := func(name string, missing int) int {
		value := L.GetField(table, name)
		if value == glua.LNil && missing != required {
			return missing
		}
		number, ok := toNumber(value)
		if !ok || !isInteger(number) {
			L.RaiseError("field '%s' in date table is missing or not an integer", name)
		}
		return int(number)
	}
	t := time.Date(field("year", required), time.Month(field("month", required)), field("day", required),
		field("hour", noon), field("min", 0), field("sec", 0), 0, time.Local)
	setDateFields(L, table, t)
	return results(L, glua.LNumber(t.Unix()))
}
