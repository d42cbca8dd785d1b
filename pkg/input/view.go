package input

import (
	"encoding/binary"
	"math/bits"
)

const viewSize = 256 + 16

// A view is a line and whatever follows it, for reading decimal fields eight
// bytes at a time. No uint8 offset can take a read past its end, so the compiler
// drops the bounds checks.
type view [viewSize]byte

// digits reads up to eight digits at an offset, by joining neighbours into
// pairs, then fours, then all eight. It is just small enough to be inlined.
func (v *view) digits(at uint8) (value int64, length uint8) {
	word := binary.LittleEndian.Uint64(v[at:]) ^ 0x3030303030303030
	aboveNine := (word + 0x7676767676767676 | word) & 0x8080808080808080
	length = uint8(bits.TrailingZeros64(aboveNine) >> 3)
	word = word << (-(8 * length) & 63) * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32), length
}

// ends reports whether there are digits at an offset, with the separator behind.
func (v *view) ends(at, length uint8, separator byte) bool {
	return length > 0 && v[at+length] == separator
}

// field reads one to sixteen digits and the separator, and returns the offset
// behind that. The value is negative if the text is anything else, so one test
// of several values ORed together will do.
func (v *view) field(at uint8, separator byte) (value int64, next uint8) {
	value, length := v.digits(at)
	if length == 8 {
		if rest, more := v.digits(at + 8); more > 0 {
			value, length = value*powersOfTen[more&15]+rest, 8+more
		}
	}
	if !v.ends(at, length, separator) {
		value = -1
	}
	return value, at + length + 1
}

var powersOfTen = [16]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// has reports whether the text at an offset is a field, with a tab behind it.
func (v *view) has(at uint8, field string) bool {
	return v[at+uint8(len(field))] == '\t' && string(v[at:][:len(field)]) == field
}
