package render

import (
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// heatLevels is the number of colours. Cells of one colour share one shape.
const heatLevels = 16

func busiestCell(heatmap *chart.Heatmap) int64 {
	var most int64
	for _, column := range heatmap.Counts {
		most = max(most, slices.Max(column))
	}
	return most
}

func (l *layout) heatmap(heatmap *chart.Heatmap, area box, x, y chart.Scale) {
	// The scale is logarithmic, or the tail would vanish beside the mode.
	top := math.Log(float64(max(busiestCell(heatmap), 2)))
	level := func(count int64) int {
		if count == 0 {
			return -1
		}
		return int(math.Round(math.Log(float64(count)) / top * (heatLevels - 1)))
	}
	// Edges lie on whole pixels, so that no seam shows between cells.
	xEdge := func(i int) float64 { return math.Round(area.x(x.Position(heatmap.XEdges[i]))) }
	yEdge := func(i int) float64 { return math.Round(area.y(y.Position(heatmap.YEdges[i]))) }
	var cells [heatLevels][][]point
	for column, counts := range heatmap.Counts {
		left := xEdge(column)
		right := max(xEdge(column+1), left+1)
		for from, to := 0, 1; from < len(counts); from, to = to, to+1 {
			shade := level(counts[from])
			for to < len(counts) && level(counts[to]) == shade {
				to++
			}
			if shade >= 0 {
				cells[shade] = append(cells[shade], box{left, min(yEdge(to), yEdge(from)-1), right, yEdge(from)}.outline())
			}
		}
	}
	grid := l.layer(cellsRole, 0)
	for shade, polygons := range cells {
		grid.fill(chart.Heat(float64(shade)/(heatLevels-1)), polygons...)
	}
}

// heatLegend draws the colour scale behind a heading that ends at left, or on
// the next line, and returns where it ends.
func (l *layout) heatLegend(heatmap *chart.Heatmap, left float64) float64 {
	const shadeWidth = 6
	style := bodyType()
	most := chart.Number.Format(float64(max(busiestCell(heatmap), 2))) + " " + heatmap.Noun + " a cell"
	width := 12 + heatLevels*shadeWidth + 5 + style.width(most)
	if left = math.Round(left + 22); left+width > l.width-margin {
		left = margin
		l.height += lineHeight
	}
	legend := l.layer(cellsRole, 0)
	legend.write("1", point{left, l.height}, start, style)
	for shade := range heatLevels {
		at := left + 12 + float64(shade*shadeWidth)
		legend.fill(chart.Heat(float64(shade)/(heatLevels-1)), box{at, l.height - 9, at + shadeWidth, l.height + 1}.outline())
	}
	legend.write(most, point{left + width - style.width(most), l.height}, start, style)
	return left + width
}
