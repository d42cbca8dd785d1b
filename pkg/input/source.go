package input

import (
	"cmp"
	"math"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A source is a file on its way into the merge.
type source struct {
	format.Source
	index int // among the files, which breaks ties

	// batch is the latest. Its Items are those not yet delivered, and the first of
	// them is the source's head.
	batch format.Batch
	ended bool
	runs  map[string]*Run // those that the file has opened, by id
	// end is the #end line of a source with a Header. It is kept up to date as the
	// file is read, and is nil once the file has ended.
	end *stream.End
}

func newSource(opened format.Source, index int) *source {
	s := &source{Source: opened, index: index, runs: map[string]*Run{}}
	head := format.Item{Micros: s.StartMicros} // a placeholder
	if header := s.Header; header != nil {
		head = format.Item{Run: header.ID, Micros: header.StartMicros, Record: header}
		s.end = &stream.End{Run: header.ID, EndMicros: header.StartMicros, Outcome: stream.Complete}
	}
	s.batch.Items = []format.Item{head}
	return s
}

// isPlaceholder reports whether an item only marks where a file begins that has
// not been read yet.
func isPlaceholder(item *format.Item) bool {
	return item.Record == nil && item.Transactions == nil && item.Err == nil
}

// isCopyOf reports whether two sources that open one run hold the same
// transactions: a pgbench log and its archive, or the same log compressed.
func (s *source) isCopyOf(other *source) bool {
	if s.Header != nil && other.Header != nil {
		return s.File.PlainName() == other.File.PlainName()
	}
	return s.Header != nil || other.Header != nil
}

// position returns the place of the head in the merge. Within a tick, runs
// open first and close last. A line without a time goes at once.
func (s *source) position() int64 {
	head := &s.batch.Items[0]
	tick := format.TickOf(head.Micros)
	if isPlaceholder(head) {
		return tick
	}
	switch head.Record.(type) {
	case *stream.Run:
		return tick
	case *stream.End:
		return tick + 2
	case *stream.Unknown:
		return math.MinInt64
	}
	return tick + 1
}

// A sourceHeap is a container/heap of sources, by the positions of their heads.
type sourceHeap []*source

func (h sourceHeap) Len() int      { return len(h) }
func (h sourceHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *sourceHeap) Push(s any)   { *h = append(*h, s.(*source)) }

func (h sourceHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].position(), h[j].position()), cmp.Compare(h[i].index, h[j].index)) < 0
}

func (h *sourceHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
