package libm

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exact(x float64) *big.Float { return big.NewFloat(x).SetPrec(256) }

// series sums a Taylor series whose terms grow by factor/divisor(n).
func series(term, factor *big.Float, divisor func(n float64) float64) *big.Float {
	sum := exact(0)
	for n := 1.0; n < 120; n++ {
		sum.Add(sum, term)
		term.Mul(term, factor).Quo(term, exact(divisor(n)))
	}
	return sum
}

func exactExp(x *big.Float) *big.Float {
	const halvings = 8
	y := series(exact(1), exact(0).SetMantExp(x, -halvings), func(n float64) float64 { return n })
	for range halvings {
		y.Mul(y, y)
	}
	return y
}

// exactLog refines the standard library's result by Newton's method.
func exactLog(x float64) *big.Float {
	y := exact(math.Log(x))
	for range 2 {
		y.Add(y, exact(0).Quo(exact(x), exactExp(y))).Sub(y, exact(1))
	}
	return y
}

func exactSin(x float64) *big.Float {
	return series(exact(x), exact(0).Mul(exact(x), exact(-x)), func(n float64) float64 { return 2 * n * (2*n + 1) })
}

func TestResultsAreRoundedAsIfExact(t *testing.T) {
	check := func(name string, x, got float64, want *big.Float) {
		t.Helper()
		ulp := math.Nextafter(math.Abs(got), math.Inf(1)) - math.Abs(got)
		if off, _ := want.Sub(want, exact(got)).Float64(); math.Abs(off/ulp) > 0.502 {
			t.Errorf("%s(%v) = %v, which is off by %.3f units in the last place", name, x, got, off/ulp)
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		x := math.Ldexp(r.Float64()-0.5, 10-r.IntN(20))
		check("Exp", x, Exp(x), exactExp(exact(x)))
		x = math.Exp(x)
		check("Log", x, Log(x), exactLog(x))
		y := (r.Float64() - 0.5) * 200 / math.Log(x)
		check("Pow", x, Pow(x, y), exactExp(exact(0).Mul(exactLog(x), exact(y))))
		x = r.Float64() * 2 * math.Pi
		check("Sin", x, Sin(x), exactSin(x))
	}
}

func TestExactAndSpecialCases(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for i, c := range [][2]float64{
		{Exp(0), 1}, {Exp(710), inf}, {Exp(-746), 0}, {Exp(-745), 5e-324}, {Exp(-inf), 0}, {Exp(nan), nan},
		{Log(1), 0}, {Log(0), -inf}, {Log(-1), nan}, {Log(inf), inf}, {Log(5e-324), -744.4400719213812},
		{Pow(10, 15), 1e15}, {Pow(10, -5), 1e-5}, {Pow(2, 1023), 0x1p1023}, {Pow(2, 1024), inf}, {Pow(-2, 3), -8},
		{Pow(-2, 2), 4}, {Pow(-2, 0.5), nan}, {Pow(0, -1), inf}, {Pow(1, nan), 1}, {Pow(-1, inf), 1},
		{Pow(nan, 0), 1}, {Pow(49, 0.5), 7}, {Pow(0.5, 1e300), 0}, {Sin(0), 0}, {Sin(math.Pi / 2), 1},
	} {
		if got, want := c[0], c[1]; got != want && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Errorf("case %d: got %v, want %v", i, got, want)
		}
	}
}
