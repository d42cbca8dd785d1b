package digest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// FineInterval is the length of the windows that zooming in reveals.
const FineInterval = 100 * time.Millisecond

// The most windows that all runs together may have.
const (
	maxWindows     = 1_000_000 // 11 days of seconds
	maxFineWindows = 40_000    // a little over an hour
)

var errTooManyFineWindows = errors.New("there are too many fine windows")

// windowCounts are the windows of all runs so far.
type windowCounts struct{ usual, fine int }

// A builder follows one run while it is collected, and keeps what only charts need.
type builder struct {
	run     *Digest
	subject *collect.Subject
	counts  *windowCounts
	drawn   []stats.Figure // of each window

	fine      *input.Cutter     // nil if there are to be no fine windows
	stepOrder map[input.Key]int // from 1, as they appeared
	probes    probes
}

func newBuilder(subject *collect.Subject, options *Options, counts *windowCounts) *builder {
	slice := subject.Slice()
	b := &builder{
		run:       &Digest{slice: slice},
		subject:   subject,
		counts:    counts,
		stepOrder: map[input.Key]int{},
		probes:    probes{keep: options.KeepMetric, metrics: map[metricKey]*Metric{}},
	}
	b.run.StartMicros = subject.StartMicros
	b.run.Begin = b.run.At(max(slice.FromMicros, subject.StartMicros))
	b.drawn = slices.DeleteFunc(slices.Concat(stats.Figures(), subject.Percentiles), func(f stats.Figure) bool {
		return slices.Contains([]string{figure.Min, figure.Stddev, figure.LagMax}, f.String())
	})
	if options.Grain == Totals {
		b.probes.keep = nil
	}
	interval := cmp.Or(options.Interval, collect.DefaultInterval)
	if options.Grain == Zoomed && interval > FineInterval && subject.Phase != stream.PhaseLoad {
		b.fine = input.NewCutter(subject.Runs[0], slice.Limit(input.Cut{Interval: FineInterval}), b.addFineWindow)
	}
	return b
}

func (b *builder) addEntry(entry *input.Entry) {
	switch record := entry.Record.(type) {
	case *stream.Run:
		b.probes.producers++
	case *stream.Sample:
		if b.run.slice.Touches(record.TimeMicros, record.TimeMicros) {
			b.probes.add(record, b.run.At(record.TimeMicros))
		}
	case *stream.Window:
		key := input.Key{Name: record.Name, Step: record.Step}
		if record.Step == "" {
			b.dropFineWindows() // These transactions are summed up already.
		} else if b.stepOrder[key] == 0 {
			b.stepOrder[key] = len(b.stepOrder) + 1
		}
	}
	// The charts can do without fine windows, so nothing is refused for their sake.
	if b.fine != nil && b.fine.Add(entry) != nil {
		b.dropFineWindows()
	}
}

func (b *builder) addWindow(window *collect.Window) error {
	b.counts.usual++
	if b.counts.usual > maxWindows {
		return &cli.Error{
			Err:  fmt.Errorf("with run %s the input has more than %d windows", b.subject.ID, maxWindows),
			Hint: "Choose longer windows with --interval.",
		}
	}
	row := window.Rows[0]
	if row.Summary.Latency.HasPercentiles() {
		if b.run.Heat == nil {
			interval := b.subject.Interval.Seconds()
			b.run.Heat = &Heat{Span: 1, From: math.Floor(b.run.Begin/interval+1e-9) * interval}
		}
		b.run.Heat.add(int64(len(b.run.Windows.Starts)), &row.Summary.Latency)
	}
	b.measure(&b.run.Windows, row.Summary, row.StartMicros+row.Duration.Microseconds(), window.Active)
	return nil
}

func (b *builder) addFineWindow(window *input.Window) error {
	b.counts.fine++
	if b.counts.fine > maxFineWindows {
		return errTooManyFineWindows
	}
	if window.ActiveMicros > 0 {
		active := time.Duration(window.ActiveMicros) * time.Microsecond
		b.measure(&b.run.Fine, window.Groups.Of(input.Key{}), window.StartMicros+window.DurationMicros, active)
	}
	return nil
}

func (b *builder) dropFineWindows() {
	b.fine = nil
	b.run.Fine = Windows{}
}

// measure adds a window in which there was load for some time before its end.
func (b *builder) measure(windows *Windows, summary *stats.Summary, endMicros int64, active time.Duration) {
	header := &b.subject.Run.Run
	start := b.run.At(endMicros - active.Microseconds())
	if b.subject.Records(stream.FieldHistogram) {
		windows.measure(start, header, summary, active, b.drawn)
	} else { // Captured output has percentiles of its own choosing.
		windows.add(start, result.Measure(header, summary, active))
	}
}

// finish returns the collected run, with what was kept for its charts.
func (b *builder) finish(total *collect.Total) *Digest {
	if b.fine != nil && (b.fine.Finish() != nil || b.fine.Late > 0) {
		b.dropFineWindows()
	}
	run := b.run
	run.Run = b.subject.Run
	run.Interval = cmp.Or(b.subject.Interval, collect.DefaultInterval).Seconds()
	run.end = run.At(total.UntilMicros)
	run.Spectrum = spectrum(&total.Rows[0].Summary.Latency)

	run.Order = slices.SortedFunc(maps.Keys(run.Parts), func(x, y input.Key) int {
		return cmp.Or(cmp.Compare(b.stepOrder[x], b.stepOrder[y]), x.Compare(y))
	})
	run.Order = slices.DeleteFunc(run.Order, func(key input.Key) bool { return key == input.Key{} })

	var anyLeftOut bool
	run.Metrics, anyLeftOut = b.probes.finish()
	if anyLeftOut {
		run.Warnings = append(slices.Clip(run.Warnings), shardMetricsWarning(b.subject.Title()))
	}
	run.finish()
	return run
}
