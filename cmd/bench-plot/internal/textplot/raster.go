package textplot

import (
	"math"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// A Braille character is a grid of dots, each of which is one bit of its code.
const (
	brailleBlank = '\u2800'
	dotsAcross   = 2
	dotsDown     = 4
)

type cell struct {
	dots   uint8
	series int  // the last one to draw here
	shade  rune // of a heatmap
}

// A raster is the area between a panel's axes.
type raster struct{ cells [][]cell }

func newRaster(columns, rows int) raster {
	cells := make([][]cell, rows)
	for row := range cells {
		cells[row] = make([]cell, columns)
	}
	return raster{cells}
}

func (r raster) dotColumn(position float64) int {
	return int(math.Round(position * float64(dotsAcross*len(r.cells[0])-1)))
}

func (r raster) dotRow(position float64) int {
	return int(math.Round((1 - position) * float64(dotsDown*len(r.cells)-1)))
}

func (r raster) series(index int, points []chart.Point, x, y chart.Scale) {
	for segment := range chart.Segments(chart.Thin(points, x, dotsAcross*len(r.cells[0]))) {
		previous := segment[0]
		for _, point := range segment {
			r.line(index, r.dotColumn(x.Position(previous.X)), r.dotRow(y.Position(previous.Y)),
				r.dotColumn(x.Position(point.X)), r.dotRow(y.Position(point.Y)))
			previous = point
		}
	}
}

func (r raster) line(series, fromX, fromY, toX, toY int) {
	bits := [dotsDown][dotsAcross]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	dots := max(toX-fromX, toY-fromY, fromY-toY, 1)
	for dot := range dots + 1 {
		between := func(from, to int) int { return from + int(math.Round(float64((to-from)*dot)/float64(dots))) }
		x, y := between(fromX, toX), between(fromY, toY)
		target := &r.cells[y/dotsDown][x/dotsAcross]
		if target.series != series {
			*target = cell{series: series}
		}
		target.dots |= bits[y%dotsDown][x%dotsAcross]
	}
}

func (r raster) heatmap(heatmap *chart.Heatmap, x, y chart.Scale) {
	counts, most := map[*cell]int64{}, int64(2)
	for column, cells := range heatmap.Counts {
		from := r.dotColumn(x.Position(heatmap.XEdges[column]))
		to := r.dotColumn(x.Position(heatmap.XEdges[column+1]))
		for row, count := range cells {
			line := r.cells[r.dotRow(y.Position(heatmap.YEdges[row]))/dotsDown]
			for at := from / dotsAcross; count > 0 && at <= max(to-1, from)/dotsAcross; at++ {
				counts[&line[at]] = max(counts[&line[at]], count)
				most = max(most, count)
			}
		}
	}
	shades := []rune("·░▒▓█")
	for target, count := range counts {
		target.shade = shades[int(math.Log(float64(count))/math.Log(float64(most))*float64(len(shades)-1)+0.5)]
	}
}
