// Package figure lays charts out and writes them as SVG, PNG or PDF.
//
// A figure is a chart at one width, reduced to shapes and text. Its coordinates
// are CSS pixels from the top left corner. All formats draw the same figure.
package figure

import (
	"image/color"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// A Figure is a chart that has been laid out.
type Figure struct {
	title         string
	width, height float64
	layers        []*layer // from back to front
}

// A layer holds marks that belong together, in the order that they are drawn.
type layer struct {
	role   role
	index  int // of the panel, or of the name in the chart's Keys
	shapes []shape
	dots   []dot
	labels []label
}

// A role tells the HTML report's script what a layer is.
type role string

const (
	decoration role = ""
	seriesRole role = "series" // can be hidden
	keyRole    role = "key"    // a legend entry
	areaRole   role = "area"   // the rectangle between a panel's axes
	cellsRole  role = "cells"  // rectangles that touch, drawn without smoothing
)

type point struct{ x, y float64 }

type box struct{ left, top, right, bottom float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }

// x and y turn a position on a scale into a coordinate.
func (b box) x(position float64) float64 { return b.left + position*b.width() }
func (b box) y(position float64) float64 { return b.bottom - position*b.height() }

func (b box) outline() []point {
	return []point{{b.left, b.top}, {b.right, b.top}, {b.right, b.bottom}, {b.left, b.bottom}}
}

// A shape is a set of polygons or, if it has a width, of lines.
type shape struct {
	paths  [][]point
	color  color.RGBA // transparent for a shape that only catches the pointer
	width  float64
	dashes []float64
}

type dot struct {
	at     point
	radius float64
	color  color.RGBA
}

// An anchor is the share of a label's width that lies left of its position.
type anchor float64

const (
	start  anchor = 0
	middle anchor = 0.5
	end    anchor = 1
)

type label struct {
	text   string
	at     point // on the baseline
	anchor anchor
	typeStyle
}

func (f *Figure) layer(role role, index int) *layer {
	added := &layer{role: role, index: index}
	f.layers = append(f.layers, added)
	return added
}

func (l *layer) fill(c color.RGBA, polygons ...[]point) {
	if len(polygons) > 0 {
		l.shapes = append(l.shapes, shape{paths: polygons, color: c})
	}
}

func (l *layer) stroke(c color.RGBA, width float64, dashes []float64, lines ...[]point) {
	if len(lines) > 0 {
		l.shapes = append(l.shapes, shape{paths: lines, color: c, width: width, dashes: dashes})
	}
}

func (l *layer) write(text string, at point, anchor anchor, style typeStyle) {
	l.labels = append(l.labels, label{text: text, at: at, anchor: anchor, typeStyle: style})
}

// curve draws lines in a series' style.
func (l *layer) curve(style chart.Style, lines ...[]point) {
	patterns := [...][]float64{nil, {7, 4}, {1.5, 3.5}, {9, 3.5, 1.5, 3.5}, {3.5, 3.5}}
	width := 1.8
	if style.Thin {
		width = 1.1
	}
	l.stroke(style.Color, width, patterns[style.Dash%len(patterns)], lines...)
}

// marker draws a series' symbol.
func (l *layer) marker(style chart.Style, at point, radius float64) {
	symbols := [...][]point{
		nil,
		{{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}},
		{{0, -1.25}, {1.2, 0.9}, {-1.2, 0.9}},
		{{0, -1.3}, {1.3, 0}, {0, 1.3}, {-1.3, 0}},
		{{0, 1.25}, {1.2, -0.9}, {-1.2, -0.9}},
	}
	corners := symbols[style.Marker%len(symbols)]
	if corners == nil {
		l.dots = append(l.dots, dot{at, radius, style.Color})
		return
	}
	for i, corner := range corners {
		corners[i] = point{at.x + radius*corner.x, at.y + radius*corner.y}
	}
	l.fill(style.Color, corners)
}

// Stack returns one figure that shows the given ones from top to bottom.
func Stack(title string, figures []*Figure) *Figure {
	stack := &Figure{title: chart.Printable(title)}
	for _, f := range figures {
		for _, l := range f.layers {
			stack.layers = append(stack.layers, l.moved(stack.height))
		}
		stack.width = max(stack.width, f.width)
		stack.height += f.height
	}
	return stack
}

func (l *layer) moved(down float64) *layer {
	moved := &layer{role: l.role, index: l.index}
	for _, s := range l.shapes {
		paths := make([][]point, len(s.paths))
		for i, path := range s.paths {
			for _, p := range path {
				paths[i] = append(paths[i], point{p.x, p.y + down})
			}
		}
		s.paths = paths
		moved.shapes = append(moved.shapes, s)
	}
	for _, d := range l.dots {
		d.at.y += down
		moved.dots = append(moved.dots, d)
	}
	for _, text := range l.labels {
		text.at.y += down
		moved.labels = append(moved.labels, text)
	}
	return moved
}
