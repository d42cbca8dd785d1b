package pgbenchlog

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input/internal/lines"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A sheet is the form of a pgbench log that was saved from a spreadsheet.
type sheet struct {
	separator     rune
	headings      map[string]bool // the lines above the first row
	order         []int           // the cell of each of pgbench's columns, if a header names them
	seventhColumn string          // what the header says that a seventh and last column is
}

// findSheetLayout tries each separator on the first row of numbers.
func findSheetLayout(head [][]byte) (layout, bool) {
	for _, separator := range ";,\t " {
		s := &sheet{separator: separator, headings: map[string]bool{}}
		rows := s.readHead(head)
		hasHeader := s.order != nil
		if len(rows) == 0 || separator == ' ' && !hasHeader {
			continue
		}
		found, fits := layoutOfRows(rows)
		if hasHeader && (!fits || found.aggregated) {
			// The header decides, and the row is reported for what is wrong with it.
			found = layout{columns: len(s.order)}
			fits = true
		}
		if fits {
			found.sheet = s
			return found, true
		}
	}
	return layout{}, false
}

// readHead takes in the headings, and returns the rows below them as pgbench wrote them.
func (s *sheet) readHead(head [][]byte) [][]byte {
	var rows [][]byte
	for _, line := range head {
		cells := s.cells(line)
		switch {
		case len(cells) == 0:
		case len(rows) == 0 && !isRow(cells):
			s.headings[string(line)] = true
			s.readHeader(cells)
		default:
			row, _ := s.row(line) // A bad row is reported when the file is read.
			rows = append(rows, row)
		}
	}
	return rows
}

// isRow tells a row of a log from a heading, which may hold a few numbers too.
func isRow(cells []string) bool {
	numbers := 0
	for _, cell := range cells {
		if cell != "" && '0' <= cell[0] && cell[0] <= '9' {
			numbers++
		}
	}
	return numbers >= 4
}

// readHeader finds the columns by the names in pgbench's manual, if it has those.
func (s *sheet) readHeader(cells []string) {
	index := func(name string) int {
		return slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(strings.ReplaceAll(cell, " ", "_"), name) })
	}
	var order []int
	for _, name := range []string{"client_id", "transaction_no", "time", "script_no", "time_epoch", "time_us"} {
		order = append(order, index(name))
	}
	if slices.Contains(order, -1) {
		return
	}
	if lag := index("schedule_lag"); lag >= 0 {
		order = append(order, lag)
		s.seventhColumn = stream.FieldLag
	}
	if retries := index("retries"); retries >= 0 {
		order = append(order, retries)
		s.seventhColumn = stream.FieldRetries
	}
	// Other columns behind the sixth may be those two under other names.
	for i := len(order); slices.Max(order) == i-1 && i < min(len(cells), 8) && lagOrRetriesName.MatchString(cells[i]); i++ {
		order = append(order, i)
		s.seventhColumn = ""
	}
	s.order = order
}

var lagOrRetriesName = regexp.MustCompile(`(?i)lag|tries`)

// cells returns those of a line, without the empty ones at its end.
func (s *sheet) cells(line []byte) []string {
	line = stream.TrimLine(line)
	cells := strings.Split(string(line), string(s.separator))
	if bytes.IndexByte(line, '"') >= 0 {
		reader := csv.NewReader(bytes.NewReader(line))
		reader.Comma = s.separator
		reader.LazyQuotes = true
		reader.TrimLeadingSpace = s.separator > ' '
		cells, _ = reader.Read() // lazy quotes leave no way to fail
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// row returns a line as pgbench wrote it, or nothing for one that is no row.
func (s *sheet) row(line []byte) ([]byte, error) {
	cells := s.cells(line)
	if len(cells) == 0 || s.headings[string(stream.TrimLine(line))] {
		return nil, nil
	}
	if s.order != nil {
		if len(cells) <= slices.Max(s.order) {
			return nil, wrongColumnCount(slices.Max(s.order)+1, len(cells))
		}
		all := cells
		cells = make([]string, len(s.order))
		for i, from := range s.order {
			cells[i] = all[from]
		}
	}
	for len(cells) > 0 && cells[0] == "" && s.order == nil { // the table begins further right
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell == "" || strings.Contains(cell, " ") {
			return nil, fmt.Errorf("column %d of this pgbench log must be a plain number, not %.40q", i+1, cell)
		}
		cells[i] = wholeNumber(cell)
	}
	return []byte(strings.Join(cells, " ")), nil
}

// wholeNumber undoes a cell's format, if that has kept every digit.
func wholeNumber(cell string) string {
	mantissa, exponent, scientific := strings.Cut(strings.ToUpper(cell), "E+")
	whole, decimals, _ := strings.Cut(strings.Replace(mantissa, ",", ".", 1), ".")
	places, _ := strconv.Atoi(exponent)
	switch {
	case scientific && 0 <= places && places <= len(decimals) && strings.Trim(decimals[places:], "0") == "":
		return whole + decimals[:places]
	case !scientific && (decimals == "0" || decimals == "00"): // three might be thousands
		return whole
	}
	return cell
}

// A sheetParser parses a sheet with the parser of the log that it was.
type sheetParser struct {
	sheet *sheet
	log   lines.Parser
}

func (sheetParser) ParseFast([]byte, *stream.Transaction) int { return 0 }

func (p sheetParser) Parse(line []byte, t *stream.Transaction) (stream.Record, error) {
	row, err := p.sheet.row(line)
	if err != nil {
		return nil, err
	}
	record, err := p.log.Parse(row, t)
	if err != nil && bytes.ContainsAny(row, ".,E") {
		err = fmt.Errorf("%w; have the spreadsheet save whole numbers, without separators or exponents", err)
	}
	return record, err
}
