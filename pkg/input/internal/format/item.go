package format

import (
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// DisorderMicros is how far out of time order the lines of a log may be.
	DisorderMicros = 2_000_000
	// MaxRunMicros tells a long run from a damaged timestamp.
	MaxRunMicros = 366 * 24 * 3600 * 1e6
	// MinEpoch tells Unix seconds from counts and offsets by their size.
	MinEpoch = 100_000_000
	// MaxEpoch tells them from Unix milliseconds.
	MaxEpoch = 100_000_000_000
	// TickMicros is the unit of time in which files are merged and a run's clock
	// moves. Working in ticks lets transactions travel in slices, and makes the
	// result independent of where the reads happened to end.
	TickMicros = 50_000
)

// TickOf returns the start of the tick that holds a time.
func TickOf(micros int64) int64 { return micros - micros%TickMicros }

// An Item is one record, one bad line, or consecutive transactions of one run
// of which none ended in a later tick than the first.
type Item struct {
	Line   int    // on which it starts
	Run    string // the id that it refers to
	Micros int64  // its place in time

	Transactions []stream.Transaction
	Earliest     int64 // of the transactions' ends
	Latest       int64

	Record  stream.Record
	Text    []byte         // the line, if the item is one line of the file
	Summary *stats.Summary // what a *stream.Window sums up
	Printed *Printed       // of the captured run that a *stream.Run opens

	Err          error // why the line is bad
	LacksNewline bool
}

// A Span is a part of a run, in microseconds from its start.
type Span struct{ From, To int64 }

// Length returns the span's length in microseconds.
func (s Span) Length() int64 { return s.To - s.From }

// Printed describes a run that is known only by the figures that a program
// printed. Its windows do not add up to its total, because a program reports
// nothing on the last moments of a run.
type Printed struct {
	Total      *stats.Summary
	TotalSpan  Span // what Total covers
	WindowSpan Span // what the windows cover
}

// Length returns how long the run lasted, in microseconds.
func (p *Printed) Length() int64 { return max(p.TotalSpan.To, p.WindowSpan.To) }
