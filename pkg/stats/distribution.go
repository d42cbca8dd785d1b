package stats

import (
	"errors"
	"fmt"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Distribution returns the histogram in the stream's form, or nil if it is empty.
func (h *Histogram) Distribution() *stream.Distribution {
	if h.count == 0 {
		return nil
	}
	distribution := &stream.Distribution{Min: h.min, Max: h.max, Sum: h.sum, SumSquares: h.sumSquares}
	if h.HasPercentiles() {
		distribution.HDR = h.encodeHDR()
	}
	return distribution
}

// addDistribution adds the count samples that d describes. After an error the
// histogram is unchanged.
func (h *Histogram) addDistribution(d *stream.Distribution, count int64) error {
	if d.Min < 0 || d.Max < d.Min || d.Sum < 0 || d.SumSquares < 0 || d.SumSquares > 1e80 || d.Sum > 1e40 {
		return errors.New("its min, max or sums are impossible")
	}
	part := Histogram{count: count, unbucketed: count, min: d.Min, max: d.Max, sum: d.Sum, sumSquares: d.SumSquares}
	if counts := decodeUsualHDR(d.HDR); counts.holds(count, bucketOf(d.Min), bucketOf(d.Max)) {
		part.unbucketed, part.packed = 0, counts
	} else if d.HDR != "" {
		packed, err := hdrhistogram.DecodePacked([]byte(d.HDR))
		if err != nil {
			return fmt.Errorf("its histogram is damaged: %w", err)
		}
		if packed.TotalCount() != count {
			return fmt.Errorf("its histogram holds %d samples, not %d", packed.TotalCount(), count)
		}
		part.unbucketed = 0
		packed.ForEachBucket(func(value, n int64) bool {
			part.addToBucket(min(max(time.Duration(value), d.Min), d.Max), n)
			return true
		})
	}
	h.Merge(&part)
	return nil
}

func (h *Histogram) addToBucket(value time.Duration, count int64) {
	bucket := bucketOf(value)
	h.page(bucket >> pageBits)[bucket&(pageSize-1)] += count
}

// addZeros adds count samples of zero.
func (h *Histogram) addZeros(count int64) {
	if count > 0 {
		h.unpack()
		h.min = 0
		h.count += count
		h.addToBucket(0, count)
	}
}
