package workload

import (
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"unsafe"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
)

// generators is the gen table of one thread.
type generators struct {
	state *lua.State
	// A script may draw from several populations in turn.
	zipfians [4]zipfian
	oldest   int
	noise    string
	cursor   int // in noise
}

const noiseSize = 4 << 20 // far more than any compressor's block

// noise is random bytes, the same in every process, that values are cut from.
var noise = sync.OnceValue(func() string { return randomBytes(noiseSize, 0) })

func randomBytes(size int, seed uint64) string {
	data, source := make([]byte, size), rand.NewPCG(seed, 0)
	for i := range data {
		data[i] = byte(source.Uint64())
	}
	return unsafe.String(&data[0], size)
}

func openGenerators(state *lua.State, seed uint64) {
	g := &generators{state: state, noise: noise(), cursor: int(seed % noiseSize)}
	state.Library("gen", lua.Functions{
		"zipfian":   g.drawing(func(rank, _ int) int { return rank }),
		"latest":    g.drawing(func(rank, n int) int { return n - 1 - rank }),
		"scrambled": g.drawing(scramble),
		"hash":      g.hash,
		"value":     g.value,
	})
}

// drawing returns a function that draws a zipfian rank below n, and gives it a
// place among the n items.
func (g *generators) drawing(place func(rank, n int) int) glua.LGFunction {
	const defaultTheta = 0.99
	return func(L *glua.LState) int {
		n, theta := lua.CheckInteger(L, 1), float64(L.OptNumber(2, defaultTheta))
		if n < 1 {
			L.ArgError(1, "there must be at least one item")
		} else if !(theta > 0 && theta < 1) {
			L.ArgError(2, "theta must be above 0 and below 1")
		}
		L.Push(g.state.Number(float64(place(g.zipfian(n, theta).rank(g.state.Random.Float()), n))))
		return 1
	}
}

func (g *generators) zipfian(n int, theta float64) *zipfian {
	for i := range g.zipfians {
		if z := &g.zipfians[i]; z.n == n && z.theta == theta {
			return z
		}
	}
	z := &g.zipfians[g.oldest]
	g.oldest = (g.oldest + 1) % len(g.zipfians)
	z.resize(n, theta)
	return z
}

// hash gives no two integers from 0 to 2^53-1 the same result, so hashed keys
// never collide.
func (g *generators) hash(L *glua.LState) int {
	const exactBits = 53
	var input uint64
	if L.Get(1).Type() == glua.LTNumber {
		input = uint64(lua.CheckInteger(L, 1))
	} else {
		digest := fnv.New64a()
		_, _ = digest.Write(lua.CheckBytes(L, 1)) // a hash never fails
		input = digest.Sum64()
	}
	L.Push(g.state.Number(float64(mix(input, exactBits))))
	return 1
}

// value takes no time, whatever the size, unless that exceeds the noise.
func (g *generators) value(L *glua.LState) int {
	size := lua.CheckInteger(L, 1)
	if size < 0 || size > lua.MaxString {
		L.ArgError(1, "the size must be from 0 to 1 GiB")
	}
	if size > noiseSize {
		g.cursor = (g.cursor + 1) % noiseSize
		L.Push(glua.LString(randomBytes(size, uint64(g.cursor))))
		return 1
	}
	if g.cursor+size > noiseSize {
		// Not back to 0, so that the next round gives other values.
		g.cursor = (g.cursor + 1) % min(size, noiseSize-size+1)
	}
	g.cursor += size
	L.Push(g.state.Lasting(g.noise[g.cursor-size : g.cursor]))
	return 1
}
