package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/zstd"
)

// inNanoseconds is how a trace stores times. Decoding is a replay's largest cost
// outside the kernel, and this library needs under half the time of encoding/json.
var inNanoseconds = jsonv1.FormatDurationAsNano(true)

// A Reader gives a trace's events in order of their start. It checks that they
// fit together, so that a replay can rely on what the types' comments promise.
type Reader struct {
	Header Header

	file    *os.File
	decoder *zstd.Decoder
	lines   *bufio.Scanner

	// shapes gives the index into Header.Shapes for each stored one.
	shapes []int

	events      int64
	latestStart time.Duration
	// inTransaction has an entry for each open session.
	inTransaction map[int64]bool
}

// OpenFolder opens the trace of a suite's folder, and reads its header. If there
// is none, the error is an [*AbsentError].
func OpenFolder(folder string) (*Reader, error) {
	if _, err := os.Stat(folder); err != nil {
		return nil, err
	}
	file, err := os.Open(filepath.Join(folder, File))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &AbsentError{Folder: folder, Reason: "it lacks " + File + ", which this release's bench-capture writes"}
	}
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r := &Reader{file: file, decoder: decoder, lines: bufio.NewScanner(decoder), inTransaction: map[int64]bool{}}
	r.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	if err := r.readHeader(folder); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) readHeader(folder string) error {
	err := r.readLine(&r.Header)
	switch {
	case r.Header.Version > Version:
		return fmt.Errorf("%s is a trace of version %d, and this release reads up to version %d; upgrade benchpipe", r.file.Name(), r.Header.Version, Version)
	case err != nil:
		return r.damaged(err)
	case r.Header.Version < 1:
		return r.damaged(errors.New("it does not begin with a trace's header"))
	case r.Header.Absent != "":
		return &AbsentError{Folder: folder, Reason: r.Header.Absent}
	}
	r.mergeShapes()
	return nil
}

// mergeShapes makes one shape of all that share a name.
func (r *Reader) mergeShapes() {
	stored := r.Header.Shapes
	r.Header.Shapes = nil
	indexes := map[string]int{}
	for _, name := range stored {
		if _, isKnown := indexes[name]; !isKnown {
			indexes[name] = len(r.Header.Shapes)
			r.Header.Shapes = append(r.Header.Shapes, name)
		}
		r.shapes = append(r.shapes, indexes[name])
	}
}

func (r *Reader) readLine(into any) error {
	hasLine := r.lines.Scan()
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("a line is longer than %d MiB", maxLineBytes>>20)
	case err != nil:
		return err
	case !hasLine:
		return io.EOF
	}
	return json.Unmarshal(r.lines.Bytes(), into, inNanoseconds)
}

func (r *Reader) damaged(cause error) error {
	if errors.Is(cause, io.EOF) {
		cause = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("%s is damaged after %d events: %w; capture the log again", r.file.Name(), r.events, cause)
}

// Next returns the next event, which the caller may keep, or io.EOF after the last.
func (r *Reader) Next() (*Event, error) {
	event := new(Event)
	err := r.readLine(event)
	if errors.Is(err, io.EOF) && r.events == r.Header.Events && len(r.inTransaction) == 0 {
		return nil, io.EOF
	}
	if err == nil {
		event.Start -= r.Header.Origin
		event.End -= r.Header.Origin
		err = r.follow(event)
	}
	if err != nil {
		return nil, r.damaged(err)
	}
	r.events++
	return event, nil
}

// follow checks an event against those before it.
func (r *Reader) follow(event *Event) error {
	if event.Start < r.latestStart || event.End < event.Start {
		return errors.New("the times are out of order")
	}
	r.latestStart = event.Start
	inTransaction, isOpen := r.inTransaction[event.Session]
	switch {
	case event.Kind == Open && !isOpen:
		r.inTransaction[event.Session] = false
	case event.Kind == Close && isOpen && !inTransaction:
		delete(r.inTransaction, event.Session)
	case event.Kind == Query && isOpen && inTransaction == (event.Begins == nil):
		r.inTransaction[event.Session] = !event.Ends
		return r.followQuery(event)
	default:
		return fmt.Errorf("an event of kind %q is out of place in session %d", event.Kind, event.Session)
	}
	return nil
}

func (r *Reader) followQuery(query *Event) error {
	if query.Protocol != Simple && query.Protocol != Extended && query.Protocol != Prepared {
		return fmt.Errorf("%q is no protocol", query.Protocol)
	}
	t := query.Begins
	if t == nil {
		return nil
	}
	if t.Shape < 0 || t.Shape >= len(r.shapes) {
		return fmt.Errorf("the header has no shape %d", t.Shape)
	}
	t.Shape = r.shapes[t.Shape]
	t.End -= r.Header.Origin
	return nil
}

// Close releases the file.
func (r *Reader) Close() {
	r.decoder.Close()
	_ = r.file.Close() // Nothing was written to it.
}
