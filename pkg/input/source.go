package input

import (
	"cmp"
	"io"
	"iter"
	"math"
	"runtime"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	// A smaller block is parsed before a sleeping core has woken to take the
	// next. Many files share the memory of one.
	maxBlockSize = 512 << 10
	minBlockSize = 16 << 10
	maxWorkers   = 4
)

// A source is a file on its way into the merge.
type source struct {
	name        string
	index       int          // among the files; it breaks ties
	startFeed   func() *feed // called once the merge has reached the file
	feed        *feed
	capture     *capture // takes the place of a feed
	pull        func() (item, bool)
	stopPulling func()
	block       *block
	pending     []item // of the block; the first is the source's head
	lineCount   int    // before the block
	runs        map[string]*Run
	// pgbenchLog is the name of such a log, as it was before any compression.
	pgbenchLog string
	// end is the #end line that a pgbench log lacks, kept up to date as it is
	// read. It is nil for a stream, and once it has been delivered.
	end *stream.End
}

// openSources recognises the files and starts to read them.
func (r *Reader) openSources(files []*File) error {
	layouts := make([]layout, len(files))
	for i, file := range files {
		layouts[i] = recognize(file, r.options.SkipBad)
		file.rest()
	}
	names := processNames(files)
	processes := findProcesses(names, layouts)
	workers := min(max(runtime.GOMAXPROCS(0)/len(files), 1), maxWorkers)
	blockSize := max(min(2*maxBlockSize/len(files), maxBlockSize), minBlockSize)
	var captures []*capture
	for i, file := range files {
		s := &source{name: file.Name, index: i, block: &block{}, runs: map[string]*Run{}}
		newParser := func() lineParser { return new(streamLog) }
		switch p := processes[names[i]]; {
		case layouts[i].format == formatCaptured || layouts[i].format == formatUnknown && !r.options.SkipBad:
			var err error
			if s.capture, err = r.openCapture(file); err != nil {
				return err
			}
			captures = append(captures, s.capture)
		case p != nil && (layouts[i].isPgbench() || layouts[i].format == formatEmpty): // a thread may have logged nothing
			header := p.header(&r.options)
			var err error
			if newParser, err = p.parserFor(header.ID, &r.options); err != nil {
				return err
			}
			if form, ofLog := layouts[i].sheet, newParser; form != nil {
				newParser = func() lineParser { return sheetLog{form, ofLog()} }
			}
			s.pgbenchLog = plainName(file)
			s.pending = []item{{run: header.ID, micros: header.StartMicros, record: header}}
			s.end = &stream.End{Run: header.ID, EndMicros: header.StartMicros, Outcome: stream.Complete}
			r.warn(p.caveat(&r.options))
		case layouts[i].format == formatEmpty:
			r.problems = append(r.problems, warning.New(warning.EmptyFile, file.Name, "%s is empty", file.Name))
		case layouts[i].start > 0:
			s.pending = []item{{micros: layouts[i].start}}
		}
		s.startFeed = func() *feed { return startFeed(file, newParser, workers, blockSize, r.stop) }
		r.waiting = append(r.waiting, s)
	}
	r.placeInTime(captures)
	return nil
}

// nextCaptured gives the source its next head, or else ends it.
func (s *source) nextCaptured() {
	if s.pull == nil {
		s.pull, s.stopPulling = iter.Pull(s.capture.items)
	}
	if next, more := s.pull(); more {
		s.pending = []item{next}
	} else {
		s.block.err = io.EOF
	}
}

// nextBlock waits for the next block, and returns false if idle fires first.
func (s *source) nextBlock(idle <-chan time.Time) bool {
	if s.feed == nil {
		s.feed = s.startFeed()
	}
	var next *block
	select {
	case next = <-s.feed.blocks:
	case <-idle:
		return false
	}
	<-next.parsed
	s.lineCount += s.block.lines
	if s.block.parsed != nil {
		s.feed.free <- s.block
	}
	s.block, s.pending = next, next.items
	return true
}

// release frees what a source that has ended no longer needs.
func (s *source) release() {
	if s.feed != nil {
		close(s.feed.free)
	}
	s.feed, s.pending, s.block = nil, nil, &block{err: io.EOF, arrived: s.block.arrived}
}

// position returns the place of the head in the merge. Within a tick, runs
// open first and close last. A line without a time goes at once.
func (s *source) position() int64 {
	head := &s.pending[0]
	if head.isPlaceholder() {
		return tickOf(head.micros)
	}
	switch head.record.(type) {
	case *stream.Run:
		return tickOf(head.micros)
	case *stream.End:
		return tickOf(head.micros) + 2
	case *stream.Unknown:
		return math.MinInt64
	}
	return tickOf(head.micros) + 1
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
