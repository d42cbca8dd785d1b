package lua

import (
	"math/bits"

	glua "github.com/yuin/gopher-lua"
)

// Random is xoshiro256**, seeded and scaled so that it gives the numbers that
// math.random gives in Lua 5.4.
type Random struct{ a, b, c, d uint64 }

// Seed is math.randomseed(seed, stream).
func (r *Random) Seed(seed, stream int64) {
	const discarded = 16
	*r = Random{a: uint64(seed), b: 0xff, c: uint64(stream)}
	for range discarded {
		r.Uint64()
	}
}

// Uint64 returns 64 random bits.
func (r *Random) Uint64() uint64 {
	a, b := r.a, r.b
	c, d := r.c^a, r.d^b
	*r = Random{a: a ^ d, b: b ^ c, c: c ^ b<<17, d: bits.RotateLeft64(d, 45)}
	return bits.RotateLeft64(b*5, 7) * 9
}

// Float returns a number in [0, 1).
func (r *Random) Float() float64 { return float64(int64(r.Uint64()>>11)) / MaxInteger }

// upTo returns an integer from 0 to limit.
func (r *Random) upTo(limit uint64) uint64 {
	mask := uint64(1)<<bits.Len64(limit) - 1
	for {
		if drawn := r.Uint64() & mask; drawn <= limit {
			return drawn
		}
	}
}

func (s *State) random(L *glua.LState) int {
	var low, high int
	switch L.GetTop() {
	case 0:
		L.Push(s.Number(s.Random.Float()))
		return 1
	case 1:
		if low, high = 1, CheckInteger(L, 1); high == 0 { // asks for as many bits as there are
			low, high = 0, MaxInteger-1
		}
	case 2:
		low, high = CheckInteger(L, 1), CheckInteger(L, 2)
	default:
		L.RaiseError("wrong number of arguments to math.random")
	}
	if low > high {
		L.ArgError(L.GetTop(), "interval is empty")
	}
	L.Push(s.Integer(low + int(s.Random.upTo(uint64(high-low)))))
	return 1
}

// randomSeed without a seed leaves the generator alone, and the run repeatable.
func (s *State) randomSeed(L *glua.LState) int {
	if L.GetTop() > 0 {
		s.Random.Seed(int64(CheckNumber(L, 1)), int64(OptInteger(L, 2, 0)))
	}
	return 0
}
