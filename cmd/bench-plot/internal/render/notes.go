package render

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

func momentStyle(note chart.Note) chart.Style {
	return chart.Style{Color: note.Color, Dash: 4, Thin: true}
}

// notesByKind yields the chart's notes by kind, each kind in order of time.
func (l *layout) notesByKind() iter.Seq2[string, []chart.Note] {
	var kinds []string
	notes := map[string][]chart.Note{}
	for _, note := range l.chart.Notes {
		if notes[note.Kind] == nil {
			kinds = append(kinds, note.Kind)
		}
		notes[note.Kind] = append(notes[note.Kind], note)
	}
	return func(yield func(string, []chart.Note) bool) {
		for _, kind := range kinds {
			slices.SortStableFunc(notes[kind], func(a, b chart.Note) int { return cmp.Compare(a.From, b.From) })
			if !yield(kind, notes[kind]) {
				return
			}
		}
	}
}

// periods shades the notes that have a length.
func (l *layout) periods(area box, x chart.Scale) {
	for kind, notes := range l.notesByKind() {
		var shaded []box
		for _, note := range notes {
			if note.To == note.From {
				continue
			}
			left := area.x(x.Position(note.From))
			right := max(area.x(x.Position(note.To)), left+1.5)
			if last := len(shaded) - 1; last >= 0 && left <= shaded[last].right {
				shaded[last].right = max(shaded[last].right, right)
			} else {
				shaded = append(shaded, box{left, area.top, right, area.bottom})
			}
		}
		var wide, narrow [][]point
		for _, b := range shaded {
			if b.width() < 4 {
				b.bottom = markFoot(area, len(shaded))
				narrow = append(narrow, b.outline())
			} else {
				wide = append(wide, b.outline())
			}
		}
		marks := l.layer(seriesRole, l.keys[kind])
		marks.fill(notes[0].Shade(), wide...)
		marks.fill(chart.Tint(notes[0].Color, 0.5), narrow...) // a pale line would not be seen
	}
}

// moments draws a line at each note that has no length.
func (l *layout) moments(area box, x chart.Scale) {
	for kind, notes := range l.notesByKind() {
		var lines [][]point
		last := math.Inf(-1)
		for _, note := range notes {
			if at := crisp(area.x(x.Position(note.From))); note.To == note.From && at > last+1 {
				lines = append(lines, []point{{at, area.top}, {at, markFoot(area, len(notes))}})
				last = at
			}
		}
		l.layer(seriesRole, l.keys[kind]).curve(momentStyle(notes[0]), lines...)
	}
}

// markFoot returns where thin marks end. Too many to leave the data readable
// are cut down to a fringe along the top.
func markFoot(area box, marks int) float64 {
	const leastSpacing, fringe = 25, 7
	if float64(marks)*leastSpacing > area.width() {
		return area.top + fringe
	}
	return area.bottom
}
