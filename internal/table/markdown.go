package table

import (
	"regexp"
	"strings"
)

var (
	// An underscore within a word starts no emphasis, and names are full of them.
	markup   = regexp.MustCompile("[\\\\`*\\[\\]~#$]|\\b_+|_+\\b")
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "|", "&#124;", "://", "&#58;//")
)

// MarkdownText makes text one line that is not read as Markdown or HTML.
func MarkdownText(text string) string {
	escaped := markup.ReplaceAllStringFunc(OneLine(text), func(marks string) string {
		return `\` + strings.Join(strings.Split(marks, ""), `\`)
	})
	return entities.Replace(escaped)
}

// Markdown returns the table followed by an empty line, or nothing if it has no rows.
func (t *Table) Markdown() string {
	if len(t.Rows) == 0 {
		return ""
	}
	t = t.Trimmed()
	var out strings.Builder
	writeRow := func(cells []string) {
		for i, cell := range cells {
			out.WriteString("| " + MarkdownText(t.Columns[i].shown(cell)) + " ")
		}
		out.WriteString("|\n")
	}
	writeRow(Titles(t.Columns))
	for _, column := range t.Columns {
		if column.Kind == Text {
			out.WriteString("|---")
		} else {
			out.WriteString("|--:")
		}
	}
	out.WriteString("|\n")
	for _, row := range t.Rows {
		writeRow(row)
	}
	return out.String() + "\n"
}
