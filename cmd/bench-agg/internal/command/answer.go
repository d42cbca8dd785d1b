package command

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/gate"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

func (j *job) compareWithBaseline(ctx context.Context, out *bufio.Writer) error {
	oldReport, err := j.readRuns(ctx, j.options.baseline, gate.New(nil, nil))
	if err != nil {
		return fmt.Errorf("in the baseline: %w", err)
	}
	report, err := j.readRuns(ctx, j.files, j.gate)
	if err != nil {
		return err
	}
	for _, text := range slices.Concat(warning.Strings(warning.Gather(oldReport.Warnings)), oldReport.Violations) {
		report.Warn("in the baseline: " + text)
	}
	for _, problem := range oldReport.Incomplete {
		report.Incomplete = append(report.Incomplete, "in the baseline: "+problem)
	}
	return j.present(out, result.Compare(oldReport.Runs(), report.Runs(), j.criteria(report)), report, answer.Options{Baseline: append([]*result.Run{}, oldReport.Runs()...)})
}

func (j *job) compareLabel(ctx context.Context, out *bufio.Writer) error {
	o := j.options
	report, err := j.readRuns(ctx, j.files, j.gate)
	if err != nil {
		return err
	}
	values, err := result.LabelValues(report.Runs(), o.compared, o.base)
	without := len(slices.DeleteFunc(report.Runs(), func(run *result.Run) bool { _, has := run.Labels[o.compared]; return has }))
	switch {
	case len(values) < 2 && len(report.Incomplete) > 0:
		return cli.Errorf(cli.ExitIncomplete, "there is nothing to compare: %s", report.Incomplete[0])
	case err != nil:
		return err
	case without > 0:
		report.Warn(fmt.Sprintf("runs that are left out because they have no label %q: %d", o.compared, without))
	}
	compared := result.CompareLabel(report.Runs(), o.compared, o.base, j.criteria(report))
	if slices.ContainsFunc(compared.List, func(c *result.Comparison) bool { return c.OneAfterTheOther }) {
		report.Warn("the sides did not take turns, so drift in the machine may look like a change; one bench-run with --target or --vary alternates them")
	}
	return j.present(out, compared, report, answer.Options{Compared: o.compared, Base: o.base})
}

func (j *job) present(out *bufio.Writer, compared *result.Comparisons, report *collect.Report, question answer.Options) error {
	if unmatched := compared.Unmatched; len(j.options.limits) == 0 {
		if len(compared.List) == 0 && len(unmatched) > 0 {
			return &cli.Error{
				Err:  fmt.Errorf("no run has the labels and settings of one in the baseline: %s, and %s", unmatched[0], unmatched[len(unmatched)-1]),
				Hint: "--ignore-label names labels and settings that may differ.",
			}
		}
		report.Warn(unmatched...)
	}
	report.Warnings = warning.Gather(report.Warnings)
	j.judge(report, j.rulings(report, question)...)
	j.writer(out).(output.AnswerWriter).Comparison(compared, report)
	return nil
}

func (j *job) findTrends(ctx context.Context, out *bufio.Writer) error {
	report, err := j.readRuns(ctx, j.files, j.gate)
	if err != nil {
		return err
	}
	criteria := j.criteria(report)
	criteria.Figures = j.options.judgedFigures() // each further one is a further chance of a false change
	for _, percentile := range j.options.printed {
		criteria.Figures = append(criteria.Figures, percentile.String())
	}
	histories, err := result.Histories(report.Runs(), criteria)
	if err != nil {
		return err
	}
	// What was wrong with an old night has been said, and must not drown tonight's.
	newest, stale := map[*result.Run]bool{}, map[string]bool{}
	for _, h := range histories {
		for _, run := range h.Newest().Runs {
			newest[run] = true
		}
	}
	for _, total := range report.Totals {
		stale[total.Subject.Title()] = !newest[&total.Subject.Run]
	}
	report.Warnings = warning.Gather(slices.DeleteFunc(report.Warnings, func(w warning.Warning) bool { return stale[w.Run] }))
	j.judge(report, j.rulings(report, answer.Options{Trend: answer.TrendAlways})...)
	j.writer(out).(output.AnswerWriter).Trends(histories, report)
	return nil
}

func (j *job) rulings(report *collect.Report, question answer.Options) []result.Ruling {
	question.Judged = append([]*result.Run{}, report.Runs()...)
	question.Criteria = j.criteria(report)
	question.Limits = j.options.limits
	a, err := answer.New(report.AllRuns(), question)
	if err != nil {
		return []result.Ruling{{Gate: "--max-regression", Obstacles: []string{err.Error()}}}
	}
	return a.Rulings
}

func (j *job) readRuns(ctx context.Context, files []string, g *gate.Gate) (*collect.Report, error) {
	options := j.options.analysis
	options.SettingsMayDiffer, options.Series, options.Tally = true, !j.options.trend, !j.options.trend
	options.FiguresOnly = j.options.trend
	report, err := j.collect(ctx, files, &options, collect.Hooks{Window: func(window *collect.Window) error {
		g.Window(window)
		return nil
	}})
	if err != nil {
		return nil, err
	}
	report.Warnings = append(report.Warnings, outages(report)...) // which may explain a change
	return report, nil
}

func (j *job) criteria(report *collect.Report) result.Criteria {
	o := j.options
	figures := []string{"tps", "mean"}
	for _, percentile := range o.analysis.Percentiles {
		figures = append(figures, percentile.String())
	}
	figures = append(figures, "failed", "skipped")
	for _, name := range stats.StorageFigures() {
		if slices.ContainsFunc(report.Runs(), func(run *result.Run) bool { _, has := run.Total()[name]; return has }) {
			figures = append(figures, name)
		}
	}
	for _, limit := range o.limits {
		figures = append(figures, limit.Figure)
	}
	return result.Criteria{Figures: figures, Ignore: o.analysis.IgnoredLabels, Tolerance: o.tolerance}
}
