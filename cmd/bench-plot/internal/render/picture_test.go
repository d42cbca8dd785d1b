package render

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// crowded has everything that competes for room.
func crowded() *chart.Chart {
	curves := chart.Panel{
		X: chart.Axis{Label: "Time", Unit: chart.Elapsed, Min: -600, Max: 9000},
		Y: chart.Axis{Label: "A heading that is longer than the screen of a phone is wide, by far", Unit: chart.BytesPerSecond},
	}
	rows := chart.Panel{X: chart.Axis{Label: "Rate"}, Series: []chart.Series{{Shape: chart.Bars}}}
	for i := range 50 {
		name := fmt.Sprintf("series %d %s", i, strings.Repeat("日本語 long ", i*i/100))
		curves.Series = append(curves.Series, chart.Series{Name: name, Style: chart.Nth(i), Points: []chart.Point{chart.At(0, 1), chart.At(9000, 9e8)}})
		rows.Rows = append(rows.Rows, name)
		rows.Series[0].Points = append(rows.Series[0].Points, chart.At(float64(i), 9.6e6*float64(i)/49))
	}
	heat := chart.Panel{X: curves.X, Y: chart.Axis{Label: "Latency (log scale)", Unit: chart.Duration, Log: true}, Heatmap: &chart.Heatmap{
		Noun: "transactions", XEdges: []float64{0, 9000}, YEdges: []float64{1e-7, 7300}, Counts: [][]int64{{123456789}},
	}}
	return &chart.Chart{
		Title: strings.Repeat("Title ", 40), Subtitle: strings.Repeat("x", 5000), Panels: []chart.Panel{curves, heat, rows},
		Notes: []chart.Note{{Kind: "warm-up", From: -600}, {Kind: "checkpoint", From: 5, To: 5}},
	}
}

func (l label) bounds() box {
	width := l.width(l.text)
	left := l.at.x - float64(l.anchor)*width
	return box{left, l.at.y - 0.75*l.size, left + width, l.at.y + 0.2*l.size}
}

func (b box) overlaps(other box) bool {
	return b.left < other.right && other.left < b.right && b.top < other.bottom && other.top < b.bottom
}

func TestTextStaysInsideAndCollidesWithNothing(t *testing.T) {
	for _, width := range []float64{320, 380, 600, 960, 2000} {
		pic := New(crowded(), width)
		var labels, keys []label
		var areas []box
		for _, l := range pic.layers {
			labels = append(labels, l.labels...)
			switch l.role {
			case keyRole:
				keys = append(keys, l.labels...)
			case areaRole:
				corners := l.shapes[0].paths[0]
				areas = append(areas, box{corners[0].x, corners[0].y, corners[2].x, corners[2].y})
			}
		}
		if len(keys) != 52 {
			t.Errorf("width %v: the legends have %d entries, want one for each series and kind of note", width, len(keys))
		}
		for i, a := range labels {
			if b := a.bounds(); b.left < 0 || b.top < 0 || b.right > pic.width || b.bottom > pic.height {
				t.Errorf("width %v: %q is at %v, outside the picture", width, a.text, b)
			}
			for _, b := range labels[:i] {
				if a.bounds().overlaps(b.bounds()) {
					t.Errorf("width %v: %q overlaps %q", width, a.text, b.text)
				}
			}
		}
		for _, key := range keys {
			for _, area := range areas {
				if key.bounds().overlaps(area) {
					t.Errorf("width %v: the legend's %q covers data", width, key.text)
				}
			}
		}
	}
}

func TestAGapIsNotBridgedAndALonePointShows(t *testing.T) {
	gap := math.NaN()
	series := chart.Series{Style: chart.Blue.Solid()}
	for x, y := range []float64{1, 2, gap, 3, gap, gap, 4, 5, 6} {
		series.Points = append(series.Points, chart.At(float64(x), y))
	}
	for _, l := range New(&chart.Chart{Panels: []chart.Panel{{Series: []chart.Series{series}}}}, 960).layers {
		if l.role != seriesRole {
			continue
		}
		if lines := l.shapes[0].paths; len(lines) != 2 || len(lines[0]) != 2 || len(lines[1]) != 3 || len(l.dots) != 1 {
			t.Errorf("got the lines %v and the dots %v", lines, l.dots)
		}
		return
	}
	t.Error("the series is not drawn")
}

func TestACrowdOfMarksLeavesTheDataClear(t *testing.T) {
	for marks, want := range map[int]float64{10: 250, 300: 7} {
		c := &chart.Chart{Panels: []chart.Panel{{X: chart.Axis{Max: float64(marks)}}}}
		for i := range marks {
			c.Notes = append(c.Notes, chart.Note{Kind: "checkpoint", From: float64(i), To: float64(i)})
		}
		var lines [][]point
		for _, l := range New(c, 960).layers {
			if l.role == seriesRole && len(l.shapes) > 0 {
				lines = l.shapes[0].paths
			}
		}
		if len(lines) != marks || lines[0][1].y-lines[0][0].y != want {
			t.Errorf("%d marks became %d lines, the first %v; want a length of %v", marks, len(lines), lines[:1], want)
		}
	}
}

func TestABarsValueStandsAtItsTipAndClearOfItsWhisker(t *testing.T) {
	bars := chart.Series{Shape: chart.Bars, Points: []chart.Point{{Y: 20, Low: 10, High: 90}}}
	panel := chart.Panel{Rows: []string{"a"}, Series: []chart.Series{bars}}
	layers := New(&chart.Chart{Panels: []chart.Panel{panel}}, 960).layers
	marks := layers[slices.IndexFunc(layers, func(l *layer) bool { return l.role == seriesRole })]

	tip := marks.shapes[0].paths[0][1].x
	value := marks.labels[0]
	if gap := value.bounds().left - tip; value.text != "20" || gap < 0 || gap > 10 {
		t.Errorf("%q stands %v pixels from the tip of its bar", value.text, gap)
	}
	for _, corner := range slices.Concat(marks.shapes[1].paths...) {
		if corner.y <= value.bounds().bottom {
			t.Errorf("the whisker reaches %v, and the value %v", corner, value.bounds())
		}
	}
}
