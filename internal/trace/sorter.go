package trace

import (
	"cmp"
	"container/heap"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
)

const (
	maxUnsortedBytes = 16 << 20
	// scratchBlockBytes is about the memory that each batch takes while all are merged.
	scratchBlockBytes = 32 << 10
)

// A sortKey orders lines. Arrival keeps those of one session in order when all else is equal.
type sortKey struct {
	Start    time.Duration
	Position int64
	Arrival  int64
	Part     int64 // only goes along with the line
}

func (k sortKey) compare(other sortKey) int {
	switch {
	case k.Start != other.Start:
		return cmp.Compare(k.Start, other.Start)
	case k.Position != other.Position:
		return cmp.Compare(k.Position, other.Position)
	}
	return cmp.Compare(k.Arrival, other.Arrival)
}

// A keyedLine says where a line is in the sorter's text. It holds no pointer, so
// the garbage collector has nothing to look through.
type keyedLine struct {
	key   sortKey
	start int
	end   int
}

// A sorter sorts more lines than fit into memory. It writes sorted batches to a
// scratch file, and merges them at the end.
type sorter struct {
	folder   string
	maxBytes int

	unsorted  []keyedLine
	text      []byte // of the unsorted lines
	scratch   *os.File
	batchEnds []int64
}

func (s *sorter) add(key sortKey, text []byte) error {
	if len(s.text)+len(text) > s.maxBytes && len(s.unsorted) > 0 {
		if err := s.spill(); err != nil {
			return fmt.Errorf("cannot keep the trace in a scratch file: %w", err)
		}
	}
	if s.text == nil {
		s.text = make([]byte, 0, s.maxBytes)
	}
	start := len(s.text)
	s.text = append(s.text, text...)
	s.unsorted = append(s.unsorted, keyedLine{key: key, start: start, end: len(s.text)})
	return nil
}

func (s *sorter) sort() {
	slices.SortFunc(s.unsorted, func(a, b keyedLine) int { return a.key.compare(b.key) })
}

// spill moves the lines in memory to the scratch file, as one batch.
func (s *sorter) spill() error {
	if s.scratch == nil {
		file, err := os.CreateTemp(s.folder, ".trace")
		if err != nil {
			return err
		}
		s.scratch = file
		// Without a name, the file cannot outlive the process.
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	s.sort()
	out := s2.NewWriter(s.scratch, s2.WriterBlockSize(scratchBlockBytes), s2.WriterConcurrency(1))
	var record []byte
	for _, line := range s.unsorted {
		record = binary.AppendVarint(record[:0], int64(line.key.Start))
		record = binary.AppendVarint(record, line.key.Position)
		record = binary.AppendVarint(record, line.key.Arrival)
		record = binary.AppendVarint(record, line.key.Part)
		record = binary.AppendVarint(record, int64(line.end-line.start))
		record = append(record, s.text[line.start:line.end]...)
		if _, err := out.Write(record); err != nil {
			return err
		}
	}
	if err := out.Close(); err != nil {
		return err
	}
	end, err := s.scratch.Seek(0, io.SeekCurrent)
	s.batchEnds = append(s.batchEnds, end)
	s.unsorted = s.unsorted[:0]
	s.text = s.text[:0]
	if cap(s.text) > s.maxBytes { // One huge line has made it grow.
		s.text = nil
	}
	return err
}

// writeTo writes all lines in order.
func (s *sorter) writeTo(ctx context.Context, write func(sortKey, []byte) error) error {
	if s.scratch != nil {
		if err := s.spill(); err != nil {
			return err
		}
		return s.merge(ctx, write)
	}
	s.sort()
	for _, line := range s.unsorted {
		if err := write(line.key, s.text[line.start:line.end]); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) merge(ctx context.Context, write func(sortKey, []byte) error) error {
	var waiting batches
	var start int64
	for _, end := range s.batchEnds {
		b := &batch{in: s2.NewReader(io.NewSectionReader(s.scratch, start, end-start), s2.ReaderMaxBlockSize(scratchBlockBytes))}
		start = end
		if err := b.advance(); err == nil {
			heap.Push(&waiting, b)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	var text []byte
	for len(waiting) > 0 && ctx.Err() == nil {
		first := waiting[0]
		text = slices.Grow(text[:0], int(first.length))[:first.length]
		if _, err := io.ReadFull(first.in, text); err != nil {
			return err
		}
		if err := write(first.key, text); err != nil {
			return err
		}
		switch err := first.advance(); {
		case errors.Is(err, io.EOF):
			heap.Pop(&waiting)
		case err != nil:
			return err
		default:
			heap.Fix(&waiting, 0)
		}
	}
	return context.Cause(ctx)
}

// A batch stands before the text of its next line, whose key and length it has read.
type batch struct {
	in     *s2.Reader
	key    sortKey
	length int64
}

func (b *batch) advance() error {
	for _, field := range []*int64{(*int64)(&b.key.Start), &b.key.Position, &b.key.Arrival, &b.key.Part, &b.length} {
		var err error
		if *field, err = binary.ReadVarint(b.in); err != nil {
			return err
		}
	}
	return nil
}

// batches is a heap, by the next line's key.
type batches []*batch

func (h batches) Len() int           { return len(h) }
func (h batches) Less(i, j int) bool { return h[i].key.compare(h[j].key) < 0 }
func (h batches) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *batches) Push(b any)        { *h = append(*h, b.(*batch)) }

func (h *batches) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
