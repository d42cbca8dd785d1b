// Package libm has the functions that pgbench takes from the C library.
//
// Good C libraries almost always return the correctly rounded result. Go's math
// package is often a bit off, its Pow by many, and differently on each processor;
// that would change the digits of a substituted double and the draws from a wide
// range. These versions look up a nearby point in a table and cover the rest
// with a short polynomial, keeping some 15 spare bits until the final rounding.
package libm

import "math"

// Beyond this, exp overflows or underflows.
const expLimit = 746

// Exp returns e**x.
func Exp(x float64) float64 {
	if math.Abs(x) < expLimit {
		return exp(pair{hi: x})
	}
	return math.Exp(x)
}

func exp(x pair) float64 {
	k := math.RoundToEven(x.hi * (entries / math.Ln2))
	rest := x.minusMultiple(k, pair{ln2Hi / entries, ln2Lo / entries})
	r := rest.hi
	tail := rest.lo + r*r*(1./2+r*(1./6+r*(1./24+r*(1./120+r*(1./720)))))
	base := powersOfTwo[int(k)&(entries-1)]
	return math.Ldexp(base.add(base.times(exactSum(r, tail))).hi, int(math.Floor(k/entries)))
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if 0 < x && x <= math.MaxFloat64 {
		return log(x).hi
	}
	return math.Log(x)
}

func log(x float64) pair {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 { // centre on 1, so that nothing cancels for x near 1
		fraction, exponent = 2*fraction, exponent-1
	}
	i := int(fraction*entries + 0.5)
	nearest := float64(i) / entries
	rest := pair{hi: fraction - nearest}.over(nearest)
	r := rest.hi
	square := exactProduct(r, -r/2)
	tail := r * r * r * (1./3 - r*(1./4-r*(1./5-r*(1./6-r*(1./7-r*(1./8-r*(1./9-r*(1./10))))))))
	sum := rest.add(pair{square.hi, square.lo - r*rest.lo + tail})
	return sum.add(logarithms[i-entries/2].minusMultiple(float64(-exponent), pair{ln2Hi, ln2Lo}))
}

// Pow returns x**y.
func Pow(x, y float64) float64 {
	size := math.Abs(x)
	if 0 < size && size <= math.MaxFloat64 && (x > 0 || y == math.Trunc(y)) {
		if power := log(size).times(pair{hi: y}); math.Abs(power.hi) < expLimit {
			if x < 0 && math.Mod(y, 2) != 0 {
				return -exp(power)
			}
			return exp(power)
		}
	}
	return math.Pow(x, y) // zero, infinite or NaN
}

// Sin returns the sine of x, which must lie between 0 and 2π.
func Sin(x float64) float64 {
	k := math.RoundToEven(x * (entries / math.Pi))
	rest := pair{hi: x}.minusMultiple(k, pair{piHi / entries, piLo / entries})
	r, r2 := rest.hi, rest.hi*rest.hi
	sinRest := exactSum(r, rest.lo-r*r2*(1./6-r2*(1./120-r2*(1./5040))))
	cosRest := exactSum(1, -r2*(1./2-r2*(1./24-r2*(1./720-r2*(1./40320)))))
	sin, cos := sines[int(k)%(2*entries)], sines[(int(k)+entries/2)%(2*entries)]
	return sin.times(cosRest).add(cos.times(sinRest)).hi
}
