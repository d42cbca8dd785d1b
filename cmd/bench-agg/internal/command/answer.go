package command

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// compareWithBaseline answers --baseline.
func (j *job) compareWithBaseline(ctx context.Context, out *bufio.Writer) error {
	const prefix = "in the baseline: "
	baseline, err := j.readRuns(ctx, j.options.baseline, collect.Hooks{})
	if err != nil {
		return fmt.Errorf(prefix+"%w", err)
	}
	report, err := j.readRuns(ctx, j.files, j.liveHooks(out, j.writesWindows()))
	if err != nil {
		return err
	}
	for _, w := range warning.Gather(baseline.Warnings) {
		report.Warnings = append(report.Warnings, warning.Warning{Kind: w.Kind, Subject: w.Subject, Text: prefix + w.String()})
	}
	for _, violation := range baseline.Violations {
		report.Warnings = append(report.Warnings, warning.Warning{Kind: warning.CheckFailed, Text: prefix + violation})
	}
	for _, problem := range baseline.Incomplete {
		report.Incomplete = append(report.Incomplete, prefix+problem)
	}
	results, err := j.answer(report, answer.Options{Baseline: append([]*result.Run{}, baseline.Runs()...)})
	if err != nil {
		return err
	}
	return j.writeComparisons(out, results)
}

// compareLabel answers --compare.
func (j *job) compareLabel(ctx context.Context, out *bufio.Writer) error {
	o := j.options
	report, err := j.readRuns(ctx, j.files, j.liveHooks(out, j.writesWindows()))
	if err != nil {
		return err
	}
	if values, _ := result.LabelValues(report.Runs(), o.compared, o.base); len(values) < 2 && len(report.Incomplete) > 0 {
		return cli.Errorf(cli.ExitIncomplete, "there is nothing to compare: %s", report.Incomplete[0])
	}
	results, err := j.answer(report, answer.Options{Compared: o.compared, Base: o.base})
	if err != nil {
		return err
	}
	return j.writeComparisons(out, results)
}

func (j *job) writeComparisons(out *bufio.Writer, results *output.Results) error {
	unmatched := results.Answer.Unmatched
	if len(results.Answer.Comparisons) == 0 && len(unmatched) > 0 && len(j.options.limits) == 0 {
		j.results = nil
		return &cli.Error{
			Err:  fmt.Errorf("no run has the labels and settings of one in the baseline: %s, and %s", unmatched[0], unmatched[len(unmatched)-1]),
			Hint: "--ignore-label names labels and settings that may differ.",
		}
	}
	return j.writer(out).(output.AnswerWriter).Comparisons(results)
}

// findTrends answers --trend.
func (j *job) findTrends(ctx context.Context, out *bufio.Writer) error {
	report, err := j.readRuns(ctx, j.files, j.liveHooks(out, j.writesWindows()))
	if err != nil {
		return err
	}
	question := answer.Options{Trend: answer.TrendAlways}
	question.Criteria.Figures = j.options.judgedFigures()
	results, err := j.answer(report, question)
	if err != nil {
		return err
	}
	return j.writer(out).(output.AnswerWriter).Trends(results)
}

// readRuns collects the runs for a comparison or a trend.
func (j *job) readRuns(ctx context.Context, files []string, hooks collect.Hooks) (*collect.Report, error) {
	options := j.options.analysis
	options.Series = !j.options.trend
	options.Tally = !j.options.trend || len(j.options.limits) > 0 // A gate checks the hit rates.
	options.FiguresOnly = j.options.trend
	report, err := j.collect(ctx, files, &options, hooks)
	if err != nil {
		return nil, err
	}
	report.Warnings = append(report.Warnings, outages(report)...) // They may explain a change.
	return report, nil
}

// answer puts a question about a report, with what the options add to every
// question, and rules on the gates. The job keeps the results for its exit status.
func (j *job) answer(report *collect.Report, question answer.Options) (*output.Results, error) {
	o := j.options
	rulings, warnings := j.gate.Rule(report)
	question.Warnings = slices.Concat(report.Warnings, warnings)
	if j.writesWindows() {
		question.Warnings = append(question.Warnings, j.columns.Warnings()...)
	}
	question.Files = j.files
	question.AnyPhase = true
	question.NoTiles = o.format != output.JSON
	question.Limits = o.limits
	question.Criteria.Ignore = o.analysis.IgnoredLabels
	question.Criteria.Tolerance = o.tolerance
	question.Criteria.DifferentWork = o.differentWork
	question.Criteria.Accepted = o.accepted
	if o.answers() {
		question.Judged = append([]*result.Run{}, report.Runs()...)
		for _, percentile := range o.analysis.Percentiles {
			question.Percentiles = append(question.Percentiles, percentile.Name)
		}
	}
	a, err := answer.New(report.AllRuns(), question)
	if err != nil {
		return nil, err
	}
	for i, condition := range o.asserts {
		refuseUnknownMetric(&rulings[i], condition.Figure(), report.Runs())
	}
	for i, limit := range o.limits {
		refuseUnknownMetric(&a.Rulings[i], limit.Figure, report.Runs())
	}
	rulings = append(rulings, a.Rulings...)
	if o.strict {
		for i := range rulings {
			rulings[i].Failures = append(rulings[i].Failures, rulings[i].Inconclusive...)
			rulings[i].Inconclusive = nil
		}
	}
	j.results = &output.Results{Report: report, Answer: a, Gates: rulings}
	return j.results, nil
}
