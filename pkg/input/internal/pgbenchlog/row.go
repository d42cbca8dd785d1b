package pgbenchlog

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	maxColumns = 16
	maxMicros  = math.MaxInt64 / 1000 // that a time.Duration can hold
)

// A columnBuffer can hold the columns of any log, and one that is too many.
type columnBuffer [maxColumns + 1][]byte

// splitColumns returns the words of a line, as far as the buffer holds them.
func splitColumns(line []byte, buffer *columnBuffer) [][]byte {
	columns := buffer[:0]
	line = stream.TrimLine(line)
	for len(line) > 0 && len(columns) < len(buffer) {
		var word []byte
		word, line, _ = bytes.Cut(line, []byte(" "))
		if len(word) > 0 {
			columns = append(columns, word)
		}
	}
	return columns
}

// A row reads the numbers in a line's columns, and keeps the first fault.
type row struct {
	columns [][]byte
	err     error
}

// number returns a column, counted from 0, or 0 if the line is shorter.
func (r *row) number(column int, name string, low, high int64) int64 {
	if column >= len(r.columns) {
		return 0
	}
	n, err := strconv.ParseInt(string(r.columns[column]), 10, 64)
	if err != nil || n < low || n > high {
		r.fail(column, name)
	}
	return n
}

// sum returns a column that may exceed 64 bits.
func (r *row) sum(column int, name string) float64 {
	sum, err := strconv.ParseFloat(string(r.columns[column]), 64)
	if err != nil || !(sum >= 0) {
		r.fail(column, name)
	}
	return sum
}

func (r *row) fail(column int, name string) {
	if r.err == nil {
		r.err = fmt.Errorf("column %d of this pgbench log cannot be the %s: %.40q", column+1, name, string(r.columns[column]))
	}
}

func wrongColumnCount(want, got int) error {
	if got > maxColumns {
		return fmt.Errorf("this pgbench log has %d columns, but this line has more than %d", want, maxColumns)
	}
	return fmt.Errorf("this pgbench log has %d columns, but this line has %d", want, got)
}
