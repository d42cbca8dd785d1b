package exporter

import (
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The histogram has six buckets in each power of ten from a microsecond, which
// a key-value engine can take, and a last one that ends at 100 s.
const (
	decades    = 8
	boundCount = 6*decades + 1
)

// bounds are the upper limits of the buckets.
var bounds = func() []time.Duration {
	var all []time.Duration
	for tenth := 100 * time.Nanosecond; len(all) < boundCount; tenth *= 10 {
		all = append(all, 10*tenth, 15*tenth, 20*tenth, 30*tenth, 50*tenth, 70*tenth)
	}
	return all[:boundCount]
}()

// A tally sums up the transactions of one script. Its counts are not whole
// numbers because each line of a sampled log stands for several.
type tally struct {
	counts         [stream.Statuses]float64
	retries        float64
	operations     float64
	lagSeconds     float64
	latencySeconds float64
	buckets        [boundCount + 1]float64 // the last has what is beyond all bounds
}

func (t *tally) addTransaction(transaction *stream.Transaction, scale float64) {
	t.counts[transaction.Status] += scale
	t.retries += scale * float64(transaction.Retries)
	if transaction.Status == stream.OK {
		t.operations += scale * float64(transaction.Ops)
		t.lagSeconds += scale * transaction.Lag.Seconds()
		t.latencySeconds += scale * transaction.Latency.Seconds()
		t.addLatency(transaction.Latency, scale)
	}
}

func (t *tally) addSummary(summary *stats.Summary, scale float64) {
	for status, count := range summary.Counts {
		t.counts[status] += scale * float64(count)
	}
	t.retries += scale * float64(summary.Retries)
	t.operations += scale * float64(summary.Ops)
	t.lagSeconds += scale * summary.Lag.Sum() / 1e9
	if !summary.Latency.HasPercentiles() {
		return // An aggregated pgbench log has no histogram.
	}
	t.latencySeconds += scale * summary.Latency.Sum() / 1e9
	for latency, count := range summary.Latency.Buckets() {
		t.addLatency(latency, scale*float64(count))
	}
}

func (t *tally) addLatency(latency time.Duration, count float64) {
	bucket, _ := slices.BinarySearch(bounds, latency)
	t.buckets[bucket] += count
}
