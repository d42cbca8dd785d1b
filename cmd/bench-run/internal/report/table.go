package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Table sums up several runs, with one row for each configuration.
type Table struct {
	runs     []*result.Run
	steps    []input.Key // of any run, in the order of their scripts
	failures Failures
	// trials are the runs of a search, which judges each only after it has been added.
	trials map[*result.Run]*load.Result
}

// Add adds a run, and returns its figures.
func (t *Table) Add(r *load.Result, failures Failures) *result.Run {
	run := result.NewRun(r.Header, r.Outcome, &r.Total, r.Elapsed, percentiles()...)
	run.AddQueries(r.ByName())
	run.Total().AddMetrics(r.Details.Metrics)
	t.runs = append(t.runs, run)
	t.addSteps(run, r)
	if run.Labels[result.TrialLabel] != "" {
		if t.trials == nil {
			t.trials = map[*result.Run]*load.Result{}
		}
		t.trials[run] = r
	}
	if t.failures == nil {
		t.failures = Failures{}
	}
	t.failures.Add(failures)
	return run
}

// Failures returns those of all the runs.
func (t *Table) Failures() Failures { return t.failures }

// String returns the table. Latencies are in milliseconds.
func (t *Table) String() string { return t.Within(0) }

// Within is like String, but leaves out lesser columns to fit a width other than 0.
func (t *Table) Within(width int) string {
	if len(t.runs) == 0 {
		return ""
	}
	configurations := result.Group(t.runs)
	layout := layout{labels: shownLabels(configurations), withSpread: len(configurations) < len(t.runs)}
	layout.withGeomean = t.runs[0].QuerySet != nil
	layout.metrics = result.MetricsOf(t.runs)
	layout.trials = t.trials
	rows := table.New(table.Numbers(layout.titles()...), table.Texts(""))
	for _, c := range configurations {
		rows.Add(layout.cells(c)...)
		for _, run := range c.LeftOut() {
			rows.Add(layout.cells(&result.Configuration{Labels: c.Labels, Runs: []*result.Run{run}})...)
		}
	}
	narrow(rows, width)
	var b strings.Builder
	b.WriteString(rows.String())
	t.writeSteps(&b, configurations)
	if layout.withSpread {
		b.WriteString("each figure is the median of the complete runs, but max is the greatest\n")
	}
	return b.String()
}

// shownLabels returns those that vary, and behind them the clients and the rate in any case.
func shownLabels(configurations []*result.Configuration) []string {
	always := []string{"clients", result.RateLabel}
	if run := configurations[0].Runs[0]; run.Labels[result.SpeedLabel] != "" && run.Labels[result.RateLabel] == "" && run.IsReplay() {
		always = []string{"clients", result.SpeedLabel} // The speed is a replay's rate.
	}
	varying := slices.DeleteFunc(result.VaryingLabels(configurations), func(label string) bool { return slices.Contains(always, label) })
	return append(varying, always...)
}

// A layout says which columns a table has.
type layout struct {
	labels      []string
	withSpread  bool                         // some configuration has several runs
	withGeomean bool                         // the runs are of a query set
	trials      map[*result.Run]*load.Result // as in Table
	metrics     []figure.Figure
}

func countNames() []string { return []string{figure.OK, figure.Failed, figure.Skipped} }

func (l layout) titles() []string {
	titles := slices.Clone(l.labels)
	if l.withGeomean {
		titles = append(titles, figure.Geomean+"_ms")
	}
	titles = append(titles, figure.TPS)
	if l.withSpread {
		titles = append(titles, figure.TPS+"_min", figure.TPS+"_max", "runs")
	}
	titles = append(titles, countNames()...)
	for _, name := range latencyNames() {
		titles = append(titles, figure.Of(name).Column())
	}
	for _, metric := range l.metrics {
		titles = append(titles, metric.Column())
	}
	if l.trials != nil {
		titles = append(titles, "verdict")
	}
	return titles
}

// cells returns a configuration's row. That of an incomplete run ends in a remark.
func (l layout) cells(c *result.Configuration) []string {
	var cells []string
	for _, label := range l.labels {
		cells = append(cells, labelCell(c.Labels[label]))
	}
	if l.withGeomean {
		cells = append(cells, geomeanCell(c))
	}
	summary := c.Summarize(input.Key{})
	tps := func(of result.Figures) string { return fmt.Sprintf("%.1f", of[figure.TPS]) }
	cells = append(cells, tps(summary.Median))
	if l.withSpread {
		cells = append(cells, tps(summary.Min), tps(summary.Max), strconv.Itoa(summary.Runs))
	}
	for _, name := range countNames() {
		cells = append(cells, strconv.FormatFloat(summary.Median[name], 'f', -1, 64))
	}
	cells = append(cells, latencyCells(summary.Row())...)
	for _, metric := range l.metrics {
		var cell string
		if mean, isKnown := summary.Median[metric.Name]; isKnown {
			cell = metric.Unit.Cell(mean)
		}
		cells = append(cells, cell)
	}
	if l.trials != nil {
		cells = append(cells, l.verdictCell(c))
	}
	if run := c.Counted()[0]; !run.Complete() {
		cells = append(cells, fmt.Sprintf("(%s)", run.Outcome))
	}
	return cells
}

// verdictCell returns what the search made of a configuration's trials, in their order.
func (l layout) verdictCell(c *result.Configuration) string {
	var verdicts []string
	for _, run := range c.Counted() {
		if trial := l.trials[run]; trial != nil && trial.Verdict != "" {
			verdicts = append(verdicts, string(trial.Verdict))
		}
	}
	return strings.Join(verdicts, ",")
}

func labelCell(value string) string {
	if value == "" {
		return ""
	}
	return result.Quote(value)
}
