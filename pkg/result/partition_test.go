package result

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// partitionByEveryStart is bestPartition without its pruning.
func partitionByEveryStart(values []float64, penalty float64) []int {
	n := len(values)
	sums := make([]float64, n+1)
	for i, value := range values {
		sums[i+1] = sums[i] + value - values[0]
	}
	gain := make([]float64, n+1)
	previous := make([]int, n+1)
	for end := shortestLevel; end <= n; end++ {
		gain[end] = sums[end] * sums[end] / float64(end)
		for start := shortestLevel; start <= end-shortestLevel; start++ {
			sum := sums[end] - sums[start]
			if g := gain[start] + sum*sum/float64(end-start) - penalty; g > gain[end] {
				gain[end] = g
				previous[end] = start
			}
		}
	}
	var starts []int
	for end := n; end > 0; end = previous[end] {
		starts = append(starts, previous[end])
	}
	slices.Reverse(starts)
	return starts
}

func TestPruningKeepsTheBestPartition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	for range 3000 {
		noise := pick(0, 0.3, 1)
		drift := pick(0, 0, 0.05)
		stepChance := pick(0, 0.02, 0.2)
		stepSize := pick(1, 5, 10_000)
		isRounded := random.IntN(2) == 0 // which makes for ties
		values := make([]float64, FewestPoints+random.IntN(200))
		level := 100.0
		for i := range values {
			level += drift
			if random.Float64() < stepChance {
				level += stepSize * random.NormFloat64()
			}
			values[i] = level + noise*random.NormFloat64()
			if isRounded {
				values[i] = math.Round(values[i])
			}
		}
		penalty := pick(0.5, 4, 25)
		if got, want := bestPartition(values, penalty), partitionByEveryStart(values, penalty); !slices.Equal(got, want) {
			t.Fatalf("%v with a penalty of %v: got %v, want %v", values, penalty, got, want)
		}
	}
}
