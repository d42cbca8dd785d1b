package output

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A markdownWriter writes what a pull request needs: the answer, totals and
// gates, but no windows.
type markdownWriter struct {
	out     *bufio.Writer
	options Options
}

// paragraph writes texts into a format that holds the markup.
func (m *markdownWriter) paragraph(format string, texts ...string) {
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = table.MarkdownText(text)
	}
	_, _ = fmt.Fprintf(m.out, format+"\n\n", args...)
}

func (m *markdownWriter) list(items []string) {
	for _, item := range items {
		_, _ = m.out.WriteString("- " + table.MarkdownText(item) + "\n")
	}
	if len(items) > 0 {
		_ = m.out.WriteByte('\n')
	}
}

func (m *markdownWriter) table(rows *table.Table) { _, _ = m.out.WriteString(rows.Markdown()) }

func (m *markdownWriter) evidence(evidence answer.Table) {
	m.paragraph("#### %s, %s", evidence.Title, evidence.Measure)
	m.table(evidence.Narrow)
}

// findings opens with the headline, and lists the rest of the answer.
func (m *markdownWriter) findings(a *answer.Answer) {
	if len(a.Findings) == 0 {
		return
	}
	m.paragraph("**%s**", strings.TrimSpace(a.Headline()))
	if detail := a.Findings[0].Detail; detail != "" {
		m.paragraph("%s", detail)
	}
	var others []string
	for _, finding := range a.Findings[1:] {
		others = append(others, finding.String())
	}
	m.list(others)
}

func (*markdownWriter) Window(*collect.Window) error { return nil }

func (m *markdownWriter) Totals(results *Results) error {
	m.findings(results.Answer)
	m.table(m.totalsTable(results.Report))
	var remarks []string
	for _, total := range results.Report.Totals {
		for _, remark := range remarksOn(total.Subject) {
			remarks = append(remarks, total.Subject.Title()+": "+remark)
		}
	}
	m.list(remarks)
	m.end(results)
	return nil
}

func (m *markdownWriter) totalsTable(report *collect.Report) *table.Table {
	usual := append(figure.Named(figure.Secs, figure.OK, figure.Failed, figure.Skipped, figure.TPS), m.options.latencies(figure.Mean)...)
	rows := table.New(table.Texts("run", "labels"), table.Numbers(columnsOf(usual)...))
	rare := append(figure.OfWholeRuns(), result.MetricsOf(report.Runs())...)
	for _, entry := range rare {
		rows.Columns = append(rows.Columns, table.Column{Title: entry.Column(), Optional: true})
	}
	entries := slices.Concat(usual, rare)
	add := func(run, labels string, values result.Figures) {
		rows.Add(append([]string{run, labels}, cellsOf(entries, values)...)...)
	}
	for _, total := range report.Totals {
		for _, row := range total.Rows {
			add(total.Subject.ID, result.Describe(total.Subject.Labels, row.Key), row.Figures)
		}
	}
	for _, c := range report.Repeats {
		for _, part := range c.Parts() {
			labels := result.Describe(labelsAndSettings(c), part)
			summary := c.Summarize(part)
			add(fmt.Sprintf("median of %d, greatest max", summary.Runs), labels, summary.Row())
			for _, file := range byFile(c, part) {
				add(fmt.Sprintf("of which %d in %s", file.Runs, file.name), labels, file.Row())
			}
		}
	}
	return rows
}

// remarksOn returns a run's notes, outages and errors.
func remarksOn(s *collect.Subject) []string {
	remarks := slices.Clone(s.Notes)
	for _, outage := range s.Outages {
		remarks = append(remarks, s.DescribeOutage(outage))
	}
	for _, code := range slices.Sorted(maps.Keys(s.Details.Errors)) {
		remarks = append(remarks, describeErrors(code, s.Details.Errors[code]))
	}
	return remarks
}

// end writes the gates and the warnings.
func (m *markdownWriter) end(results *Results) {
	gates := table.New(table.Texts("gate", "outcome", "findings"))
	for _, r := range results.rulings() {
		outcome := "passed"
		switch {
		case len(r.Failures) > 0:
			outcome = "FAILED"
		case len(r.Obstacles) > 0:
			outcome = "ERROR"
		case len(r.Inconclusive) > 0:
			outcome = "inconclusive"
		}
		gates.Add(r.Gate, outcome, strings.Join(slices.Concat(r.Failures, r.Obstacles, r.Inconclusive), "; "))
	}
	m.table(gates)
	var warnings []string
	for _, w := range results.Answer.Warnings {
		warnings = append(warnings, "warning: "+w.String())
	}
	m.list(warnings)
}
