package dataset

import (
	"encoding/binary"
	"io"
	"strconv"

	"github.com/benchpipe/benchpipe/internal/suite"
)

// A Format is one of COPY's data formats.
type Format int

const (
	// Text suits any column types that can hold the values.
	Text Format = iota
	// Binary is cheaper for the server, but needs exactly the types of Table.Columns.
	Binary
)

const (
	binaryHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	binaryTrailer = "\xff\xff"

	chunkSize = 60 << 10
)

// A Reader yields the COPY data of a slice, in constant memory.
type Reader struct {
	slice    Slice
	format   Format
	onRows   func(int64)
	next     int64 // the first id that is not yet encoded
	finished bool
	chunk    []byte
	unread   []byte

	writer *suite.Writer // of a suite's table
	parts  int64         // that are left of the row before next
	err    error
}

// NewReader returns a Reader that tells onRows how many rows each chunk adds.
func NewReader(slice Slice, format Format, onRows func(int64)) *Reader {
	r := &Reader{slice: slice, format: format, onRows: onRows, next: slice.First}
	if format == Binary {
		r.unread = []byte(binaryHeader)
	}
	if described := slice.Table.described; described != nil {
		r.writer = described.NewWriter()
	}
	return r
}

func (r *Reader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && !r.finished {
		if r.writer == nil {
			r.encodeChunk()
		} else if r.err = r.describeChunk(); r.err != nil {
			return 0, r.err
		}
	}
	if len(r.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// Err returns why a row could not be made.
func (r *Reader) Err() error { return r.err }

func (r *Reader) encodeChunk() {
	chunk, rows := r.chunk[:0], int64(0)
	for ; r.next <= r.slice.Last && len(chunk) < chunkSize; r.next++ {
		if !r.slice.holds(r.next) {
			continue
		}
		if r.format == Binary {
			chunk = r.slice.Table.appendBinary(chunk, r.next)
		} else {
			chunk = r.slice.Table.appendText(chunk, r.next)
		}
		rows++
	}
	r.finished = r.next > r.slice.Last
	if r.finished && r.format == Binary {
		chunk = append(chunk, binaryTrailer...)
	}
	r.chunk, r.unread = chunk, chunk
	r.onRows(rows)
}

func (t *Table) branchOf(id int64) int64 { return (id-1)/t.perBranch + 1 }

func (t *Table) appendText(row []byte, id int64) []byte {
	row = strconv.AppendInt(row, id, 10)
	if t.perBranch > 0 {
		row = strconv.AppendInt(append(row, '\t'), t.branchOf(id), 10)
	}
	if t.hasFiller {
		return append(row, "\t0\t\n"...)
	}
	return append(row, "\t0\t\\N\n"...)
}

// appendBinary writes the number of fields, then each as a length and a value.
func (t *Table) appendBinary(row []byte, id int64) []byte {
	const empty, null = "\x00\x00\x00\x00", "\xff\xff\xff\xff"
	fields := byte(3)
	if t.perBranch > 0 {
		fields++
	}
	row = append(row, 0, fields)
	if t.wideKey {
		row = binary.BigEndian.AppendUint64(append(row, 0, 0, 0, 8), uint64(id))
	} else {
		row = appendInt(row, id)
	}
	if t.perBranch > 0 {
		row = appendInt(row, t.branchOf(id))
	}
	row = appendInt(row, 0)
	if t.hasFiller {
		return append(row, empty...)
	}
	return append(row, null...)
}

func appendInt(row []byte, value int64) []byte {
	return binary.BigEndian.AppendUint32(append(row, 0, 0, 0, 4), uint32(value))
}
