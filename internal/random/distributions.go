package random

import (
	"math"

	"github.com/benchpipe/benchpipe/internal/libm"
)

// Limits of the distributions' parameters.
const (
	MinGaussian = 2.0
	MinZipfian  = 1.001
	MaxZipfian  = 1000.0
)

// Uniform draws from lo to hi inclusive. Here and in the other distributions,
// hi-lo+1 must be positive and fit an int64.
func (s *Source) Uniform(lo, hi int64) int64 {
	return lo + int64(s.UpTo(uint64(hi-lo)))
}

// Exponential draws from lo to hi with a density that decays by a factor of
// exp(p) over the range. The parameter must be positive.
func (s *Source) Exponential(lo, hi int64, p float64) int64 {
	cut := libm.Exp(-p)
	u := 1 - s.Float64()
	return scale(lo, hi, -libm.Log(cut+float64((1-cut)*u))/p)
}

// Gaussian draws from lo to hi along a bell curve that is cut off p standard
// deviations either side of the middle. The parameter must be finite and at
// least MinGaussian.
func (s *Source) Gaussian(lo, hi int64, p float64) int64 {
	for {
		if z := s.normal(); -p <= z && z < p {
			return scale(lo, hi, (z+p)/(2*p))
		}
	}
}

// normal draws from the standard normal distribution by the Box-Muller method.
func (s *Source) normal() float64 {
	u1 := 1 - s.Float64()
	u2 := 1 - s.Float64()
	return float64(math.Sqrt(-2*libm.Log(u1)) * libm.Sin(2*math.Pi*u2))
}

func scale(lo, hi int64, fraction float64) int64 {
	return lo + int64(float64(hi-lo+1)*fraction)
}

// Zipfian draws from lo to hi, the k-th value with a weight of 1/k**p, by
// rejection. The parameter must lie between MinZipfian and MaxZipfian.
func (s *Source) Zipfian(lo, hi int64, p float64) int64 {
	if lo == hi {
		return lo
	}
	n, b := float64(hi-lo+1), libm.Pow(2, p-1)
	for {
		u, v := s.Float64(), s.Float64()
		x := math.Floor(libm.Pow(u, -1/(p-1)))
		if x > n {
			continue
		}
		if t := libm.Pow(1+1/x, p-1); v*x*(t-1)/(b-1) <= t/b {
			return lo - 1 + int64(x)
		}
	}
}
