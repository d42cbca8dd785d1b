package stream

import (
	"maps"
	"testing"
)

func TestTheCostsOfShardsWeighByTheirTransactions(t *testing.T) {
	// The first shard saw the server write 4,000 bytes. Each used 600 ms itself.
	got := CombinedCost([]End{
		{Transactions: 100, Details: &Details{Cost: map[string]float64{"wal": 40, "cpu": 6}}},
		{Transactions: 300, Details: &Details{Cost: map[string]float64{"cpu": 2}}},
	})
	if want := map[string]float64{"wal": 10, "cpu": 3}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
