package result

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

func TestPairwiseChangesAreAsIfSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// So few distinct values give ties, and changes from 0.
	values := func() []float64 {
		drawn := make([]float64, 1+random.IntN(9))
		for i := range drawn {
			drawn[i] = float64(random.IntN(12))
		}
		return drawn
	}
	for _, name := range []string{figure.TPS, figure.Failed} {
		c := Change{Figure: name}
		for range 100 {
			before := values()
			after := values()
			var all []float64
			for _, old := range before {
				for _, value := range after {
					all = append(all, c.between(old, value))
				}
			}
			slices.Sort(all)
			changes := newPairwise(before, after, c.measure())
			for index, want := range all {
				if got := changes.at(index); cmp.Compare(got, want) != 0 {
					t.Fatalf("%s from %v to %v: change %d is %v, want %v", name, before, after, index, got, want)
				}
			}
		}
	}
}
