package input

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// DisorderMicros is how far out of time order the stream's lines may be.
const DisorderMicros = format.DisorderMicros

// A Run is one run as far as it has been read, with all its shards.
type Run struct {
	stream.Run        // the first #run line
	File       string // the name of the file that holds it

	printed    *format.Printed // nil unless it is captured output
	shards     []stream.Run    // the #run lines that declare one
	producers  []*source       // of each #run line
	ends       []stream.End
	loadEnds   int   // the producers that have said, ahead of their #end, that their load is over
	seen       int64 // transactions, in lines and windows
	firstDue   int64 // when the first transaction of a pgbench log was due
	lastEnd    int64 // the end of the last transaction, or the start of the last window
	latest     int64 // the latest time on any line
	clock      int64 // the time that the input has reached
	pace       pace
	inputEnded bool
}

func newRun(header *stream.Run, file string, printed *format.Printed) *Run {
	start := header.StartMicros
	return &Run{Run: *header, File: file, printed: printed, firstDue: header.ActiveMicros, lastEnd: start, latest: start, clock: start}
}

// beginMicros returns when the load began. That is StartMicros, except in a
// pgbench log, whose start is rounded down to a whole second.
func (r *Run) beginMicros() int64 {
	if r.ActiveMicros == 0 {
		return r.StartMicros
	}
	return min(r.firstDue, r.EndMicros())
}

// noteFirstDue finds when the load of a pgbench log began. The head of the file does
// not tell if the logs of several threads were joined with cat.
func (r *Run) noteFirstDue(item *format.Item) {
	if r.ActiveMicros == 0 || item.Earliest > r.StartMicros+1e6+DisorderMicros {
		return
	}
	for i := range item.Transactions {
		t := &item.Transactions[i]
		r.firstDue = min(r.firstDue, t.EndMicros-t.Latency.Microseconds())
	}
}

// lacksEnd reports whether any producer has yet to send its #end line.
func (r *Run) lacksEnd() bool { return len(r.ends) < len(r.producers) }

// EndMicros returns when the run ended or, without an #end from every producer,
// how far it is known to have got.
func (r *Run) EndMicros() int64 {
	end := r.lastEnd
	if r.lacksEnd() {
		end = r.latest
	}
	for i := range r.ends {
		end = max(end, r.ends[i].EndMicros)
	}
	return end
}

// measuredMicros returns when the measured period ended. That is EndMicros,
// unless the producers went on to wait for stuck transactions.
func (r *Run) measuredMicros() int64 {
	if r.lacksEnd() || !slices.ContainsFunc(r.ends, func(end stream.End) bool { return end.MeasuredMicros > r.StartMicros }) {
		return r.EndMicros()
	}
	var until int64
	for _, end := range r.ends {
		until = max(until, cmp.Or(end.MeasuredMicros, end.EndMicros))
	}
	return min(until, r.EndMicros())
}

// SettledMicros returns the time before which no more transactions are due.
func (r *Run) SettledMicros() int64 { return r.clock - DisorderMicros }

// Closed reports whether every producer has ended, or else the input has.
func (r *Run) Closed() bool {
	return r.inputEnded || !r.lacksEnd() && len(r.ends) >= r.shardCount()
}

// isLoading reports whether more of its transactions may follow.
func (r *Run) isLoading() bool {
	return !r.Closed() && r.loadEnds < max(len(r.producers), r.shardCount())
}

// Captured reports whether the run is known only by what a program printed: it
// has figures, perhaps for windows too, and neither transactions nor histograms.
func (r *Run) Captured() bool { return r.printed != nil }

// windowed returns the span for which there can be windows.
func (r *Run) windowed() (fromMicros, toMicros int64) {
	if r.Captured() {
		return r.StartMicros + r.printed.WindowSpan.From, r.StartMicros + r.printed.WindowSpan.To
	}
	return r.StartMicros, r.EndMicros()
}

// Scale returns the factor that turns the counts of a sampled log into
// estimates of the true ones. It is 1 for any other run.
func (r *Run) Scale() float64 { return 1 / cmp.Or(r.SamplingRate, 1) }

// checkTime refuses a time that cannot belong to the run.
func (r *Run) checkTime(micros int64, mayPrecedeStart bool) error {
	slack := int64(DisorderMicros)
	if mayPrecedeStart || r.ActiveMicros != 0 {
		slack = format.MaxRunMicros
	}
	switch {
	case micros > r.StartMicros+format.MaxRunMicros:
		return fmt.Errorf("the timestamp %d is more than a year after the start of run %s, %d", micros, r.ID, r.StartMicros)
	case micros < r.StartMicros-slack:
		return fmt.Errorf("the timestamp %d is before the start of run %s, %d", micros, r.ID, r.StartMicros)
	}
	return nil
}

// advanceClock moves the run's clock to a line's time.
func (r *Run) advanceClock(micros int64, arrived time.Time) {
	if micros > r.latest || r.pace.arrived.IsZero() {
		r.pace.observe(micros, arrived)
	}
	r.latest = max(r.latest, micros)
	r.clock = max(r.clock, format.TickOf(micros))
}

// Incomplete is the Outcome of a run that the input holds only in part.
const Incomplete stream.Outcome = "incomplete"

// Outcome says how the run ended, once the input has been read.
func (r *Run) Outcome() stream.Outcome {
	for _, end := range r.ends {
		if end.Outcome != stream.Complete {
			return end.Outcome
		}
	}
	if r.problems() != nil {
		return Incomplete
	}
	return stream.Complete
}

// Details returns those of all its #end lines together.
func (r *Run) Details() (all stream.Details) {
	for _, end := range r.ends {
		all.Add(end.Details)
	}
	all.Cost = stream.CombinedCost(r.ends)
	return all
}
