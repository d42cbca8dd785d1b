package output

import (
	"strings"
	"unicode/utf8"
)

// lineWidth is that of the default table.
const lineWidth = 100

// align sets cells flush right in columns of the given widths. A cell that is
// too wide takes blanks from its neighbours, so the line is no longer than the
// columns unless its text alone is.
func align(cells []string, widths []int) string {
	ends, edge := make([]int, len(cells)), -1
	for i, cell := range cells {
		edge += 1 + widths[i]
		if ends[i] = edge; i > 0 {
			ends[i] = max(edge, ends[i-1]+1+len(cell))
		}
	}
	for i := len(cells) - 1; i >= 0; i-- {
		ends[i] = min(ends[i], edge)
		edge = ends[i] - len(cells[i]) - 1
	}
	var line strings.Builder
	for i, cell := range cells {
		line.WriteString(strings.Repeat(" ", max(ends[i]-len(cell)-line.Len(), min(i, 1))) + cell)
	}
	return line.String()
}

// wrap breaks a comment between words. The lines that continue it start with
// "...", so that no reader takes their first word for a keyword.
func wrap(comment string) string {
	var text strings.Builder
	line := "#"
	for word := range strings.SplitSeq(comment, " ") {
		if utf8.RuneCountInString(line+word) >= lineWidth && len(line) > len("# ...") {
			text.WriteString(line + "\n")
			line = "# ..."
		}
		line += " " + word
	}
	return text.String() + line + "\n"
}

// shorten makes text one line of at most so many characters.
func shorten(text string, most int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return string(runes)
}
