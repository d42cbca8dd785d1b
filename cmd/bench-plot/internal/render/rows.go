package render

import (
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

const (
	barThickness = 14.0
	whiskerDrop  = 9.0 // from the middle of a bar to its whisker
	whiskerCap   = 2.5 // half the height of a whisker's ends
	// narrowWidth is the width below which a row's name stands above it.
	narrowWidth = 560.0
)

// rowNames names the categories of a panel, and returns the area that they fill.
func (l *layout) rowNames(panel *chart.Panel) box {
	names, style := l.layer(decoration, 0), bodyType()
	area := box{left: margin + 8, top: math.Round(l.height + 8), right: l.width - rightMargin}
	if slices.ContainsFunc(panel.Series, func(s chart.Series) bool { return s.Shape == chart.Bars }) {
		area.right -= 44 // for the value behind the longest bar
	}
	pitch, room := 36.0, l.width-2*margin-8
	if l.width >= narrowWidth {
		pitch = 24
		room = gutter - 10
		for _, name := range panel.Rows {
			room = max(room, style.width(style.fit(name, l.width*0.42)))
		}
		area.left = math.Ceil(margin + room + 10)
	}
	area.bottom = area.top + pitch*float64(len(panel.Rows))
	var guides [][]point
	for row, name := range panel.Rows {
		y := rowCentre(panel, area, float64(row))
		if l.width >= narrowWidth {
			names.write(style.fit(name, room+1), point{area.left - 10, y + 4}, end, style)
		} else {
			names.write(style.fit(name, room), point{area.left + 3, y - 11}, start, style)
		}
		if len(panel.Series) > 0 && panel.Series[0].Shape == chart.Dots {
			guides = append(guides, []point{{area.left, crisp(y)}, {area.right, crisp(y)}})
		}
	}
	names.stroke(gridColor.Color(), 1, nil, guides...)
	return area
}

func rowCentre(panel *chart.Panel, area box, row float64) float64 {
	return area.top + area.height()/float64(len(panel.Rows))*(row+1) - 12
}

// rows draws the values of a panel of categories.
func (l *layout) rows(panel *chart.Panel, area box, x chart.Scale) {
	if !panel.HasData() {
		x.Ticks = []float64{} // the range is made up
	}
	var grid [][]point
	for _, tick := range xTicks(area, x) {
		if at := crisp(area.x(tick.Position)); l.width >= narrowWidth { // or it would cross the names
			grid = append(grid, []point{{at, area.top}, {at, area.bottom}})
		}
	}
	l.layer(decoration, 0).stroke(gridColor.Color(), 1, nil, grid...)
	l.xAxis(area, x)
	for _, series := range slices.Backward(panel.Series) {
		marks := l.layer(seriesRole, l.keys[series.Name])
		for _, value := range series.Points {
			switch y := rowCentre(panel, area, value.X); {
			case value.IsGap():
			case series.Shape == chart.Bars:
				marks.bar(series.Style, value, area, x, y)
			default:
				if value.High > value.Low {
					marks.stroke(series.Style.Color, 1.6, nil, []point{{area.x(x.Position(value.Low)), crisp(y)}, {area.x(x.Position(value.High)), crisp(y)}})
				}
				marks.marker(series.Style, point{area.x(x.Position(value.Y)), crisp(y)}, markerRadius+0.9)
			}
		}
	}
}

// bar draws a bar with its value at its tip. The whisker runs under the bar, so
// that it neither crosses the value nor pushes it away from what it measures.
func (l *layer) bar(style chart.Style, value chart.Point, area box, x chart.Scale, y float64) {
	tip := area.x(x.Position(value.Y))
	l.fill(style.Color, box{area.left, y - barThickness/2, tip, y + barThickness/2}.outline())
	l.write(x.Unit.Format(value.Y), point{tip + 6, y + 4}, start, bodyType())
	if value.High <= value.Low {
		return
	}
	low := area.x(x.Position(value.Low))
	high := area.x(x.Position(value.High))
	level := y + whiskerDrop
	l.stroke(ink.Color(), 1.2, nil,
		[]point{{low, level}, {high, level}},
		[]point{{low, level - whiskerCap}, {low, level + whiskerCap}},
		[]point{{high, level - whiskerCap}, {high, level + whiskerCap}})
}
