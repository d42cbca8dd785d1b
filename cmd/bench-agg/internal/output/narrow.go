package output

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// narrow leaves out lesser figures, and shortens comments, until lines fit a
// terminal. A percentile that the user asked for stays.
func (t *textWriter) narrow(width int) {
	const markWidth = 2
	t.commentWidth = min(t.commentWidth, width-markWidth)
	lesser := []string{figure.Min, figure.OpsPerSec, figure.P90, figure.Mean, figure.P999, figure.OK, figure.Secs, figure.Max}
	for _, name := range lesser {
		if markWidth+lineWidth(t.columns) <= width {
			return
		}
		_, isPercentile := figure.Rank(name)
		i := slices.IndexFunc(t.figures, func(entry figure.Figure) bool { return entry.Name == name })
		if i >= 0 && (!isPercentile || !t.options.OwnPercentiles) {
			t.figures = slices.Delete(t.figures, i, i+1)
			t.columns = slices.Delete(t.columns, i+1, i+2) // The first is the time.
		}
	}
}

func lineWidth(columns []table.Column) int {
	width := -1
	for _, column := range columns {
		width += 1 + column.Width
	}
	return width
}
