package digest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// FineInterval is the length of the windows that zooming in reveals.
const FineInterval = 100 * time.Millisecond

// A builder makes a Run of the entries of one run of a log.
type builder struct {
	run       *Run
	source    *input.Run
	options   *Options
	left      *allowance
	cut       input.Cut // the part that counts
	outside   bool      // which holds nothing of the run
	warnings  []warning.Warning
	*workings // nil once the run is finished
}

type workings struct {
	// Steps come summed up by the second. A cutter of their own keeps that from
	// limiting the windows of the transactions.
	cutter, steps, fine *input.Cutter
	drawn               []stats.Figure // of each window
	scratch             stats.Summary
	stepOrder           map[input.Key]int
	metrics             map[[2]string]*Metric // by source and name; nil for one that is not kept
	serverTimes         []float64             // of the server probe's samples
	producers           int
}

func newBuilder(source *input.Run, options *Options, left *allowance) *builder {
	b := &builder{
		run:    &Run{Run: result.Run{Run: source.Run, File: source.File, Parts: map[input.Key]result.Figures{}}},
		source: source, options: options, left: left,
		workings: &workings{stepOrder: map[input.Key]int{}, metrics: map[[2]string]*Metric{}},
	}
	if source.Phase == stream.PhaseRun {
		b.cut.FromMicros, b.cut.ToMicros = options.From.In(source), options.To.In(source)
	}
	b.run.Begin = b.run.At(max(b.cut.FromMicros, source.StartMicros))
	b.drawn = slices.DeleteFunc(append(stats.Figures(), percentilesOf(&source.Run)...), func(f stats.Figure) bool {
		return slices.Contains([]string{"min", "stddev", "lag_max"}, f.String())
	})
	b.steps = b.newCutter(0, input.Split{Name: true, Step: true}, nil)
	return b
}

func (b *builder) newCutter(interval time.Duration, by input.Split, emit func(*input.Window) error) *input.Cutter {
	cut := b.cut
	cut.Interval, cut.By = interval, by
	return input.NewCutter(b.source, cut, emit)
}

func (b *builder) add(entry *input.Entry) error {
	if b.workings == nil {
		return b.addAfterEnd(entry)
	}
	switch record := entry.Record.(type) {
	case *stream.Run:
		b.producers++
	case *stream.Sample:
		b.addSample(record)
	case *stream.Event:
		b.run.Events = append(b.run.Events, record)
	case *stream.Window:
		if key := (input.Key{Name: record.Name, Step: record.Step}); record.Step != "" {
			b.stepOrder[key] = cmp.Or(b.stepOrder[key], len(b.stepOrder)+1)
			return b.steps.Add(entry)
		}
		b.startCutting(time.Duration(record.DurationMicros) * time.Microsecond)
		b.dropFine()
	case *stream.End:
		if err := b.steps.Add(entry); err != nil {
			return err
		}
	}
	if len(entry.Transactions) > 0 {
		b.startCutting(0)
	}
	if b.cutter != nil {
		if err := b.cutter.Add(entry); err != nil {
			return err
		}
	}
	// The fine windows are a luxury, for which nothing is refused.
	if b.fine != nil && b.fine.Add(entry) != nil {
		b.dropFine()
	}
	// The histograms of a year's runs are not to be held until the last is read.
	if _, ended := entry.Record.(*stream.End); ended && b.options.Grain == Totals && b.source.Closed() {
		return b.finish()
	}
	return nil
}

func (b *builder) addAfterEnd(entry *input.Entry) error {
	if _, isWindow := entry.Record.(*stream.Window); isWindow || len(entry.Transactions) > 0 {
		return fmt.Errorf("run %s goes on after its end; name the files of its producers instead of joining them", b.run.ID)
	}
	return nil
}

// startCutting settles the interval, given the length of the run's first window.
func (b *builder) startCutting(grain time.Duration) {
	if b.cutter != nil {
		return
	}
	interval := cmp.Or(b.options.Interval, max(grain, time.Second))
	if b.run.Interval = interval.Seconds(); b.options.Grain == Totals {
		interval = 0
	}
	b.cutter = b.newCutter(interval, input.Split{Name: true}, b.addWindow)
	if b.options.Grain == Zoomed && interval > FineInterval && b.source.Phase != stream.PhaseLoad {
		b.fine = b.newCutter(FineInterval, input.Split{}, b.addFine)
	}
}

func (b *builder) addWindow(window *input.Window) error {
	if b.left.windows--; b.left.windows < 0 {
		return &cli.Error{
			Err:  fmt.Errorf("with run %s the input has more than %d windows", b.run.ID, maxWindows),
			Hint: "Choose longer windows with --interval.",
		}
	}
	sum := b.transactions(window.Groups)
	if sum.Latency.HasPercentiles() {
		if b.run.Heat == nil {
			b.run.Heat = &Heat{Span: 1, From: math.Floor(b.run.Begin/b.run.Interval+1e-9) * b.run.Interval}
		}
		b.run.Heat.add(int64(len(b.run.Windows.Starts)), &sum.Latency)
	}
	b.measure(&b.run.Windows, window, sum)
	return nil
}

func (b *builder) addFine(window *input.Window) error {
	if b.left.fine--; b.left.fine < 0 {
		return errTooLong
	}
	if window.ActiveMicros > 0 {
		b.measure(&b.run.Fine, window, window.Groups.Of(input.Key{}))
	}
	return nil
}

var errTooLong = fmt.Errorf("there are more than %d fine windows", maxFine)

func (b *builder) dropFine() { b.fine, b.run.Fine = nil, Windows{} }

func (b *builder) measure(windows *Windows, window *input.Window, sum *stats.Summary) {
	start := b.run.At(window.StartMicros + window.DurationMicros - window.ActiveMicros)
	active := time.Duration(window.ActiveMicros) * time.Microsecond
	if slices.Contains(b.source.Unrecorded, "histogram") { // captured output, which has percentiles of its own choosing
		windows.add(start, result.Measure(&b.source.Run, sum, active))
	} else {
		windows.measure(start, &b.source.Run, sum, active, b.drawn)
	}
}

// transactions sums up all names, in a summary that the next call may reuse.
func (b *builder) transactions(groups input.Groups) *stats.Summary {
	b.scratch.Reset()
	for _, summary := range groups {
		if len(groups) == 1 {
			return summary
		}
		b.scratch.Merge(summary)
	}
	return &b.scratch
}

func (b *builder) finish() error {
	if b.workings == nil {
		return nil
	}
	b.startCutting(0)
	if err := b.cutter.Finish(); err != nil {
		return err
	}
	if b.fine != nil && (b.fine.Finish() != nil || b.fine.Late > 0) {
		b.dropFine()
	}
	from, to := b.cutter.Span(b.source)
	b.addTotals(time.Duration(to-from) * time.Microsecond)
	b.run.Outcome, b.run.EndMicros = b.source.Outcome(), to
	if b.cut.FromMicros == 0 && b.cut.ToMicros == 0 {
		b.run.Details = b.source.Details() // which cannot be cut
	} else {
		b.run.isCut, b.outside = true, to == from
	}
	b.finishMetrics()
	b.run.finish()
	if late := b.cutter.Late; late > 0 {
		b.warnf("%d transactions came too far out of time order for the charts over time, and count in the totals only; "+
			"name each log instead of joining them with cat", late)
	}
	if b.options.cuts() && b.cutter.Straddling > 0 {
		b.warnf("--from or --to falls inside a window that it is summed up in, which counts whole on the side of its middle")
	}
	if b.source.Scale() != 1 {
		b.warnf("its counts are estimated from a sample of %g of the transactions", b.source.SamplingRate)
	}
	b.workings = nil
	return nil
}

func (b *builder) addTotals(elapsed time.Duration) {
	percentiles, parts := percentilesOf(&b.source.Run), maps.Clone(b.cutter.Totals)
	maps.Copy(parts, b.steps.Totals)
	keys := parts.Keys()
	slices.SortStableFunc(keys, func(x, y input.Key) int { return b.stepOrder[x] - b.stepOrder[y] })
	for _, key := range keys {
		if part := parts[key]; part.Total() > 0 {
			b.run.Tally.Add(&input.Entry{Record: &stream.Window{Name: key.Name, Step: key.Step}, Summary: part})
			if key != (input.Key{}) && b.options.Grain != Totals {
				b.run.Order, b.run.Parts[key] = append(b.run.Order, key), result.Measure(&b.source.Run, part, elapsed, percentiles...)
			}
		}
	}
	sum := b.transactions(b.cutter.Totals)
	b.run.Parts[input.Key{}], b.run.Spectrum = result.Measure(&b.source.Run, sum, elapsed, percentiles...), spectrum(&sum.Latency)
}

func (b *builder) warnf(format string, args ...any) {
	b.warnings = append(b.warnings, warning.Warning{Run: "run " + b.run.ID, Text: fmt.Sprintf(format, args...)})
}
