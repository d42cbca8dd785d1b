package collect

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// slowest keeps the transactions with the highest latencies.
type slowest struct {
	limit int
	kept  []stream.Transaction
	floor time.Duration // nothing quicker can be among them
}

// addAll considers the transactions that ended within a slice.
func (s *slowest) addAll(transactions []stream.Transaction, slice Slice) {
	for i := range transactions {
		t := &transactions[i]
		if t.Latency < s.floor || t.Status == stream.Skipped || !slice.Holds(t.EndMicros) {
			continue
		}
		s.kept = append(s.kept, *t)
		if len(s.kept) >= 2*s.limit {
			s.floor = s.top()[s.limit-1].Latency
		}
	}
}

// top returns the slowest first, and of equals the earliest.
func (s *slowest) top() []stream.Transaction {
	slices.SortFunc(s.kept, func(a, b stream.Transaction) int {
		return cmp.Or(cmp.Compare(b.Latency, a.Latency), cmp.Compare(a.EndMicros, b.EndMicros))
	})
	s.kept = s.kept[:min(s.limit, len(s.kept))]
	return s.kept
}
