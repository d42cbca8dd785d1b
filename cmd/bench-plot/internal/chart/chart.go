// Package chart is the model that every output format is drawn from. It knows
// nothing of benchmarks, and nothing of pixels.
//
// A chart is a titled stack of panels. A panel is one pair of axes with its
// series. A note marks a moment or a period in every panel of its chart.
package chart

import (
	"image/color"
	"math"
)

// A Chart is one titled picture.
type Chart struct {
	Title    string
	Subtitle string
	Remarks  []string // sentences that stand above the panels
	Panels   []Panel
	Notes    []Note
	Fine     string // what the Fine points of its series are
}

// A Panel is one pair of axes. It shows a heatmap if it has one, rows if it
// has any, and otherwise curves.
type Panel struct {
	X, Y   Axis // Y.Label heads the panel
	Series []Series
	// Rows replace the Y axis by categories. A point's X is then the index of
	// its row, and its Y is measured along the X axis.
	Rows    []string
	Heatmap *Heatmap
	Short   bool   // one of many, drawn at a reduced height
	Empty   string // what to say if there is nothing to draw
}

// An Axis describes a quantity. Its range is fitted to the data unless Min is
// below Max.
type Axis struct {
	Label    string
	Unit     Unit
	Log      bool
	Min, Max float64
	Ticks    []float64 // nil for round values
	Epoch    float64   // of Elapsed: the Unix time of zero, if all series share one
}

// IsTime reports whether the axis is a fixed span of time, which can be zoomed.
func (a Axis) IsTime() bool { return a.Min < a.Max && (a.Unit == Elapsed || a.Unit == Clock) }

// A Shape is the way that a series is drawn.
type Shape int

// The shapes.
const (
	Line   Shape = iota // a curve through the points
	Band                // the area between Low and Y
	Layer               // the same, on top of the series before it: its value is Y less Low
	Marked              // a curve with a marker at each point and a whisker from Low to High
	Dots                // a marker at each point; in rows, with a whisker from Low to High
	Bars                // in rows: a bar with a whisker from Low to High
)

// IsArea reports whether the shape is filled between two curves.
func (s Shape) IsArea() bool { return s == Band || s == Layer }

// A Series is a named set of points, in rising order of X. Series of one chart
// that have the same name are shown and hidden together.
type Series struct {
	Name   string
	Shape  Shape
	Style  Style
	Points []Point
	// PointNames say what each point stands for, where its X does not: two trials
	// may have one rate. If any series has them, a spreadsheet of the chart has a
	// row for each name, and leaves out the series that have none.
	PointNames []string
	Fine       []Point // the same at a finer grain, for zooming in
	Thinned    bool    // it has only the extremes of a longer one
	Ceiling    bool    // an upper bound, of which a long series keeps only the peaks
}

// A Point is a value, and for some shapes a range around it.
type Point struct {
	X, Y      float64
	Low, High float64
}

// At returns a point without a range. A y that is NaN makes a gap.
func At(x, y float64) Point { return Point{X: x, Y: y, Low: y, High: y} }

// IsGap reports whether the point stands for the absence of a value.
func (p Point) IsGap() bool { return math.IsNaN(p.Y) || math.IsInf(p.Y, 0) }

// A Heatmap counts samples in a grid.
type Heatmap struct {
	Noun   string    // what is counted, in the plural
	XEdges []float64 // one more than there are columns
	YEdges []float64 // one more than there are rows
	Counts [][]int64 // by column, then row
}

// A Note marks a period or, if From equals To, a moment on the X axis.
type Note struct {
	Kind     string // its entry in the legend
	Detail   string
	Color    color.RGBA
	From, To float64
}

// Shade returns the colour of a period.
func (n Note) Shade() color.RGBA { return Tint(n.Color, 0.18) }

// HasData reports whether there is anything to draw between the axes.
func (p *Panel) HasData() bool {
	for _, series := range p.Series {
		for _, point := range series.Points {
			if !point.IsGap() {
				return true
			}
		}
	}
	return p.Heatmap != nil
}
