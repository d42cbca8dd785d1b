package table

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// A Sheet writes rows for programs and spreadsheets, as they come. It keeps
// every column, so that a column's place never depends on the data.
type Sheet struct {
	columns   []Column
	writeLine func(cells []string) error
	err       error
}

// NewCSV writes the titles of a CSV file, and returns the sheet for its rows.
func NewCSV(out io.Writer, columns []Column) *Sheet {
	writer := csv.NewWriter(out)
	return newSheet(columns, func(cells []string) error {
		return writer.WriteAll([][]string{cells})
	})
}

var tsvEscaper = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`, `\`, `\\`)

// NewTSV is like NewCSV. A tab, a line break or a backslash in a cell is
// escaped by a backslash, as in the stream.
func NewTSV(out io.Writer, columns []Column) *Sheet {
	return newSheet(columns, func(cells []string) error {
		for i, cell := range cells {
			cells[i] = tsvEscaper.Replace(cell)
		}
		_, err := io.WriteString(out, strings.Join(cells, "\t")+"\n")
		return err
	})
}

func newSheet(columns []Column, writeLine func([]string) error) *Sheet {
	titles := Titles(columns)
	for i, title := range titles {
		titles[i] = inert(title) // A title may be the name of a user's label.
	}
	return &Sheet{columns: columns, writeLine: writeLine, err: writeLine(titles)}
}

// Add writes a row. The columns past its last cell are empty.
func (s *Sheet) Add(cells ...string) {
	if s.err != nil {
		return
	}
	row := make([]string, len(s.columns))
	for i, cell := range cells {
		row[i] = cell
		if s.columns[i].Kind == Text {
			row[i] = inert(cell)
		}
	}
	s.err = s.writeLine(row)
}

// Err returns the error of the first write that failed.
func (s *Sheet) Err() error { return s.err }

// CSV returns the whole table as a CSV file.
func (t *Table) CSV() string { return t.sheetText(NewCSV) }

// TSV returns the whole table as a TSV file.
func (t *Table) TSV() string { return t.sheetText(NewTSV) }

func (t *Table) sheetText(newSheet func(io.Writer, []Column) *Sheet) string {
	var out strings.Builder
	sheet := newSheet(&out, t.Columns)
	for _, row := range t.Rows {
		sheet.Add(row...)
	}
	return out.String()
}

// inert keeps a spreadsheet from taking text for a formula. A leading quote
// counts too, because it is dropped when a TSV file is opened.
func inert(text string) string {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text // A negative number is no formula.
	}
	trimmed := strings.TrimLeft(text, " \t\r\n")
	if trimmed != "" && strings.ContainsRune(`=+-@"`, rune(trimmed[0])) {
		return "'" + text
	}
	return text
}
