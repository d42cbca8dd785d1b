package render

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

const markerRadius = 3.6

// A plotter draws one series between two axes.
type plotter struct {
	*layer
	area box
	x, y chart.Scale
}

func (p plotter) at(x, y float64) point {
	return point{p.area.x(p.x.Position(x)), p.area.y(p.y.Position(y))}
}

func (p plotter) draw(series chart.Series, columns int) {
	points := series.Points
	if series.Shape == chart.Dots {
		p.markers(series)
		return
	}
	if len(points) > columns {
		series.Style.Thin = true // or the strokes would merge
	}
	var paths [][]point
	for segment := range chart.Segments(points) {
		switch {
		case series.Shape.IsArea():
			paths = append(paths, p.band(segment))
		case len(segment) > 1:
			paths = append(paths, p.trace(segment))
		case series.Shape == chart.Line: // a point between two gaps has no line to show it
			p.marker(chart.Style{Color: series.Style.Color}, p.at(segment[0].X, segment[0].Y), loneRadius(series.Style, len(points)))
		}
	}
	if series.Shape.IsArea() {
		p.fill(series.Style.Color, paths...)
		return
	}
	p.curve(series.Style, paths...)
	if series.Shape == chart.Marked {
		p.markers(series)
	}
}

// loneRadius sizes the dot for a lone point. That of a thin series is smaller,
// so that both show where two coincide.
func loneRadius(style chart.Style, points int) float64 {
	radius := 2.0
	if points < 60 {
		radius = 3
	}
	if style.Thin {
		return radius * 1.5
	}
	return radius
}

func (p plotter) trace(points []chart.Point) []point {
	line := make([]point, len(points))
	for i, value := range points {
		line[i] = p.at(value.X, value.Y)
	}
	return line
}

func (p plotter) band(points []chart.Point) []point {
	if len(points) == 1 {
		top := p.at(points[0].X, points[0].Y)
		bottom := p.at(points[0].X, points[0].Low)
		return box{top.x - 2, top.y, top.x + 2, bottom.y}.outline()
	}
	outline := p.trace(points)
	for _, value := range slices.Backward(points) {
		outline = append(outline, p.at(value.X, value.Low))
	}
	return outline
}

func (p plotter) markers(series chart.Series) {
	var whiskers [][]point
	radius := markerRadius
	if series.Shape == chart.Dots { // which have no curve to lead the eye to them
		radius += 1.4
	}
	for _, value := range series.Points {
		if value.IsGap() {
			continue
		}
		if low, high := p.at(value.X, value.Low), p.at(value.X, value.High); low.y-high.y > markerRadius {
			whiskers = append(whiskers, []point{low, high},
				[]point{{low.x - 4, low.y}, {low.x + 4, low.y}}, []point{{high.x - 4, high.y}, {high.x + 4, high.y}})
		}
		p.marker(series.Style, p.at(value.X, value.Y), radius)
	}
	p.stroke(series.Style.Color, 1.1, nil, whiskers...)
}
