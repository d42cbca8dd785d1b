// Package textplot draws charts with characters, for a terminal.
package textplot

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"strings"

	"golang.org/x/text/width"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/internal/table"
)

const (
	gutter    = 10 // columns for the labels of a Y axis
	plotLines = 10
	// symbols tell series apart where there is no colour.
	symbols = "*o+x#@%&=~"
)

// A Terminal describes where the text will be shown.
type Terminal struct {
	Columns int
	Color   bool
}

// Write draws the charts one below the other.
func (t Terminal) Write(w io.Writer, charts []*chart.Chart) error {
	t.Columns = min(max(t.Columns, 40), 200)
	var lines []string
	for _, c := range charts {
		lines = append(lines, t.clip(c.Title))
		for _, text := range append([]string{c.Subtitle}, c.Remarks...) {
			lines = append(lines, flow(strings.Fields(table.Printable(text)), " ", t.Columns)...)
		}
		for i := range c.Panels {
			lines = append(append(lines, ""), t.panel(&c.Panels[i], c.Notes)...)
		}
		lines = append(lines, "")
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n"))
	return err
}

func (t Terminal) panel(panel *chart.Panel, notes []chart.Note) []string {
	lines := []string{t.clip(panel.Y.Label)}
	switch {
	case !panel.HasData():
		return append(lines, "  "+panel.Empty)
	case panel.Rows != nil:
		return append(lines, t.rows(panel)...)
	}
	x, y := panel.Scales()
	grid := newRaster(t.Columns-gutter-2, plotLines)
	if panel.Heatmap != nil {
		grid.heatmap(panel.Heatmap, x, y)
	}
	for i := len(panel.Series) - 1; i >= 0; i-- {
		grid.series(i, panel.Series[i].Points, x, y)
	}
	labels := make([]string, plotLines)
	for _, tick := range y.Marks(plotLines / 2) {
		labels[grid.dotRow(tick.Position)/dotsDown] = tick.Label
	}
	lines = append(lines, t.legend(panel, notes)...)
	for row, cells := range grid.cells {
		edge := "│"
		if labels[row] != "" {
			edge = "┤"
		}
		line := fmt.Sprintf("%*s %s", gutter-1, labels[row], edge)
		for _, cell := range cells {
			line += t.cell(cell, panel)
		}
		lines = append(lines, line)
	}
	return append(lines, t.xAxis(x, notes, len(grid.cells[0]))...)
}

func (t Terminal) cell(c cell, panel *chart.Panel) string {
	switch {
	case c.shade != 0:
		return string(c.shade)
	case c.dots == 0:
		return " "
	case !t.Color && len(panel.Series) > 1:
		return symbol(c.series)
	default:
		return t.paint(string(brailleBlank+rune(c.dots)), panel.Series[c.series].Style.Color)
	}
}

func symbol(series int) string { return string(symbols[series%len(symbols)]) }

// paint uses the 256-colour cube, which every terminal in use has.
func (t Terminal) paint(text string, c color.RGBA) string {
	if !t.Color {
		return text
	}
	level := func(channel uint8) int { return max(int(channel)-35, 0) / 40 }
	return fmt.Sprintf("\x1b[38;5;%dm%s\x1b[0m", 16+36*level(c.R)+6*level(c.G)+level(c.B), text)
}

func (t Terminal) legend(panel *chart.Panel, notes []chart.Note) []string {
	var entries []string
	for i, series := range panel.Series {
		key := symbol(i)
		if t.Color {
			key = t.paint("━", series.Style.Color)
		}
		if series.Name != "" && len(panel.Series) > 1 {
			entries = append(entries, key+" "+clip(series.Name, t.Columns-2))
		}
	}
	listed := map[string]bool{}
	for _, note := range notes {
		if !listed[note.Kind] {
			listed[note.Kind] = true
			entries = append(entries, string(noteSymbol(note))+" "+clip(note.Kind, t.Columns-2))
		}
	}
	return flow(entries, "   ", t.Columns)
}

func noteSymbol(note chart.Note) rune {
	switch {
	case note.From == note.To:
		return '▲'
	case note.To <= 0:
		return '░'
	default:
		return '▓'
	}
}

// xAxis draws the baseline, with the notes on it, and its labels.
func (t Terminal) xAxis(x chart.Scale, notes []chart.Note, columns int) []string {
	column := func(position float64) int { return min(int(position*float64(columns)), columns-1) }
	base, labels := []rune(strings.Repeat("─", columns)), ""
	for _, tick := range x.Marks(columns / 10) {
		at := column(tick.Position)
		base[at] = '┬'
		from := min(gutter+1+at-cellsOf(tick.Label)/2, t.Columns-cellsOf(tick.Label))
		if from > cellsOf(labels) {
			labels = pad(labels, from) + tick.Label
		}
	}
	for _, note := range notes {
		for at := column(x.Position(note.From)); at <= column(x.Position(note.To)); at++ {
			base[at] = noteSymbol(note)
		}
	}
	indent := pad("", gutter)
	return []string{indent + "└" + string(base), labels, indent + " " + clip(x.Label, columns)}
}

// rows writes a panel of categories as bars, or as a list of values.
func (t Terminal) rows(panel *chart.Panel) []string {
	x, _ := panel.Scales()
	nameWidth := 0
	for _, name := range panel.Rows {
		nameWidth = max(nameWidth, cellsOf(clip(name, t.Columns*2/5)))
	}
	room := t.Columns - nameWidth - 2
	entries := make([][]string, len(panel.Rows))
	for _, series := range panel.Series {
		for _, point := range series.Points {
			if point.IsGap() {
				continue
			}
			entry := clip(series.Name, room/2)
			if series.Shape == chart.Bars {
				entry = t.paint(strings.Repeat("█", int(math.Round(x.Position(point.Y)*float64(room-12)))), series.Style.Color)
			}
			entries[int(point.X)] = append(entries[int(point.X)], entry+" "+x.Unit.Format(point.Y))
		}
	}
	var lines []string
	for row, name := range panel.Rows {
		for _, values := range flow(entries[row], "  ", room) {
			lines = append(lines, pad(clip(name, nameWidth), nameWidth+2)+values)
			name = ""
		}
	}
	return lines
}

// flow joins entries into lines of at most the given width.
func flow(entries []string, separator string, columns int) []string {
	var lines []string
	for _, entry := range entries {
		if last := len(lines) - 1; last >= 0 && cellsOf(lines[last]+separator+entry) <= columns {
			lines[last] += separator + entry
		} else {
			lines = append(lines, entry)
		}
	}
	return lines
}

func (t Terminal) clip(text string) string { return clip(text, t.Columns) }

// clip makes text printable and cuts it to a number of columns.
func clip(text string, columns int) string {
	text = table.Printable(text)
	if cellsOf(text) <= columns {
		return text
	}
	used := 0
	for i, r := range text {
		if used += cellsOf(string(r)); used >= columns {
			return text[:i] + "…"
		}
	}
	return text
}

func pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(columns-cellsOf(text), 0))
}

// cellsOf returns the columns that text takes, its colour codes aside.
func cellsOf(text string) int {
	cells, inCode := 0, false
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case inCode || r == '\x1b':
			inCode = r != 'm'
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}
