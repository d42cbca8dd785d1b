package output

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// layOut chooses the columns for the rows that have been seen so far.
func (t *textWriter) layOut() {
	t.figures = slices.Concat(
		figure.Named(figure.Secs, figure.OK, figure.Failed, figure.Skipped, figure.TPS, figure.OpsPerSec),
		t.options.latencies(figure.Min, figure.Mean))
	if t.options.By.Step {
		t.figures = append(t.figures, figure.Named(figure.Hits, figure.Misses)...)
	}
	t.columns = []table.Column{{Title: "time", Width: timeWidth}}
	for _, entry := range t.figures {
		column := liveColumn(entry)
		column.Width = max(column.Width, t.widestCells[entry.Name])
		t.columns = append(t.columns, column)
	}
	for _, title := range t.options.Metrics.Titles() {
		t.columns = append(t.columns, table.Column{Title: result.Quote(title), Width: max(len(result.Quote(title)), metricWidth)})
	}
	for _, part := range t.parts {
		t.columns = append(t.columns, table.Column{Title: part, Kind: table.Text, Width: nameWidth})
	}
	if t.options.TerminalWidth > 0 {
		t.narrow(t.options.TerminalWidth)
	}
}

// makeRoom widens columns for some rows, and reports whether any changed.
// Columns never shrink, so a live table soon settles. A table that is not split
// keeps to its 100 characters, in which a wide number borrows its neighbours' blanks.
func (t *textWriter) makeRoom(rows []collect.Row) (changed bool) {
	if len(t.parts) == 0 {
		return false
	}
	for _, row := range rows {
		for i, cell := range cellsOf(t.figures, row.Figures) {
			name := t.figures[i].Name
			if len(cell) > max(t.columns[1+i].Width, t.widestCells[name]) { // The first column is the time.
				t.widestCells[name] = len(cell)
				changed = true
			}
		}
	}
	if changed {
		t.layOut()
	}
	return changed
}

// liveColumn is as wide as a figure's usual values. The default columns add up to 100.
func liveColumn(entry figure.Figure) table.Column {
	column := table.Column{Title: entry.Column()}
	switch {
	case entry.Unit == figure.PerSecond:
		column.Title = entry.Title
		column.Width = 7
	case entry.Name == figure.Hits || entry.Name == figure.Misses:
		column.Width = 7
	case entry.Name == figure.Mean || entry.Name == figure.OK:
		column.Width = 6
	case entry.Unit == figure.Milliseconds:
		column.Width = max(len(column.Title), 6)
	case entry.Unit == figure.Seconds:
		column.Width = 5
	default: // Failures and skips are mostly 0, and their titles may borrow a blank.
		column.Width = len(column.Title) - 1
	}
	return column
}
