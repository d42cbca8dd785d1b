package chart

import (
	"iter"
	"slices"
)

// Columns cuts the scale into count equal columns and yields the index and the
// points of each column that has any.
func Columns(points []Point, x Scale, count int) iter.Seq2[int, []Point] {
	columnOf := func(p Point) int { return min(int(x.Position(p.X)*float64(count)), count-1) }
	return func(yield func(int, []Point) bool) {
		for start := 0; start < len(points); {
			column, end := columnOf(points[start]), start+1
			for end < len(points) && columnOf(points[end]) == column {
				end++
			}
			if !yield(column, points[start:end]) {
				return
			}
			start = end
		}
	}
}

// Thin keeps, of the points in each of count columns, the lowest, the highest
// and the first gap. So however long a series is, every spike, dip and gap
// still shows, and every point drawn is a real one.
func Thin(points []Point, x Scale, count int) []Point { return thin(points, x, count, true) }

// Peaks is Thin without the lowest, for series whose dips say nothing and would
// only turn them into a comb.
func Peaks(points []Point, x Scale, count int) []Point { return thin(points, x, count, false) }

func thin(points []Point, x Scale, count int, dips bool) []Point {
	var kept []Point
	for _, column := range Columns(points, x, count) {
		lowest, highest := Extremes(column)
		indexes := []int{highest, slices.IndexFunc(column, Point.IsGap)}
		if dips {
			indexes = append(indexes, lowest)
		}
		slices.Sort(indexes)
		for _, i := range slices.Compact(indexes) {
			if i >= 0 {
				kept = append(kept, column[i])
			}
		}
	}
	return kept
}

// Extremes returns the indexes of the lowest and the highest point, which are
// -1 if there are only gaps.
func Extremes(points []Point) (lowest, highest int) {
	lowest = -1
	highest = -1
	for i, point := range points {
		if point.IsGap() {
			continue
		}
		if lowest < 0 || point.Y < points[lowest].Y {
			lowest = i
		}
		if highest < 0 || point.Y >= points[highest].Y {
			highest = i
		}
	}
	return lowest, highest
}

// Segments yields the stretches of points between gaps.
func Segments(points []Point) iter.Seq[[]Point] {
	return func(yield func([]Point) bool) {
		start := 0
		for end := 0; end <= len(points); end++ {
			if end < len(points) && !points[end].IsGap() {
				continue
			}
			if end > start && !yield(points[start:end]) {
				return
			}
			start = end + 1
		}
	}
}

// MostColumns is the highest Resolution.
const MostColumns = 320

// Resolution returns the number of columns worth drawing in a panel. The more
// series there are, the less detail can be made out in each.
func (p *Panel) Resolution() int { return min(max(3000/max(len(p.Series), 1), 60), MostColumns) }

// Thinned returns the panel's series with the points that count columns can show.
// Layers all keep those of the peaks of their sum, or they would not touch.
func (p *Panel) Thinned(x Scale, count int) []Series {
	all := slices.Clone(p.Series)
	var peaks map[float64]bool
	for i, series := range slices.Backward(all) {
		switch {
		case series.Shape == Layer:
			if peaks == nil {
				peaks = map[float64]bool{}
				for _, peak := range Peaks(series.Points, x, count) {
					peaks[peak.X] = true
				}
			}
			all[i].Points = slices.DeleteFunc(slices.Clone(series.Points), func(p Point) bool { return !peaks[p.X] })
		case series.Ceiling:
			all[i].Points = Peaks(series.Points, x, count)
		case series.Shape == Line:
			all[i].Points = Thin(series.Points, x, count)
		}
	}
	return all
}
