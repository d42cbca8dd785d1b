package workload

import (
	"math"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
)

// pareto is gen.pareto: a draw from the generalized Pareto distribution that
// starts at 0, by inverting its distribution function.
func (g *generators) pareto(L *glua.LState) int {
	scale := lua.CheckNumber(L, 1)
	shape := lua.CheckNumber(L, 2)
	if !isFinite(scale) || scale <= 0 {
		L.ArgError(1, "the scale must be above 0")
	}
	if !isFinite(shape) {
		L.ArgError(2, "the shape must be a finite number")
	}
	exponential := g.exponential()
	if shape == 0 { // This is the limit of the formula below.
		return g.pushSize(L, scale*exponential)
	}
	return g.pushSize(L, scale*math.Expm1(shape*exponential)/shape)
}

// lognormal is gen.lognormal. It gets its normal draw by the Box-Muller transform.
func (g *generators) lognormal(L *glua.LState) int {
	mu := lua.CheckNumber(L, 1)
	sigma := lua.CheckNumber(L, 2)
	if !isFinite(mu) {
		L.ArgError(1, "mu must be a finite number")
	}
	if !isFinite(sigma) || sigma < 0 {
		L.ArgError(2, "sigma must be 0 or more")
	}
	normal := math.Sqrt(2*g.exponential()) * math.Cos(2*math.Pi*g.state.Random.Float())
	return g.pushSize(L, math.Exp(mu+sigma*normal))
}

// exponential draws from the exponential distribution with a mean of 1.
func (g *generators) exponential() float64 { return -math.Log1p(-g.state.Random.Float()) }

// pushSize returns a draw to Lua. A heavy tail is cut where whole numbers stop
// being exact, so that a script can always round the draw.
func (g *generators) pushSize(L *glua.LState, size float64) int {
	L.Push(g.state.Number(min(size, lua.MaxInteger)))
	return 1
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// checkSize returns argument n, a number of bytes or rows. A fraction is rounded
// up, so that a generator's draw can be passed as it is.
func checkSize(L *glua.LState, n int) int {
	size := lua.CheckNumber(L, n)
	if math.IsNaN(size) {
		L.ArgError(n, "the size is not a number")
	}
	return int(min(max(math.Ceil(size), -1), lua.MaxInteger))
}
