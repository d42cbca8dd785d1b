// Package table lays out rows of cells as aligned text, Markdown, CSV or TSV.
// It is the only place that pads or escapes a cell, and it does no arithmetic:
// numbers arrive already formatted.
//
// A [Table] is laid out once all its rows are known. Rows that are written as
// they come go through [LiveLine] or a [Sheet].
package table

import "slices"

// A Kind says what a column holds, and so how it is aligned and escaped.
type Kind int

const (
	// Number is set flush right, and goes into a spreadsheet as it is.
	Number Kind = iota
	// Text is set flush left. It may come from users, so a spreadsheet is kept
	// from taking it for a formula.
	Text
)

// A Column describes the cells at one place in each row.
type Column struct {
	Title string
	Kind  Kind
	// Optional leaves the column out of text and Markdown if all its cells are empty.
	Optional bool
	// Width is that of the column's usual cells. Only LiveLine needs it.
	Width int
}

// Numbers returns a column of numbers for each title.
func Numbers(titles ...string) []Column { return columnsOf(Number, titles) }

// Texts returns a column of text for each title.
func Texts(titles ...string) []Column { return columnsOf(Text, titles) }

func columnsOf(kind Kind, titles []string) []Column {
	columns := make([]Column, len(titles))
	for i, title := range titles {
		columns[i] = Column{Title: title, Kind: kind}
	}
	return columns
}

// Titles returns the title of each column.
func Titles(columns []Column) []string {
	titles := make([]string, len(columns))
	for i, column := range columns {
		titles[i] = column.Title
	}
	return titles
}

// A Table is a list of rows, each with a cell for every column. An empty cell
// stands for a value that is not known.
type Table struct {
	Columns []Column
	Rows    [][]string
}

// New returns a table without rows, whose columns are those of the groups.
func New(groups ...[]Column) *Table {
	return &Table{Columns: slices.Concat(groups...)}
}

// Add appends a row. The columns past its last cell are empty.
func (t *Table) Add(cells ...string) {
	row := make([]string, len(t.Columns))
	if len(cells) > len(row) {
		panic("table: a row has more cells than the table has columns")
	}
	copy(row, cells)
	t.Rows = append(t.Rows, row)
}

// Trimmed returns the table without its optional columns that are empty.
func (t *Table) Trimmed() *Table {
	trimmed := &Table{Rows: make([][]string, len(t.Rows))}
	for i, column := range t.Columns {
		hasCell := func(row []string) bool { return row[i] != "" }
		if column.Optional && !slices.ContainsFunc(t.Rows, hasCell) {
			continue
		}
		trimmed.Columns = append(trimmed.Columns, column)
		for r, row := range t.Rows {
			trimmed.Rows[r] = append(trimmed.Rows[r], row[i])
		}
	}
	return trimmed
}

// unknown stands for an empty cell where people, or awk, count the columns.
const unknown = "-"

// shown returns a cell as text and Markdown show it. A remark, in a column
// without a title, may simply be absent.
func (c Column) shown(cell string) string {
	if cell == "" && c.Title != "" {
		return unknown
	}
	return OneLine(cell)
}
