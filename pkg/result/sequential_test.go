package result

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestTheSequentialIntervalHoldsAtEveryLook(t *testing.T) {
	const rounds = 200
	random := rand.New(rand.NewPCG(1, 2))
	// everMisses reports whether the interval leaves out a true change of 0 after any round.
	everMisses := func(test func(estimate, float64) interval) float64 {
		return percentOfTrials(2000, func() bool {
			var sum, squares float64
			for n := 1.0; n <= rounds; n++ {
				shift := random.NormFloat64()
				sum += shift
				squares += shift * shift
				if n < FewestSequentialRounds {
					continue
				}
				e := estimate{shift: sum / n, standardError: math.Sqrt((squares - sum*sum/n) / (n - 1) / n), freedom: n - 1, percentOf: math.Expm1}
				found := test(e, alpha)
				if misses := found.low > 0 || found.high < 0; misses != (found.p <= alpha) {
					t.Fatalf("the interval and the p-value disagree: %+v", found)
				} else if misses {
					return true
				}
			}
			return false
		})
	}
	missed := everMisses(estimate.sequentialInterval)
	if t.Logf("%.1f%% ever miss", missed); missed > 5 || missed < 2 {
		t.Error("want 2 to 5%: valid, and not wasteful")
	}
}
