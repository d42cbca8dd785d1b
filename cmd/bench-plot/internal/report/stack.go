package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// mostLayers bounds the layers of a stack, besides the one for all the rest.
const mostLayers = 7

// stack piles up series that are parts of a whole, the largest at the bottom.
// A series is zero where it has no point.
func stack(parts []chart.Series) []chart.Series {
	sum := func(s chart.Series) (total float64) {
		for _, p := range s.Points {
			if !p.IsGap() {
				total += p.Y
			}
		}
		return total
	}
	slices.SortStableFunc(parts, func(a, b chart.Series) int { return cmp.Compare(sum(b), sum(a)) })
	whole := pointsOf(addUp(parts))

	var layers []chart.Series
	floor := make([]float64, len(whole))
	for i := range min(len(parts), mostLayers+1) {
		layer, members := chart.Series{Name: parts[i].Name, Shape: chart.Layer, Thinned: parts[i].Thinned, Style: chart.Nth(i)}, parts[i:i+1]
		if i == mostLayers && len(parts) > i+1 {
			layer.Name, layer.Style, members = plural(len(parts)-i, "other"), chart.Grey.Solid(), parts[i:]
		}
		values := addUp(members)
		for j, p := range whole {
			top := floor[j] + values[p.X]
			if p.IsGap() {
				top = math.NaN()
			}
			layer.Points, floor[j] = append(layer.Points, chart.Point{X: p.X, Y: top, Low: floor[j], High: top}), top
		}
		layers = append(layers, layer)
	}
	return layers
}

// addUp returns the sum of the series at each X that any of them has.
func addUp(series []chart.Series) map[float64]float64 {
	sums := map[float64]float64{}
	for _, s := range series {
		addTo(sums, s.Points)
	}
	return sums
}

func addTo(sums map[float64]float64, points []chart.Point) {
	for _, p := range points {
		sums[p.X] += p.Y
	}
}

func pointsOf(values map[float64]float64) []chart.Point {
	var points []chart.Point
	for _, x := range slices.Sorted(maps.Keys(values)) {
		points = append(points, chart.At(x, values[x]))
	}
	return points
}
