package page

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"slices"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/table"
)

const (
	// firstRows is how many rows a shortened table shows at first. page.css has it too.
	firstRows = 10
	// longestUnwrapped is the most bytes of a cell that stays on one line.
	longestUnwrapped = 32
	// longestName is the most bytes of a row's name that take only a few lines.
	longestName = 120
)

type htmlTable struct {
	ID     string
	Title  string
	Note   string
	Heads  []cell
	Rows   [][]cell
	IsLong bool         // it shows only its first rows, on a line each, until the reader asks for all
	File   string       // the name under which to save it
	CSV    template.URL // holds the whole file, which so needs no script to save
}

type cell struct{ Text, Class string }

// htmlTables lays out tables about a subject or, without one, about the whole report.
func (l *layout) htmlTables(subject string, all []answer.Table) []htmlTable {
	var laidOut []htmlTable
	for _, t := range all {
		l.tables++
		h := htmlTable{
			ID:    fmt.Sprint("table-", l.tables),
			Title: t.Title,
			Note:  t.Note,
			Heads: cellsOf(table.Titles(t.Shown.Columns), t.Shown.Columns),
			File:  l.fileName(subject, t.Title),
			CSV:   template.URL("data:text/csv;charset=utf-8," + url.PathEscape(t.Sheet.CSV())),
		}
		for _, row := range t.Shown.Rows {
			h.Rows = append(h.Rows, cellsOf(row, t.Shown.Columns))
		}
		laidOut = append(laidOut, h)
	}
	return laidOut
}

// fileName names a download after what it is about, so that those of different
// configurations, or of different reports, can lie in one folder.
func (l *layout) fileName(subject, content string) string {
	return l.fileNames.Next(cmp.Or(subject, l.title), content)
}

// shorten keeps a table that has many rows, or statements for their names, from
// pushing what follows it far down. One that is only a little longer stays whole.
func (t *htmlTable) shorten() {
	hasLongName := func(row []cell) bool { return len(row[0].Text) > longestName }
	t.IsLong = len(t.Rows) > 2*firstRows || slices.ContainsFunc(t.Rows, hasLongName)
}

func cellsOf(texts []string, columns []table.Column) []cell {
	cells := make([]cell, len(texts))
	for i, text := range texts {
		cells[i].Text = table.Printable(text)
		switch {
		case columns[i].Kind != table.Text:
		case len(text) > longestUnwrapped:
			cells[i].Class = "text long"
		default:
			cells[i].Class = "text"
		}
	}
	return cells
}
