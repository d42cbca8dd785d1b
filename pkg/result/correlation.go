package result

import (
	"math"
	"slices"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A machine's luck lasts: a slow run or night tends to follow a slow one. Tests
// that take results for independent then find changes in mere swells. This file
// allows for that by the usual model, first-order autoregressive noise, AR(1).

// mostCorrelation bounds the estimates of the correlation between neighbours.
// Without a bound, a real step would pass for one very long swell.
const mostCorrelation = 0.6

// lagSums are the sums from which AR(1) noise is estimated.
type lagSums struct {
	squares  float64 // of the residuals
	products float64 // of each residual with the one before it
}

func lagSumsOf(residuals []float64) lagSums {
	var sums lagSums
	for i, residual := range residuals {
		sums.squares += residual * residual
		if i > 0 {
			sums.products += residual * residuals[i-1]
		}
	}
	return sums
}

// unexplained returns the squared error that is left once each residual is
// predicted from the one before it, as in Cochrane and Orcutt's regression.
func (s lagSums) unexplained() float64 {
	if s.squares <= 0 {
		return 0
	}
	correlation := min(max(s.products/s.squares, 0), mostCorrelation)
	return s.squares*(1+correlation*correlation) - 2*correlation*s.products
}

// centred returns the values less their mean.
func centred(values []float64) []float64 {
	mean := morestats.Mean(values)
	residuals := make([]float64, len(values))
	for i, value := range values {
		residuals[i] = value - mean
	}
	return residuals
}

// withoutSwells keeps those of the levels' starts that correlated noise cannot
// explain. It is backward elimination by the likelihood ratio of a two-phase
// regression with AR(1) errors: the weakest start goes, until all are significant.
func withoutSwells(values []float64, starts []int, leastNoise float64) []int {
	n := len(values)
	bounds := append(slices.Clone(starts), n)
	var residuals []float64
	for i := range starts {
		residuals = append(residuals, centred(values[bounds[i]:bounds[i+1]])...)
	}
	for len(bounds) > 2 {
		all := lagSumsOf(residuals)
		weakest := 0
		leastError := math.Inf(1)
		for i := 1; i < len(bounds)-1; i++ {
			if joined := sumsIfJoined(all, values, residuals, bounds[i-1], bounds[i+1]).unexplained(); joined < leastError {
				weakest = i
				leastError = joined
			}
		}
		freedom := float64(n - len(bounds))
		variance := max(all.unexplained()/freedom, leastNoise*leastNoise)
		threshold := tQuantile(freedom, 1-swellAlarms/float64(n))
		if leastError-all.unexplained() > threshold*threshold*variance {
			break
		}
		bounds = slices.Delete(bounds, weakest, weakest+1)
		from := bounds[weakest-1]
		copy(residuals[from:], centred(values[from:bounds[weakest]]))
	}
	return bounds[:len(bounds)-1]
}

// swellAlarms is the one-sided chance of a false start, which all the places in
// a history share. The simulations in correlation_test.go set it.
const swellAlarms = 0.0015

// sumsIfJoined returns what the sums of all residuals would be if the values
// from one index to another were a single level.
func sumsIfJoined(all lagSums, values, residuals []float64, from, to int) lagSums {
	left := residuals[max(from-1, 0):from]
	right := residuals[to:min(to+1, len(residuals))]
	apart := lagSumsOf(residuals[from-len(left) : to+len(right)])
	joined := lagSumsOf(slices.Concat(left, centred(values[from:to]), right))
	return lagSums{
		squares:  all.squares - apart.squares + joined.squares,
		products: all.products - apart.products + joined.products,
	}
}

// correlatedInterval judges two sets of runs, each in order of time, by a t test
// with the effective sample size of AR(1) noise, as Zwiers and von Storch describe
// it. It reports false if the runs show no correlation.
func (c Change) correlatedInterval(before, after []float64, level float64) (interval, bool) {
	if slices.Min(after) == 0 && !c.IsShare() {
		return interval{}, false
	}
	olds, news := winsorized(mapped(before, c.scale), mapped(after, c.scale))
	oldSums := lagSumsOf(centred(olds))
	newSums := lagSumsOf(centred(news))
	squares := oldSums.squares + newSums.squares
	if squares < 1e-20 {
		return interval{}, false
	}
	m := float64(len(olds))
	n := float64(len(news))
	// A short series understates its correlation. The correction is Kendall's.
	correlation := (oldSums.products + newSums.products) / squares
	correlation += (1 + 3*correlation) / ((m + n) / 2)
	// The estimate is rough, and too low a one costs more than too high a one.
	// So it is raised by its standard error.
	correlation += 1 / math.Sqrt(m+n)
	// The fewest runs that the rank test takes cannot tell a swell from a change,
	// and would lose most of their power by trying. The allowance is whole at twice as many.
	correlation = min(correlation, mostCorrelation*min((m+n)/(2*FewestRuns)-1, 1))
	if correlation <= 0 {
		return interval{}, false
	}
	oldInflation := varianceInflation(correlation, m)
	newInflation := varianceInflation(correlation, n)
	variance := squares / (m - oldInflation + n - newInflation)
	const fewestFreedom = 2*FewestRuns - 2
	e := estimate{
		shift:         morestats.Mean(news) - morestats.Mean(olds),
		standardError: math.Sqrt(variance * (oldInflation/m + newInflation/n)),
		freedom:       max(m/oldInflation+n/newInflation-2, fewestFreedom),
		percentOf:     c.percentOf,
	}
	return e.tInterval(level), true
}

// varianceInflation returns how many times the variance of the mean of n values
// exceeds that of independent ones.
func varianceInflation(correlation, n float64) float64 {
	inflation := 1.0
	for lag := 1.0; lag < n; lag++ {
		inflation += 2 * (1 - lag/n) * math.Pow(correlation, lag)
	}
	return inflation
}

// winsorized draws in the values that are far from their side's median, so that
// one odd run hides no more than it does in the rank test.
func winsorized(before, after []float64) (olds, news []float64) {
	const far = 5 // median distances, or about 3 deviations
	oldMedian := stats.Median(before)
	newMedian := stats.Median(after)
	distances := slices.Concat(
		mapped(before, func(value float64) float64 { return math.Abs(value - oldMedian) }),
		mapped(after, func(value float64) float64 { return math.Abs(value - newMedian) }))
	reach := far * stats.Median(distances)
	near := func(centre float64) func(float64) float64 {
		return func(value float64) float64 { return min(max(value, centre-reach), centre+reach) }
	}
	return mapped(before, near(oldMedian)), mapped(after, near(newMedian))
}
