package random

import "math/bits"

// Permute maps i to its place in the pseudo-random permutation of 0 to size-1
// that the seed selects. The size must be positive.
func Permute(i, size, seed int64) int64 {
	if size < 2 {
		return 0
	}
	const rounds = 6
	source := New(uint64(seed))
	last := uint64(size - 1)
	width := bits.Len64(uint64(size)) - 1
	v := uint64(i) % uint64(size)
	for range rounds {
		// Two overlapping power-of-two blocks, one from each end, cover the range.
		v = source.shuffleBlock(v, width)
		v = last - source.shuffleBlock(last-v, width)
		v = (v + source.UpTo(last)) % uint64(size)
	}
	return int64(v)
}

// shuffleBlock permutes the values below 2**width and leaves the others alone.
// It draws in either case, so that every value meets the same permutations.
func (s *Source) shuffleBlock(v uint64, width int) uint64 {
	mask := uint64(1)<<width - 1
	multiplier, flip := s.Uint64()&mask|1, s.Uint64()&mask
	if v > mask {
		return v
	}
	v = (v*multiplier ^ flip) & mask
	return v<<1&mask | v>>(width-1)
}

// FNV1a hashes the eight bytes of a value, lowest first.
func FNV1a(value, seed int64) int64 {
	h := 0xCBF29CE484222325 ^ uint64(seed)
	for shift := 0; shift < 64; shift += 8 {
		h = (h ^ uint64(value)>>shift&0xFF) * 0x100000001B3
	}
	return int64(h)
}

// Murmur2 is MurmurHash64A of one word.
func Murmur2(value, seed int64) int64 {
	const (
		multiplier = 0xC6A4A7935BD1E995
		lengthTerm = 8 * multiplier % (1 << 64)
	)
	k := uint64(value) * multiplier
	k = (k ^ k>>47) * multiplier
	h := (uint64(seed) ^ lengthTerm ^ k) * multiplier
	h = (h ^ h>>47) * multiplier
	return int64(h ^ h>>47)
}
