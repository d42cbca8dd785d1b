// Package input reads what bench-agg and bench-plot are given: benchpipe
// streams, pgbench logs and the captured output of pgbench and sysbench, plain
// or compressed, from files or a pipe. A Reader
// turns them all into the stream's records, merged by time, and notes whether
// each run is whole. A Cutter cuts a run into windows.
//
// A run is settled up to the time before which, by the stream's contract, no
// more transactions can arrive. One that arrives anyway is late.
package input

import (
	"container/heap"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// idleInterval is how often a Reader that waits for a pipe looks at the time.
const idleInterval = 100 * time.Millisecond

// An Entry is one piece of the input: some transactions, or one "#" line,
// or, with neither, the news that a live run has settled further.
type Entry struct {
	Run          *Run                 // nil only for a *stream.Unknown
	Micros       int64                // roughly when it was written
	Transactions []stream.Transaction // valid until the next Scan; the caller may take some out
	Record       stream.Record        // the caller's to keep
	Line         []byte               // the Record as a stream had it, or nil; valid until the next Scan
	Summary      *stats.Summary       // what a *stream.Window sums up

	earliest, latest int64 // bound the ends of the Transactions
}

// A Reader reads entries, like a bufio.Scanner. The first entry of each run is
// its *stream.Run, and every further producer of the run adds another. A
// pgbench log gets the #run and #end lines that it lacks.
type Reader struct {
	options Options
	files   []*File
	stop    chan struct{}
	idle    *time.Ticker

	ready   sourceHeap // the sources that have a head
	waiting []*source  // those that need one
	entry   Entry
	err     error

	runs       []*Run
	byID       map[string][]*Run
	current    *Run // of the last entry
	printed    []stats.Figure
	warnings   []warning.Warning
	problems   []warning.Warning
	violations []warning.Warning
	badLines   int
	firstBad   error
}

// NewReader returns a Reader of files, which it takes over.
func NewReader(files []*File, options Options) *Reader {
	r := &Reader{options: options, files: files, stop: make(chan struct{}), idle: time.NewTicker(idleInterval), byID: map[string][]*Run{}}
	r.err = r.openSources(files)
	return r
}

// Close stops reading and closes the files.
func (r *Reader) Close() {
	close(r.stop)
	r.idle.Stop()
	for _, s := range slices.Concat(r.waiting, r.ready) {
		if s.stopPulling != nil {
			s.stopPulling()
		}
	}
	Close(r.files)
}

// Scan advances to the next entry. It returns false at the end of the input or
// at the first error.
func (r *Reader) Scan() bool {
	for r.err == nil {
		switch {
		case len(r.waiting) > 0:
			if !r.refill() && r.followWallClock() {
				return true
			}
		case len(r.ready) > 0:
			s := heap.Pop(&r.ready).(*source)
			head := &s.pending[0]
			s.pending = s.pending[1:]
			r.waiting = append(r.waiting, s)
			if !head.isPlaceholder() && r.deliver(s, head) {
				return true
			}
		default:
			r.finish()
			return false
		}
	}
	return false
}

// Entry returns the current entry, which the next Scan overwrites.
func (r *Reader) Entry() *Entry { return &r.entry }

// Err returns the error that stopped Scan: bad input, with its file and line,
// or input without any run. Input that is merely incomplete is a matter for
// Problems.
func (r *Reader) Err() error { return r.err }

// Runs returns the runs so far, in the order in which they opened.
func (r *Reader) Runs() []*Run { return r.runs }

// PrintedPercentiles returns, from the start, those that any captured output
// among the files has. No others can be had of it.
func (r *Reader) PrintedPercentiles() []stats.Figure { return r.printed }

// Warnings returns what the user should know about the input. The producers'
// own warnings are events, and not among these.
func (r *Reader) Warnings() []warning.Warning { return r.warnings }

// Problems says why the input is incomplete, once it has been read.
func (r *Reader) Problems() []warning.Warning {
	problems := slices.Clone(r.problems)
	for _, run := range r.runs {
		problems = append(problems, run.problems()...)
	}
	return problems
}

// Violations returns a message for each consistency check that a producer
// reported as failed. They call for cli.ExitFailed.
func (r *Reader) Violations() []warning.Warning { return r.violations }

func (r *Reader) warn(message warning.Warning) {
	if message.Text != "" && !slices.Contains(r.warnings, message) {
		r.warnings = append(r.warnings, message)
	}
}

// refill makes one attempt at giving a waiting source a head. It returns false
// if the source had nothing to give for a while.
func (r *Reader) refill() bool {
	s := r.waiting[len(r.waiting)-1]
	if len(s.pending) == 0 && s.capture != nil {
		s.nextCaptured()
	}
	if len(s.pending) == 0 && s.block.err == nil {
		return s.nextBlock(r.idle.C)
	}
	if len(s.pending) == 0 {
		r.endSource(s)
	}
	r.waiting = r.waiting[:len(r.waiting)-1]
	if len(s.pending) > 0 {
		heap.Push(&r.ready, s)
	}
	return true
}

// followWallClock moves a live run's clock while its pipe is empty. With more
// than one file left, the others may hold lines that are older.
func (r *Reader) followWallClock() bool {
	run, s := r.current, r.waiting[0]
	if len(r.ready)+len(r.waiting) > 1 || len(s.feed.blocks) > 0 || run == nil || run.Closed() {
		return false
	}
	micros, live := run.pace.project(time.Now(), s.block.arrived)
	if !live || micros <= run.clock {
		return false
	}
	run.clock = micros
	r.entry = Entry{Run: run, Micros: micros}
	return true
}

// endSource deals with the error that ended a file.
func (r *Reader) endSource(s *source) {
	line := s.lineCount + s.block.lines + 1
	switch err := s.block.err; {
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.cutOff(s, line)
	case !errors.Is(err, io.EOF):
		r.err = fmt.Errorf("%s:%d: %w", s.name, line, err)
	}
	s.release()
	if s.end != nil {
		s.pending, s.end = []item{{run: s.end.Run, micros: s.end.EndMicros, record: s.end}}, nil
	}
}

func (r *Reader) cutOff(s *source, line int) {
	r.problems = append(r.problems, warning.New(warning.CutOff, s.name, "%s:%d: the input is cut off in line %[2]d, which is left out", s.name, line))
	if s.end != nil {
		s.end.Outcome = stream.Interrupted
	}
}

// deliver makes an item the current entry, unless it is one to pass over.
func (r *Reader) deliver(s *source, it *item) bool {
	var run *Run
	err := it.err
	if _, unknown := it.record.(*stream.Unknown); err == nil && !unknown {
		if run, err = r.register(s, it); run == nil && err == nil {
			return false
		}
	}
	if err != nil {
		r.reject(s, it, err)
		return false
	}
	r.entry = Entry{Run: run, Micros: it.micros, Transactions: it.transactions, Record: it.record, Summary: it.summary, earliest: it.earliest, latest: it.latest}
	if len(it.text) > 0 && it.text[0] == '#' {
		r.entry.Line = it.text
	}
	return true
}

func (r *Reader) reject(s *source, it *item, cause error) {
	line := s.lineCount + it.line
	err := fmt.Errorf("%s:%d: %w", s.name, line, cause)
	switch {
	case errors.Is(cause, errReadTwice):
		r.err = cause
	case errors.Is(cause, stream.ErrVersion):
		r.err = err
	case it.unfinished && it.err != nil:
		r.cutOff(s, line)
	case r.options.SkipBad:
		r.badLines += max(len(it.transactions), 1)
		if r.firstBad == nil {
			r.firstBad = err
		}
	default:
		r.err = &cli.Error{Err: err, Hint: "--skip-bad counts such lines and goes on."}
	}
}

func (r *Reader) finish() {
	for _, run := range r.runs {
		run.eof = true
		if n := len(run.openers); n > 1 && run.Shard == nil && len(run.ends) == 0 { // both copies are cut off
			r.err = run.readTwice(run.openers[n-1])
		}
	}
	if r.badLines > 0 {
		r.warn(warning.New(warning.SkippedLines, "", "malformed lines skipped: %d; the first is %s", r.badLines, r.firstBad))
	}
	if rate := r.options.SamplingRate; rate > 0 && rate < 1 && !slices.ContainsFunc(r.runs, func(run *Run) bool { return run.SamplingRate > 0 }) {
		r.warn(warning.New(warning.SamplingRate, "", "--sampling-rate is ignored: it applies only to pgbench's per-transaction logs"))
	}
	if len(r.runs) == 0 {
		r.err = errors.New(strings.Join(slices.Concat([]string{"there is no run in the input"}, warning.Strings(r.warnings), warning.Strings(r.problems)), "; "))
	}
}
