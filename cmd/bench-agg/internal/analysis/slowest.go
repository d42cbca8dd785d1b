package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// slowest keeps the transactions with the highest latencies.
type slowest struct {
	kept  []stream.Transaction
	floor time.Duration // nothing quicker can be among them
}

func (s *slowest) add(t *stream.Transaction, limit int) {
	if t.Latency >= s.floor && t.Status != stream.Skipped {
		if s.kept = append(s.kept, *t); len(s.kept) >= 2*limit {
			s.floor = s.top(limit)[limit-1].Latency
		}
	}
}

// top returns the slowest first, and of equals the earliest.
func (s *slowest) top(limit int) []stream.Transaction {
	slices.SortFunc(s.kept, func(a, b stream.Transaction) int {
		return cmp.Or(cmp.Compare(b.Latency, a.Latency), cmp.Compare(a.EndMicros, b.EndMicros))
	})
	s.kept = s.kept[:min(limit, len(s.kept))]
	return s.kept
}
