package report

import (
	"slices"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// narrow leaves out lesser columns until the rows fit a width, which is 0 for any.
func narrow(rows *table.Table, width int) {
	isTooWide := func(line string) bool { return utf8.RuneCountInString(line) > width }
	// The first of these go only if all rows agree in them.
	mayVary := []string{result.RateLabel, figure.Skipped, "clients"}
	lesser := []string{figure.Of(figure.P90).Column(), figure.Of(figure.P999).Column(), figure.OK, figure.Of(figure.Max).Column(), figure.Of(figure.P50).Column()}
	for _, title := range slices.Concat(mayVary, lesser) {
		if width == 0 || !slices.ContainsFunc(rows.Lines(0), isTooWide) {
			return
		}
		i := slices.Index(table.Titles(rows.Columns), title)
		differs := func(row []string) bool { return row[i] != rows.Rows[0][i] }
		if i < 0 || slices.Contains(mayVary, title) && slices.ContainsFunc(rows.Rows, differs) {
			continue
		}
		rows.Columns = slices.Delete(rows.Columns, i, i+1)
		for r, row := range rows.Rows {
			rows.Rows[r] = slices.Delete(row, i, i+1)
		}
	}
}
