// Package lines reads the formats that have one record on each line. It cuts a
// file into blocks, parses those side by side, and yields their items in order.
package lines

import (
	"bytes"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Parser reads the lines of one format. Several may share a file. Each line
// goes to one of them: first to ParseFast and, only if that declines, to Parse.
type Parser interface {
	// Parse is like stream.Parser's Parse.
	Parse(line []byte, t *stream.Transaction) (stream.Record, error)
	// ParseFast reads the first line of text if that is a successful transaction
	// of the same run as the last one, written just as its producer writes it. It
	// returns the line's length with the newline, or 0 to decline.
	ParseFast(text []byte, t *stream.Transaction) int
}

// Parse returns the items in a text.
func Parse(text []byte, parser Parser) []format.Item {
	b := block{text: text}
	b.parse(parser)
	return b.items
}

// A block is a piece of a file that ends with a line, and what it holds.
type block struct {
	text    []byte
	arrived time.Time
	err     error // of the read, which ends the file
	parsed  chan struct{}

	lineCount    int
	items        []format.Item        // with lines counted within the block
	transactions []stream.Transaction // one for each line
}

// A series is the consecutive transactions that are to become one item.
type series struct {
	first            int   // the index of its first line
	until            int64 // the end of its first transaction's tick; 0 while it has none
	earliest, latest int64
}

// accepts reports whether a transaction ended before the series' limit, and no
// earlier than disorder explains.
func (s series) accepts(endMicros int64) bool {
	return uint64(s.until-1-endMicros) < format.DisorderMicros
}

func (b *block) parse(parser Parser) {
	// The items point into transactions, which therefore must not move.
	if count := bytes.Count(b.text, []byte("\n")) + 1; count > len(b.transactions) {
		b.transactions = make([]stream.Transaction, count+count/8)
	}
	b.items = b.items[:0]
	var open series
	index := 0
	for text := b.text; len(text) > 0; index++ {
		t := &b.transactions[index]
		if length := parser.ParseFast(text, t); length > 0 {
			text = text[length:]
		} else {
			line := firstLine(text)
			text = text[len(line):]
			record, err := parser.Parse(line, t)
			if record != stream.Record(t) {
				b.addSeries(open, index)
				b.addLine(line, index, record, err)
				open = series{first: index + 1}
				continue
			}
			if t.Run != b.transactions[open.first].Run {
				b.addSeries(open, index)
				open = series{first: index}
			}
		}
		end := t.EndMicros
		if !open.accepts(end) {
			b.addSeries(open, index)
			open = series{first: index, until: format.TickOf(end) + format.TickMicros, earliest: end}
		}
		open.earliest = min(open.earliest, end)
		open.latest = max(open.latest, end)
	}
	b.addSeries(open, index)
	b.lineCount = index
}

// firstLine returns the first line of text, with its newline if it has one.
func firstLine(text []byte) []byte {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

// addSeries makes an item of a series that ends before the line at an index.
func (b *block) addSeries(s series, end int) {
	if s.first == end {
		return
	}
	transactions := b.transactions[s.first:end]
	b.items = append(b.items, format.Item{
		Line:         s.first + 1,
		Run:          transactions[0].Run,
		Micros:       transactions[0].EndMicros,
		Transactions: transactions,
		Earliest:     s.earliest,
		Latest:       s.latest,
	})
}

// addLine makes an item of a line that is no transaction, unless it is blank.
func (b *block) addLine(line []byte, index int, record stream.Record, err error) {
	if record == nil && err == nil {
		return
	}
	item := format.Item{Line: index + 1, Record: record, Text: stream.TrimLine(line), Err: err, LacksNewline: line[len(line)-1] != '\n'}
	switch record := record.(type) {
	case *stream.Run:
		item.Run = record.ID
		item.Micros = record.StartMicros
	case *stream.Window:
		item.Run = record.Run
		item.Micros = record.StartMicros + record.DurationMicros
		item.Summary, item.Err = stats.FromWindow(record)
	case *stream.Sample:
		item.Run = record.Run
		item.Micros = record.TimeMicros
	case *stream.Event:
		item.Run = record.Run
		item.Micros = record.TimeMicros
	case *stream.End:
		item.Run = record.Run
		item.Micros = record.EndMicros
	}
	b.items = append(b.items, item)
}
