package answer

import (
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A Table is the evidence for a finding, in three forms.
type Table struct {
	Title string
	// Measure continues the title in a format that has no room for the note.
	Measure string
	Note    string
	// Shown is for people, with units in the cells. Its first column names the rows.
	Shown *table.Table
	// Narrow is Shown for a terminal. It lacks the minor columns, and the names
	// come last, where they can be wrapped.
	Narrow *table.Table
	// Sheet is for a spreadsheet: plain numbers, with the units in the titles.
	Sheet *table.Table
}

func (t Table) withMeasure(measure string) Table {
	t.Measure = measure
	return t
}

func (t Table) withNote(note string) Table {
	t.Note = note
	return t
}

// A Column gives one cell of each row, and that cell's fields in the sheet.
type Column[Row any] struct {
	Title   string
	Kind    table.Kind
	IsMinor bool             // a terminal has no room for it
	Cell    func(Row) string // empty if it has nothing to say
	Fields  []Field[Row]
}

// A Field is one column of a sheet.
type Field[Row any] struct {
	Title string
	Text  func(Row) string
}

// TextColumn holds text, which is the same in the sheet.
func TextColumn[Row any](title string, cell func(Row) string) Column[Row] {
	return Column[Row]{Title: title, Kind: table.Text, Cell: cell, Fields: []Field[Row]{{title, cell}}}
}

// NumberColumn holds numbers of one unit, of which NaN is not known.
func NumberColumn[Row any](title string, unit figure.Unit, number func(Row) float64) Column[Row] {
	return Column[Row]{
		Title:  title,
		Cell:   func(row Row) string { return unlessNaN(number(row), unit.Format) },
		Fields: []Field[Row]{NumberField(title, unit, number)},
	}
}

// NumberField holds plain numbers, with their unit in its title.
func NumberField[Row any](title string, unit figure.Unit, number func(Row) float64) Field[Row] {
	if unit.Symbol() != "" {
		title += " (" + unit.Symbol() + ")"
	}
	return Field[Row]{title, func(row Row) string { return unlessNaN(number(row), figure.Plain) }}
}

func unlessNaN(value float64, format func(float64) string) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return ""
	}
	return format(value)
}

// Tabulate makes a table whose first column names the rows. Other columns are
// left out if they have nothing to say.
func Tabulate[Row any](title string, rows []Row, columns ...Column[Row]) Table {
	hasAny := func(text func(Row) string) bool {
		return slices.ContainsFunc(rows, func(row Row) bool { return text(row) != "" })
	}
	var shown, narrow, sheet []Column[Row]
	for i, c := range columns {
		if i > 0 && !hasAny(c.Cell) {
			continue
		}
		shown = append(shown, c)
		if i > 0 && !c.IsMinor {
			narrow = append(narrow, c)
		}
		for _, f := range c.Fields {
			if i == 0 || hasAny(f.Text) {
				sheet = append(sheet, Column[Row]{Title: f.Title, Kind: c.Kind, Cell: f.Text})
			}
		}
	}
	narrow = append(narrow, columns[0])
	return Table{Title: title, Shown: fill(rows, shown), Narrow: fill(rows, narrow), Sheet: fill(rows, sheet)}
}

func fill[Row any](rows []Row, columns []Column[Row]) *table.Table {
	filled := table.New()
	for _, c := range columns {
		filled.Columns = append(filled.Columns, table.Column{Title: c.Title, Kind: c.Kind})
	}
	for _, row := range rows {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = c.Cell(row)
		}
		filled.Add(cells...)
	}
	return filled
}

// Filled returns the tables that have rows.
func Filled(tables ...Table) []Table {
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Shown.Rows) == 0 })
}
