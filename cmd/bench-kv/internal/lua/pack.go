package lua

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	glua "github.com/yuin/gopher-lua"
)

// A packItem is one option of a string.pack format.
type packItem struct {
	kind      byte // one of i I f c s z x, standing also for their variants
	size      int  // in bytes; of the length, for s
	bigEndian bool
}

// packOptions gives each option's kind and its size, unless digits follow.
var packOptions = map[byte]packItem{
	'b': {kind: 'i', size: 1}, 'h': {kind: 'i', size: 2}, 'i': {kind: 'i', size: 4}, 'l': {kind: 'i', size: 8}, 'j': {kind: 'i', size: 8},
	'B': {kind: 'I', size: 1}, 'H': {kind: 'I', size: 2}, 'I': {kind: 'I', size: 4}, 'L': {kind: 'I', size: 8}, 'J': {kind: 'I', size: 8},
	'T': {kind: 'I', size: 8}, 'f': {kind: 'f', size: 4}, 'd': {kind: 'f', size: 8}, 'n': {kind: 'f', size: 8},
	'c': {kind: 'c'}, 's': {kind: 's', size: 8}, 'z': {kind: 'z'}, 'x': {kind: 'x', size: 1},
}

// packItems parses the format in argument 1.
func packItems(L *glua.LState) []packItem {
	var items []packItem
	bigEndian := false
	for format := L.CheckString(1); format != ""; {
		option := format[0]
		if format = format[1:]; option == '<' || option == '>' || option == '=' {
			bigEndian = option == '>'
			continue
		} else if option == ' ' {
			continue
		}
		item, known := packOptions[option]
		if !known {
			L.RaiseError("the format option '%c' is not available; for alignment, pad with x", option)
		}
		sized := option == 'i' || option == 'I' || option == 's' || option == 'c'
		for size := 0; sized && format != "" && format[0] >= '0' && format[0] <= '9'; format = format[1:] {
			size = size*10 + int(format[0]-'0')
			checkLength(L, float64(size))
			item.size = size
		}
		if sized && option != 'c' && (item.size < 1 || item.size > 8) {
			L.RaiseError("integral size (%d) out of limits [1,8]", item.size)
		}
		item.bigEndian = bigEndian
		items = append(items, item)
	}
	return items
}

func (p packItem) appendBits(text []byte, bits uint64) []byte {
	start := len(text)
	text = binary.LittleEndian.AppendUint64(text, bits)[:start+p.size]
	if p.bigEndian {
		slices.Reverse(text[start:])
	}
	return text
}

func (p packItem) bits(data []byte) uint64 {
	var room [8]byte
	if copy(room[:], data); p.bigEndian {
		slices.Reverse(room[:p.size])
	}
	return binary.LittleEndian.Uint64(room[:])
}

// extend returns the integer that the item's bytes hold, of all these bits.
func (p packItem) extend(bits uint64) int64 {
	unused := 64 - 8*p.size
	if p.kind == 'i' {
		return int64(bits<<unused) >> unused
	}
	return int64(bits << unused >> unused)
}

func (s *State) pack(L *glua.LState) int {
	text, argument := s.scratch[:0], 1
	for _, item := range packItems(L) {
		if item.kind == 'x' {
			text = append(text, 0)
			continue
		}
		argument++
		var fits bool
		if text, fits = item.append(text, L, argument); !fits {
			L.ArgError(argument, "the value does not fit its format")
		}
	}
	return results(L, s.Bytes(text))
}

func (p packItem) append(text []byte, L *glua.LState, argument int) (_ []byte, fits bool) {
	switch p.kind {
	case 'i', 'I':
		n := int64(CheckInteger(L, argument))
		return p.appendBits(text, uint64(n)), p.extend(uint64(n)) == n
	case 'f':
		if p.size == 4 {
			return p.appendBits(text, uint64(math.Float32bits(float32(CheckNumber(L, argument))))), true
		}
		return p.appendBits(text, math.Float64bits(CheckNumber(L, argument))), true
	}
	data := CheckBytes(L, argument)
	switch p.kind {
	case 'c':
		return appendRepeated(append(text, data...), 0, p.size-len(data)), len(data) <= p.size
	case 's':
		return append(p.appendBits(text, uint64(len(data))), data...), p.extend(uint64(len(data))) == int64(len(data))
	}
	return append(append(text, data...), 0), !slices.Contains(data, 0)
}

func packSize(L *glua.LState) int {
	total := 0
	for _, item := range packItems(L) {
		if item.kind == 's' || item.kind == 'z' {
			L.ArgError(1, "variable-length format")
		}
		total += item.size
	}
	return results(L, glua.LNumber(total))
}

func unpackBinary(L *glua.LState) int {
	items, data := packItems(L), CheckBytes(L, 2)
	L.SetTop(3)
	at, _ := optSpan(L, data, 3)
	take := func(size int) []byte {
		if size < 0 || size > len(data)-at {
			L.ArgError(2, "data string too short")
		}
		at += size
		return data[at-size : at]
	}
	for _, item := range items {
		switch field := take(item.size); item.kind {
		case 'c':
			L.Push(glua.LString(field))
		case 's':
			L.Push(glua.LString(take(int(item.bits(field)))))
		case 'z':
			L.Push(glua.LString(take(bytes.IndexByte(data[at:], 0))))
			at++
		case 'i', 'I', 'f':
			L.Push(glua.LNumber(item.number(L, item.bits(field))))
		}
	}
	L.Push(glua.LNumber(at + 1))
	return L.GetTop() - 3
}

func (p packItem) number(L *glua.LState, bits uint64) float64 {
	if p.kind == 'f' && p.size == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	} else if p.kind == 'f' {
		return math.Float64frombits(bits)
	}
	n := p.extend(bits)
	if n > MaxInteger || n < -MaxInteger {
		L.RaiseError("the integer %d is too large: numbers are exact up to 2^53", n)
	}
	return float64(n)
}
