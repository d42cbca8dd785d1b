// Package dataset holds the rows that scripts pick from, and reads and writes
// them as CSV.
package dataset

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
)

const (
	// MaxBytes is the most memory that a table may take.
	MaxBytes = 1 << 30

	// Rows lie in blocks of exactly their size, so that loading leaves no garbage.
	blockRows = 1024
	// Only every few rows is indexed, or narrow ones would take more than their text.
	rowsPerStart = 4
)

// ErrTooLarge is the error for a data set past MaxBytes.
var ErrTooLarge = fmt.Errorf("a data set may hold at most %d GiB; take a sample of the rows, or fewer columns", MaxBytes>>30)

// A Table is rows of text. Once loaded it is only read, so clients share it.
type Table struct {
	Columns []string

	blocks []block
	last   block // being filled
	rows   int
	bytes  int

	// These are set if the rows are from a file.
	file        string
	ambiguities []ambiguities // by column
	allQuoted   bool          // every field is, in the header too
}

// A block holds each field as a varint, 0 for NULL or else its length plus
// one, and then its text.
type block struct {
	fields []byte
	starts []uint32
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.rows }

// Add copies a row, which has a field for each column: nil for NULL.
func (t *Table) Add(row [][]byte) error {
	b := &t.last
	if t.rows%rowsPerStart == 0 {
		b.starts = append(b.starts, uint32(len(b.fields)))
	}
	for _, field := range row {
		if t.bytes += len(field) + 1; t.bytes > MaxBytes {
			return ErrTooLarge
		}
		if field == nil {
			b.fields = append(b.fields, 0)
		} else {
			b.fields = append(binary.AppendUvarint(b.fields, uint64(len(field)+1)), field...)
		}
	}
	if t.rows++; t.rows%blockRows == 0 {
		t.blocks = append(t.blocks, block{slices.Clone(b.fields), slices.Clone(b.starts)})
		b.fields, b.starts = b.fields[:0], b.starts[:0]
	}
	return nil
}

// Row returns a row by its number, from 0.
func (t *Table) Row(number int) Row {
	b := &t.last
	if number/blockRows < len(t.blocks) {
		b = &t.blocks[number/blockRows]
	}
	row := Row{b.fields[b.starts[number%blockRows/rowsPerStart]:]}
	for range number % rowsPerStart * len(t.Columns) {
		row.Next()
	}
	return row
}

// A Row yields its fields in the order of the columns.
type Row struct{ rest []byte }

// Next returns the next field, which is nil for NULL and must not be changed.
func (r *Row) Next() (field []byte) {
	size, width := binary.Uvarint(r.rest)
	if r.rest = r.rest[width:]; size > 0 {
		field, r.rest = r.rest[:size-1], r.rest[size-1:]
	}
	return field
}

// Hash tells tables with other contents apart, however their files were saved.
func (t *Table) Hash() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", t.Columns)
	for _, b := range t.blocks {
		sum.Write(b.fields)
	}
	sum.Write(t.last.fields)
	return hex.EncodeToString(sum.Sum(nil)[:6])
}
