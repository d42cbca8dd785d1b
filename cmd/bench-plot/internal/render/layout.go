package render

import (
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/internal/table"
)

const (
	margin      = 16.0
	rightMargin = 30.0 // has room for half of a tick's label
	lineHeight  = 18.0
	// gutter is the room for the labels of a Y axis. It is the same in every
	// panel, so that time axes line up from one chart to the next.
	gutter = 60.0
)

// A layout builds a picture from the top down.
type layout struct {
	*Picture
	chart  *chart.Chart
	keys   map[string]int
	listed map[string]bool // names that a legend already explains
}

// New lays a chart out at the given width. The height follows from the content.
func New(c *chart.Chart, width float64) *Picture {
	l := &layout{
		Picture: &Picture{title: table.Printable(c.Title), width: width, height: margin - 4},
		chart:   c, keys: Keys(c), listed: map[string]bool{},
	}
	l.paragraph(c.Title, titleType())
	l.paragraph(c.Subtitle, mutedType())
	for _, remark := range c.Remarks {
		l.paragraph(remark, bodyType())
	}
	for i := range c.Panels {
		l.panel(i)
	}
	l.height = math.Ceil(l.height + margin)
	return l.Picture
}

// Keys numbers the names of a chart's series and notes, as the data-key
// attributes of its SVG do.
func Keys(c *chart.Chart) map[string]int {
	keys := map[string]int{}
	add := func(name string) {
		if _, seen := keys[name]; !seen {
			keys[name] = len(keys)
		}
	}
	for _, panel := range c.Panels {
		for _, series := range panel.Series {
			add(series.Name)
		}
	}
	for _, note := range c.Notes {
		add(note.Kind)
	}
	return keys
}

func (l *layout) paragraph(text string, style typeStyle) {
	lines := l.layer(decoration, 0)
	for _, line := range style.wrap(text, l.width-2*margin) {
		l.height += style.size * 1.4
		lines.write(line, point{margin, l.height}, start, style)
	}
}

func (l *layout) panel(index int) {
	panel := &l.chart.Panels[index]
	l.height += 10
	l.heading(panel)
	x, y := panel.Scales()
	var area box
	if panel.Rows != nil {
		area = l.rowNames(panel)
	}
	first := len(l.layers)
	if panel.Rows != nil {
		l.rows(panel, area, x)
	} else {
		area = l.plot(panel, x, y)
	}
	l.scaled(first, index)
	if !panel.HasData() {
		l.layer(decoration, 0).write(panel.Empty, point{area.x(0.5), area.y(0.5) + 4}, middle, mutedType())
	}
	l.layer(areaRole, index).fill(transparent(), area.outline())
	l.height = area.bottom + lineHeight
	next := l.chart.Panels[index+1:]
	if panel.X.Label != "" && (len(next) == 0 || next[0].X.Label != panel.X.Label) {
		l.height += lineHeight
		style := mutedType()
		l.layer(captionRole, index).write(style.fit(panel.X.Label, area.width()), point{area.x(0.5), l.height}, middle, style)
	}
}

// plot draws a panel that has two axes, and returns the area between them.
func (l *layout) plot(panel *chart.Panel, x, y chart.Scale) box {
	height := min(max(l.width*0.26, 170), 320)
	if panel.Short {
		height = max(height*0.4, 80)
	}
	top := math.Round(l.height + 15)
	area := box{left: margin + gutter, top: top, right: l.width - rightMargin, bottom: top + math.Round(height)}
	l.periods(area, x)
	if panel.HasData() {
		l.yAxis(area, y)
	}
	if panel.Heatmap != nil {
		l.heatmap(panel.Heatmap, area, x, y)
	}
	l.xAxis(area, x)
	columns := min(panel.Resolution(), int(area.width()/2))
	thinned := panel.Thinned(x, columns)
	// Of each sort of series, the first in the legend is in front.
	draw := func(areas bool) {
		for _, series := range slices.Backward(thinned) {
			if series.Shape.IsArea() == areas {
				plotter{l.layer(seriesRole, l.keys[series.Name]), area, x, y}.draw(series, columns)
			}
		}
	}
	draw(true)
	l.moments(area, x)
	draw(false)
	return area
}

func (l *layout) yAxis(area box, y chart.Scale) {
	axis := l.layer(decoration, 0)
	var grid [][]point
	for _, tick := range y.Marks(max(int(area.height()/26), 4)) {
		at := crisp(area.y(tick.Position))
		grid = append(grid, []point{{area.left, at}, {area.right, at}})
		axis.write(tick.Label, point{area.left - 7, at + 4}, end, mutedType())
	}
	axis.stroke(gridColor.Color(), 1, nil, grid...)
}

// xAxis draws the baseline and its ticks, leaving out labels that would collide.
func (l *layout) xAxis(area box, x chart.Scale) {
	axis, style := l.layer(decoration, 0), mutedType()
	base := crisp(area.bottom)
	lines := [][]point{{{area.left, base}, {area.right, base}}}
	taken := math.Inf(-1)
	for _, tick := range xTicks(area, x) {
		at, half := crisp(area.x(tick.Position)), style.width(tick.Label)/2
		lines = append(lines, []point{{at, base}, {at, base + 4}})
		if centre := min(at, l.width-2-half); centre-half > taken+6 {
			axis.write(tick.Label, point{centre, base + 17}, middle, style)
			taken = centre + half
		}
	}
	axis.stroke(chart.Grey.Color(), 1, nil, lines...)
}

func xTicks(area box, x chart.Scale) []chart.Tick { return x.Marks(int(area.width() / 56)) }

// crisp moves a coordinate to the middle of a pixel, where a thin line is sharp.
func crisp(coordinate float64) float64 { return math.Floor(coordinate) + 0.5 }
