package trace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
)

// fileMode keeps the production values private, even when the file is copied out of its folder.
const fileMode = 0o600

// A Writer collects events and saves them in order. It takes each session's
// events in their order, and the sessions in any. Its memory does not grow with
// the number of queries.
type Writer struct {
	totals  Totals
	sorter  sorter
	line    bytes.Buffer
	encoder *json.Encoder

	opens  []time.Duration
	closes []time.Duration
}

// NewWriter returns a Writer that keeps what does not fit into memory in a
// nameless file of the given folder.
func NewWriter(scratchFolder string) *Writer {
	w := &Writer{sorter: sorter{folder: scratchFolder, maxBytes: maxUnsortedBytes}}
	w.encoder = json.NewEncoder(&w.line)
	w.encoder.SetEscapeHTML(false)
	return w
}

// Add takes an event, and keeps no reference to it.
func (w *Writer) Add(event *Event) error {
	w.line.Reset()
	if err := w.encoder.Encode(event); err != nil {
		return err
	}
	if w.line.Len() >= maxLineBytes {
		return fmt.Errorf("a query takes more than the %d MiB that a trace allows", maxLineBytes>>20)
	}
	w.count(event)
	return w.sorter.add(sortKey{Start: event.Start, Position: event.Position, Arrival: w.totals.Events}, w.line.Bytes())
}

func (w *Writer) count(event *Event) {
	w.totals.Events++
	switch event.Kind {
	case Open:
		w.totals.Sessions++
		w.opens = append(w.opens, event.Start)
	case Close:
		w.closes = append(w.closes, event.Start)
	case Query:
		w.totals.Statements++
		w.totals.Duration = max(w.totals.Duration, event.End)
		if event.Begins != nil {
			w.totals.Transactions++
		}
	}
}

// Totals describes the events so far.
func (w *Writer) Totals() Totals {
	slices.Sort(w.opens)
	slices.Sort(w.closes)
	closes := append(slices.Clip(w.closes), math.MaxInt64)
	totals := w.totals
	closed := 0
	for earlier, at := range w.opens {
		for closes[closed] < at {
			closed++
		}
		totals.PeakSessions = max(totals.PeakSessions, int64(earlier+1-closed))
	}
	return totals
}

// Save writes the trace into a suite's folder. It fills in the header's Version and Totals.
func (w *Writer) Save(ctx context.Context, folder string, header Header) error {
	file, err := os.OpenFile(filepath.Join(folder, File), os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	return cmp.Or(w.write(ctx, file, header), file.Close())
}

func (w *Writer) write(ctx context.Context, file io.Writer, header Header) error {
	compressor, err := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	if err != nil {
		return err
	}
	header.Version = Version
	if header.Absent != "" {
		return cmp.Or(json.NewEncoder(compressor).Encode(header), compressor.Close())
	}
	header.Totals = w.Totals()
	return cmp.Or(json.NewEncoder(compressor).Encode(header), w.sorter.writeTo(ctx, compressor), compressor.Close())
}

// Close frees the scratch file.
func (w *Writer) Close() {
	if w.sorter.scratch != nil {
		_ = w.sorter.scratch.Close() // Its content is no longer wanted.
	}
}
