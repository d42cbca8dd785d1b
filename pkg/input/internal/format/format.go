// Package format is the contract between package input and each kind of file
// that it reads.
//
// A Format recognises its files by their first lines, and opens them as
// Sources. A Source yields Items, which are the stream's records whatever the
// file held. Package input merges the items and checks that each run is whole.
package format

import (
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/textfile"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Format is one kind of input file.
type Format interface {
	// Recognize says how well the first lines of a file fit the format. There is
	// at least one, and none is blank.
	Recognize(head [][]byte, options Options) Match
	// Open opens all the format's files at once, because they may belong together.
	Open(Request) (Opened, error)
}

// A Match says how well a file fits a format. The best match gets the file.
type Match int

// The matches, from the worst to the best.
const (
	None     Match = iota
	Fallback       // Nothing fits yet, but the format takes the file if no other does.
	Possible       // A line fits, but it could be a stray line in another format.
	Likely         // A line has the format's own words.
	Certain        // No other format need be asked.
)

// Options say how to read. Package input documents them.
type Options struct {
	SkipBad           bool
	SeventhColumn     string
	SamplingRate      float64
	AggregateInterval time.Duration
}

// A Request gives a format its files.
type Request struct {
	Files []*textfile.File
	// Empty are the files without a line. A format may claim one by its name.
	Empty []*textfile.File
	// FileCount is the number of files of all formats, which share the memory
	// and the processors.
	FileCount int
	Options   Options
}

// Opened is what a format makes of its files.
type Opened struct {
	Sources  []Source
	Warnings []warning.Warning
	Problems []warning.Warning // why the input is incomplete
	// Percentiles are those that the files hold as printed figures.
	Percentiles []stats.Figure
}

// A Source is one file, ready to be read.
type Source struct {
	File    *textfile.File
	Batches Batches
	// StartMicros is the time of the first item, or 0 if that is unknown. The file
	// is not read before the merge gets there.
	StartMicros int64
	// Header is set if the file has neither #run nor #end lines. The reader then
	// opens this run before the first item, and closes it after the last.
	Header *stream.Run
	// Verify, unless it is nil, is called when the whole file has been read. Its
	// error refuses the input.
	Verify func() ([]warning.Warning, error)
}

// Batches yields the items of a file in order.
type Batches interface {
	// Next waits for the next batch, after which the last one is invalid. It
	// reports false if idle fires first. It is not called after a batch with an Err.
	Next(idle <-chan time.Time) (Batch, bool)
	// Ready reports whether more of the file has arrived.
	Ready() bool
	// Close stops the reading. It may be called more than once.
	Close()
}

// A Batch is the items that were read together.
type Batch struct {
	Items   []Item
	Arrived time.Time
	// Err ends the file after these items. It is io.EOF at a proper end, and
	// io.ErrUnexpectedEOF if the file is cut off.
	Err     error
	ErrLine int
}
