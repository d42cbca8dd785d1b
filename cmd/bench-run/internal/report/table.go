package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Table sums up several runs, with one row for each configuration.
type Table struct {
	runs     []*result.Run
	steps    []input.Key // of any run, in the order of their scripts
	failures Failures
}

// Add adds a run, and returns its figures.
func (t *Table) Add(r *load.Result, failures Failures) *result.Run {
	run := result.NewRun(r.Header, r.Outcome, &r.Total, r.Elapsed, percentiles()...)
	t.runs = append(t.runs, run)
	t.addSteps(run, r)
	if t.failures == nil {
		t.failures = Failures{}
	}
	t.failures.Add(failures)
	return run
}

// Failures returns those of all the runs.
func (t *Table) Failures() Failures { return t.failures }

// String returns the table. Latencies are in milliseconds.
func (t *Table) String() string {
	if len(t.runs) == 0 {
		return ""
	}
	configurations := result.Group(t.runs)
	labels := slices.DeleteFunc(result.VaryingLabels(configurations), func(label string) bool { return label == "clients" || label == result.RateLabel })
	labels = append(labels, "clients", result.RateLabel)
	repeated := len(configurations) < len(t.runs)

	var b strings.Builder
	aligned := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	write := func(labels []string, tps string, spread, figures []string, remark string) {
		if !repeated {
			spread = nil
		}
		fmt.Fprintln(aligned, strings.Join(slices.Concat(labels, []string{tps}, spread, figures, []string{remark}), "\t"))
	}
	headings := []string{"ok", "failed", "skipped"}
	for _, name := range latencyNames() {
		headings = append(headings, name+"_ms")
	}
	write(labels, "tps", []string{"tps_min", "tps_max", "runs"}, headings, "")
	row := func(c *result.Configuration) {
		var values, counts []string
		for _, label := range labels {
			values = append(values, labelCell(c.Labels[label]))
		}
		s, remark := c.Summarize(input.Key{}), ""
		for _, name := range headings[:3] {
			counts = append(counts, strconv.FormatFloat(s.Median[name], 'f', -1, 64))
		}
		if run := c.Counted()[0]; !run.Complete() {
			remark = fmt.Sprintf("  (%s)", run.Outcome)
		}
		write(values, fmt.Sprintf("%.1f", s.Median["tps"]), []string{fmt.Sprintf("%.1f", s.Min["tps"]), fmt.Sprintf("%.1f", s.Max["tps"]), fmt.Sprint(s.Runs)},
			append(counts, latencyCells(s.Row())...), remark)
	}
	for _, c := range configurations {
		row(c)
		for _, run := range c.LeftOut() {
			row(&result.Configuration{Labels: c.Labels, Runs: []*result.Run{run}})
		}
	}
	_ = aligned.Flush() // into memory
	t.writeSteps(&b, configurations)
	if repeated {
		b.WriteString("each figure is the median of the complete runs, but max is the greatest\n")
	}
	return b.String()
}

func labelCell(value string) string {
	if value == "" {
		return "-"
	}
	return result.Quote(value)
}
