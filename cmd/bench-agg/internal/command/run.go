package command

import (
	"bufio"
	"context"
	"io"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/exporter"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/fold"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/gate"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/readings"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A job is one call of bench-agg.
type job struct {
	env     *cli.Env
	options *options
	files   []string

	stdout   io.Writer
	layout   output.Writer      // see writer
	exporter *exporter.Exporter // nil without --listen
	columns  *readings.Columns

	gate    *gate.Gate
	told    map[string]bool // the failures that were printed as they happened
	results *output.Results // once the gates have ruled
}

func (j *job) run(ctx context.Context) error {
	j.stdout = j.env.ExpectStatus()
	return j.env.Filter(ctx, slices.Concat(j.options.baseline, j.inputs()), j.perform)
}

// inputs returns the names of the operands, or else of standard input.
func (j *job) inputs() []string {
	if len(j.files) == 0 {
		return []string{"-"}
	}
	return j.files
}

func (j *job) perform(ctx context.Context) error {
	o := j.options
	j.gate = gate.New(o.asserts, o.windowAsserts)
	j.told = map[string]bool{}
	j.columns = readings.NewColumns(o.metrics)
	if o.listen != "" {
		server, err := j.listen()
		if err != nil {
			return err
		}
		defer server.Close()
	}
	work := j.summarize
	switch {
	case len(o.baseline) > 0:
		work = j.compareWithBaseline
	case o.compared != "":
		work = j.compareLabel
	case o.trend:
		work = j.findTrends
	case o.format == output.Stream:
		work = j.fold
	}
	withheld, err := j.deliver(func(out *bufio.Writer) error { return work(ctx, out) })
	if judged := j.results != nil; err != nil && (!judged || !cli.IsClosedPipe(err)) {
		return err
	}
	return j.conclude(withheld)
}

// withholds reports whether the output is kept back until the verdict, in which
// case only the totals are worth keeping.
func (j *job) withholds() bool { return j.options.quiet && j.options.path == "" }

// writesWindows reports whether -i gives rows in the output.
func (j *job) writesWindows() bool {
	return j.options.analysis.Cut.Interval > 0 && !j.withholds() && j.options.hasRowsForWindows()
}

// writer makes the format's writer when it is first needed, since the input may add a percentile.
func (j *job) writer(out *bufio.Writer) output.Writer {
	if j.layout != nil {
		return j.layout
	}
	o := j.options
	width := 0
	if o.path == "" {
		width = cli.TerminalWidth(j.env.Stdout)
	}
	j.layout = output.New(o.format, out, output.Options{
		Windows:        j.writesWindows(),
		By:             o.analysis.Cut.By,
		ByLabels:       o.analysis.ByLabels,
		Percentiles:    o.shownPercentiles(),
		OwnPercentiles: o.ownPercentiles,
		TerminalWidth:  width,
		Histogram:      o.histogram,
		Metrics:        j.columns,
	})
	return j.layout
}

// summarize writes the windows as they come, and then the totals.
func (j *job) summarize(ctx context.Context, out *bufio.Writer) error {
	j.options.analysis.TallyRounds = true
	report, err := j.collect(ctx, j.files, &j.options.analysis, j.liveHooks(out, j.writesWindows()))
	if err != nil {
		return err
	}
	results, err := j.answer(report, answer.Options{WithRuns: true})
	if err != nil {
		return err
	}
	return j.writer(out).Totals(results)
}

// fold writes the stream with its transactions summed up in windows. The runs
// are collected too, for the gates and the exit status.
func (j *job) fold(ctx context.Context, out *bufio.Writer) error {
	options := j.options.analysis
	folder := fold.New(out, options.Cut.Interval)
	folder.IsExcerpt = options.MayOmitMeasurements()
	if len(j.options.windowAsserts) == 0 {
		options.Cut.Interval = 0
	}
	report, err := j.collect(ctx, j.files, &options, collect.Hooks{
		Entry: func(subject *collect.Subject, entry *input.Entry) error {
			j.export(subject, entry)
			isLeftOut := entry.Run != nil && subject == nil
			if isLeftOut || j.withholds() {
				return nil
			}
			if err := folder.Add(entry); err != nil {
				return err
			}
			return out.Flush()
		},
		Window: func(window *collect.Window) error {
			j.judgeWindow(out, window)
			return nil
		},
	})
	if err != nil {
		return err
	}
	if _, err := j.answer(report, answer.Options{Trend: answer.TrendNever}); err != nil {
		return err
	}
	return folder.Finish()
}

// collect reads files to their end. The options are a pointer because opening
// the files may add percentiles to them.
func (j *job) collect(ctx context.Context, names []string, options *collect.Options, hooks collect.Hooks) (*collect.Report, error) {
	files, err := input.Open(names, j.env.Stdin)
	if err != nil {
		return nil, err
	}
	reader := input.NewReader(files, j.options.input)
	defer reader.Close()
	j.options.showPrinted(reader.PrintedPercentiles())
	report, err := collect.Read(ctx, reader, *options, hooks)
	if err != nil {
		return nil, err
	}
	if len(report.Totals) == 0 {
		report.Warnings = append(report.Warnings,
			warning.New(warning.NoTotals, "", "there are no totals, because nothing is in phase run; --phase picks another"))
	}
	return report, nil
}
