package workload

import (
	"math"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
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

func TestScrambleIsAPermutation(t *testing.T) {
	for _, n := range []int{1, 2, 3, 64, 65, 1000, 50_000} {
		seen := make([]bool, n)
		for rank := range n {
			if item := scramble(rank, n); seen[item] {
				t.Fatalf("n %d: item %d has two ranks", n, item)
			} else {
				seen[item] = true
			}
		}
	}
}

// Stores and replays of all releases must get the same keys.
func TestDrawsAndHashesStayTheSame(t *testing.T) {
	_, printed := runUnits(t, unit(`print(gen.hash(0), gen.hash("a"), gen.zipfian(1000), gen.scrambled(1000), gen.latest(1e12, 0.5))`), nil, 1)
	if want := "2586960314902815\t4006801838735203\t249\t529\t993706555030\n"; printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
}

func TestValuesDoNotCompress(t *testing.T) {
	_, printed := runUnits(t, unit(`for _, size in ipairs{0, 1, 100, 100, 1000, 5000} do print(gen.value(size)) end`), nil, 50)
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	if compressed := encoder.EncodeAll([]byte(printed), nil); len(printed) != 50*(6201+6) || len(compressed) < len(printed)*99/100 {
		t.Errorf("%d bytes compress to %d", len(printed), len(compressed))
	}
	result, printed := runUnits(t, unit(`for _, size in ipairs{3e6, 3e6, 2^22, 2^22 + 1, 0} do print(#gen.value(size)) end`), nil, 1)
	if got := strings.Join(strings.Fields(printed), " "); got != "3000000 3000000 4194304 4194305 0" {
		t.Errorf("large values have %s bytes, %v", got, result.Err)
	}
}
