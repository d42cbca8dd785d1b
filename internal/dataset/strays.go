package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file finds the lines of a file that look like rows but are none: what
// psql prints around its rows, the header of a second file, and a row of totals.

const savePsqlAsCSV = "save the rows with psql --csv, or with \\copy ... CSV HEADER"

var (
	// psql and Markdown draw a rule under the header, and psql's \x one above each row.
	rule         = regexp.MustCompile(`^[-+|: ─═┼╪]*(---|───|═══)[-+|: ─═┼╪]*$`)
	recordMarker = regexp.MustCompile(`^-\[ RECORD 1 \]`)
	// psql counts the rows in the user's language, and COPY has a tag and an end marker.
	rowCount  = regexp.MustCompile(`^(?:\((\d+) ?\pL+\)|COPY (\d+))$`)
	totalWord = regexp.MustCompile(`(?i)^(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt(summe|ergebnis)?|total général|合计|合計)\s*:?$`)
)

const byteOrderMark = "\uFEFF"

// checkHeader refuses a first line that is the top of one of psql's tables.
func checkHeader(columns []string) error {
	if len(columns) != 1 {
		return nil
	}
	if recordMarker.MatchString(columns[0]) || rule.MatchString(columns[0]) {
		return errors.New("this is a table drawn for reading; " + savePsqlAsCSV)
	}
	if strings.Contains(columns[0], "|") {
		return errors.New(`the columns are parted by |; put the line "sep=|" above, or ` + savePsqlAsCSV)
	}
	return nil
}

// checkPsqlLine refuses an unquoted line of one field that psql adds to its rows.
func checkPsqlLine(line []byte, rowsBefore int) error {
	if rowsBefore == 0 && rule.Match(line) {
		return errors.New("this line is part of a table drawn for reading; " + savePsqlAsCSV)
	}
	if !bytes.HasPrefix(line, []byte("(")) && !bytes.HasPrefix(line, []byte("COPY ")) && string(line) != `\.` {
		return nil // The usual case is to be quick.
	}
	// The count may be the greater, since rows of NULLs are blank lines.
	match := rowCount.FindSubmatch(line)
	if match != nil {
		count, _ := strconv.Atoi(string(match[1]) + string(match[2]))
		if count < rowsBefore && !bytes.Contains(line, []byte(" row")) {
			return nil
		}
	}
	if match != nil || string(line) == `\.` {
		return fmt.Errorf("%q is a message of psql and no row; delete the line, or %s", line, savePsqlAsCSV)
	}
	return nil
}

// repeatsHeader reports whether a row is the header of another file with the same
// columns, which was appended. It is an error if that is ambiguous, or if the
// columns differ.
func repeatsHeader(row [][]byte, columns []string, quoted bool) (bool, error) {
	first := bytes.TrimSpace(row[0])
	startsFile := bytes.HasPrefix(first, []byte(byteOrderMark))
	isColumn := func(name string) bool { return name != "" && bytes.EqualFold(first, []byte(name)) }
	if !startsFile && !slices.ContainsFunc(columns, isColumn) {
		return false, nil
	}
	var names, header []string
	for _, field := range row {
		names = append(names, strings.ToLower(strings.Trim(string(field), byteOrderMark+`" `)))
	}
	for _, name := range columns {
		header = append(header, strings.ToLower(name))
	}
	same := slices.Equal(names, header)
	slices.Sort(names)
	slices.Sort(header)
	switch {
	case same && (len(columns) > 1 || startsFile):
		return true, nil
	case same && quoted:
		return false, nil
	case same:
		return false, errors.New("this line repeats the header; delete it or, if it is a value, quote it and not the header")
	case startsFile || slices.Equal(names, header):
		return false, errors.New("another file starts here, and its columns differ from those of the first")
	}
	return false, nil
}

// endsInTotals reports whether the last row sums up the others. Its first value
// is then a word such as Total that no other row has there, or its first column
// is the only empty one of that column and another holds a sum.
func (t *Table) endsInTotals() bool {
	if t.Len() < 2 {
		return false
	}
	last := t.fields(t.Len()-1, nil)
	at := slices.IndexFunc(last, func(field []byte) bool { return len(field) > 0 })
	if at < 0 {
		return false
	}
	label := bytes.TrimSpace(last[at])
	labelled := totalWord.Match(label)
	if !labelled && at == 0 {
		return false
	}
	if !labelled {
		at = 0
	}
	sums := make([]float64, len(last))
	var row [][]byte
	for i := range t.Len() - 1 {
		row = t.fields(i, row[:0])
		if bytes.Equal(row[at], last[at]) {
			return false
		}
		for column, field := range row {
			sums[column] += number(field)
		}
	}
	for column, field := range last {
		const rounding = 1e-9
		if total := number(field); total != 0 && math.Abs(total-sums[column]) <= rounding*math.Abs(total) && (labelled || t.Len() > 2) {
			return true
		}
	}
	// A spreadsheet's label has a capital, unlike most values that a program stores.
	return labelled && !bytes.Equal(label[:1], bytes.ToLower(label[:1]))
}

// number returns the value of a field, or 0 if it is no number.
func number(field []byte) float64 {
	if len(field) == 0 || field[len(field)-1] < '0' || field[len(field)-1] > '9' {
		return 0
	}
	value, _ := strconv.ParseFloat(string(field), 64)
	return value
}

// fields appends the fields of a row.
func (t *Table) fields(number int, dst [][]byte) [][]byte {
	row := t.Row(number)
	for range t.Columns {
		dst = append(dst, row.Next())
	}
	return dst
}
