package output

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	timeWidth = 5
	nameWidth = 14 // rows are written live, so the longest name is not known
)

// A table has one row a line, and everything else behind "#".
type table struct {
	out     *bufio.Writer
	options Options
	columns []column
	subject *analysis.Subject // that the last heading named
}

func newTable(out *bufio.Writer, options Options) *table {
	columns := options.columnsNamed("secs", "ok", "failed", "skipped", "tps", "ops_per_sec", "min", "mean", "percentiles", "max")
	if options.By.Step {
		columns = append(columns, options.columnsNamed("hits", "misses")...)
	}
	return &table{out: out, options: options, columns: columns}
}

func (t *table) comment(format string, args ...any) {
	_, _ = t.out.WriteString("# " + analysis.OneLine(fmt.Sprintf(format, args...)) + "\n")
}

// prose writes a comment that is meant for people alone, and so can be wrapped.
func (t *table) prose(format string, args ...any) {
	_, _ = t.out.WriteString(wrap(analysis.OneLine(fmt.Sprintf(format, args...))))
}

func (t *table) Window(window *analysis.Window) error {
	t.heading(window.Subject)
	for _, row := range window.Rows {
		t.line(" ", number(seconds(row.StartMicros-row.Subject.StartMicros)), row.Key, row.Figures)
	}
	if idle := window.Rows[0].Duration - window.Active; idle > 0 {
		t.comment("the load began %.3f s into that window, so its rates are low", idle.Seconds())
	}
	t.events(window.Subject, window.Events)
	return nil
}

func (t *table) Report(report *analysis.Report) error {
	for _, total := range report.Totals {
		t.total(total)
	}
	for _, c := range report.Repeats {
		for _, part := range c.Parts() {
			summary := c.Summarize(part)
			t.comment("repeats %d %s", summary.Runs, c.Describe(part))
			for _, statistic := range statistics(summary) {
				t.line("#", statistic.name, part, statistic.figures)
			}
			t.storage("median storage", summary.Median)
			for _, file := range byFile(c, part) {
				t.comment("of which %d in %s", file.Runs, result.Quote(file.name))
				t.line("#", "file", part, file.Row())
			}
		}
		t.leftOut(c)
	}
	t.end(report)
	return nil
}

func (t *table) leftOut(c *result.Configuration) {
	for _, run := range c.LeftOut() {
		t.comment("%s", describeLeftOut(run))
	}
}

func (t *table) end(report *analysis.Report) {
	for _, warning := range report.Warnings {
		t.prose("warning: %s", warning)
	}
	for _, problem := range report.Incomplete {
		t.prose("incomplete: %s", problem)
	}
	t.comment("end")
}

func (t *table) total(total *analysis.Total) {
	s := total.Subject
	t.heading(s)
	t.events(s, total.Unshown)
	lead := " "
	if t.options.Windows {
		lead = "#" // or a program that adds up a column would count everything twice
	}
	for _, row := range total.Rows {
		t.line(lead, "total", row.Key, row.Figures)
	}
	if t.options.By.Client {
		t.failuresOfAllClients(total.Rows)
	}
	for _, row := range total.Rows {
		t.details(row)
	}
	if len(total.Settings) > 0 {
		t.comment("settings %s", result.Describe(total.Settings, input.Key{}))
	}
	for _, code := range slices.Sorted(maps.Keys(s.Details.Errors)) {
		t.prose("%s", describeErrors(code, s.Details.Errors[code]))
	}
	if !s.Complete() {
		t.comment("outcome: %s", s.Outcome)
	}
	for _, outage := range total.Outages {
		t.comment("%s", s.DescribeOutage(outage))
	}
	for _, note := range total.Notes {
		t.prose("note: %s", note)
	}
	for i := 0; t.options.Histogram && i < len(total.Rows); i++ {
		t.histogram(total.Rows[i])
	}
	t.slowest(total)
}

func describeErrors(code string, errors stream.Errors) string {
	return fmt.Sprintf("error %s: %d, such as %q", result.Quote(code), errors.Count, errors.Example)
}

// details writes the figures that have no column, unless they are all 0.
func (t *table) details(row analysis.Row) {
	var words []string
	if !t.options.By.Client {
		words = t.failures(row.Summary, row.Subject)
	}
	for _, c := range t.options.columnsNamed("retries", "lag_mean", "lag_max") {
		if value, known := c.of(row.Figures); known && value > 0 {
			words = append(words, c.title()+"="+c.format(value))
		}
	}
	if len(words) > 0 {
		t.comment("also: %s", strings.TrimSpace(result.Describe(nil, row.Key)+" "+strings.Join(words, " ")))
	}
	t.storage("storage", row.Figures)
}

func (t *table) storage(lead string, figures result.Figures) {
	var words []string
	for _, c := range storageColumns() {
		if value, known := c.of(figures); known {
			words = append(words, c.title()+"="+c.format(value))
		}
	}
	if len(words) > 0 {
		t.prose("%s: %s", lead, strings.Join(words, " "))
	}
}

func (t *table) slowest(total *analysis.Total) {
	if len(total.Slowest) == 0 {
		return
	}
	const layout = "%12s %10s %12s  %-27s %6s  %-13s %s"
	t.comment(layout, "slowest_ms", "lag_ms", "time", "ended", "client", "status", "name")
	for _, tx := range total.Slowest {
		lag := "-"
		if total.Subject.Records(stream.FieldLag) {
			lag = milliseconds(float64(tx.Lag) / 1e6)
		}
		t.comment(layout, milliseconds(float64(tx.Latency)/1e6), lag,
			number(seconds(tx.EndMicros-total.Subject.StartMicros)), analysis.Timestamp(tx.EndMicros), strconv.Itoa(tx.Client), tx.Status, result.Quote(tx.Name))
	}
}

func (t *table) events(s *analysis.Subject, events []*stream.Event) {
	for _, e := range events {
		t.comment("event %s %s %s %q", number(seconds(e.TimeMicros-s.StartMicros)), result.Quote(e.Kind), number(seconds(e.DurationMicros)), e.Message)
	}
}

// heading introduces the rows of a subject, unless the last rows were its own.
func (t *table) heading(s *analysis.Subject) {
	if t.subject == s {
		return
	}
	t.subject = s
	t.comment("run %s phase=%s start=%s tool=%s", result.Quote(s.ID), result.Quote(string(s.Phase)), analysis.Timestamp(s.StartMicros), result.Quote(s.Tool))
	if s.Note != "" {
		t.comment("noted %q", s.Note)
	}
	if len(s.Labels) > 0 {
		t.comment("labels %s", result.Describe(s.Labels, input.Key{}))
	}
	t.cells("#", "time", input.Key{Name: "name", Step: "step", Client: "client", Status: "status"}, column.tableTitle)
}

func (t *table) line(lead, first string, key input.Key, values result.Figures) {
	t.cells(lead, first, key, func(c column) string { return c.cell(values) })
}

func (c column) cell(figures result.Figures) string {
	if value, known := c.of(figures); known {
		return c.format(value)
	}
	return "-"
}

func (t *table) cells(lead, first string, key input.Key, cell func(column) string) {
	cells, widths := []string{first}, []int{timeWidth}
	for _, c := range t.columns {
		cells, widths = append(cells, cell(c)), append(widths, c.width())
	}
	line := []byte(lead + " " + align(cells, widths))
	by := t.options.By
	inUse := map[string]bool{"name": by.Name, "step": by.Step, "client": by.Client, "status": by.Status}
	for part, value := range key.All() {
		text := "-"
		if value != "" {
			text = result.Quote(value)
		}
		if inUse[part] {
			line = fmt.Appendf(line, "  %-*s", nameWidth, text)
		}
	}
	_, _ = t.out.WriteString(strings.TrimRight(string(line), " ") + "\n")
}

func (c column) tableTitle() string {
	if c == "ops_per_sec" {
		return "ops/s"
	}
	return c.title()
}

// width is that of the column's usual values. With the default columns, they add up to lineWidth.
func (c column) width() int {
	switch {
	case c.isRate() || c == "hits" || c == "misses":
		return 7
	case c == "mean" || c == "ok":
		return 6
	case c.isDuration():
		return max(len(c.title()), 6)
	case c == "secs":
		return 5
	}
	return len(c) - 1
}

func (c column) format(value float64) string {
	switch {
	case c.isDuration():
		return milliseconds(value)
	case c.isRate() && 0 < value && value < 10:
		return strconv.FormatFloat(value, 'f', decimals(value), 64)
	case c.isRate() && value >= 1e5:
		return strconv.FormatFloat(value, 'f', 0, 64)
	case c.isRate():
		return strconv.FormatFloat(value, 'f', 1, 64)
	case slices.Contains(storageColumns(), c) && value < 1000 && !strings.HasSuffix(string(c), "_bytes"):
		return strconv.FormatFloat(value, 'f', 2, 64)
	case slices.Contains(storageColumns(), c):
		return strconv.FormatFloat(value, 'f', 0, 64)
	case c == "secs" && value >= 0.001:
		return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(value, 'f', 3, 64), "0"), ".")
	}
	return number(value)
}

func milliseconds(value float64) string { return strconv.FormatFloat(value, 'f', decimals(value), 64) }

// decimals keeps three significant digits of a small value, and a large one
// within six characters.
func decimals(value float64) int {
	n := 3
	for limit := 0.1; 0 < value && value < limit && n < 6; limit /= 10 {
		n++
	}
	for limit := 1e2; value >= limit && n > 0; limit *= 10 {
		n--
	}
	return n
}
