package lua

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// A directive is one %... of a format.
type directive struct {
	text       string // all of it
	left, zero bool   // the flags - and 0
	rareFlags  bool   // any of + # and space
	width      int
	precision  int // -1 for none
	conversion byte
}

// A template is a parsed format: text and directives in turn.
type template struct {
	format string
	pieces []piece
}

// A piece without a directive has no text in that.
type piece struct {
	literal string
	directive
}

func parseTemplate(format string) *template {
	t := &template{format: format}
	for format != "" {
		p := piece{literal: format}
		if at := strings.IndexByte(format, '%'); at < 0 {
			format = ""
		} else if strings.HasPrefix(format[at:], "%%") {
			p.literal, format = format[:at+1], format[at+2:]
		} else {
			p.parse(format[at:])
			p.literal, format = format[:at], format[at+len(p.text):]
		}
		t.pieces = append(t.pieces, p)
	}
	return t
}

// templates are the formats that were parsed last.
type templates struct {
	kept   [8]*template
	oldest int
}

func (ts *templates) find(format string) *template {
	for _, t := range &ts.kept {
		if t != nil && t.format == format {
			return t
		}
	}
	t := parseTemplate(format)
	ts.kept[ts.oldest], ts.oldest = t, (ts.oldest+1)%len(ts.kept)
	return t
}

// format is string.format. Most workloads call it for every key.
func (s *State) format(L *glua.LState) int {
	pieces, text, argument := s.templates.find(checkString(L, 1)).pieces, s.takeScratch(), 1
	for i := range pieces {
		p := &pieces[i]
		if text = append(text, p.literal...); p.text == "" {
			continue
		}
		if argument++; argument > L.GetTop() {
			L.ArgError(argument, "no value")
		}
		text = p.append(text, L, argument)
	}
	s.scratch = text
	L.Push(s.Bytes(text))
	return 1
}

// parse reads the directive at the start of format. The conversion is 0 if the
// format ends first.
func (d *directive) parse(format string) {
	i := 1
flags:
	for ; i < len(format); i++ {
		switch format[i] {
		case '0':
			d.zero = true
		case '-':
			d.left = true
		case '+', '#', ' ':
			d.rareFlags = true
		default:
			break flags
		}
	}
	d.width, i = twoDigits(format, i)
	if d.precision = -1; i < len(format) && format[i] == '.' {
		d.precision, i = twoDigits(format, i+1)
	}
	if i < len(format) {
		d.conversion = format[i]
		i++
	}
	d.text = format[:i]
}

// twoDigits reads a width or a precision, which Lua limits to 99.
func twoDigits(format string, start int) (number, end int) {
	for end = start; end < min(start+2, len(format)) && format[end] >= '0' && format[end] <= '9'; end++ {
		number = number*10 + int(format[end]-'0')
	}
	return number, end
}

func (d *directive) append(text []byte, L *glua.LState, argument int) []byte {
	switch d.conversion {
	case 'd', 'i':
		return d.appendSigned(text, int64(CheckInteger(L, argument)))
	case 'u', 'o', 'x', 'X':
		return fmt.Appendf(text, strings.Replace(d.text, "u", "d", 1), uint64(CheckInteger(L, argument)))
	case 'e', 'E', 'f', 'F', 'g', 'G':
		return d.appendFloat(text, CheckNumber(L, argument))
	case 'c':
		return d.appendPadded(text, string([]byte{byte(CheckInteger(L, argument))}))
	case 's':
		value := toString(L, L.Get(argument))
		if d.precision >= 0 && d.precision < len(value) {
			value = value[:d.precision]
		}
		return d.appendPadded(text, value)
	case 'q':
		return appendQuoted(text, L, argument)
	}
	L.RaiseError("invalid conversion '%s' to string.format", d.text)
	return nil
}

func (d *directive) appendSigned(text []byte, n int64) []byte {
	if n < 0 || d.left || d.rareFlags || d.precision >= 0 {
		return fmt.Appendf(text, strings.Replace(d.text, "i", "d", 1), n)
	}
	const zeros = "00000000000000000000"
	var room [len(zeros)]byte
	copy(room[:], zeros)
	first, rest := len(room)-1, uint64(n)
	for ; rest >= 100; first, rest = first-2, rest/100 {
		pair := byte(rest % 100)
		room[first-1], room[first] = '0'+pair/10, '0'+pair%10
	}
	if room[first] += byte(rest) % 10; rest >= 10 {
		first--
		room[first] += byte(rest) / 10
	}
	filler := byte(' ')
	if d.zero {
		filler, first = '0', min(first, max(len(room)-d.width, 0))
	}
	return append(appendRepeated(text, filler, d.width-len(room[first:])), room[first:]...)
}

func (d *directive) appendFloat(text []byte, x float64) []byte {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return d.appendPadded(text, string(appendNumber(nil, x)))
	}
	format := d.text
	if d.precision < 0 { // Go's %g would show all digits
		format = format[:len(format)-1] + ".6" + format[len(format)-1:]
	}
	return fmt.Appendf(text, format, x)
}

// appendPadded counts bytes, where Go would count characters.
func (d *directive) appendPadded(text []byte, value string) []byte {
	if d.left {
		return appendRepeated(append(text, value...), ' ', d.width-len(value))
	}
	return append(appendRepeated(text, ' ', d.width-len(value)), value...)
}

func appendRepeated(text []byte, filler byte, count int) []byte {
	for range count {
		text = append(text, filler)
	}
	return text
}

// appendQuoted writes a value so that Lua can read it back.
func appendQuoted(text []byte, L *glua.LState, argument int) []byte {
	switch value := L.Get(argument).(type) {
	case glua.LString:
		text = append(text, '"')
		for i, b := range []byte(value) {
			switch {
			case b == '"' || b == '\\' || b == '\n':
				text = append(text, '\\', b)
			case b >= ' ' && b != 0x7f:
				text = append(text, b)
			case i+1 < len(value) && value[i+1] >= '0' && value[i+1] <= '9':
				text = fmt.Appendf(text, `\%03d`, b)
			default:
				text = fmt.Appendf(text, `\%d`, b)
			}
		}
		return append(text, '"')
	case glua.LNumber:
		return strconv.AppendFloat(text, float64(value), 'f', -1, 64)
	case glua.LBool, *glua.LNilType:
		return append(text, value.String()...)
	}
	L.ArgError(argument, "value has no literal form")
	return nil
}
