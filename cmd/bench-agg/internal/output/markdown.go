package output

import (
	"bufio"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// markdown writes what a pull request needs: answers, totals and gates, but no windows.
type markdown struct {
	out     *bufio.Writer
	options Options
}

var (
	// An underscore within a word starts no emphasis, and names are full of them.
	markup   = regexp.MustCompile("[\\\\`*\\[\\]~#$]|\\b_+|_+\\b")
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "|", "&#124;", "://", "&#58;//")
)

// literal keeps text from being read as Markdown or HTML.
func literal(text string) string {
	return entities.Replace(markup.ReplaceAllStringFunc(analysis.OneLine(text), func(marks string) string {
		return `\` + strings.Join(strings.Split(marks, ""), `\`)
	}))
}

// paragraph writes texts into a format that holds the markup.
func (m *markdown) paragraph(format string, texts ...string) {
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = literal(text)
	}
	_, _ = fmt.Fprintf(m.out, format+"\n\n", args...)
}

func (m *markdown) list(items []string) {
	for _, item := range items {
		_, _ = m.out.WriteString("- " + literal(item) + "\n")
	}
	if len(items) > 0 {
		_ = m.out.WriteByte('\n')
	}
}

// table has a letter of alignment for each column, l or r; the last one repeats.
func (m *markdown) table(alignment string, titles []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	write := func(cells []string) {
		for _, cell := range cells {
			_, _ = m.out.WriteString("| " + literal(cell) + " ")
		}
		_, _ = m.out.WriteString("|\n")
	}
	write(titles)
	for i := range titles {
		_, _ = m.out.WriteString(map[byte]string{'l': "|---", 'r': "|--:"}[alignment[min(i, len(alignment)-1)]])
	}
	_, _ = m.out.WriteString("|\n")
	for _, row := range rows {
		write(row)
	}
	_ = m.out.WriteByte('\n')
}

func (*markdown) Window(*analysis.Window) error { return nil }

func (m *markdown) Report(report *analysis.Report) error {
	columns := m.options.columnsNamed("secs", "ok", "failed", "skipped", "tps", "mean", "percentiles", "max")
	titles := []string{"run", "labels"}
	for _, c := range columns {
		titles = append(titles, c.title())
	}
	var rows [][]string
	var notes []string
	add := func(run, labels string, figures result.Figures) {
		row := []string{run, labels}
		for _, c := range columns {
			row = append(row, c.cell(figures))
		}
		rows = append(rows, row)
	}
	for _, total := range report.Totals {
		s := total.Subject
		for _, row := range total.Rows {
			add(s.ID, result.Describe(s.Labels, row.Key), row.Figures)
		}
		remarks := slices.Clone(total.Notes)
		for _, outage := range total.Outages {
			remarks = append(remarks, s.DescribeOutage(outage))
		}
		for _, code := range slices.Sorted(maps.Keys(s.Details.Errors)) {
			remarks = append(remarks, describeErrors(code, s.Details.Errors[code]))
		}
		for _, remark := range remarks {
			notes = append(notes, "run "+s.ID+": "+remark)
		}
	}
	for _, c := range report.Repeats {
		for _, part := range c.Parts() {
			summary := c.Summarize(part)
			add(fmt.Sprintf("median of %d, greatest max", summary.Runs), result.Describe(labelsAndSettings(c), part), summary.Row())
			for _, file := range byFile(c, part) {
				add(fmt.Sprintf("of which %d in %s", file.Runs, file.name), result.Describe(labelsAndSettings(c), part), file.Row())
			}
		}
	}
	m.table("llr", titles, rows)
	m.list(notes)
	m.end(report)
	return nil
}

func (m *markdown) Comparison(compared *result.Comparisons, report *analysis.Report) {
	for _, c := range compared.List {
		m.paragraph("### Compare %s", c.String())
		m.paragraph("**%s**%s", string(c.Verdict), strings.TrimPrefix(c.Answer(), string(c.Verdict)))
		var rows [][]string
		for _, change := range shown(c) {
			cells := changeCells(change)
			rows = append(rows, append([]string{column(change.Figure).title()}, cells[:]...))
		}
		m.table("lr", []string{"figure", "old", "new", "change", "low", "high", "p"}, rows)
		m.list(append([]string{describeMethod(c)}, remarks(c)...))
		if heading, causes := c.Explanation(); len(causes) > 0 {
			rows = nil
			for _, cause := range causes {
				cause.Name = shorten(cause.Name, 300)
				rows = append(rows, causeCells(cause))
			}
			m.paragraph("#### %s", strings.ToUpper(heading[:1])+heading[1:])
			m.table("rrrl", causeTitles(), rows)
		}
	}
	m.paragraph("%s", intervalLegend)
	m.end(report)
}

func (m *markdown) Trends(histories []*result.History, report *analysis.Report) {
	for _, h := range histories {
		m.paragraph("### Trend %s", h.String())
		var rows [][]string
		for _, change := range h.Changes() {
			rows = append(rows, append(levelCells(change), describeDifferences(change.Differences)))
		}
		m.paragraph("**Changes of level: %s**, over %s", fmt.Sprint(len(rows)), describeHistory(h))
		m.table("llrrrl", append(levelTitles(), "differs"), rows)
		m.paragraph("%s", describeLevels(h))
	}
	m.end(report)
}

func (m *markdown) end(report *analysis.Report) {
	var rows [][]string
	for _, r := range rulings(report) {
		outcome := "passed"
		switch {
		case len(r.Failures) > 0:
			outcome = "FAILED"
		case len(r.Obstacles) > 0:
			outcome = "ERROR"
		case len(r.Inconclusive) > 0:
			outcome = "inconclusive"
		}
		rows = append(rows, []string{r.Gate, outcome, strings.Join(slices.Concat(r.Failures, r.Obstacles, r.Inconclusive), "; ")})
	}
	m.table("l", []string{"gate", "outcome", "findings"}, rows)
	var warnings []string
	for _, warning := range report.Warnings {
		warnings = append(warnings, "warning: "+warning.String())
	}
	m.list(warnings)
}
