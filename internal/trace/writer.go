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
	sorter  sorter
	line    bytes.Buffer
	encoder *json.Encoder
	added   int64

	// Each database is a part, so that it can be dropped.
	parts         []*part
	partByName    map[string]int
	partBySession map[int64]int
}

// A part counts the events of one database.
type part struct {
	Totals
	opens     []time.Duration
	closes    []time.Duration
	isDropped bool
}

// NewWriter returns a Writer that keeps what does not fit into memory in a
// nameless file of the given folder.
func NewWriter(scratchFolder string) *Writer {
	w := &Writer{sorter: sorter{folder: scratchFolder, maxBytes: maxUnsortedBytes}, partByName: map[string]int{}, partBySession: map[int64]int{}}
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
	if event.Kind == Open {
		w.partBySession[event.Session] = w.partOf(event.Database)
	}
	number, isOpen := w.partBySession[event.Session]
	if !isOpen {
		return fmt.Errorf("session %d of the trace is not open", event.Session)
	}
	if event.Kind == Close {
		delete(w.partBySession, event.Session)
	}
	w.parts[number].count(event)
	w.added++
	return w.sorter.add(sortKey{Start: event.Start, Position: event.Position, Arrival: w.added, Part: int64(number)}, w.line.Bytes())
}

func (w *Writer) partOf(database string) int {
	if _, isKnown := w.partByName[database]; !isKnown {
		w.partByName[database] = len(w.parts)
		w.parts = append(w.parts, &part{Totals: Totals{Duration: math.MinInt64}})
	}
	return w.partByName[database]
}

// Drop takes the sessions of a database out of the trace.
func (w *Writer) Drop(database string) { w.parts[w.partOf(database)].isDropped = true }

func (p *part) count(event *Event) {
	p.Events++
	switch event.Kind {
	case Open:
		p.Sessions++
		p.opens = append(p.opens, event.Start)
	case Close:
		p.closes = append(p.closes, event.Start)
	case Query:
		p.Statements++
		p.Duration = max(p.Duration, event.End)
		if event.Begins != nil {
			p.Transactions++
		}
	}
}

// Totals describes the events so far. Its Duration is the stored time at which the last query ends.
func (w *Writer) Totals() Totals {
	var sum Totals
	var opens []time.Duration
	closes := []time.Duration{math.MaxInt64}
	for _, p := range w.parts {
		if p.isDropped {
			continue
		}
		if p.Statements > 0 && (sum.Statements == 0 || p.Duration > sum.Duration) {
			sum.Duration = p.Duration
		}
		sum.Events += p.Events
		sum.Sessions += p.Sessions
		sum.Transactions += p.Transactions
		sum.Statements += p.Statements
		opens = append(opens, p.opens...)
		closes = append(closes, p.closes...)
	}
	slices.Sort(opens)
	slices.Sort(closes)
	closed := 0
	for earlier, at := range opens {
		for closes[closed] < at {
			closed++
		}
		sum.PeakSessions = max(sum.PeakSessions, int64(earlier+1-closed))
	}
	return sum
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
	header.Duration -= header.Origin
	writeLine := func(key sortKey, text []byte) error {
		if w.parts[key.Part].isDropped {
			return nil
		}
		_, err := compressor.Write(text)
		return err
	}
	return cmp.Or(json.NewEncoder(compressor).Encode(header), w.sorter.writeTo(ctx, writeLine), compressor.Close())
}

// Close frees the scratch file.
func (w *Writer) Close() {
	if w.sorter.scratch != nil {
		_ = w.sorter.scratch.Close() // Its content is no longer wanted.
	}
}
