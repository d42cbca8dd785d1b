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

// all yields the buckets that have samples.
func (p packed) all(yield func(bucket int, count int64) bool) {
	for at, bucket := 0, 0; at < len(p); {
		count := int64(p[at]>>1) ^ -int64(p[at]&1)
		if at++; p[at-1] >= 0x80 {
			var length int
			if count, length = binary.Varint(p[at-1:]); length <= 0 || count > maxWindowCount || count < -maxWindowCount {
				return
			}
			at += length - 1
		}
		if count > 0 && !yield(bucket, count) {
			return
		}
		bucket += int(max(-count, 1))
	}
}

// holds reports whether there are that many samples, all within the buckets.
func (p packed) holds(samples int64, lowest, highest int) bool {
	for bucket, count := range p.all {
		if samples -= count; bucket < lowest || bucket > highest || samples < 0 {
			return false
		}
	}
	return samples == 0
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
	for bucket, count := range p.all {
		if index := bucket >> pageBits; index >= len(h.pages) || h.pages[index] == nil {
			h.addPage(index)
		}
		h.pages[bucket>>pageBits][bucket&(pageSize-1)] += count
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
