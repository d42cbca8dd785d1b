package pglog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/benchpipe/benchpipe/pkg/text"
)

// maxEntryBytes tells a long statement from a file that is no log.
const maxEntryBytes = 32 << 20

var errTooLong = fmt.Errorf("an entry is longer than the limit of %d MiB", maxEntryBytes>>20)

var errCRAlone = errors.New("the lines end in CR alone; convert them to LF, as with tr '\\r' '\\n'")

// ErrCutOff means that a file ends within an entry, as one that is still being
// written may. The Reader can go on with the next file.
var ErrCutOff = errors.New("the last entry is cut off")

// A Reader reads the files of one log, oldest first, and is then closed. Its
// errors begin with the file and the line.
type Reader struct {
	spreader  spreader
	assembler *assembler
	files     int
}

// NewReader returns a Reader that calls visit with each entry, which is valid only
// during the call. The prefix is that of a log in stderr form. If it is nil, the
// well-known ones are tried.
func NewReader(prefix *Prefix, visit func(*Entry) error) *Reader {
	r := new(Reader)
	r.spreader.deliver = func(entry *Entry) error { return entry.Place.wrap(visit(entry)) }
	r.assembler = newAssembler(prefix, r.spreader.add)
	return r
}

// Unplaced counts the lines that belong to no entry for certain.
type Unplaced struct {
	Lines int
	First Place
}

// Unplaced returns the lines that could not be placed so far.
func (r *Reader) Unplaced() Unplaced { return r.assembler.unplaced }

// HasWholeSeconds reports whether any time so far lacked its fraction, and was given one.
func (r *Reader) HasWholeSeconds() bool { return r.spreader.hasSpread }

var (
	csvStart       = regexp.MustCompile(`^\s*"?\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} [^ ,]+"?,`)
	jsonValueStart = regexp.MustCompile(`^\s*(\[\s*[{\]]|\{\s*\n)`)
)

// Read reads the next file, whose form it knows by its content. The last
// entries may be visited only later, since the next file can continue them.
func (r *Reader) Read(name string, file io.Reader) error {
	r.files++
	input := bufio.NewReaderSize(text.NewReader(file), 64<<10)
	head, _ := input.Peek(input.Size()) // An error comes again with the next read.
	start := Place{File: name, Line: 1, fileNumber: r.files}
	r.assembler.startFile()
	switch {
	case bytes.Contains(head, []byte("\r")) && !bytes.Contains(head, []byte("\n")):
		return start.wrap(errCRAlone)
	case jsonValueStart.Match(head):
		return r.readJSONValues(input, start, bytes.HasPrefix(bytes.TrimSpace(head), []byte("[")))
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")):
		return r.readJSONLines(input, start)
	case csvStart.Match(head):
		return r.readCSV(input, start, bytes.Count(head, []byte("\n")) == bytes.Count(head, []byte("\r\n")))
	}
	return eachLine(input, start, r.assembler.addFileLine)
}

// Close visits the entries that are left.
func (r *Reader) Close() error {
	if err := r.assembler.flush(); err != nil {
		return err
	}
	return r.spreader.flush()
}

// deliverRecord passes on an entry of a form that has a record for each.
func (r *Reader) deliverRecord(entry *Entry) error {
	if err := r.assembler.flush(); err != nil { // An earlier file was in stderr form.
		return err
	}
	return r.spreader.add(entry)
}

// readError words an error from reading a file.
func readError(place Place, err error) error {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		err = errTooLong
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = ErrCutOff
	}
	return place.wrap(err)
}

// eachLine calls visit with each line, without its LF, and whether it had one.
func eachLine(input io.Reader, place Place, visit func(line []byte, place Place, whole bool) error) error {
	lines := bufio.NewScanner(input)
	lines.Buffer(make([]byte, 64<<10), maxEntryBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			return end + 1, data[:end+1], nil
		}
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for ; lines.Scan(); place.Line++ {
		line, whole := bytes.CutSuffix(lines.Bytes(), []byte("\n"))
		if err := visit(line, place, whole); err != nil {
			return err
		}
	}
	return readError(place, lines.Err())
}

// A rationedReader fails once it has given more than is left.
type rationedReader struct {
	input io.Reader
	left  int
}

func (r *rationedReader) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, errTooLong
	}
	n, err := r.input.Read(p)
	r.left -= n
	return n, err
}
