package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// FirstLine returns the first line that is not blank, without consuming it.
// It is empty if there is none.
func (f *File) FirstLine() string {
	if !f.consumed {
		defer f.Rest()
	}
	if lines := f.Head(1); len(lines) > 0 {
		return string(lines[0])
	}
	return ""
}

// Head returns the lines that have arrived and are not blank, without consuming
// them. It waits for atLeast of them, unless the file or its first 64 KiB end
// before that. The lines are valid until the next call of any method.
func (f *File) Head(atLeast int) [][]byte {
	if f.text == nil {
		_ = f.start(headSize) // The error comes again with the first read.
	}
	for want := 1; ; want = f.text.Buffered() + 1 {
		_, err := f.text.Peek(want)
		arrived, _ := f.text.Peek(f.text.Buffered())
		lines := wholeLines(arrived, err)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			// Peek reports an error only once, so keep it for whoever reads on.
			f.text = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(arrived), failingReader{err}), headSize)
		}
		if len(lines) > 0 && bytes.IndexByte(lines[0], '\r') >= 0 {
			f.crOnly = true
			f.text = bufio.NewReaderSize(crReader{f.text}, headSize)
			return f.Head(atLeast)
		}
		if len(lines) >= atLeast || err != nil {
			return lines
		}
	}
}

// wholeLines returns the lines that are not blank. One without a newline counts
// if the file ends with it, or if it is the first and no more can be had.
func wholeLines(arrived []byte, readErr error) [][]byte {
	var lines [][]byte
	for line := range bytes.Lines(arrived) {
		isWhole := line[len(line)-1] == '\n' || errors.Is(readErr, io.EOF) || readErr != nil && len(lines) == 0
		line = stream.TrimLine(line)
		if isWhole && len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// A crReader reads text whose lines end in CR alone, as a Mac's spreadsheet may save it.
type crReader struct{ text io.Reader }

func (r crReader) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	for i := range p[:n] {
		if p[i] == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
