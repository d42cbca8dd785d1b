// Package fold writes the stream with its transactions folded into #window
// lines. Every other line is kept as it is, in time order.
package fold

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Folder is fed the input's entries, and then finished.
type Folder struct {
	// IsExcerpt means that runs may be left out on purpose. The others then must
	// not say that more follow, or the archive would read as cut off.
	IsExcerpt bool

	out      io.Writer
	interval time.Duration // 0 for one second, or whatever the input is folded to
	step     int64         // the length of a slot, in microseconds
	runs     map[*input.Run]*folding
	order    []*folding            // in which the runs opened
	headers  map[string]*input.Run // the last run opened under each id
	last     *folding              // of the last entry
	err      error                 // the first, after which nothing is written
}

// A folding is what has not been written of one run.
type folding struct {
	run   *input.Run
	slots map[int64]*slot // by number, counted from the run's start
	ends  [][]byte
}

// A slot holds one interval. Its other lines go out behind its windows, or else
// a reader would take them as proof that nothing ended before them.
type slot struct {
	groups input.Groups
	lines  []byte
}

// New returns a Folder that makes windows of the interval.
func New(out io.Writer, interval time.Duration) *Folder {
	return &Folder{
		out:      out,
		interval: interval,
		step:     cmp.Or(interval, time.Second).Microseconds(),
		runs:     map[*input.Run]*folding{},
		headers:  map[string]*input.Run{},
	}
}

// Add takes the next entry.
func (f *Folder) Add(entry *input.Entry) error {
	if entry.Run == nil {
		f.addUnknown(entry)
		return f.err
	}
	if entry.Run.Captured() {
		return fmt.Errorf("%s is captured output, which has no transactions to archive; keep it as it is, or compress it", entry.Run.File)
	}
	r := f.runs[entry.Run]
	if r == nil {
		r = f.open(entry.Run)
	}
	f.last = r
	f.flushDistant(r, entry.Micros)
	if sample, isSample := entry.Record.(*stream.Sample); isSample && sample.LoadEnded {
		return f.err // In the archive it could come before the run's last windows.
	}
	switch record := entry.Record.(type) {
	case nil:
		f.addTransactions(r, entry.Transactions)
	case *stream.Run:
		f.write(appendLine(nil, entry))
	case *stream.End:
		r.ends = append(r.ends, f.endLine(entry, record))
		if r.run.Closed() {
			f.close(r)
		}
	case *stream.Window:
		f.addWindow(r, entry, record)
	default:
		s := f.slot(r, entry.Micros)
		s.lines = appendLine(s.lines, entry)
	}
	return f.err
}

// Finish writes what is left.
func (f *Folder) Finish() error {
	for _, r := range f.order {
		f.close(r)
	}
	return f.err
}

func (f *Folder) endLine(entry *input.Entry, end *stream.End) []byte {
	if !f.IsExcerpt || !end.MoreFollow {
		return appendLine(nil, entry)
	}
	last := *end
	last.MoreFollow = false
	return last.AppendLine(nil)
}

func (f *Folder) open(run *input.Run) *folding {
	// Lines name their run by its id alone, so one stream cannot hold two runs
	// of one id at a time.
	if namesake := f.headers[run.ID]; namesake != nil {
		f.close(f.runs[namesake])
	}
	r := &folding{run: run, slots: map[int64]*slot{}}
	f.runs[run] = r
	f.headers[run.ID] = run
	f.order = append(f.order, r)
	return r
}

func (f *Folder) close(r *folding) {
	f.flush(r, func(int64) bool { return true })
	f.write(slices.Concat(r.ends...))
	r.ends = nil
}

func appendLine(dst []byte, entry *input.Entry) []byte {
	if entry.Line == nil {
		return entry.Record.AppendLine(dst)
	}
	return append(append(dst, entry.Line...), '\n')
}

// addUnknown keeps a line that has no time near the lines around it.
func (f *Folder) addUnknown(entry *input.Entry) {
	if f.last == nil || len(f.last.slots) == 0 {
		f.write(appendLine(nil, entry))
		return
	}
	s := f.last.slots[slices.Max(slices.Collect(maps.Keys(f.last.slots)))]
	s.lines = appendLine(s.lines, entry)
}

// number returns that of the slot which holds a time.
func (f *Folder) number(r *folding, micros int64) int64 {
	return max(micros-r.run.StartMicros, 0) / f.step
}

func (f *Folder) slot(r *folding, micros int64) *slot {
	number := f.number(r, micros)
	if r.slots[number] == nil {
		r.slots[number] = &slot{groups: input.Groups{}}
	}
	return r.slots[number]
}

func (f *Folder) addTransactions(r *folding, transactions []stream.Transaction) {
	var summary *stats.Summary
	var name string
	var from int64
	for i := range transactions {
		t := &transactions[i]
		if summary == nil || t.Name != name || t.EndMicros < from || t.EndMicros >= from+f.step {
			name = t.Name
			from = r.run.StartMicros + f.number(r, t.EndMicros)*f.step
			summary = f.slot(r, from).groups.Of(input.Key{Name: name})
		}
		summary.Add(t)
	}
}

// addWindow merges a #window line into a longer one, or else keeps it as it is.
func (f *Folder) addWindow(r *folding, entry *input.Entry, window *stream.Window) {
	last := window.StartMicros + max(window.DurationMicros-1, 0)
	fits := f.number(r, window.StartMicros) == f.number(r, last)
	switch s := f.slot(r, window.StartMicros); {
	case fits && f.interval > 0 && window.DurationMicros < f.step:
		s.groups.Of(input.Key{Name: window.Name, Step: window.Step}).Merge(entry.Summary)
	case fits || f.interval == 0 || window.Step != "":
		s.lines = appendLine(s.lines, entry)
	default:
		f.err = fmt.Errorf("run %s is already summed up in windows of %v, which cannot be split into windows of %v",
			r.run.ID, time.Duration(window.DurationMicros)*time.Microsecond, f.interval)
	}
}

// flushDistant writes the slots that the input has left behind. It goes by the
// entry's time and not the run's clock, because shards that were joined with
// cat pass through the same seconds again; their windows add up.
func (f *Folder) flushDistant(r *folding, micros int64) {
	settled := f.number(r, min(micros-input.DisorderMicros, r.run.SettledMicros()))
	f.flush(r, func(number int64) bool { return number < settled })
}

func (f *Folder) flush(r *folding, due func(number int64) bool) {
	var numbers []int64
	for number := range r.slots {
		if due(number) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	for _, number := range numbers {
		if f.headers[r.run.ID] != r.run {
			f.err = fmt.Errorf("two runs called %s overlap, which one stream cannot hold; fold their files one by one", r.run.ID)
		}
		f.writeSlot(r.run, r.run.StartMicros+number*f.step, r.slots[number])
		delete(r.slots, number)
	}
}

func (f *Folder) writeSlot(run *input.Run, start int64, s *slot) {
	var windows []byte
	for _, key := range s.groups.Keys() {
		window := s.groups[key].Window()
		window.Run = run.ID
		window.Name = key.Name
		window.Step = key.Step
		window.StartMicros = start
		window.DurationMicros = min(f.step, max(run.EndMicros()-start, 0))
		windows = window.AppendLine(windows)
	}
	f.write(append(windows, s.lines...))
}

func (f *Folder) write(lines []byte) {
	if f.err == nil && len(lines) > 0 {
		_, f.err = f.out.Write(lines)
	}
}
