package digest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// maxWindows bounds the windows of all runs together: 11 days of seconds.
const maxWindows = 1_000_000

// addLogs reads streams and pgbench logs.
func (s *Set) addLogs(files []*input.File, options Options) error {
	reader := input.NewReader(files, options.Input)
	defer reader.Close()
	builders := map[*input.Run]*builder{}
	windowsLeft := maxWindows
	for reader.Scan() {
		entry := reader.Entry()
		if entry.Run == nil {
			continue
		}
		b, seen := builders[entry.Run]
		if !seen {
			if options.KeepRun(entry.Run.Labels) {
				b = newBuilder(entry.Run, options, &windowsLeft)
			}
			builders[entry.Run] = b
		}
		if b == nil {
			continue
		}
		if err := b.add(entry); err != nil {
			return err
		}
	}
	if err := reader.Err(); err != nil {
		return err
	}
	s.Warnings, s.Problems = append(s.Warnings, reader.Warnings()...), append(s.Problems, reader.Problems()...)
	for _, run := range reader.Runs() {
		if b := builders[run]; b != nil {
			if err := b.finish(); err != nil {
				return err
			}
			s.Runs, s.Warnings = append(s.Runs, b.run), append(s.Warnings, b.warnings...)
		}
	}
	return nil
}

// A builder makes a Run of the entries of one run of a log.
type builder struct {
	run         *Run
	source      *input.Run
	options     Options
	windowsLeft *int
	windows     int64
	cutter      *input.Cutter // nil until the first transaction or window
	scratch     stats.Summary
	stepOrder   map[input.Key]int
	metrics     map[[2]string]*Metric // by source and name; nil for one that is not kept
	serverTimes []float64             // of the server probe's samples
	producers   int
	warnings    []string
}

func newBuilder(source *input.Run, options Options, windowsLeft *int) *builder {
	return &builder{
		run:    &Run{Run: result.Run{Run: source.Run, Parts: map[input.Key]result.Figures{}}, File: source.File},
		source: source, options: options, windowsLeft: windowsLeft, stepOrder: map[input.Key]int{}, metrics: map[[2]string]*Metric{},
	}
}

func (b *builder) add(entry *input.Entry) error {
	switch record := entry.Record.(type) {
	case *stream.Run:
		b.producers++
	case *stream.Sample:
		b.addSample(record)
	case *stream.Event:
		b.run.Events = append(b.run.Events, record)
	case *stream.Window:
		b.startCutting(time.Duration(record.DurationMicros) * time.Microsecond)
		if key := (input.Key{Name: record.Name, Step: record.Step}); record.Step != "" && b.stepOrder[key] == 0 {
			b.stepOrder[key] = len(b.stepOrder) + 1
		}
	}
	if len(entry.Transactions) > 0 {
		b.startCutting(0)
	}
	if b.cutter == nil {
		return nil
	}
	return b.cutter.Add(entry)
}

// startCutting settles the interval, given the length of the run's first window.
func (b *builder) startCutting(grain time.Duration) {
	if b.cutter == nil {
		interval := cmp.Or(b.options.Interval, max(grain, time.Second))
		b.run.Interval = interval.Seconds()
		b.cutter = input.NewCutter(b.source, input.Cut{Interval: interval, By: input.Split{Name: true, Step: true}}, b.addWindow)
	}
}

func (b *builder) addWindow(window *input.Window) error {
	if *b.windowsLeft--; *b.windowsLeft < 0 {
		return &cli.Error{
			Err:  fmt.Errorf("with run %s the input has more than %d windows", b.run.ID, maxWindows),
			Hint: "Choose longer windows with --interval.",
		}
	}
	sum := b.transactions(window.Groups)
	if sum.Latency.HasPercentiles() {
		b.run.Heat = cmp.Or(b.run.Heat, &Heat{Span: 1})
		b.run.Heat.add(b.windows, &sum.Latency)
	}
	b.windows++
	b.run.Windows.add(b.run.At(window.StartMicros+window.DurationMicros-window.ActiveMicros), b.figures(sum, window.ActiveMicros))
	return nil
}

// transactions sums up all names, in a summary that the next call reuses.
func (b *builder) transactions(groups input.Groups) *stats.Summary {
	b.scratch.Reset()
	for key, summary := range groups {
		if key.Step == "" {
			b.scratch.Merge(summary)
		}
	}
	return &b.scratch
}

func (b *builder) figures(summary *stats.Summary, micros int64) result.Figures {
	return result.Measure(&b.source.Run, summary, time.Duration(micros)*time.Microsecond, stats.Percentiles(50, 90, 99, 99.9)...)
}

func (b *builder) finish() error {
	b.startCutting(0)
	if err := b.cutter.Finish(); err != nil {
		return err
	}
	from, to := b.cutter.Span(b.source)
	keys := b.cutter.Totals.Keys()
	slices.SortStableFunc(keys, func(x, y input.Key) int { return b.stepOrder[x] - b.stepOrder[y] })
	for _, key := range keys {
		if part := b.cutter.Totals[key]; part.Total() > 0 && key != (input.Key{}) {
			b.run.Order, b.run.Parts[key] = append(b.run.Order, key), b.figures(part, to-from)
		}
	}
	sum := b.transactions(b.cutter.Totals)
	b.run.Parts[input.Key{}], b.run.Spectrum = b.figures(sum, to-from), spectrum(&sum.Latency)
	b.run.Outcome, b.run.EndMicros = b.source.Outcome(), to
	b.finishMetrics()
	b.run.finish()
	if late := b.cutter.Late; late > 0 {
		b.warnf("%d transactions came too far out of time order for the charts over time, and count in the totals only; "+
			"name each log instead of joining them with cat", late)
	}
	if b.source.Scale() != 1 {
		b.warnf("its counts are estimated from a sample of %g of the transactions", b.source.SamplingRate)
	}
	b.cutter, b.scratch = nil, stats.Summary{}
	return nil
}

func (b *builder) warnf(format string, args ...any) {
	b.warnings = append(b.warnings, "run "+b.run.ID+": "+fmt.Sprintf(format, args...))
}
