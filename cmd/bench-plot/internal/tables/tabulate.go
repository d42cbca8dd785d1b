package tables

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// tabulate makes a table whose first column names the rows. Any other column is
// left out if it has only zeros and missing values.
func tabulate[Row any](title string, rows []Row, columns ...answer.Column[Row]) answer.Table {
	kept := columns[:1:1]
	for _, c := range columns[1:] {
		saysSomething := func(row Row) bool { return !slices.Contains([]string{"", "0", figure.Missing}, c.Cell(row)) }
		if slices.ContainsFunc(rows, saysSomething) {
			kept = append(kept, c)
		}
	}
	return answer.Tabulate(title, rows, kept...)
}

// none returns a table that is not to be shown.
func none() answer.Table { return answer.Table{Shown: table.New()} }

// numberColumn marks a value that is not known as missing.
func numberColumn[Row any](title string, unit figure.Unit, number func(Row) float64) answer.Column[Row] {
	return answer.Column[Row]{
		Title:  title,
		Cell:   func(row Row) string { return unit.Format(number(row)) },
		Fields: []answer.Field[Row]{numberField(title, unit, number)},
	}
}

// numberField adds the unit to a spreadsheet's title, but not to that of a rate
// or a ratio, such as "tps", which says it already.
func numberField[Row any](title string, unit figure.Unit, number func(Row) float64) answer.Field[Row] {
	if unit == figure.PerSecond || unit == figure.Ratio {
		unit = figure.Number
	}
	return answer.NumberField(title, unit, number)
}

// occasionalColumn is empty where the number is 0, since it does not apply there.
func occasionalColumn[Row any](title string, unit figure.Unit, number func(Row) float64) answer.Column[Row] {
	c := numberColumn(title, unit, number)
	c.Cell = func(row Row) string {
		if number(row) == 0 {
			return ""
		}
		return unit.Format(number(row))
	}
	return c
}
