package digest

import (
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

const (
	// BandsPerDecade is the resolution of a Heat: each band is about 6% wide.
	BandsPerDecade = 40
	maxHeatColumns = 200
)

// A Heat counts successes by time and latency. A long run gets wider columns,
// which are sums, so that a single slow transaction is never lost.
type Heat struct {
	From    float64 // where the first column begins
	Span    int64   // windows to a column
	Columns []Bands
}

// Bands are the counts of consecutive bands of latency.
type Bands struct {
	First  int
	Counts []int64
}

func (b *Bands) add(band int, count int64) {
	if b.Counts == nil {
		b.First = band
	}
	if band < b.First {
		b.Counts = append(make([]int64, b.First-band), b.Counts...)
		b.First = band
	}
	for len(b.Counts) <= band-b.First {
		b.Counts = append(b.Counts, 0)
	}
	b.Counts[band-b.First] += count
}

// BandEdge returns the lowest latency of a band.
func BandEdge(band int) float64 { return math.Pow(10, float64(band)/BandsPerDecade-9) }

func bandOf(latency time.Duration) int {
	return int(math.Log10(float64(max(latency, 1)))*BandsPerDecade + 1e-9)
}

func (h *Heat) add(window int64, latencies *stats.Histogram) {
	for window/h.Span >= maxHeatColumns {
		h.widen()
	}
	column := int(window / h.Span)
	for len(h.Columns) <= column {
		h.Columns = append(h.Columns, Bands{})
	}
	// The buckets rise, and dozens share a band, so few need a logarithm.
	band, within := 0, time.Duration(0)
	for latency, count := range latencies.Buckets() {
		if latency >= within {
			band = bandOf(latency)
			within = time.Duration(min(BandEdge(band+1)*1e9*0.9999, 1<<62))
		}
		h.Columns[column].add(band, count)
	}
}

func (h *Heat) widen() {
	var joined []Bands
	for pair := range slices.Chunk(h.Columns, 2) {
		for _, second := range pair[1:] {
			for i, count := range second.Counts {
				pair[0].add(second.First+i, count)
			}
		}
		joined = append(joined, pair[0])
	}
	h.Span *= 2
	h.Columns = joined
}
