package stream

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// MaxLineLength is the length in bytes of the longest line that readers accept.
const MaxLineLength = 4 << 20

// ErrLongLine is the error for a line beyond MaxLineLength.
var ErrLongLine = fmt.Errorf("the line is longer than %d MiB, so this is not a benchmark log", MaxLineLength>>20)

// A Reader reads one stream record by record, like a bufio.Scanner. It checks
// the form of each line and nothing else: package input also merges files and
// verifies that runs are complete.
type Reader struct {
	lines       *bufio.Scanner
	line        int
	parser      Parser
	transaction Transaction
	record      Record
	err         error
}

// NewReader returns a Reader of the uncompressed stream in r.
func NewReader(r io.Reader) *Reader {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), MaxLineLength)
	return &Reader{lines: lines}
}

// Scan advances to the next record, passing over blank lines and Unknown ones.
// It returns false at the end of the input or at the first error.
func (r *Reader) Scan() bool {
	for r.err == nil {
		r.line++
		if !r.lines.Scan() {
			if r.err = r.lines.Err(); errors.Is(r.err, bufio.ErrTooLong) {
				r.err = ErrLongLine
			}
			return false
		}
		r.record, r.err = r.parser.Parse(r.lines.Bytes(), &r.transaction)
		if _, unknown := r.record.(*Unknown); r.record != nil && !unknown {
			return true
		}
	}
	return false
}

// Record returns the current record. A *Transaction is the Reader's own, and
// the next Scan overwrites it; any other record is the caller's to keep.
func (r *Reader) Record() Record { return r.record }

// Err returns the error that stopped Scan, with its line number, or nil.
func (r *Reader) Err() error {
	if r.err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", r.line, r.err)
}
