package workload

import (
	"fmt"
	"math"
	"testing"
)

func TestZipfianFollowsItsLaw(t *testing.T) {
	const draws = 200_000
	for _, n := range []int{1, 2, 3, 32, 33, 100_000} {
		for _, theta := range []float64{0.5, 0.99} {
			var z zipfian
			z.resize(n, theta)
			exact := sumOfWeights(n, theta)
			if math.Abs(z.zetaN/exact-1) > 1e-4 {
				t.Errorf("n %d, theta %g: the weights add up to %g, want %g", n, theta, z.zetaN, exact)
			}
			// The method is exact for the first two ranks, and close for the rest.
			for top, tolerance := range map[int]float64{1: 1e-4, min(2, n): 1e-4, n: 0, n/10 + 3: 0.02} {
				below := 0.0
				for i := range draws {
					if rank := z.rank(float64(i) / draws); rank >= 0 && rank < top {
						below++
					}
				}
				if want := sumOfWeights(min(top, n), theta) / exact; math.Abs(below/draws-want) > tolerance {
					t.Errorf("n %d, theta %g: the first %d ranks get %g of the draws, want %g", n, theta, top, below/draws, want)
				}
			}
		}
	}
}

func TestScrambledIsAsSkewedAsYCSB(t *testing.T) {
	result, printed := runUnits(t, unit(`
		local draws, counts, sorted, top = 300000, {}, {}, 0
		for _ = 1, draws do
			local key = gen.scrambled(100000)
			assert(key >= 0 and key < 100000)
			counts[key] = (counts[key] or 0) + 1
		end
		for _, count in pairs(counts) do sorted[#sorted + 1] = -count end
		table.sort(sorted)
		for i = 1, 1000 do top = top - sorted[i] end
		print(-100 * sorted[1] / draws, 100 * top / draws, #sorted)`), nil, 1)
	var first, thousand, touched float64
	if _, err := fmt.Sscan(printed, &first, &thousand, &touched); err != nil {
		t.Fatal(err, result.Err)
	}
	if math.Abs(first-3.8) > 0.15 || math.Abs(thousand-31) > 1 || math.Abs(touched-84_700) > 500 {
		t.Errorf("the top key got %.2f%%, the top 1,000 %.1f%%, and %g were touched; want 3.8%%, 31%% and 84,700", first, thousand, touched)
	}
}

// Stores and replays of all releases must get the same keys.
func TestDrawsAndHashesStayTheSame(t *testing.T) {
	_, printed := runUnits(t, unit(`print(gen.hash(0), gen.hash("a"), gen.zipfian(1000), gen.scrambled(1000), gen.latest(1e12, 0.5))`), nil, 1)
	if want := "2586960314902815\t4006801838735203\t249\t665\t993706555030\n"; printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
}
