// Package render lays charts out and writes them as SVG, PNG or PDF.
//
// A picture is a chart at one width, reduced to shapes and text. Its coordinates
// are CSS pixels from the top left corner. All formats draw the same picture.
package render

import (
	"image/color"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// A Picture is a chart that has been laid out.
type Picture struct {
	title         string
	width, height float64
	layers        []*layer // from back to front
}

// A layer holds marks that belong together, in the order that they are drawn.
type layer struct {
	role   role
	index  int // of the panel, or of the name in the chart's Keys
	plot   int // from 1: the panel in which it depends on the scales, so that the page may draw it anew
	shapes []shape
	dots   []dot
	labels []label
}

// A role tells the HTML report's script what a layer is.
type role string

const (
	decoration  role = ""
	seriesRole  role = "series"  // can be hidden
	keyRole     role = "key"     // a legend entry
	areaRole    role = "area"    // the rectangle between a panel's axes
	captionRole role = "caption" // of an X axis
	cellsRole   role = "cells"   // rectangles that touch, drawn without smoothing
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

func (pic *Picture) layer(role role, index int) *layer {
	added := &layer{role: role, index: index}
	pic.layers = append(pic.layers, added)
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
	width, dashes := style.Stroke()
	l.stroke(style.Color, width, dashes, lines...)
}

// marker draws a series' symbol.
func (l *layer) marker(style chart.Style, at point, radius float64) {
	var corners []point
	for _, corner := range style.Symbol() {
		corners = append(corners, point{at.x + radius*corner[0], at.y + radius*corner[1]})
	}
	if corners == nil {
		l.dots = append(l.dots, dot{at, radius, style.Color})
	} else {
		l.fill(style.Color, corners)
	}
}

// scaled marks the layers from the first on as depending on a panel's scales.
func (pic *Picture) scaled(first, panel int) {
	for _, l := range pic.layers[first:] {
		l.plot = panel + 1
	}
}

// A Look is the colours that are the picture's own choice, for a script that draws as it does.
type Look struct {
	Ink  string   `json:"ink"`
	Grid string   `json:"grid"`
	Axis string   `json:"axis"`
	Heat []string `json:"heat,omitempty"` // from the emptiest cell to the busiest
}

// LookOf returns that of a chart.
func LookOf(c *chart.Chart) Look {
	look := Look{Ink: chart.Hex(ink.Color()), Grid: chart.Hex(gridColor.Color()), Axis: chart.Hex(chart.Grey.Color())}
	for shade := 0; c.Panels[0].Heatmap != nil && shade < heatLevels; shade++ {
		look.Heat = append(look.Heat, chart.Hex(chart.Heat(float64(shade)/(heatLevels-1))))
	}
	return look
}
