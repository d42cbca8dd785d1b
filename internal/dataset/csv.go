package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/pkg/text"
)

const (
	maxRowBytes = 64 << 20
	maxColumns  = 1 << 16
)

// ReadCSV reads text with a header. Fields are parted by whichever of tab, comma
// and semicolon comes first in the header. As in PostgreSQL's COPY, an empty
// field is NULL unless it is quoted. Blank lines, rows without any value and
// repeats of the header are skipped. Other lines that are no data are errors.
// The name is for errors, and tells the format of a file that has a single column.
func ReadCSV(file io.Reader, name string) (*Table, error) {
	s := scanner{input: bufio.NewReaderSize(text.NewReader(file), 64<<10), line: 1, text: []byte{}} // nil would read as NULL
	t, err := s.table(name)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, s.rowLine, err)
	}
	return t, nil
}

// A scanner reads rows. encoding/csv would not do: it cannot tell NULL from
// empty text, and changes the line ends inside a field.
type scanner struct {
	input         *bufio.Reader
	separator     byte // 0 until one has been seen
	line, rowLine int
	ended         bool
	// A header like "id, name" shows that spaces before a field are only for looks.
	skipSpaces, skipped bool
	headerQuoted        bool
	mayBeCopy           bool // the layout is that of COPY's text format

	text   []byte // of the current row
	spans  []span
	fields [][]byte
}

type span struct {
	start, end int
	quoted     bool
}

func (s *scanner) table(name string) (*Table, error) {
	header, err := s.header()
	if err != nil {
		return nil, err
	}
	t := &Table{file: name, ambiguities: make([]ambiguities, len(header))}
	for _, column := range header {
		t.Columns = append(t.Columns, string(bytes.TrimSpace(column)))
	}
	s.headerQuoted = s.spans[0].quoted
	t.allQuoted = s.headerQuoted
	if !s.headerQuoted {
		if err := checkHeader(t.Columns); err != nil {
			return nil, err
		}
	}
	name = strings.ToLower(name)
	s.mayBeCopy = s.separator == '\t' || s.separator == 0 && !strings.Contains(name, ".csv")
	if s.separator == 0 {
		s.separator = ','
		if strings.Contains(name, ".tsv") {
			s.separator = '\t'
		}
	}
	lastLine := 0
	for {
		row, err := s.row()
		if err != nil {
			return nil, err
		}
		if row == nil {
			break
		}
		if err := s.add(t, row); err != nil {
			return nil, err
		}
		lastLine = s.rowLine
	}
	if t.endsInTotals() {
		s.rowLine = lastLine
		return nil, errors.New("this looks like a row of totals; delete it or, if it is data, move it up")
	}
	return t, nil
}

// add checks the current row and adds it to the table, unless it is a header.
func (s *scanner) add(t *Table, row [][]byte) error {
	startsQuoted := s.spans[0].quoted
	if len(row) == 1 && !startsQuoted {
		if err := checkPsqlLine(row[0], t.Len()); err != nil {
			return err
		}
	}
	if isHeader, err := repeatsHeader(row, t.Columns, startsQuoted && !s.headerQuoted); isHeader || err != nil {
		return err
	}
	if len(row) != len(t.Columns) {
		return fmt.Errorf("the row has %d fields, but the header has %d", len(row), len(t.Columns))
	}
	for i, field := range row {
		t.allQuoted = t.allQuoted && s.spans[i].quoted
		if field == nil {
			continue
		}
		if t.Columns[i] == "" && len(field) > 0 {
			return fmt.Errorf("column %d has a value, but no name; the first line must name the columns", i+1)
		}
		t.ambiguities[i].see(s.rowLine, field, s.spans[i].quoted, s.mayBeCopy)
	}
	return t.Add(row)
}

func (s *scanner) header() ([][]byte, error) {
	// Excel's way of naming the separator.
	if line, _ := s.input.Peek(6); len(line) == 6 && string(line[:4]) == "sep=" && (line[5] == '\r' || line[5] == '\n') {
		s.separator = line[4]
		_, _ = s.input.Discard(5) // they are buffered
	}
	s.skipSpaces = true
	header, err := s.row()
	s.skipSpaces = s.skipped
	return header, err
}

// row returns the next row that is not blank, or nil.
func (s *scanner) row() ([][]byte, error) {
	for !s.ended {
		if err := s.scanRow(); err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(s.text)) == 0 && !slices.ContainsFunc(s.spans, func(f span) bool { return f.quoted }) {
			continue
		}
		s.fields = s.fields[:0]
		for _, f := range s.spans {
			var field []byte
			if f.quoted || f.end > f.start {
				field = s.text[f.start:f.end]
			}
			if !utf8.Valid(field) || bytes.IndexByte(field, 0) >= 0 {
				return nil, errors.New("this is not UTF-8 text; save the file as CSV in UTF-8")
			}
			s.fields = append(s.fields, field)
		}
		return s.fields, nil
	}
	return nil, nil
}

func (s *scanner) scanRow() error {
	s.text, s.spans, s.rowLine = s.text[:0], s.spans[:0], s.line
	for field := (span{}); ; {
		c, err := s.next()
		switch {
		case err != nil:
			return err
		case s.ended || c == '\n' || c == '\r':
			s.endLine(c)
			s.spans = append(s.spans, span{field.start, len(s.text), field.quoted})
			return nil
		case c == s.separator && c != 0 || s.separator == 0 && (c == '\t' || c == ',' || c == ';'):
			if len(s.spans) == maxColumns {
				return fmt.Errorf("a row may have at most %d fields", maxColumns)
			}
			s.separator, s.spans = c, append(s.spans, span{field.start, len(s.text), field.quoted})
			field = span{start: len(s.text)}
		case field.quoted:
			return errors.New(`text follows a closing quote; inside quotes, write a quote as ""`)
		case c == ' ' && s.skipSpaces && field.start == len(s.text) && len(s.spans) > 0:
			s.skipped = true
		case c == '"' && field.start == len(s.text):
			if field.quoted, err = true, s.scanQuoted(); err != nil {
				return err
			}
		default:
			s.text = append(s.text, c)
		}
	}
}

// scanQuoted reads through the closing quote.
func (s *scanner) scanQuoted() error {
	for {
		c, err := s.next()
		switch {
		case err != nil:
			return err
		case s.ended:
			return errors.New("a quote is never closed")
		case c == '"' && !s.accept('"'):
			return nil
		case c == '\n':
			s.line++
		}
		s.text = append(s.text, c)
	}
}

func (s *scanner) next() (byte, error) {
	if len(s.text) > maxRowBytes {
		return 0, fmt.Errorf("a row may hold at most %d MiB; is a quote not closed?", maxRowBytes>>20)
	}
	c, err := s.input.ReadByte()
	if err != nil && errors.Is(err, io.EOF) {
		s.ended, err = true, nil
	}
	return c, err
}

func (s *scanner) accept(c byte) bool {
	next, _ := s.input.Peek(1) // a lasting error comes again
	found := len(next) == 1 && next[0] == c
	if found {
		_, _ = s.input.Discard(1)
	}
	return found
}

func (s *scanner) endLine(c byte) {
	if s.line++; c == '\r' {
		s.accept('\n')
	}
}

// AppendCSV appends a row as [ReadCSV] reads it; a nil field is NULL. A row of
// nothing but NULLs would be read as a blank line.
func AppendCSV(dst []byte, row [][]byte) []byte {
	for i, field := range row {
		if i > 0 {
			dst = append(dst, ',')
		}
		if field == nil || len(bytes.TrimSpace(field)) > 0 && !bytes.ContainsAny(field, "\",;\t\r\n\\\uFEFF") {
			dst = append(dst, field...)
		} else {
			dst = append(append(append(dst, '"'), bytes.ReplaceAll(field, []byte(`"`), []byte(`""`))...), '"')
		}
	}
	return append(dst, '\n')
}
