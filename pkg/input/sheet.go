package input

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A sheet is the form of a pgbench log that was saved from a spreadsheet.
type sheet struct {
	separator rune
	headings  map[string]bool // the lines above the first row
	order     []int           // the cell of each of pgbench's columns, if a header names them
	seventh   string          // what the header says that a seventh and last column is
}

// recognizeSheet looks for the first row that begins with a number.
func recognizeSheet(lines [][]byte) (layout, bool) {
	for _, separator := range ";,\t " {
		s := &sheet{separator: separator, headings: map[string]bool{}}
		var rows [][]byte
		for _, line := range lines {
			cells := s.cells(line)
			if len(rows) == 0 && len(cells) > 0 && !isRow(cells) {
				s.headings[string(line)] = true
				s.readHeader(cells)
			} else if row, _ := s.row(line); len(cells) > 0 {
				rows = append(rows, row)
			}
		}
		if len(rows) == 0 || separator == ' ' && s.order == nil {
			continue
		}
		columns := len(splitColumns(rows[0], new([maxColumns + 1][]byte)))
		found, ok := recognizeTransactionLog(rows, columns)
		if !ok && s.order == nil {
			found, ok = recognizeAggregatedLog(rows, columns)
		} else if !ok { // the row is then reported for what is wrong with it
			found, ok = layout{format: formatTransactionLog, columns: len(s.order)}, true
		}
		if found.sheet = s; ok {
			return found, true
		}
	}
	return layout{}, false
}

func isRow(cells []string) bool {
	numbers := 0
	for _, cell := range cells {
		if cell != "" && cell[0]-'0' <= 9 {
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
	lag, retries := index("schedule_lag"), index("retries")
	if lag >= 0 {
		order, s.seventh = append(order, lag), stream.FieldLag
	}
	if retries >= 0 {
		order, s.seventh = append(order, retries), stream.FieldRetries
	}
	// Other columns behind the sixth may be those two under other names.
	for i := len(order); slices.Max(order) == i-1 && i < min(len(cells), 8) && otherExtra.MatchString(cells[i]); i++ {
		order, s.seventh = append(order, i), ""
	}
	s.order = order
}

var otherExtra = regexp.MustCompile(`(?i)lag|tries`)

// cells returns those of a line, without the empty ones at its end.
func (s *sheet) cells(line []byte) []string {
	line = stream.TrimLine(line)
	cells := strings.Split(string(line), string(s.separator))
	if bytes.IndexByte(line, '"') >= 0 {
		reader := csv.NewReader(bytes.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = s.separator, true, s.separator > ' '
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
			return nil, wrongColumns(slices.Max(s.order)+1, len(cells))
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

// A sheetLog parses a sheet with the parser of the log that it was.
type sheetLog struct {
	*sheet
	log lineParser
}

func (sheetLog) parseUsual([]byte, *stream.Transaction) int { return 0 }

func (l sheetLog) parse(line []byte, t *stream.Transaction) (stream.Record, error) {
	row, err := l.row(line)
	if err != nil {
		return nil, err
	}
	record, err := l.log.parse(row, t)
	if err != nil && bytes.ContainsAny(row, ".,E") {
		err = fmt.Errorf("%w; have the spreadsheet save whole numbers, without separators or exponents", err)
	}
	return record, err
}
