// Package digits reads the decimal fields of log lines eight bytes at a time.
package digits

import (
	"encoding/binary"
	"math/bits"
)

// ViewSize is the length of a View.
const ViewSize = 256 + 16

// A View is a line and whatever follows it. No uint8 offset can take a read
// past its end, so the compiler drops the bounds checks.
type View = [ViewSize]byte

// Field reads the one to sixteen digits at offset, which the separator must
// follow, and returns the offset behind that. The value is negative if the
// text is anything else, so one test of several values ORed together will do.
func Field(view *View, offset uint8, separator byte) (value int64, next uint8) {
	word, length := load(view, int(offset))
	value = combine(word, length)
	if length == 8 {
		word, more := load(view, int(offset)+8)
		value = value*powerOfTen(more) + combine(word, more)
		length += more
	}
	next = offset + length
	if length == 0 || view[next] != separator {
		value = -1
	}
	return value, next + 1
}

// load returns the eight bytes at offset as digit values, and how many of the
// leading ones are digits.
func load(view *View, offset int) (word uint64, length uint8) {
	word = binary.LittleEndian.Uint64(view[offset:]) ^ 0x3030303030303030
	aboveNine := (word + 0x7676767676767676 | word) & 0x8080808080808080
	return word, uint8(bits.TrailingZeros64(aboveNine) >> 3)
}

// combine turns the first length digits of word into their number, by joining
// neighbours into pairs, then fours, then all eight.
func combine(word uint64, length uint8) int64 {
	word <<= 64 - 8*length
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32)
}

func powerOfTen(n uint8) int64 { return powersOfTen[n&15] }

var powersOfTen = [16]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
