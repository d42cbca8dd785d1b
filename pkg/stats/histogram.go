// Package stats sums up transactions: histograms of durations, summaries of
// many transactions, and conditions on those summaries. Everything merges
// without loss, so a figure does not depend on how its samples were grouped.
package stats

import (
	"iter"
	"math"
	"math/bits"
	"time"
)

// Buckets are those of a three-digit HdrHistogram of nanoseconds: exact below
// 2048, and 1024 to each power of two above. They are kept in pages that are
// allocated on first use, because the library's dense form takes 400 KB and
// its packed form searches on every sample.
const (
	octaveBits = 10
	pageBits   = 6
	pageSize   = 1 << pageBits
)

type page [pageSize]int64

// A Histogram counts durations of any length. Its count, minimum and maximum
// are exact. The zero value is empty and ready to use; a used one must not be
// copied, but can be merged into an empty one.
type Histogram struct {
	count      int64
	unbucketed int64 // samples known only by their sums
	min, max   time.Duration
	sum        float64
	sumSquares float64
	pages      []*page
	packed     packed // if not nil, it stands for the pages, which are all zero
}

func bucketOf(value time.Duration) int {
	shift := bits.Len64(uint64(value)|1<<octaveBits) - (octaveBits + 1)
	return shift<<octaveBits + int(value>>shift)
}

// bucketRange returns the lowest and the highest value in a bucket.
func bucketRange(bucket int) (low, high time.Duration) {
	shift := max(bucket>>octaveBits-1, 0)
	low = time.Duration(bucket-shift<<octaveBits) << shift
	return low, low + (1<<shift - 1)
}

// Record adds one sample. A negative one counts as zero.
func (h *Histogram) Record(value time.Duration) {
	h.unpack()
	value = max(value, 0)
	if value < h.min || h.count == 0 {
		h.min = value
	}
	h.max = max(h.max, value)
	h.count++
	h.sum += float64(value)
	h.sumSquares += float64(value) * float64(value)
	bucket := bucketOf(value)
	h.page(bucket >> pageBits)[bucket&(pageSize-1)]++
}

func (h *Histogram) page(index int) *page {
	if index >= len(h.pages) || h.pages[index] == nil {
		h.addPage(index)
	}
	return h.pages[index]
}

func (h *Histogram) addPage(index int) {
	if missing := index + 1 - len(h.pages); missing > 0 {
		h.pages = append(h.pages, make([]*page, missing)...)
	}
	h.pages[index] = new(page)
}

// usedPages yields the pages that may hold samples.
func (h *Histogram) usedPages() iter.Seq2[int, *page] {
	return func(yield func(int, *page) bool) {
		if h.packed != nil {
			return
		}
		last := min(bucketOf(h.max)>>pageBits, len(h.pages)-1)
		for index := bucketOf(h.min) >> pageBits; index <= last; index++ {
			if p := h.pages[index]; p != nil && !yield(index, p) {
				return
			}
		}
	}
}

// Merge adds the samples of other.
func (h *Histogram) Merge(other *Histogram) {
	if other.count == 0 {
		return
	}
	if h.count == 0 && other.packed != nil {
		pages := h.pages
		*h = *other
		h.pages = pages
		return
	}
	h.unpack()
	if other.min < h.min || h.count == 0 {
		h.min = other.min
	}
	h.max = max(h.max, other.max)
	h.count += other.count
	h.unbucketed += other.unbucketed
	h.sum += other.sum
	h.sumSquares += other.sumSquares
	h.addPacked(other.packed)
	for index, from := range other.usedPages() {
		to := h.page(index)
		for i, count := range from {
			to[i] += count
		}
	}
}

// Reset empties the histogram and keeps its memory.
func (h *Histogram) Reset() {
	for _, p := range h.usedPages() {
		*p = page{}
	}
	*h = Histogram{pages: h.pages}
}

// Count returns the number of samples.
func (h *Histogram) Count() int64 { return h.count }

// Min returns the smallest sample, or 0 if there is none.
func (h *Histogram) Min() time.Duration { return h.min }

// Max returns the largest sample, or 0 if there is none.
func (h *Histogram) Max() time.Duration { return h.max }

// Sum returns the sum of the samples in nanoseconds.
func (h *Histogram) Sum() float64 { return h.sum }

// Mean returns the mean in nanoseconds, or 0 if there is no sample.
func (h *Histogram) Mean() float64 {
	if h.min == h.max {
		return float64(h.min)
	}
	return h.sum / float64(h.count)
}

// Stddev returns the population standard deviation in nanoseconds.
func (h *Histogram) Stddev() float64 {
	if h.min == h.max {
		return 0
	}
	mean := h.Mean()
	return math.Sqrt(max(h.sumSquares/float64(h.count)-mean*mean, 0))
}

// HasPercentiles reports whether there are samples and all are in buckets.
// Those of a pre-aggregated log are not.
func (h *Histogram) HasPercentiles() bool { return h.count > 0 && h.unbucketed == 0 }

// Percentile returns the nearest-rank value for p, from 0 to 100, within 0.05%
// and never outside Min and Max. It returns 0 unless HasPercentiles.
func (h *Histogram) Percentile(p float64) time.Duration {
	if !h.HasPercentiles() {
		return 0
	}
	return h.atRank(nearestRank(p, h.count))
}

// atRank returns the value that has a place, from 1, among all in ascending order.
func (h *Histogram) atRank(rank int64) time.Duration {
	if rank == h.count {
		return h.max
	}
	if rank <= 1 {
		return h.min
	}
	if h.packed != nil {
		return h.middle(h.packed.bucketOfRank(rank))
	}
	for bucket, count := range h.counts {
		if rank -= count; rank <= 0 {
			return h.middle(bucket)
		}
	}
	return h.max
}

// nearestRank returns ceil(p/100 · count). It works in integers because in
// floating point 99.9% of 1000 is a little more than 999.
func nearestRank(p float64, count int64) int64 {
	const whole = 1e12
	share := uint64(math.Round(min(max(p, 0), 100) * (whole / 100)))
	high, low := bits.Mul64(share, uint64(count))
	rank, remainder := bits.Div64(high, low, whole)
	if remainder > 0 {
		rank++
	}
	return int64(rank)
}

// Buckets yields, in rising order, the middle and the count of each bucket
// that has samples. The middle is kept within Min and Max.
func (h *Histogram) Buckets() iter.Seq2[time.Duration, int64] {
	return func(yield func(time.Duration, int64) bool) {
		for bucket, count := range h.counts {
			if !yield(h.middle(bucket), count) {
				return
			}
		}
	}
}

func (h *Histogram) middle(bucket int) time.Duration {
	low, high := bucketRange(bucket)
	return min(max(low+(high-low)/2, h.min), h.max)
}

// counts yields, in rising order, the buckets that have samples.
func (h *Histogram) counts(yield func(bucket int, count int64) bool) {
	h.packed.all(yield)
	for index, p := range h.usedPages() {
		for i, count := range p {
			if count != 0 && !yield(index<<pageBits+i, count) {
				return
			}
		}
	}
}
