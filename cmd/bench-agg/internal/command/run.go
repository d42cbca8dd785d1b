package command

import (
	"bufio"
	"context"
	"slices"
	"sync"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/fold"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/gate"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A job is one call of bench-agg.
type job struct {
	env     *cli.Env
	options *options
	files   []string

	gate   *gate.Gate
	report *collect.Report
}

func (j *job) run(ctx context.Context) error {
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
	if judged := j.report != nil; err != nil && (!judged || !cli.IsClosedPipe(err)) {
		return err
	}
	return j.conclude(withheld)
}

// withholds reports whether the output is kept back until the verdict, in which
// case only the totals are worth keeping.
func (j *job) withholds() bool { return j.options.quiet && j.options.path == "" }

func (j *job) writer(out *bufio.Writer) output.Writer {
	o, a := j.options, &j.options.analysis
	return output.New(o.format, out, output.Options{
		Windows: a.Cut.Interval > 0 && !j.withholds(), By: a.Cut.By, ByLabels: a.ByLabels, Percentiles: o.shownPercentiles(), Histogram: o.histogram,
	})
}

// summarize writes the windows as they come, and then the totals.
func (j *job) summarize(ctx context.Context, out *bufio.Writer) error {
	writer := sync.OnceValue(func() output.Writer { return j.writer(out) }) // The input may add a percentile.
	report, err := j.collect(ctx, j.files, &j.options.analysis, collect.Hooks{
		Entry: func(*collect.Subject, *input.Entry) error { return out.Flush() },
		Window: func(window *collect.Window) error {
			j.gate.Window(window)
			if j.withholds() {
				return nil
			}
			return writer().Window(window)
		},
	})
	if err != nil {
		return err
	}
	j.judge(report)
	return writer().Report(report)
}

// fold writes the stream with its transactions summed up in windows. The runs
// are collected too, for the gates and the exit status.
func (j *job) fold(ctx context.Context, out *bufio.Writer) error {
	options := j.options.analysis
	folder := fold.New(out, options.Cut.Interval)
	if len(j.options.windowAsserts) == 0 {
		options.Cut.Interval = 0
	}
	report, err := j.collect(ctx, j.files, &options, collect.Hooks{
		Entry: func(subject *collect.Subject, entry *input.Entry) error {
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
			j.gate.Window(window)
			return nil
		},
	})
	if err != nil {
		return err
	}
	j.judge(report)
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

// judge keeps the report, with the rulings on its totals and windows, and any others.
func (j *job) judge(report *collect.Report, others ...result.Ruling) {
	rulings, warnings := j.gate.Rule(report)
	j.report, report.Gates = report, slices.Concat(rulings, others)
	report.Warn(warnings...)
	for i := 0; j.options.strict && i < len(report.Gates); i++ {
		r := &report.Gates[i]
		r.Failures, r.Inconclusive = append(r.Failures, r.Inconclusive...), nil
	}
}

// findings returns one kind of message of all gates, each once.
func (j *job) findings(kind func(result.Ruling) []string) (all []string) {
	seen := map[string]bool{}
	for _, ruling := range j.report.Gates {
		for _, message := range kind(ruling) {
			if !seen[message] {
				seen[message], all = true, append(all, table.OneLine(message))
			}
		}
	}
	return all
}

// conclude prints what is to be said on standard error, and returns the verdict.
func (j *job) conclude(withheld []byte) error {
	o, env := j.options, j.env
	failures := slices.Concat(j.report.Violations, j.findings(func(r result.Ruling) []string { return r.Failures }))
	obstacles := j.findings(func(r result.Ruling) []string { return r.Obstacles })
	defer func() {
		for _, message := range j.findings(func(r result.Ruling) []string { return r.Inconclusive }) {
			env.Warnf("%s", message)
		}
	}()
	var verdict error
	switch {
	case len(failures) > 0:
		verdict = &cli.Error{Status: cli.ExitFailed}
	case len(j.report.Incomplete) > 0:
		verdict = &cli.Error{Status: cli.ExitIncomplete}
	case len(obstacles) > 0:
		verdict = &cli.Error{Status: cli.ExitUsage}
	case o.quiet:
		return nil
	}
	if len(withheld) > 0 {
		_, _ = env.Stdout.Write(withheld) // the verdict matters more than a closed pipe
	}
	warnings := slices.Concat(j.report.Warnings, warning.General(j.report.Incomplete...))
	switch {
	case o.format == output.Table && o.path == "" && cli.IsTerminal(env.Stdout) && cli.IsTerminal(env.Stderr):
		warnings = nil // they are on the screen already
	case o.format == output.Table || o.format == output.JSON || o.answers():
	case o.format == output.Stream || o.format == output.HLog:
		warnings = append(outages(j.report), warnings...)
	default: // the format has percentiles, and no room for notes on them
		warnings = slices.Concat(outages(j.report), notes(j.report), warnings)
	}
	for _, w := range warning.Gather(warnings) {
		env.Warnf("%s", table.OneLine(w.String()))
	}
	for _, failure := range slices.Concat(failures, obstacles) {
		env.Errorf("%s", table.OneLine(failure))
	}
	return verdict
}

func outages(report *collect.Report) []warning.Warning {
	var all []warning.Warning
	for _, total := range report.Totals {
		for _, outage := range total.Outages {
			all = append(all, warning.Warning{Run: total.Subject.Title(), Text: total.Subject.DescribeOutage(outage)})
		}
	}
	return all
}

func notes(report *collect.Report) []warning.Warning {
	var all []warning.Warning
	for _, total := range report.Totals {
		all = append(all, warning.About(total.Subject.Title(), total.Notes...)...)
	}
	return all
}
