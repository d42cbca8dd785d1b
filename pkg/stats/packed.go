package stats

import (
	"encoding/binary"
	"slices"
)

// packed holds the counts of buckets as HdrHistogram's V2 encoding does: zigzag
// varints, of which a negative one stands for that many empty buckets. Below
// 2^55 those of HdrHistogram and of Go are the same.
//
// A #window line has a few samples on each of a hundred pages, so its histogram
// stays packed until it is added to another. The bytes never change, and
// histograms share them.
type packed []byte

const maxBuckets = 64 << octaveBits

// short decodes a varint of one byte, as nearly all are, without a branch: gaps
// and counts alternate at random. It returns a count and the buckets it stands for.
func short(b byte) (count int64, buckets int) {
	half, gap := int64(b>>1), -int64(b&1)
	return half &^ gap, 1 + int(half&gap)
}

// eight adds up short for the eight varints at an offset, if each has one byte.
func (p packed) eight(at int) (count int64, buckets int, ok bool) {
	const each = 0x0101010101010101
	if len(p)-at < 8 {
		return 0, 0, false
	}
	word := binary.LittleEndian.Uint64(p[at:])
	halves, gaps := word>>1&(0x3F*each), word&each*0xFF
	return int64(sumOfBytes(halves &^ gaps)), 8 + int(sumOfBytes(halves&gaps)), word&(0x80*each) == 0
}

// sumOfBytes takes bytes that are below 128.
func sumOfBytes(word uint64) uint64 {
	return (word + word>>8) & 0x00FF00FF00FF00FF * 0x0001000100010001 >> 48
}

// long is short for the varint at an offset, and also returns the offset of its
// last byte. The count is negative if the varint is damaged.
func (p packed) long(at int) (count int64, buckets, last int) {
	count, length := binary.Varint(p[at:])
	if length <= 0 || count > maxWindowCount || count < -maxBuckets {
		return -1, 0, len(p)
	}
	return max(count, 0), int(max(-count, 1)), at + length - 1
}

// all yields the buckets that have samples.
func (p packed) all(yield func(bucket int, count int64) bool) {
	for at, bucket := 0, 0; at < len(p); at++ {
		count, buckets := short(p[at])
		if p[at] >= 0x80 {
			count, buckets, at = p.long(at)
		}
		if count > 0 && !yield(bucket, count) {
			return
		}
		bucket += buckets
	}
}

// bucketOfRank returns the bucket of the sample with a rank, counted from 1.
func (p packed) bucketOfRank(rank int64) (bucket int) {
	for at := 0; at < len(p); at++ {
		if count, buckets, ok := p.eight(at); ok && count < rank {
			rank, bucket, at = rank-count, bucket+buckets, at+7
			continue
		}
		count, buckets := short(p[at])
		if p[at] >= 0x80 {
			count, buckets, at = p.long(at)
		}
		if rank -= count; rank <= 0 {
			break
		}
		bucket += buckets
	}
	return bucket
}

// holds reports whether there are that many samples, all within the buckets.
func (p packed) holds(samples int64, lowest, highest int) bool {
	end := 0
	for at := 0; at < len(p); at++ {
		if count, buckets, ok := p.eight(at); ok {
			samples, end, at = samples-count, end+buckets, at+7
			continue
		}
		count, buckets := short(p[at])
		if p[at] >= 0x80 {
			if count, buckets, at = p.long(at); count < 0 || count > samples {
				return false
			}
		}
		samples, end = samples-count, end+buckets
	}
	return samples == 0 && end <= highest+1 && p.bucketOfRank(1) >= lowest
}

func (h *Histogram) appendPacked(dst []byte) packed {
	next := 0
	for bucket, count := range h.counts {
		if gap := bucket - next; gap == 1 {
			dst = append(dst, 0)
		} else if gap > 1 {
			dst = binary.AppendVarint(dst, int64(-gap))
		}
		dst, next = binary.AppendVarint(dst, count), bucket+1
	}
	return dst
}

func (h *Histogram) addPacked(p packed) {
	pages := h.pages
	for at, bucket := 0, 0; at < len(p); at++ {
		count, buckets := short(p[at])
		if p[at] >= 0x80 {
			count, buckets, at = p.long(at)
		}
		index := uint(bucket) >> pageBits
		if index >= uint(len(pages)) || pages[index] == nil {
			h.addPage(int(index))
			pages = h.pages
		}
		pages[index][bucket&(pageSize-1)] += count
		bucket += buckets
	}
}

// unpack must come before any change to the buckets.
func (h *Histogram) unpack() {
	if h.packed != nil {
		h.addPacked(h.packed)
		h.packed = nil
	}
}

func (h *Histogram) compact() {
	if h.packed == nil && h.count <= maxWindowCount {
		h.packed = slices.Clone(h.appendPacked(nil))
	}
	if h.packed != nil || h.count == 0 {
		h.pages = nil
	}
}
