package workload

import (
	"hash/fnv"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
)

// generators is the gen table of one thread.
type generators struct {
	state *lua.State
	// A script may draw from several populations in turn.
	zipfians [4]zipfian
	oldest   int
	cursor   int // in the pools of values
}

func openGenerators(state *lua.State, seed uint64) {
	noise() // before the clock runs
	g := &generators{state: state, cursor: int(seed % poolSize)}
	state.Library("gen", lua.Functions{
		"zipfian":   g.drawing(0, func(rank, _ int) int { return rank }),
		"latest":    g.drawing(0, func(rank, n int) int { return n - 1 - rank }),
		"scrambled": g.drawing(scrambledRanks, scramble),
		"pareto":    g.pareto,
		"lognormal": g.lognormal,
		"hash":      g.hash,
		"value":     g.value,
	})
}

// drawing returns a function that draws a zipfian rank, among n or leastRanks if
// that is more, and gives it a place among the n items.
func (g *generators) drawing(leastRanks int, place func(rank, n int) int) glua.LGFunction {
	const defaultTheta = 0.99
	return func(L *glua.LState) int {
		n, theta := lua.CheckInteger(L, 1), float64(L.OptNumber(2, defaultTheta))
		if n < 1 {
			L.ArgError(1, "there must be at least one item")
		} else if !(theta > 0 && theta < 1) {
			L.ArgError(2, "theta must be above 0 and below 1")
		}
		L.Push(g.state.Number(float64(place(g.zipfian(max(n, leastRanks), theta).rank(g.state.Random.Float()), n))))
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
