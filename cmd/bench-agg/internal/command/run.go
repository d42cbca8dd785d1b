package command

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/fold"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/gate"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A job is one call of bench-agg.
type job struct {
	env     *cli.Env
	options *options
	files   []string

	gate      *gate.Gate
	report    *analysis.Report
	failures  []string // of gates and consistency checks
	obstacles []string // to judging a comparison
}

func (j *job) run(ctx context.Context) error {
	o := j.options
	j.gate = gate.New(o.asserts, o.windowAsserts)
	work := j.summarize
	switch {
	case len(o.baseline) > 0:
		work = j.compare
	case o.format == output.Stream:
		work = j.fold
	}
	withheld, err := j.deliver(func(out *bufio.Writer) error { return work(ctx, out) })
	if err != nil {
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
		Windows: a.Cut.Interval > 0 && !j.withholds(), By: a.Cut.By, ByLabels: a.ByLabels, Percentiles: a.Percentiles, Histogram: o.histogram,
	})
}

func (j *job) summarize(ctx context.Context, out *bufio.Writer) error {
	writer := j.writer(out)
	a := analysis.New(&j.options.analysis, func(window *analysis.Window) error {
		j.gate.Window(window)
		if j.withholds() {
			return nil
		}
		return writer.Window(window)
	})
	report, err := j.analyze(ctx, j.files, a, func(*input.Entry) error { return out.Flush() })
	if err != nil {
		return err
	}
	j.judge(report)
	return writer.Report(report)
}

func (j *job) fold(ctx context.Context, out *bufio.Writer) error {
	options := j.options.analysis
	folder := fold.New(out, options.Cut.Interval)
	if len(j.options.windowAsserts) == 0 {
		options.Cut.Interval = 0 // the analysis is there for the verdict alone
	}
	a := analysis.New(&options, func(window *analysis.Window) error {
		j.gate.Window(window)
		return nil
	})
	report, err := j.analyze(ctx, j.files, a, func(entry *input.Entry) error {
		if j.withholds() || entry.Run != nil && !options.Shows(entry.Run) {
			return nil
		}
		if err := folder.Add(entry); err != nil {
			return err
		}
		return out.Flush()
	})
	if err != nil {
		return err
	}
	j.judge(report)
	return folder.Finish()
}

func (j *job) compare(ctx context.Context, out *bufio.Writer) error {
	oldReport, err := j.readSide(ctx, j.options.baseline, gate.New(nil, nil))
	if err != nil {
		return fmt.Errorf("in the baseline: %w", err)
	}
	report, err := j.readSide(ctx, j.files, j.gate)
	if err != nil {
		return err
	}
	for _, warning := range slices.Concat(oldReport.Warnings, oldReport.Violations) {
		report.Warnings = append(report.Warnings, "in the baseline: "+warning)
	}
	for _, problem := range oldReport.Incomplete {
		report.Incomplete = append(report.Incomplete, "in the baseline: "+problem)
	}
	j.judge(report)
	compared := result.Compare(oldReport.Runs(), report.Runs(), j.comparedFigures(), j.options.analysis.IgnoredLabels...)
	regressions, obstacles := compared.Judge(j.options.limits)
	j.failures, j.obstacles = append(j.failures, regressions...), obstacles
	if len(compared.List) == 0 && len(j.options.limits) == 0 && len(compared.Unmatched) > 0 {
		return &cli.Error{
			Err:  fmt.Errorf("no run has the labels and settings of one in the baseline: %s, and %s", compared.Unmatched[0], compared.Unmatched[len(compared.Unmatched)-1]),
			Hint: "--ignore-label names labels and settings that may differ.",
		}
	}
	if len(j.options.limits) == 0 {
		report.Warnings = append(report.Warnings, compared.Unmatched...)
	}
	j.writer(out).(output.ComparisonWriter).Comparison(compared, report)
	return nil
}

func (j *job) readSide(ctx context.Context, files []string, g *gate.Gate) (*analysis.Report, error) {
	options := j.options.analysis
	if options.Series = true; options.Cut.Interval == 0 {
		options.Cut.Interval, options.Cut.Widen = time.Second, true
	}
	a := analysis.New(&options, func(window *analysis.Window) error {
		g.Window(window)
		return nil
	})
	report, err := j.analyze(ctx, files, a, func(*input.Entry) error { return nil })
	if err != nil {
		return nil, err
	}
	report.Warnings = append(report.Warnings, outages(report)...) // which may explain a change
	return report, nil
}

func (j *job) comparedFigures() []string {
	figures := []string{"tps", "mean"}
	for _, percentile := range j.options.analysis.Percentiles {
		figures = append(figures, percentile.String())
	}
	figures = append(figures, "failed", "skipped")
	for _, limit := range j.options.limits {
		if !slices.Contains(figures, limit.Figure) {
			figures = append(figures, limit.Figure)
		}
	}
	return figures
}

// analyze reads files to their end, calling after once each entry is added.
func (j *job) analyze(ctx context.Context, names []string, a *analysis.Analysis, after func(*input.Entry) error) (*analysis.Report, error) {
	// A signal reaches the whole pipeline. The producer then ends its run, and
	// its reader must stay for the totals. Nobody ends a file.
	if len(names) == 0 || slices.ContainsFunc(names, isPipe) {
		ctx = context.WithoutCancel(ctx)
	}
	files, err := input.Open(names, j.env.Stdin)
	if err != nil {
		return nil, err
	}
	reader := input.NewReader(files, j.options.input)
	defer reader.Close()
	for reader.Scan() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err := a.Add(reader.Entry()); err != nil {
			return nil, err
		}
		if err := after(reader.Entry()); err != nil {
			return nil, err
		}
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	return a.Finish(reader)
}

func isPipe(name string) bool {
	info, err := os.Stat(name)
	return name == "-" || err == nil && info.Mode()&os.ModeNamedPipe != 0
}

func (j *job) judge(report *analysis.Report) {
	failures, warnings := j.gate.Verdict(report)
	report.Warnings = append(report.Warnings, warnings...)
	j.report, j.failures = report, slices.Concat(report.Violations, failures)
}

// conclude prints what is to be said on standard error, and returns the verdict.
func (j *job) conclude(withheld []byte) error {
	o, env := j.options, j.env
	var verdict error
	switch {
	case len(j.failures) > 0:
		verdict = &cli.Error{Status: cli.ExitFailed}
	case len(j.report.Incomplete) > 0:
		verdict = &cli.Error{Status: cli.ExitIncomplete}
	case len(j.obstacles) > 0:
		verdict = &cli.Error{Status: cli.ExitUsage}
	case o.quiet:
		return nil
	}
	if len(withheld) > 0 {
		_, _ = env.Stdout.Write(withheld) // the verdict matters more than a closed pipe
	}
	messages := slices.Concat(j.report.Warnings, j.report.Incomplete)
	switch {
	case o.format == output.Table && o.path == "" && cli.IsTerminal(env.Stdout) && cli.IsTerminal(env.Stderr):
		messages = nil // they are on the screen already
	case o.format == output.Table || o.format == output.JSON || len(o.baseline) > 0:
	case o.format == output.Stream || o.format == output.HLog:
		messages = append(outages(j.report), messages...)
	default: // the format has percentiles, and no room for notes on them
		messages = slices.Concat(outages(j.report), notes(j.report), messages)
	}
	for _, message := range messages {
		env.Warnf("%s", analysis.OneLine(message))
	}
	for _, failure := range slices.Concat(j.failures, j.obstacles) {
		env.Errorf("%s", analysis.OneLine(failure))
	}
	return verdict
}

func outages(report *analysis.Report) []string {
	var all []string
	for _, total := range report.Totals {
		for _, outage := range total.Outages {
			all = append(all, "run "+total.Subject.ID+": "+total.Subject.DescribeOutage(outage))
		}
	}
	return all
}

func notes(report *analysis.Report) []string {
	var all []string
	for _, total := range report.Totals {
		for _, note := range total.Notes {
			all = append(all, "run "+total.Subject.ID+": "+note)
		}
	}
	return all
}
