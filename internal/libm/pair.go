package libm

import "math"

// pair is the unevaluated sum hi+lo, which carries about 106 bits.
type pair struct{ hi, lo float64 }

// exactSum returns a+b without rounding.
func exactSum(a, b float64) pair {
	sum := a + b
	fromB := sum - a
	return pair{sum, (a - (sum - fromB)) + (b - fromB)}
}

// exactProduct returns a*b without rounding.
func exactProduct(a, b float64) pair {
	product := float64(a * b) // the conversion keeps it from being fused into a later sum
	return pair{product, math.FMA(a, b, -product)}
}

func (p pair) add(q pair) pair {
	sum := exactSum(p.hi, q.hi)
	return exactSum(sum.hi, sum.lo+p.lo+q.lo)
}

func (p pair) times(q pair) pair {
	product := exactProduct(p.hi, q.hi)
	return exactSum(product.hi, product.lo+p.hi*q.lo+p.lo*q.hi)
}

func (p pair) over(divisor float64) pair {
	quotient := p.hi / divisor
	return exactSum(quotient, (math.FMA(-quotient, divisor, p.hi)+p.lo)/divisor)
}

// minusMultiple returns p - k*unit.
func (p pair) minusMultiple(k float64, unit pair) pair {
	multiple := exactProduct(-k, unit.hi)
	return p.add(pair{multiple.hi, multiple.lo - k*unit.lo})
}
