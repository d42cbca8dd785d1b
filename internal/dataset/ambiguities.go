package dataset

import (
	"bytes"
	"fmt"
	"regexp"
)

// A column of a file is ambiguous if its text may not be what its author meant:
// 12,50 for a number, or \N for NULL. That matters only if a script reads the
// column, so it is no error of the file. See [Table.CheckColumn].

var (
	// commaNumber matches 12,50 and 1.234,5 and 1,234.5, with any sign or unit of money.
	commaNumber = regexp.MustCompile(`^[-+−( \p{Sc}]*(?:\d+,\d+(?:[eE][-+]?\d+)?|\d{1,3}(?:[.'\p{Zs}]\d{3})+,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?)[)%\p{Zs}\p{Sc}]*$`)
	// copyEscaped matches text in which each backslash is one that COPY's text format writes.
	copyEscaped = regexp.MustCompile(`^(?:[^\\]|\\[bfnrtv\\])*$`)
)

// A sighting is the first field of some kind in a column.
type sighting struct {
	line int // 0 if there has been none
	text string
}

func (s *sighting) note(line int, field []byte) {
	if s.line == 0 {
		s.line = line
		s.text = string(field[:min(len(field), 60)])
	}
}

// ambiguities are what the fields of one column have shown.
type ambiguities struct {
	escape         sighting
	emptyText      sighting
	comma          sighting
	unquotedComma  sighting
	numbers, texts int
}

// see takes in a field that is not NULL. mayBeCopy says that the file's layout
// is that of COPY's text format.
func (d *ambiguities) see(line int, field []byte, quoted, mayBeCopy bool) {
	if len(field) == 0 {
		d.emptyText.note(line, field)
		return
	}
	if !quoted && bytes.IndexByte(field, '\\') >= 0 && (string(field) == `\N` || mayBeCopy && copyEscaped.Match(field)) {
		d.escape.note(line, field)
	}
	hasComma := bytes.IndexByte(field, ',') >= 0
	switch {
	case hasComma && commaNumber.Match(field):
		d.numbers++
		d.comma.note(line, field)
		if !quoted {
			d.unquotedComma.note(line, field)
		}
	case !hasComma && isPlainNumber(field):
		d.numbers++
	default:
		d.texts++
	}
}

func isPlainNumber(field []byte) bool {
	for _, c := range field {
		if (c < '0' || c > '9') && c != '.' && c != '-' {
			return false
		}
	}
	return true
}

// CheckColumn returns an error, with the file and line, if a script would misread
// a column. asText says that it reads the column only as :'name' or :"name", for
// which a number with a comma is taken as text if the file has it in quotes.
func (t *Table) CheckColumn(column int, asText bool) error {
	if t.ambiguities == nil {
		return nil
	}
	d := t.ambiguities[column]
	if d.escape.line > 0 {
		return fmt.Errorf(`%s:%d: %s in column %s looks like the text format of COPY; save the rows with COPY ... CSV HEADER or, if the backslash is meant, quote the field`,
			t.file, d.escape.line, d.escape.text, t.Columns[column])
	}
	if d.emptyText.line > 0 && t.allQuoted {
		return fmt.Errorf(`%s:%d: every field is quoted, so "" in column %s may be NULL or empty text; for NULL remove its quotes, and for empty text those of the header`,
			t.file, d.emptyText.line, t.Columns[column])
	}
	comma := d.comma
	if asText {
		comma = d.unquotedComma
	}
	if comma.line > 0 && d.numbers >= d.texts {
		return fmt.Errorf(`%s:%d: %s in column %s is a number with a comma, which SQL reads as two values; write it as 1234.5. If it is text, quote the field and use :'%[4]s'. If it is a list, put a space after each comma`,
			t.file, comma.line, comma.text, t.Columns[column])
	}
	return nil
}
