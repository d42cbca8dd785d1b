package render

import (
	"image/color"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

const (
	swatchWidth = 20.0
	entryGap    = 14.0
)

func transparent() color.RGBA { return color.RGBA{} }

// heading writes a panel's title and its legend. The legend has lines of its
// own above the plot, so it never covers data.
func (l *layout) heading(panel *chart.Panel) {
	entries := l.legendEntries(panel)
	room := l.width - 2*margin
	l.paragraph(panel.Y.Label, headingType())
	left := margin + headingType().width(panel.Y.Label)
	if panel.Y.Label == "" && len(entries) > 0 {
		l.height += lineHeight
	}
	if panel.Heatmap != nil {
		left = l.heatLegend(panel.Heatmap, left)
	}
	names := make([]string, len(entries))
	widths := make([]float64, len(entries))
	total := 0.0
	for i, entry := range entries {
		names[i] = bodyType().fit(entry.Name, room-swatchWidth-5)
		widths[i] = swatchWidth + 5 + bodyType().width(names[i])
		total += entryGap + widths[i]
	}
	if panel.Y.Label != "" && len(entries) > 0 {
		if left += 8 + entryGap; left+total-entryGap > margin+room {
			left = margin
			l.height += lineHeight
		}
	}
	for i, entry := range entries {
		if left > margin && left+widths[i] > margin+room {
			left = margin
			l.height += lineHeight
		}
		key := l.layer(keyRole, l.keys[entry.Name])
		key.fill(transparent(), box{left - 3, l.height - 13, left + widths[i] + 3, l.height + 5}.outline())
		key.swatch(entry, point{left, l.height - 4})
		key.write(names[i], point{left + swatchWidth + 5, l.height}, start, bodyType())
		left += widths[i] + entryGap
	}
}

// legendEntries returns the named series and the kinds of notes that no
// earlier panel has explained. A short panel, which may be far below, always
// explains its own series.
func (l *layout) legendEntries(panel *chart.Panel) []chart.Series {
	entries := slices.Clone(panel.Series)
	for kind, notes := range l.notesByKind() {
		entry := chart.Series{Name: kind, Shape: chart.Line, Style: momentStyle(notes[0])}
		if notes[0].From != notes[0].To {
			entry.Shape = chart.Bars
			entry.Style.Color = notes[0].Shade()
		}
		entries = append(entries, entry)
	}
	var fresh []chart.Series
	for i, entry := range entries {
		id := entry.Name + chart.Hex(entry.Style.Color)
		if entry.Name != "" && (!l.listed[id] || panel.Short && i < len(panel.Series)) {
			l.listed[id] = true
			fresh = append(fresh, entry)
		}
	}
	return fresh
}

// swatch draws a sample of a series, from the middle of its left edge.
func (l *layer) swatch(series chart.Series, at point) {
	line := []point{at, {at.x + swatchWidth, at.y}}
	centre := point{at.x + swatchWidth/2, at.y}
	switch series.Shape {
	case chart.Band, chart.Layer, chart.Bars:
		l.fill(series.Style.Color, box{at.x + 2, at.y - 5, at.x + swatchWidth, at.y + 5}.outline())
	case chart.Line:
		l.curve(series.Style, line)
	case chart.Marked:
		l.curve(series.Style, line)
		l.marker(series.Style, centre, markerRadius)
	case chart.Dots:
		l.marker(series.Style, point{centre.x + 4, centre.y}, markerRadius+0.5)
	}
}
