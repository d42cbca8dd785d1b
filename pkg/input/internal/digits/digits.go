// Package digits reads the decimal fields of a log line eight bytes at a time.
// Most of the time that goes into reading a log is spent on its numbers.
package digits

import (
	"encoding/binary"
	"math/bits"
)

// ViewSize is the length of a View: any uint8 offset, and 16 digits behind it.
const ViewSize = 256 + 16

// A View is a line and whatever follows it. No uint8 offset can take a read past
// its end, so the compiler drops the bounds checks.
type View [ViewSize]byte

// Digits reads up to eight digits at an offset, by joining neighbours into
// pairs, then fours, then all eight. It is just small enough to be inlined.
// The value means nothing if the length is 0.
func (v *View) Digits(at uint8) (value int64, length uint8) {
	word := binary.LittleEndian.Uint64(v[at:]) ^ 0x3030303030303030
	aboveNine := (word + 0x7676767676767676 | word) & 0x8080808080808080
	length = uint8(bits.TrailingZeros64(aboveNine) >> 3)
	word = word << (-(8 * length) & 63) * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32), length
}

// Ends reports whether there are digits at an offset, with the separator behind.
func (v *View) Ends(at, length uint8, separator byte) bool {
	return length > 0 && v[at+length] == separator
}

// Field reads one to sixteen digits and the separator, and returns the offset
// behind that. The value is negative if the text is anything else, so one test
// of several values ORed together will do.
func (v *View) Field(at uint8, separator byte) (value int64, next uint8) {
	value, length := v.Digits(at)
	if length == 8 {
		if rest, more := v.Digits(at + 8); more > 0 {
			value = value*powersOfTen[more&15] + rest
			length += more
		}
	}
	if !v.Ends(at, length, separator) {
		value = -1
	}
	return value, at + length + 1
}

var powersOfTen = [16]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// HasField reports whether the text at an offset is field, with a tab behind it.
func (v *View) HasField(at uint8, field string) bool {
	return v[at+uint8(len(field))] == '\t' && string(v[at:][:len(field)]) == field
}
