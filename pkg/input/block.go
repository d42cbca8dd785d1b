package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// tickMicros is the unit of time in which files are merged and a run's clock moves.
// Working in ticks lets transactions travel in slices, and makes the result
// independent of where the reads happened to end.
const tickMicros = 50_000

func tickOf(micros int64) int64 { return micros - micros%tickMicros }

// A lineParser knows one log format.
type lineParser interface {
	// parse is like stream.Parser's Parse.
	parse(line []byte, t *stream.Transaction) (stream.Record, error)
	// parseUsual is a quicker parse for a successful transaction that is written
	// as its producer writes it. It reads the first line of text and returns its
	// length with the newline, or 0 for any other line and near the end of text.
	parseUsual(text []byte, t *stream.Transaction) int
}

// An item is one "#" line, one bad line, or consecutive transactions of one run
// of which none ended in a later tick than the first.
type item struct {
	line         int    // of its start, counted within the block
	run          string // the id that it refers to
	micros       int64  // its place in time
	transactions []stream.Transaction
	earliest     int64 // of the transactions' ends
	latest       int64
	record       stream.Record
	text         []byte
	summary      *stats.Summary
	outline      *outline // of the captured run that the item opens
	err          error
	unfinished   bool // the line has no newline
}

// isPlaceholder reports whether the item only marks where a file that has not
// been read yet begins.
func (it *item) isPlaceholder() bool {
	return it.record == nil && it.transactions == nil && it.err == nil
}

// A block is a piece of a file that ends with a line, and what it holds.
type block struct {
	text         []byte
	arrived      time.Time
	err          error // of the read; it ends the file
	parsed       chan struct{}
	lines        int
	items        []item
	transactions []stream.Transaction
}

func (b *block) parse(parser lineParser) {
	// The items point into transactions, which therefore must not move.
	if lines := bytes.Count(b.text, []byte("\n")) + 1; lines > len(b.transactions) {
		b.transactions = make([]stream.Transaction, lines+lines/8)
	}
	b.lines, b.items = 0, b.items[:0]
	for text := b.text; len(text) > 0; {
		length := bytes.IndexByte(text, '\n') + 1
		if length == 0 {
			length = len(text)
		}
		t := &b.transactions[b.lines]
		b.lines++
		if parser.parseUsual(text, t) == 0 {
			if record, err := parser.parse(text[:length], t); record != stream.Record(t) {
				b.addLine(text[:length], record, err)
				text = text[length:]
				continue
			}
		}
		text = b.addTransactions(parser, text[length:])
	}
}

// addTransactions makes an item of the transaction just parsed and of those that
// belong with it at the start of text. It returns the rest of text.
func (b *block) addTransactions(parser lineParser, text []byte) []byte {
	transactions := b.transactions[b.lines-1:]
	first := &transactions[0]
	earliest, latest := first.EndMicros, first.EndMicros
	from, to := first.EndMicros-DisorderMicros, tickOf(first.EndMicros)+tickMicros
	n := 1
	for ; len(text) > 0; n++ {
		t := &transactions[n]
		length := parser.parseUsual(text, t) // which keeps to the run of the line before
		if length == 0 {
			if length = parseTransactionOf(first.Run, parser, text, t); length == 0 {
				break
			}
		}
		if t.EndMicros < from || t.EndMicros >= to {
			break
		}
		text, earliest, latest = text[length:], min(earliest, t.EndMicros), max(latest, t.EndMicros)
	}
	b.items = append(b.items, item{
		line: b.lines, run: first.Run, micros: first.EndMicros, transactions: transactions[:n], earliest: earliest, latest: latest,
	})
	b.lines += n - 1
	return text
}

// parseTransactionOf returns the length of the first line of text if that is
// whole and a transaction of the run, or else 0.
func parseTransactionOf(run string, parser lineParser, text []byte, t *stream.Transaction) int {
	length := bytes.IndexByte(text, '\n') + 1
	if length == 0 || text[0] == '#' {
		return 0
	}
	if record, _ := parser.parse(text[:length], t); record != stream.Record(t) || t.Run != run {
		return 0
	}
	return length
}

func (b *block) addLine(line []byte, record stream.Record, err error) {
	if record == nil && err == nil {
		return
	}
	it := item{line: b.lines, record: record, text: stream.TrimLine(line), err: err, unfinished: line[len(line)-1] != '\n'}
	switch record := record.(type) {
	case *stream.Run:
		it.run, it.micros = record.ID, record.StartMicros
	case *stream.Window:
		it.run, it.micros = record.Run, record.StartMicros+record.DurationMicros
		it.summary, it.err = stats.FromWindow(record)
	case *stream.Sample:
		it.run, it.micros = record.Run, record.TimeMicros
	case *stream.Event:
		it.run, it.micros = record.Run, record.TimeMicros
	case *stream.End:
		it.run, it.micros = record.Run, record.EndMicros
	}
	b.items = append(b.items, it)
}

// A feed reads a file ahead of its consumer. Its workers take turns to read a
// block and parse their blocks side by side; the blocks come out in order.
type feed struct {
	blocks chan *block // each is usable once its parsed channel has delivered
	free   chan *block
	stop   <-chan struct{}

	turn      sync.Mutex // guards the rest
	file      io.Reader
	blockSize int
	carry     []byte // the start of the next block's first line
	ended     bool
}

func startFeed(file io.Reader, newParser func() lineParser, workers, blockSize int, stop <-chan struct{}) *feed {
	blocks := 4*workers - 2 // several workers need slack, or they wait for the consumer
	f := &feed{blocks: make(chan *block, blocks), free: make(chan *block, blocks), stop: stop, file: file, blockSize: blockSize}
	for range blocks {
		f.free <- &block{parsed: make(chan struct{}, 1)}
	}
	for range workers {
		go f.work(newParser())
	}
	return f
}

func (f *feed) work(parser lineParser) {
	for {
		select {
		case b, open := <-f.free:
			if !open || !f.fill(b) {
				return
			}
			b.parse(parser)
			b.parsed <- struct{}{}
		case <-f.stop:
			return
		}
	}
}

// fill reads at least one whole line into b, unless the file ends first, and
// queues it. It returns false if the file has already ended.
func (f *feed) fill(b *block) bool {
	f.turn.Lock()
	defer f.turn.Unlock()
	if f.ended {
		return false
	}
	b.text = append(b.text[:0], f.carry...)
	text := b.text
	whole := 0
	for whole == 0 && b.err == nil {
		start := len(text)
		text = slices.Grow(text, f.blockSize)
		n, err := f.file.Read(text[start : start+f.blockSize])
		text, b.err = text[:start+n], err
		if i := bytes.LastIndexByte(text[start:], '\n'); i >= 0 {
			whole = start + i + 1
		} else if len(text) > stream.MaxLineLength {
			b.err = stream.ErrLongLine
		}
	}
	if errors.Is(b.err, io.EOF) {
		whole = len(text)
	}
	f.carry = append(f.carry[:0], text[whole:]...)
	b.text, b.arrived, f.ended = text[:whole], time.Now(), b.err != nil
	f.blocks <- b
	return true
}
