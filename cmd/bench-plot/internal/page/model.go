package page

import (
	"bytes"
	"compress/gzip"
	"encoding/base32"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/render"
	"github.com/benchpipe/benchpipe/internal/table"
)

// A model is a chart as the script needs it, to draw a part of it anew and to
// export it. Every value in it was worked out here: the script only picks
// among them, and stacks layers.
type model struct {
	Look    render.Look  `json:"look"`
	Panels  []panelModel `json:"panels"`
	Notes   []noteModel  `json:"notes"`
	Fine    string       `json:"fine"`
	Columns []column     `json:"columns"` // points refer to them, since many are shared
	indexes map[string]int
}

type panelModel struct {
	X      axisModel     `json:"x"`
	Y      axisModel     `json:"y"`
	Short  bool          `json:"short"`
	Rows   []string      `json:"rows"`
	Heat   *heatModel    `json:"heat"`
	Series []seriesModel `json:"series"`
}

type axisModel struct {
	Label  string    `json:"label"`
	Unit   string    `json:"unit"`
	Column string    `json:"column"` // the unit in a spreadsheet
	Factor float64   `json:"factor"`
	Log    bool      `json:"log"`
	Min    float64   `json:"min"`
	Max    float64   `json:"max"`
	Ticks  []float64 `json:"ticks"`
	Epoch  float64   `json:"epoch"`
	IsTime bool      `json:"isTime"`
}

type heatModel struct {
	Noun   string    `json:"noun"`
	XEdges []float64 `json:"xEdges"`
	YEdges []float64 `json:"yEdges"`
	Counts [][]int64 `json:"counts"`
}

type seriesModel struct {
	Name    string       `json:"name"`
	Key     int          `json:"key"`
	Shape   string       `json:"shape"`
	Color   string       `json:"color"`
	Width   float64      `json:"width"`
	Dashes  []float64    `json:"dashes"`
	Symbol  [][2]float64 `json:"symbol"`
	Ceiling bool         `json:"ceiling"`
	Thinned bool         `json:"thinned"`
	Points  []int        `json:"points"` // the columns of X, Y, Low and High
	Fine    []int        `json:"fine"`
	Names   []string     `json:"names,omitempty"` // of the points
}

type noteModel struct {
	Key    int     `json:"key"`
	Detail string  `json:"detail"`
	Color  string  `json:"color"`
	Shade  string  `json:"shade"`
	From   float64 `json:"from"`
	To     float64 `json:"to"`
}

// A column holds values or, for X, the steps between them in millionths: these
// are mostly equal, and so take no room once compressed.
type column = json.RawMessage

// pack returns the chart's model, compressed, in at most about so many bytes. To
// fit, it gives up the fine points, and then thins the others to their extremes.
// Base 32, unlike base 64, cannot spell a word that someone searches the page for.
func pack(c *chart.Chart, room int) (string, error) {
	const fewestColumns, bytesPerPoint = chart.MostColumns, 2
	var longest, points, finePoints int
	for _, panel := range c.Panels {
		for _, series := range panel.Series {
			longest = max(longest, len(series.Points))
			points += len(series.Points)
			finePoints += len(series.Fine)
		}
	}
	fine := finePoints > 0 && (points+finePoints)*bytesPerPoint <= room
	columns := longest
	if points*bytesPerPoint > room { // there is no use in trying
		columns = max(longest/(points*bytesPerPoint/room+1)/4, fewestColumns)
	}
	for {
		var packed bytes.Buffer
		compressor, _ := gzip.NewWriterLevel(&packed, 4) // the level is valid
		if err := json.NewEncoder(compressor).Encode(newModel(c, fine, columns)); err != nil {
			return "", err
		}
		if err := compressor.Close(); err != nil {
			return "", err
		}
		text := base32.HexEncoding.WithPadding(base32.NoPadding).EncodeToString(packed.Bytes())
		switch {
		case len(text) <= room || !fine && columns <= fewestColumns:
			return text, nil
		case fine:
			fine = false
		default: // a column keeps up to two points, whose X then takes room too
			columns = max(int(float64(columns)*float64(room)/float64(len(text)))/3, fewestColumns)
		}
	}
}

func newModel(c *chart.Chart, fine bool, columns int) *model {
	m := &model{Look: render.LookOf(c), Notes: []noteModel{}, Fine: c.Fine, indexes: map[string]int{}}
	keys := render.Keys(c)
	for i := range c.Panels {
		m.Panels = append(m.Panels, m.panel(&c.Panels[i], keys, fine, columns))
	}
	for _, note := range c.Notes {
		m.Notes = append(m.Notes, noteModel{keys[note.Kind], table.Printable(note.Detail), chart.Hex(note.Color), chart.Hex(note.Shade()), note.From, note.To})
	}
	return m
}

func (m *model) panel(panel *chart.Panel, keys map[string]int, fine bool, columns int) panelModel {
	x, y := panel.Scales()
	p := panelModel{X: newAxis(panel.X, x), Y: newAxis(panel.Y, y), Short: panel.Short, Rows: panel.Rows, Series: []seriesModel{}}
	if h := panel.Heatmap; h != nil {
		p.Heat = &heatModel{h.Noun, h.XEdges, h.YEdges, h.Counts}
	}
	kept := panel.Series
	if panel.X.IsTime() && slices.ContainsFunc(kept, func(s chart.Series) bool { return len(s.Points) > columns }) {
		kept = panel.Thinned(x, columns)
	}
	shapes := map[chart.Shape]string{chart.Line: "line", chart.Band: "band", chart.Layer: "layer", chart.Marked: "marked", chart.Dots: "dots", chart.Bars: "bars"}
	for i, series := range kept {
		s := seriesModel{
			Name: table.Printable(series.Name), Key: keys[series.Name], Shape: shapes[series.Shape], Color: chart.Hex(series.Style.Color),
			Symbol: series.Style.Symbol(), Ceiling: series.Ceiling, Thinned: series.Thinned || len(series.Points) < len(panel.Series[i].Points),
			Points: m.points(series.Points, series.Shape), Names: series.PointNames,
		}
		if s.Width, s.Dashes = series.Style.Stroke(); fine && series.Fine != nil {
			s.Fine = m.points(series.Fine, series.Shape)
		}
		p.Series = append(p.Series, s)
	}
	return p
}

func newAxis(axis chart.Axis, scale chart.Scale) axisModel {
	units := map[chart.Unit]string{
		chart.Number: "number", chart.Duration: "duration", chart.Elapsed: "elapsed", chart.Bytes: "bytes",
		chart.BytesPerSecond: "bytesPerSecond", chart.Percent: "percent", chart.Nines: "nines", chart.Clock: "clock",
	}
	name, factor := axis.Unit.Column()
	return axisModel{axis.Label, units[axis.Unit], name, factor, axis.Log, scale.Min, scale.Max, axis.Ticks, axis.Epoch, axis.IsTime()}
}

// points adds the columns of a series. A layer gets its own value, to be stacked anew.
func (m *model) points(points []chart.Point, shape chart.Shape) []int {
	var previous float64
	x := m.column(points, func(text []byte, p chart.Point) []byte {
		millionths := math.Round(p.X * 1e6)
		text = strconv.AppendFloat(text, millionths-previous, 'f', 0, 64)
		previous = millionths
		return text
	})
	values := func(of func(chart.Point) float64) int {
		return m.column(points, func(text []byte, p chart.Point) []byte { return appendValue(text, of(p)) })
	}
	if shape == chart.Layer {
		y := values(func(p chart.Point) float64 { return p.Y - p.Low })
		return []int{x, y, y, y}
	}
	y := values(func(p chart.Point) float64 { return p.Y })
	indexes := []int{x, y, y, y}
	if slices.ContainsFunc(points, func(p chart.Point) bool { return p.Low < p.Y }) {
		indexes[2] = values(func(p chart.Point) float64 { return p.Low })
	}
	if slices.ContainsFunc(points, func(p chart.Point) bool { return p.High > p.Y }) {
		indexes[3] = values(func(p chart.Point) float64 { return p.High })
	}
	return indexes
}

// appendValue writes five digits, which is more than a histogram resolves, or all whole ones.
func appendValue(text []byte, value float64) []byte {
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return append(text, "null"...)
	case math.Abs(value) >= 1e4:
		return strconv.AppendFloat(text, value, 'f', 0, 64)
	}
	return strconv.AppendFloat(text, value, 'g', 5, 64)
}

func (m *model) column(points []chart.Point, write func([]byte, chart.Point) []byte) int {
	text := []byte{'['}
	for i, p := range points {
		if i > 0 {
			text = append(text, ',')
		}
		text = write(text, p)
	}
	text = append(text, ']')
	index, known := m.indexes[string(text)]
	if !known {
		index = len(m.Columns)
		m.Columns = append(m.Columns, text)
		m.indexes[string(text)] = index
	}
	return index
}
