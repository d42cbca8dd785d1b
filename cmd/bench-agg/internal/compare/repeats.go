package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/aclements/go-moremath/mathx"
	morestats "github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchmath"
)

const alpha = 1 - Confidence

// rankTest judges a change by one value from each run.
func (c *Change) rankTest(before, after []float64) {
	if !decidable(len(before), len(after)) {
		c.Undecidable = moreRepeats(len(before), len(after))
		return
	}
	thresholds := benchmath.Thresholds{CompareAlpha: alpha}
	c.P = benchmath.AssumeNothing.Compare(benchmath.NewSample(before, &thresholds), benchmath.NewSample(after, &thresholds)).P
	c.Significant = c.P <= alpha

	// The interval that belongs to this test is Hodges and Lehmann's: the ratios
	// of all pairs of runs, less as many at each end as the test would allow.
	var ratios []float64
	for _, old := range before {
		for _, value := range after {
			ratios = append(ratios, value/old-1)
		}
	}
	slices.Sort(ratios)
	drop := criticalU(len(before), len(after))
	c.Low, c.High = ratios[drop], ratios[len(ratios)-1-drop]
}

// decidable reports whether the test would find a change if every run of one
// side beat every run of the other.
func decidable(m, n int) bool { return 2/mathx.Choose(m+n, n) <= alpha+1e-12 }

func moreRepeats(m, n int) string {
	each := 2
	for !decidable(each, each) {
		each++
	}
	text := fmt.Sprintf("%d baseline and %d new runs can never reach significance; make %d repeats on each side", m, n, each)
	if m >= each {
		for !decidable(m, n) {
			n++
		}
		text += fmt.Sprintf(", or %d new ones against this baseline", n)
	}
	return text
}

// criticalU returns the highest U statistic that is significant.
func criticalU(m, n int) int {
	const exactLimit = 400 // pairs; beyond it the normal approximation is good
	if m*n > exactLimit {
		deviation := math.Sqrt(float64(m*n*(m+n+1)) / 12)
		return max(int(float64(m*n)/2+morestats.StdNormal.InvCDF(alpha/2)*deviation-0.5), 0)
	}
	distribution := morestats.UDist{N1: m, N2: n}
	u := 0
	for distribution.CDF(float64(u+1)) <= alpha/2 {
		u++
	}
	return u
}
