package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// gap separates the columns of a whole table.
	gap = "  "
	// Continuation starts a line that goes on with the one above, so that no
	// reader takes its first word for a keyword or a cell.
	Continuation = "..."
	// leastWrapWidth keeps a wrapped column readable beside very wide ones.
	leastWrapWidth = 30
)

// String returns the table as aligned text, with its titles.
func (t *Table) String() string {
	return strings.Join(t.Lines(0), "\n") + "\n"
}

// Lines returns the table as aligned text. The first line has the titles,
// unless no column has one. Each column is as wide as its widest cell.
//
// If maxWidth is not 0 and the last column is text, a cell of it that would
// pass that width goes on in further lines.
func (t *Table) Lines(maxWidth int) []string {
	t = t.Trimmed()
	rows := t.shownRows()
	widths := make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], length(cell))
		}
	}
	var lines []string
	for _, row := range rows {
		lines = append(lines, t.rowLines(row, widths, maxWidth)...)
	}
	return lines
}

// shownRows returns the titles, if there are any, and the rows as they are shown.
func (t *Table) shownRows() [][]string {
	var rows [][]string
	if slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Title != "" }) {
		rows = append(rows, Titles(t.Columns))
	}
	rows = append(rows, t.Rows...)
	for r, row := range rows {
		rows[r] = make([]string, len(row))
		for i, cell := range row {
			rows[r][i] = t.Columns[i].shown(cell)
		}
	}
	return rows
}

func (t *Table) rowLines(row []string, widths []int, maxWidth int) []string {
	if len(row) == 0 {
		return nil
	}
	last := len(row) - 1
	start := ""
	for i, cell := range row[:last] {
		start += t.Columns[i].pad(cell, widths[i]) + gap
	}
	if maxWidth == 0 || t.Columns[last].Kind != Text {
		return []string{strings.TrimRight(start+t.Columns[last].pad(row[last], widths[last]), " ")}
	}
	lines := Wrap(row[last], max(maxWidth-length(start), leastWrapWidth))
	lines[0] = strings.TrimRight(start+lines[0], " ")
	for i := 1; i < len(lines); i++ {
		// The mark comes first in its line, and the words stay in their column.
		words := strings.TrimPrefix(lines[i], Continuation+" ")
		indent := max(length(start)-len(Continuation), 1)
		lines[i] = Continuation + strings.Repeat(" ", indent) + words
	}
	return lines
}

func (c Column) pad(cell string, width int) string {
	blanks := strings.Repeat(" ", max(width-length(cell), 0))
	if c.Kind == Text {
		return cell + blanks
	}
	return blanks + cell
}

// LiveLine lays out one row before the others are known, by each column's
// Width. Numbers come first, one blank apart, and any text follows them.
//
// A number that is too wide takes blanks from its neighbours, so the line
// grows only if its numbers alone are wider than their columns together.
func LiveLine(columns []Column, cells []string) string {
	numbers := slices.IndexFunc(columns, func(c Column) bool { return c.Kind == Text })
	if numbers < 0 {
		numbers = len(columns)
	}
	shown := make([]string, len(cells))
	for i, cell := range cells {
		shown[i] = columns[i].shown(cell)
	}
	var line strings.Builder
	written := 0
	for i, end := range numberEnds(columns[:numbers], shown) {
		blanks := max(end-length(shown[i])-written, min(i, 1))
		line.WriteString(strings.Repeat(" ", blanks))
		line.WriteString(shown[i])
		written += blanks + length(shown[i])
	}
	for i := numbers; i < len(columns); i++ {
		line.WriteString(gap + columns[i].pad(shown[i], columns[i].Width))
	}
	return strings.TrimRight(line.String(), " ")
}

// numberEnds returns the position at which each number should end.
func numberEnds(columns []Column, cells []string) []int {
	ends := make([]int, len(columns))
	// First a wide number pushes those after it to the right.
	edge := -1
	for i, column := range columns {
		edge += 1 + column.Width
		ends[i] = edge
		if i > 0 {
			ends[i] = max(edge, ends[i-1]+1+length(cells[i]))
		}
	}
	// Then the right edge pushes back, into whatever blanks there are.
	for i := len(columns) - 1; i >= 0; i-- {
		ends[i] = min(ends[i], edge)
		edge = ends[i] - length(cells[i]) - 1
	}
	return ends
}

// Wrap breaks one line of text between words, into lines of at most width
// characters. Each line after the first starts with Continuation. A word that
// is too long for any line stays whole.
func Wrap(text string, width int) []string {
	var lines []string
	words := strings.Split(text, " ")
	line := words[0]
	for _, word := range words[1:] {
		if length(line)+1+length(word) > width {
			lines = append(lines, line)
			line = Continuation
		}
		line += " " + word
	}
	return append(lines, line)
}

// Shorten makes text one line of at most so many characters, with single blanks.
func Shorten(text string, most int) string {
	characters := []rune(strings.Join(strings.Fields(text), " "))
	if len(characters) > most {
		return string(characters[:most-len(Continuation)]) + Continuation
	}
	return string(characters)
}

// OneLine replaces line breaks and other control characters by blanks, so that
// users' text can neither start a line of its own nor steer a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Printable writes as an escape sequence each character that would steer a
// terminal or break an XML document. Unlike OneLine, it shows what was there.
func Printable(text string) string { return printableBut(text, "") }

// PrintableLines is Printable for a text that may keep its line breaks and tabs.
func PrintableLines(text string) string { return printableBut(text, "\n\t") }

func printableBut(text, kept string) string {
	var escaped strings.Builder
	for _, r := range text {
		isUnfit := unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF
		if isUnfit && !strings.ContainsRune(kept, r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func length(text string) int { return utf8.RuneCountInString(text) }
