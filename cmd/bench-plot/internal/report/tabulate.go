package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// A Table is rows of cells, of which the first names its row.
type Table struct {
	Title, Note string
	Columns     []string
	IsText      []bool // by column; the others hold numbers
	Rows        [][]string
	// Sheet is the same for a spreadsheet: a row of titles that name the units,
	// and then plain numbers.
	Sheet [][]string
}

// A column gives one cell of each row of a table, and its fields of the sheet.
type column[Row any] struct {
	title  string
	isText bool
	cell   func(Row) string
	fields []field[Row]
}

type field[Row any] struct {
	title string
	text  func(Row) string
}

func textColumn[Row any](title string, cell func(Row) string) column[Row] {
	return column[Row]{title, true, cell, []field[Row]{{title, func(row Row) string { return inert(cell(row)) }}}}
}

// inert keeps a spreadsheet from taking text for a formula.
func inert(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

func numberColumn[Row any](title string, unit chart.Unit, number func(Row) float64) column[Row] {
	return column[Row]{title: title, cell: func(row Row) string { return unit.Format(number(row)) }, fields: []field[Row]{numberField(title, unit, number)}}
}

func numberField[Row any](title string, unit chart.Unit, number func(Row) float64) field[Row] {
	name, factor := unit.Column()
	if name != "" {
		title += " (" + name + ")"
	}
	return field[Row]{title, func(row Row) string {
		switch value := number(row) * factor; {
		case math.IsNaN(value) || math.IsInf(value, 0):
			return ""
		case unit == chart.Clock:
			return unit.Format(value)
		default:
			return strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64)
		}
	}}
}

// blankAtZero leaves the cell of a row empty where the column does not apply.
func (c column[Row]) blankAtZero() column[Row] {
	cell, number := c.cell, c.fields[0].text
	c.cell = func(row Row) string {
		if number(row) == "0" {
			return ""
		}
		return cell(row)
	}
	return c
}

// tabulate makes a table whose first column names the rows. Columns that have
// nothing to say are left out.
func tabulate[Row any](title string, rows []Row, columns ...column[Row]) Table {
	table := Table{Title: title, Rows: make([][]string, len(rows)), Sheet: make([][]string, len(rows)+1)}
	for i, c := range columns {
		if i > 0 && !slices.ContainsFunc(rows, func(row Row) bool { return !slices.Contains([]string{chart.Missing, "0", ""}, c.cell(row)) }) {
			continue
		}
		table.Columns, table.IsText = append(table.Columns, c.title), append(table.IsText, c.isText)
		for j, row := range rows {
			table.Rows[j] = append(table.Rows[j], chart.Printable(c.cell(row)))
		}
		for _, f := range c.fields {
			if len(c.fields) > 1 && !slices.ContainsFunc(rows, func(row Row) bool { return f.text(row) != "" }) {
				continue
			}
			table.Sheet[0] = append(table.Sheet[0], f.title)
			for j, row := range rows {
				table.Sheet[j+1] = append(table.Sheet[j+1], f.text(row))
			}
		}
	}
	return table
}

// filled returns the tables that have rows.
func filled(tables ...Table) []Table {
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}
