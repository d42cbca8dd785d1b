// Package random reproduces pgbench's pseudo-random numbers, so that one seed
// makes both tools send the same statements.
//
// Products that feed a sum are wrapped in float64 conversions throughout. That
// forbids the compiler to fuse them, which would change the last bit on arm64.
package random

import "math/bits"

// Source is a xoroshiro128** generator. Copying one saves its position, which
// is how a retried transaction repeats its draws.
type Source struct{ a, b uint64 }

// New returns the generator for a seed.
func New(seed uint64) Source {
	// SplitMix64 is a bijection, so the two words are never both zero.
	const gamma = 0x9E3779B97F4A7C15
	seed += gamma
	return Source{splitMix(seed), splitMix(seed + gamma)}
}

func splitMix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// Uint64 draws 64 bits.
func (s *Source) Uint64() uint64 {
	a, x := s.a, s.a^s.b
	s.a = bits.RotateLeft64(a, 24) ^ x ^ x<<16
	s.b = bits.RotateLeft64(x, 37)
	return bits.RotateLeft64(a*5, 7) * 9
}

// Float64 draws uniformly from [0, 1).
func (s *Source) Float64() float64 {
	return float64(float64(s.Uint64()>>12) * 0x1p-52)
}

// UpTo draws uniformly from 0 to limit inclusive. A limit of 0 consumes nothing.
func (s *Source) UpTo(limit uint64) uint64 {
	if limit == 0 {
		return 0
	}
	excess := uint(bits.LeadingZeros64(limit)) & 63
	for {
		if v := s.Uint64() >> excess; v <= limit {
			return v
		}
	}
}
