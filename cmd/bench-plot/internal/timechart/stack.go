package timechart

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/internal/study"
)

// mostLayers bounds the layers of a stack, besides the one for all the rest.
const mostLayers = 7

// stack piles up series that are parts of a whole, the largest at the bottom.
// A series is zero where it has no point.
func stack(parts []chart.Series) []chart.Series {
	slices.SortStableFunc(parts, func(a, b chart.Series) int { return cmp.Compare(total(b), total(a)) })
	whole := sumOf(parts).points()

	var layers []chart.Series
	floor := make([]float64, len(whole))
	for i := range min(len(parts), mostLayers+1) {
		layer := chart.Series{Name: parts[i].Name, Shape: chart.Layer, Thinned: parts[i].Thinned, Style: chart.Nth(i)}
		members := parts[i : i+1]
		if i == mostLayers && len(parts) > i+1 {
			members = parts[i:]
			layer.Name = study.Plural(len(members), "other")
			layer.Style = chart.Grey.Solid()
		}
		values := sumOf(members)
		for j, p := range whole {
			top := floor[j] + values[p.X]
			if p.IsGap() {
				top = math.NaN()
			}
			layer.Points = append(layer.Points, chart.Point{X: p.X, Y: top, Low: floor[j], High: top})
			floor[j] = top
		}
		layers = append(layers, layer)
	}
	return layers
}

func total(series chart.Series) float64 {
	var sum float64
	for _, p := range series.Points {
		if !p.IsGap() {
			sum += p.Y
		}
	}
	return sum
}

// A curveSum is the sum of several curves, at each X that any of them has.
type curveSum map[float64]float64

func sumOf(all []chart.Series) curveSum {
	sum := curveSum{}
	for _, series := range all {
		sum.add(series.Points)
	}
	return sum
}

func (s curveSum) add(points []chart.Point) {
	for _, p := range points {
		s[p.X] += p.Y
	}
}

func (s curveSum) points() []chart.Point {
	var points []chart.Point
	for _, x := range slices.Sorted(maps.Keys(s)) {
		points = append(points, chart.At(x, s[x]))
	}
	return points
}
