package captured

import (
	"io"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An outline is what is kept of a run while its file waits for the merge.
type outline struct {
	*Printout        // without its progress lines, if the file can be read again
	index        int // among all runs that began in the file
	printed      format.Printed
	windowCount  int
	percentiles  []stats.Figure
	lacksSummary bool
}

func outlineOf(run *Printout, index int) *outline {
	o := &outline{
		Printout:     run,
		index:        index,
		printed:      format.Printed{Total: run.Total, TotalSpan: format.Span{To: run.TotalMicros}},
		lacksSummary: run.Total == nil || run.Unfinished,
	}
	sum := new(stats.Summary)
	for span, summary := range run.Windows {
		if o.windowCount == 0 {
			o.printed.WindowSpan.From = span.From
		}
		o.printed.WindowSpan.To = span.To
		o.windowCount++
		if o.percentiles == nil {
			o.percentiles = summary.PrintedPercentiles()
		}
		if o.lacksSummary {
			sum.Merge(summary)
		}
	}
	if o.lacksSummary && o.windowCount > 0 {
		o.printed.Total = sum
		o.printed.TotalSpan = o.printed.WindowSpan
	}
	if o.printed.Total != nil {
		o.percentiles = append(o.percentiles, o.printed.Total.PrintedPercentiles()...)
	}
	if o.windowCount > 0 && run.progress[0].hasTimeOfDay() {
		milliseconds := math.Round(scheduleOf(run.progress).origin * 1e3)
		run.Header.StartMicros = int64(milliseconds) * 1e3
	} else {
		run.Header.Unrecorded = append(run.Header.Unrecorded, stream.FieldTime)
	}
	return o
}

// batches is the format.Batches of a file. Each holds one item.
type batches struct {
	file     *file
	programs Format
	next     func() (format.Item, bool) // nil before the first Next
	stop     func()
}

func (b *batches) Next(<-chan time.Time) (format.Batch, bool) {
	if b.next == nil {
		b.next, b.stop = iter.Pull(b.items)
	}
	item, more := b.next()
	if !more {
		return format.Batch{Err: io.EOF}, true
	}
	return format.Batch{Items: []format.Item{item}}, true
}

func (b *batches) Ready() bool { return true }

func (b *batches) Close() {
	if b.stop != nil {
		b.stop()
	}
}

// items yields the runs as a stream would have them.
func (b *batches) items(yield func(format.Item) bool) {
	text := b.file.text
	var reread []*Printout
	if text.CanReread() && slices.ContainsFunc(b.file.runs, func(o *outline) bool { return o.windowCount > 0 }) {
		reread, _ = b.programs.Read(text, text.Name) // After an error, the runs are reported as short of their windows.
		text.Rest()
	}
	for _, o := range b.file.runs {
		withProgress := o.Printout
		if o.index < len(reread) {
			withProgress = reread[o.index]
		}
		if !o.yieldItems(withProgress, yield) {
			return
		}
	}
}

// yieldItems yields the run's #run, #window and #end, and reports whether to go on.
func (o *outline) yieldItems(withProgress *Printout, yield func(format.Item) bool) bool {
	id := o.Header.ID
	start := o.Header.StartMicros
	if !yield(format.Item{Line: o.line, Run: id, Micros: start, Record: &o.Header, Printed: &o.printed}) {
		return false
	}
	end := &stream.End{Run: id, EndMicros: start + o.printed.Length(), Outcome: stream.Complete}
	count := 0
	for span, summary := range withProgress.Windows {
		if count == o.windowCount {
			break // The file has grown since it was first read.
		}
		count++
		end.Transactions += summary.Total()
		window := &stream.Window{Run: id, StartMicros: start + span.From, DurationMicros: span.Length(), Counts: summary.Window().Counts}
		if !yield(format.Item{Line: o.line, Run: id, Micros: start + span.To, Record: window, Summary: summary}) {
			return false
		}
	}
	switch {
	case o.Aborted:
		end.Outcome = stream.Aborted
	case o.lacksSummary || count < o.windowCount:
		end.Outcome = stream.Interrupted
	}
	return yield(format.Item{Line: o.line, Run: id, Micros: end.EndMicros, Record: end})
}
