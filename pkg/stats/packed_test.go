package stats

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestAPackedHistogramIsLikeAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var plain, viaWindows Summary
	for round := range 30 {
		var part Summary
		for range 1 + random.IntN(3000) {
			tx := stream.Transaction{Latency: time.Duration(random.Int64N(2 << (round + 3))), Lag: time.Duration(random.IntN(round%3 + 1))}
			part.Add(&tx)
			plain.Add(&tx)
		}
		read, err := FromWindow(new(part.Window()))
		if err != nil || read.Latency.packed == nil || read.Latency.Percentile(90) != part.Latency.Percentile(90) {
			t.Fatalf("round %d: read %+v, %v", round, read, err)
		}
		viaWindows.Merge(read)
		if round%2 == 0 {
			viaWindows.Compact()
		}
		more := []stream.Transaction{{Latency: 5}}
		plain.AddAll(more)
		viaWindows.AddAll(more)
		if !maps.Equal(maps.Collect(plain.Latency.Buckets()), maps.Collect(viaWindows.Latency.Buckets())) ||
			!maps.Equal(maps.Collect(plain.Lag.Buckets()), maps.Collect(viaWindows.Lag.Buckets())) {
			t.Fatalf("round %d: the buckets differ", round)
		}
	}
}
