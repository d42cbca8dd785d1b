package result

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"
)

// pairwise stands for the changes from each of some values to each of some others.
// It never lists them, since their number is the square of the runs'. They form a
// table with a row for each value before, and the changes rise along each row.
type pairwise struct {
	before []float64
	after  []float64 // in rising order
	change func(before, after float64) float64
}

func newPairwise(before, after []float64, change func(before, after float64) float64) pairwise {
	sorted := slices.Clone(after)
	slices.Sort(sorted)
	return pairwise{before: before, after: sorted, change: change}
}

func (p pairwise) count() int { return len(p.before) * len(p.after) }

// A stretch is the columns of one row from one up to another.
type stretch struct{ from, to int }

// at returns the change that would have an index if all were sorted. This is
// quickselect, in which each row keeps a stretch of candidates. The pivots are
// random, but the result does not depend on them.
func (p pairwise) at(index int) float64 {
	candidates := slices.Repeat([]stretch{{from: 0, to: len(p.after)}}, len(p.before))
	equal := make([]stretch, len(p.before))
	for {
		pivot := p.draw(candidates)
		below := 0
		atMost := 0
		for row := range candidates {
			equal[row] = p.find(pivot, row, candidates[row])
			below += equal[row].from
			atMost += equal[row].to
		}
		if below <= index && index < atMost {
			return pivot
		}
		for row := range candidates {
			if index < below {
				candidates[row].to = equal[row].from
			} else {
				candidates[row].from = equal[row].to
			}
		}
	}
}

// draw returns any one of the candidates, each with the same chance.
func (p pairwise) draw(candidates []stretch) float64 {
	total := 0
	for _, s := range candidates {
		total += s.to - s.from
	}
	place := rand.IntN(total)
	row := 0
	for place >= candidates[row].to-candidates[row].from {
		place -= candidates[row].to - candidates[row].from
		row++
	}
	return p.change(p.before[row], p.after[candidates[row].from+place])
}

// find returns the part of a row's stretch whose changes equal a value. If there
// are none, it is empty and lies where they would be.
func (p pairwise) find(value float64, row int, within stretch) stretch {
	order := func(i int) int { return cmp.Compare(p.change(p.before[row], p.after[within.from+i]), value) }
	length := within.to - within.from
	return stretch{
		from: within.from + sort.Search(length, func(i int) bool { return order(i) >= 0 }),
		to:   within.from + sort.Search(length, func(i int) bool { return order(i) > 0 }),
	}
}
