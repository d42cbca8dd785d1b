package result

import (
	"math"
	"slices"
)

// A partitioner finds the best partition into levels of ever more values. The
// gain of a partition is the squared error that it saves, less its penalties.
//
// Trying every start for the last level would take the square of the values'
// number. But which of two starts is the better depends only on the height of that
// level, and not on the values to come. So a start that loses at every height is
// dropped for good. This is the functional pruning of Maidstone and others.
type partitioner struct {
	penalty float64
	// For the first so many values, these are their sum, the gain of their best
	// partition, and the start of its last level.
	sums     []float64
	gain     []float64
	previous []int

	candidates []candidateStart // in order
}

// A candidateStart may yet begin the last level. A later start beats it unless
// the level's height is from low to high.
type candidateStart struct {
	start     int
	low, high float64
}

// bestPartition returns where each level begins, from 0, in the partition with
// the least squared error. Each further level adds the penalty to that.
func bestPartition(values []float64, penalty float64) []int {
	n := len(values)
	p := partitioner{penalty: penalty, sums: make([]float64, n+1), gain: make([]float64, n+1), previous: make([]int, n+1)}
	for i, value := range values {
		p.sums[i+1] = p.sums[i] + value - values[0]
	}
	for end := shortestLevel; end <= n; end++ {
		if start := end - shortestLevel; start >= shortestLevel {
			p.admit(start)
		}
		p.gain[end] = p.gainOfLevel(0, end)
		for _, c := range p.candidates {
			if gain := p.gain[c.start] + p.gainOfLevel(c.start, end) - penalty; gain > p.gain[end] {
				p.gain[end] = gain
				p.previous[end] = c.start
			}
		}
	}
	var starts []int
	for end := n; end > 0; end = p.previous[end] {
		starts = append(starts, p.previous[end])
	}
	slices.Reverse(starts)
	return starts
}

func (p *partitioner) gainOfLevel(start, end int) float64 {
	sum := p.sums[end] - p.sums[start]
	return sum * sum / float64(end-start)
}

// heightsWithin returns the heights at which a level's squared error is at most so much above its least.
func (p *partitioner) heightsWithin(start, end int, loss float64) (low, high float64) {
	length := float64(end - start)
	mean := (p.sums[end] - p.sums[start]) / length
	reach := math.Sqrt(loss / length)
	return mean - reach, mean + reach
}

// admit adds a candidate, and drops those that can no longer win.
func (p *partitioner) admit(start int) {
	const rounding = 1e-12 // A candidate that loses by less than this share of the gain stays.
	kept := p.candidates[:0]
	for _, c := range p.candidates {
		lead := p.gain[c.start] + p.gainOfLevel(c.start, start) - p.gain[start]*(1-rounding)
		if lead < 0 {
			continue
		}
		low, high := p.heightsWithin(c.start, start, lead)
		c.low = max(c.low, low)
		c.high = min(c.high, high)
		// At these heights it is better to let the level before it go on.
		sameLow, sameHigh := p.heightsWithin(p.previous[c.start], c.start, p.penalty)
		if c.low <= c.high && (c.low <= sameLow || c.high >= sameHigh) {
			kept = append(kept, c)
		}
	}
	kept = append(kept, candidateStart{start: start, low: math.Inf(-1), high: math.Inf(1)})
	p.candidates = kept
}
