package lines

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// A smaller block is parsed before a sleeping core has woken to take the
	// next. Many files share the memory of one.
	maxBlockSize = 512 << 10
	minBlockSize = 16 << 10
	maxWorkers   = 4
)

// A Feed is the format.Batches of a file of lines. From the first Next on it
// reads ahead: its workers take turns to read a block, and parse side by side.
type Feed struct {
	newParser func() Parser
	workers   int
	queue     *queue // nil before the first Next and after Close
	splitter  *splitter
	current   *block // of the last batch
	lineCount int    // up to the end of current
}

// NewFeed returns the Feed of one of fileCount files. Only the goroutine that
// calls Next calls newParser.
func NewFeed(file io.Reader, fileCount int, newParser func() Parser) *Feed {
	return &Feed{
		newParser: newParser,
		workers:   min(max(runtime.GOMAXPROCS(0)/fileCount, 1), maxWorkers),
		splitter:  &splitter{file: file, blockSize: max(min(2*maxBlockSize/fileCount, maxBlockSize), minBlockSize)},
	}
}

// A queue passes blocks between a Feed and its workers.
type queue struct {
	free   chan *block
	filled chan *block // in the file's order; each is usable once its parsed channel has delivered
	stop   chan struct{}
}

func (f *Feed) start() {
	blocks := 4*f.workers - 2 // Several workers need slack, or they wait for the consumer.
	f.queue = &queue{free: make(chan *block, blocks), filled: make(chan *block, blocks), stop: make(chan struct{})}
	for range blocks {
		f.queue.free <- &block{parsed: make(chan struct{}, 1)}
	}
	for range f.workers {
		go f.queue.work(f.splitter, f.newParser())
	}
}

// Next returns the items of the next block.
func (f *Feed) Next(idle <-chan time.Time) (format.Batch, bool) {
	if f.queue == nil {
		f.start()
	}
	var next *block
	select {
	case next = <-f.queue.filled:
	case <-idle:
		return format.Batch{}, false
	}
	<-next.parsed
	if f.current != nil {
		f.queue.free <- f.current
	}
	f.current = next
	for i := range next.items {
		next.items[i].Line += f.lineCount
	}
	f.lineCount += next.lineCount
	return format.Batch{Items: next.items, Arrived: next.arrived, Err: next.err, ErrLine: f.lineCount + 1}, true
}

// Ready reports whether another block has been read.
func (f *Feed) Ready() bool { return f.queue != nil && len(f.queue.filled) > 0 }

// Close stops the workers and gives up the blocks.
func (f *Feed) Close() {
	if f.queue != nil {
		close(f.queue.stop)
	}
	*f = Feed{}
}

func (q *queue) work(file *splitter, parser Parser) {
	for {
		select {
		case b := <-q.free:
			if !file.fill(b, q.filled) {
				return
			}
			b.parse(parser)
			b.parsed <- struct{}{}
		case <-q.stop:
			return
		}
	}
}

// A splitter cuts a file into blocks of whole lines.
type splitter struct {
	turn      sync.Mutex // guards the rest
	file      io.Reader
	blockSize int
	carry     []byte // the start of the next block's first line
	ended     bool
}

// fill reads at least one whole line into b, unless the file ends first, and
// queues it. It returns false if the file has already ended.
func (s *splitter) fill(b *block, filled chan<- *block) bool {
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.ended {
		return false
	}
	text := b.text[:0]
	text = append(text, s.carry...)
	whole := 0 // the length of the whole lines
	for whole == 0 && b.err == nil {
		start := len(text)
		text = slices.Grow(text, s.blockSize)
		var n int
		n, b.err = s.file.Read(text[start : start+s.blockSize])
		text = text[:start+n]
		if i := bytes.LastIndexByte(text[start:], '\n'); i >= 0 {
			whole = start + i + 1
		} else if len(text) > stream.MaxLineLength {
			b.err = stream.ErrLongLine
		}
	}
	if errors.Is(b.err, io.EOF) {
		whole = len(text)
	}
	s.carry = append(s.carry[:0], text[whole:]...)
	s.ended = b.err != nil
	b.text = text[:whole]
	b.arrived = time.Now()
	filled <- b
	return true
}
