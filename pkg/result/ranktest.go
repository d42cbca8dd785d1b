package result

import (
	"math"
	"slices"
	"sort"

	"github.com/aclements/go-moremath/mathx"
	morestats "github.com/aclements/go-moremath/stats"
)

// rankInterval judges a change by one value from each run, in order of time.
// The runs must be decidable.
func (c *Change) rankInterval(before, after []float64, level float64) interval {
	// The interval that belongs to this test is Hodges and Lehmann's: the changes
	// between all pairs of runs, less as many at each end as the test would allow.
	changes := newPairwise(before, after, c.measure())
	drop := criticalU(len(before), len(after), level)
	found := interval{low: changes.at(drop), high: changes.at(changes.count() - 1 - drop), p: mannWhitney(before, after)}
	if correlated, isCorrelated := c.correlatedInterval(before, after, level); isCorrelated {
		return found.joined(correlated)
	}
	return found
}

// mannWhitney returns the two-sided p-value: twice the chance of a rank sum at
// least as far out on the same side. Ties share their rank and make the
// distribution lopsided, so each tail is summed on its own.
func mannWhitney(a, b []float64) float64 {
	if len(b) < len(a) {
		a, b = b, a
	}
	all := slices.Concat(a, b)
	slices.Sort(all)
	doubled := map[float64]int{} // twice each value's mean rank, which is whole
	for from, to := 0, 0; from < len(all); from = to {
		for to < len(all) && all[to] == all[from] {
			to++
		}
		doubled[all[from]] = from + 1 + to
	}
	ranks := make([]int, len(all))
	observed := 0
	for i, value := range all {
		ranks[i] = doubled[value]
	}
	for _, value := range a {
		observed += doubled[value]
	}
	atMost := rankSumCDF(ranks, len(a))
	return max(min(2*atMost(observed), 2*(1-atMost(observed-1)), 1), 0)
}

// rankSumCDF returns the distribution of the sum of n of the ranks, drawn at
// random. The ranks are in rising order.
func rankSumCDF(ranks []int, n int) func(sum int) float64 {
	const exactWork = 1e7 // beyond it, at about 40 runs a side, the normal approximation is good
	highest := n * slices.Max(ranks)
	if len(ranks)*n*highest > exactWork {
		values := make([]float64, len(ranks))
		size := float64(len(ranks))
		for i, rank := range ranks {
			values[i] = float64(rank)
		}
		sigma := math.Sqrt(morestats.Variance(values) * float64(n) * (size - float64(n)) / size)
		normal := morestats.NormalDist{Mu: float64(n) * morestats.Mean(values), Sigma: max(sigma, 1e-9)}
		return func(sum int) float64 { return normal.CDF(float64(sum) + 0.5) }
	}
	ways := make([][]float64, n+1) // by the number drawn and their sum
	for drawn := range ways {
		ways[drawn] = make([]float64, drawn*slices.Max(ranks)+1)
	}
	ways[0][0] = 1
	for earlier, rank := range ranks {
		// With fewer drawn than this, the ranks that are left cannot make up n.
		fewest := max(n-(len(ranks)-earlier-1), 1)
		for drawn := min(earlier+1, n); drawn >= fewest; drawn-- {
			// No earlier rank is higher than this one, so the sums end here.
			without := ways[drawn-1][:(drawn-1)*rank+1]
			with := ways[drawn][rank:]
			for sum, count := range without {
				with[sum] += count
			}
		}
	}
	upTo := ways[n]
	for sum := 1; sum <= highest; sum++ {
		upTo[sum] += upTo[sum-1]
	}
	return func(sum int) float64 { return upTo[min(sum, highest)] / upTo[highest] }
}

// criticalU returns the highest U statistic that is significant.
func criticalU(m, n int, level float64) int {
	ranks := make([]int, m+n)
	fewer := min(m, n)
	for i := range ranks {
		ranks[i] = i + 1
	}
	atMost := rankSumCDF(ranks, fewer)
	return sort.Search(m*n, func(u int) bool { return atMost(fewer*(fewer+1)/2+u+1) > level/2+1e-12 })
}

// decidable reports whether the test would find a change if every run of one
// side beat every run of the other.
func decidable(m, n int) bool { return 2/mathx.Choose(m+n, n) <= leadingAlpha }
