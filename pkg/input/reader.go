// Package input reads what bench-agg and bench-plot are given: benchpipe
// streams, pgbench logs and the captured output of pgbench and sysbench, plain
// or compressed, from files or a pipe. A Reader turns them all into the stream's
// records, merged by time, and notes whether each run is whole. A Cutter cuts a
// run into windows.
//
// A run is settled up to the time before which, by the stream's contract, no
// more transactions can arrive. One that arrives anyway is late.
//
// Each format is a package under internal, and a line in formats.go.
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
	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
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
	idle    *time.Ticker

	ready   sourceHeap // the sources that have a head
	waiting []*source  // those that need one
	entry   Entry
	err     error

	runs    []*Run
	byID    map[string][]*Run
	current *Run // of the last entry

	percentiles  []stats.Figure
	warnings     []warning.Warning
	problems     []warning.Warning
	violations   []warning.Warning
	skippedLines int
	firstSkipped error
}

// NewReader returns a Reader of files, which it takes over.
func NewReader(files []*File, options Options) *Reader {
	r := &Reader{options: options, files: files, idle: time.NewTicker(idleInterval), byID: map[string][]*Run{}}
	r.err = r.openSources()
	return r
}

// Close stops reading and closes the files.
func (r *Reader) Close() {
	r.idle.Stop()
	for _, s := range slices.Concat(r.waiting, r.ready) {
		s.Batches.Close()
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
			head := &s.batch.Items[0]
			s.batch.Items = s.batch.Items[1:]
			r.waiting = append(r.waiting, s)
			if !isPlaceholder(head) && r.deliver(s, head) {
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
func (r *Reader) PrintedPercentiles() []stats.Figure { return r.percentiles }

// Warnings returns what the user should know about the input. The producers'
// own warnings are events, and not among these.
func (r *Reader) Warnings() []warning.Warning { return r.warnings }

// Problems says why the input is incomplete, once it has been read.
func (r *Reader) Problems() []warning.Warning {
	problems := slices.Clone(r.problems)
	for _, run := range r.runs {
		problems = append(problems, run.problems()...)
	}
	return append(problems, missingRuns(r.runs)...)
}

// Violations returns a message for each consistency check that a producer
// reported as failed. They call for cli.ExitFailed.
func (r *Reader) Violations() []warning.Warning { return r.violations }

// refill makes one attempt at giving a waiting source a head. It returns false
// if the source had nothing to give for a while.
func (r *Reader) refill() bool {
	last := len(r.waiting) - 1
	s := r.waiting[last]
	switch {
	case len(s.batch.Items) > 0:
		r.waiting = r.waiting[:last]
		heap.Push(&r.ready, s)
	case s.ended:
		r.waiting = r.waiting[:last]
	case s.batch.Err != nil:
		r.endSource(s)
	default:
		batch, arrived := s.Batches.Next(r.idle.C)
		if !arrived {
			return false
		}
		s.batch = batch
	}
	return true
}

// followWallClock moves a live run's clock while its pipe is empty. With more
// than one file left, the others may hold lines that are older.
func (r *Reader) followWallClock() bool {
	run := r.current
	s := r.waiting[0]
	if len(r.ready)+len(r.waiting) > 1 || s.Batches.Ready() || run == nil || run.Closed() {
		return false
	}
	if run.Interleaved() {
		return false // Its clock stands still between its turns.
	}
	micros, live := run.pace.project(time.Now(), s.batch.Arrived)
	// Lines that keep arriving with old times must not make the run seem to go on.
	micros = min(micros, run.latest+maxSilence.Microseconds())
	// Beside another run, this would change the order of their windows.
	isAnother := func(other *Run) bool { return other != run && other.isLoading() }
	if !live || micros <= run.clock || slices.ContainsFunc(r.runs, isAnother) {
		return false
	}
	run.clock = micros
	r.entry = Entry{Run: run, Micros: micros}
	return true
}

// endSource deals with the error that ended a file, and leaves the source with
// the #end line that the file lacks, if any.
func (r *Reader) endSource(s *source) {
	s.ended = true
	s.Batches.Close()
	switch err := s.batch.Err; {
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.noteCutOff(s, s.batch.ErrLine)
	case !errors.Is(err, io.EOF):
		r.err = fmt.Errorf("%s:%d: %w", s.File.Name, s.batch.ErrLine, err)
		return
	}
	if s.Verify != nil {
		warnings, err := s.Verify()
		r.warnings = append(r.warnings, warnings...)
		r.err = err
	}
	s.batch.Items = nil
	if s.end != nil {
		s.batch.Items = []format.Item{{Run: s.end.Run, Micros: s.end.EndMicros, Record: s.end}}
		s.end = nil
	}
}

func (r *Reader) noteCutOff(s *source, line int) {
	name := s.File.Name
	r.problems = append(r.problems, warning.New(warning.CutOff, name, "%s:%d: the input is cut off in line %d, which is left out", name, line, line))
	if s.end != nil {
		s.end.Outcome = stream.Interrupted
	}
}

// deliver makes an item the current entry, unless it is one to pass over.
func (r *Reader) deliver(s *source, item *format.Item) bool {
	if item.Err != nil {
		r.reject(s, item, item.Err)
		return false
	}
	var run *Run
	if _, isUnknown := item.Record.(*stream.Unknown); !isUnknown {
		var err error
		run, err = r.register(s, item)
		if err != nil {
			r.reject(s, item, err)
		}
		if run == nil {
			return false
		}
	}
	r.entry = Entry{
		Run:          run,
		Micros:       item.Micros,
		Transactions: item.Transactions,
		Record:       item.Record,
		Summary:      item.Summary,
		earliest:     item.Earliest,
		latest:       item.Latest,
	}
	if len(item.Text) > 0 && item.Text[0] == '#' {
		r.entry.Line = item.Text
	}
	return true
}

// A conflict is an error that lies between the producers of a run, and not in
// one line. --skip-bad does not pass over it.
type conflict struct{ error }

// reject stops at a bad item, or passes over it if that is allowed.
func (r *Reader) reject(s *source, item *format.Item, cause error) {
	err := fmt.Errorf("%s:%d: %w", s.File.Name, item.Line, cause)
	switch {
	case errors.As(cause, new(conflict)):
		r.err = cause
	case errors.Is(cause, stream.ErrVersion):
		r.err = err
	case item.LacksNewline && item.Err != nil:
		r.noteCutOff(s, item.Line)
	case r.options.SkipBad:
		r.skippedLines += max(len(item.Transactions), 1)
		if r.firstSkipped == nil {
			r.firstSkipped = err
		}
	default:
		r.err = &cli.Error{Err: err, Hint: "--skip-bad counts such lines and goes on."}
	}
}

// finish makes the checks that need the whole input.
func (r *Reader) finish() {
	for _, run := range r.runs {
		run.inputEnded = true
		// Copies of a run show by their #end lines, unless all are cut off.
		if count := len(run.producers); count > 1 && run.Shard == nil && len(run.ends) == 0 {
			r.err = run.readTwice(run.producers[count-1])
		}
	}
	if r.skippedLines > 0 {
		r.warnings = append(r.warnings, warning.New(warning.SkippedLines, "",
			"malformed lines skipped: %d; the first is %s", r.skippedLines, r.firstSkipped))
	}
	anySampled := slices.ContainsFunc(r.runs, func(run *Run) bool { return run.SamplingRate > 0 })
	if rate := r.options.SamplingRate; rate > 0 && rate < 1 && !anySampled {
		r.warnings = append(r.warnings, warning.New(warning.SamplingRate, "",
			"--sampling-rate is ignored: it applies only to pgbench's per-transaction logs"))
	}
	if len(r.runs) == 0 {
		reasons := warning.Strings(slices.Concat(r.warnings, r.problems))
		r.err = errors.New(strings.Join(slices.Insert(reasons, 0, "there is no run in the input"), "; "))
	}
}
