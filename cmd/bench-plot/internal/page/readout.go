package page

import (
	"maps"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/render"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A readout is what the script shows when the pointer is over a panel. Its text
// is written here, so that numbers are formatted in one place.
type readout struct {
	Rows   bool      `json:"rows,omitempty"`  // stops run down, not across
	Time   bool      `json:"time,omitempty"`  // it can be zoomed
	Epoch  bool      `json:"epoch,omitempty"` // and put on the clock
	Stops  []stop    `json:"stops"`
	Series []legend  `json:"series"`
	Bands  []heatRow `json:"bands,omitempty"`
}

type legend struct {
	Name  string `json:"name"`
	Key   int    `json:"key"`
	Color string `json:"color"`
}

// A stop is a place that the pointer snaps to.
type stop struct {
	At     float64  `json:"at"` // from 0 to 1
	Head   string   `json:"head"`
	Values []string `json:"values,omitempty"` // by series
	Counts []int64  `json:"counts,omitempty"` // by band
	Notes  []string `json:"notes,omitempty"`
}

type heatRow struct {
	Top  float64 `json:"top"` // from 0 to 1, upwards
	Name string  `json:"name"`
}

func readouts(c *chart.Chart) []readout {
	keys := render.Keys(c)
	all := make([]readout, len(c.Panels))
	for i := range c.Panels {
		panel := &c.Panels[i]
		x, y := panel.Scales()
		switch {
		case panel.Heatmap != nil:
			all[i] = heatReadout(panel.Heatmap, x, y)
		case panel.Rows != nil:
			all[i] = readout{Rows: true, Stops: rowStops(panel)}
		default:
			all[i] = readout{Stops: curveStops(panel, x)}
		}
		all[i].Time = panel.X.IsTime()
		all[i].Epoch = panel.X.Epoch != 0
		attachNotes(all[i].Stops, c.Notes, x)
		for _, series := range panel.Series {
			all[i].Series = append(all[i].Series, legend{table.Printable(series.Name), keys[series.Name], chart.Hex(series.Style.Color)})
		}
	}
	return all
}

// curveStops makes a stop for each column that has points. Where a long run
// puts several in one, the stop gives their range.
func curveStops(panel *chart.Panel, x chart.Scale) []stop {
	type column struct {
		from, to float64
		values   []string
	}
	columns := map[int]*column{}
	for i, series := range panel.Series {
		for index, points := range chart.Columns(series.Points, x, panel.Resolution()) {
			if columns[index] == nil {
				columns[index] = &column{from: math.Inf(1), to: math.Inf(-1), values: make([]string, len(panel.Series))}
			}
			c := columns[index]
			c.from = min(c.from, points[0].X)
			c.to = max(c.to, points[len(points)-1].X)
			c.values[i] = describe(points, series.Shape, panel.Y.Unit)
		}
	}
	var stops []stop
	for _, index := range slices.Sorted(maps.Keys(columns)) {
		c := columns[index]
		stops = append(stops, stop{At: position(x, (c.from+c.to)/2), Head: between(c.from, c.to, x.Unit), Values: c.values})
	}
	return stops
}

func describe(points []chart.Point, shape chart.Shape, unit chart.Unit) string {
	if shape == chart.Layer {
		points = slices.Clone(points)
		for i, p := range points {
			points[i] = chart.At(p.X, p.Y-p.Low)
		}
	}
	lowest, highest := chart.Extremes(points)
	if lowest < 0 {
		return figure.Missing
	}
	text := between(points[lowest].Y, points[highest].Y, unit)
	if only := points[lowest]; len(points) == 1 && shape != chart.Band && only.Low < only.High {
		text += " (" + between(only.Low, only.High, unit) + ")"
	}
	return text
}

func between(low, high float64, unit chart.Unit) string {
	from, to := unit.Format(low), unit.Format(high)
	if from == to {
		return from
	}
	return from + " to " + to
}

func position(scale chart.Scale, value float64) float64 {
	return math.Round(scale.Position(value)*1e4) / 1e4
}

func rowStops(panel *chart.Panel) []stop {
	stops := make([]stop, len(panel.Rows))
	for row, name := range panel.Rows {
		stops[row] = stop{At: (float64(row) + 0.5) / float64(len(stops)), Head: table.Printable(name), Values: make([]string, len(panel.Series))}
	}
	for i, series := range panel.Series {
		for _, point := range series.Points {
			stops[int(point.X)].Values[i] = describe([]chart.Point{point}, series.Shape, panel.X.Unit)
		}
	}
	return stops
}

func heatReadout(heatmap *chart.Heatmap, x, y chart.Scale) readout {
	var r readout
	for column, counts := range heatmap.Counts {
		from, to := heatmap.XEdges[column], heatmap.XEdges[column+1]
		r.Stops = append(r.Stops, stop{At: position(x, (from+to)/2), Head: between(from, to, x.Unit), Counts: counts})
	}
	for row, top := range heatmap.YEdges[1:] {
		r.Bands = append(r.Bands, heatRow{position(y, top), between(heatmap.YEdges[row], top, y.Unit)})
	}
	return r
}

// attachNotes gives each stop the first few notes that it is nearest to.
func attachNotes(stops []stop, notes []chart.Note, x chart.Scale) {
	const most = 3
	nearest := func(at float64) int {
		i, _ := slices.BinarySearchFunc(stops[:len(stops)-1], at, func(s stop, at float64) int { return int(math.Copysign(1, s.At-at)) })
		if i > 0 && at-stops[i-1].At < stops[i].At-at {
			return i - 1
		}
		return i
	}
	for _, note := range notes {
		if len(stops) == 0 || note.Detail == "" {
			continue
		}
		from, to := x.Position(note.From), x.Position(note.To)
		inward := min(to-from, 1e-6) / 2 // a period that ends midway between two stops reaches only the inner one
		for i, last := nearest(from+inward), nearest(to-inward); i <= last; i++ {
			if len(stops[i].Notes) < most {
				stops[i].Notes = append(stops[i].Notes, table.Printable(note.Detail))
			}
		}
	}
}
