package output

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	// widestComment makes a line of 100 characters with its "# ", like the default columns.
	widestComment = 98
	timeWidth     = 5
	metricWidth   = 10
	nameWidth     = 14 // Rows are written live, so the longest name is not known.
)

// A textWriter writes the format "table": one row a line, and everything else behind "#".
type textWriter struct {
	out          *bufio.Writer
	options      Options
	figures      []figure.Figure
	parts        []string // of a row's key, which follow its figures
	columns      []table.Column
	widestCells  map[string]int // by figure, of those that outgrew their column
	commentWidth int
	subject      *collect.Subject // that the last heading named
}

func newTextWriter(out *bufio.Writer, options Options) *textWriter {
	t := &textWriter{out: out, options: options, widestCells: map[string]int{}, commentWidth: widestComment}
	by := options.By
	isSplitBy := map[string]bool{"name": by.Name, "step": by.Step, "client": by.Client, "status": by.Status}
	for part := range (input.Key{}).All() {
		if isSplitBy[part] {
			t.parts = append(t.parts, part)
		}
	}
	t.layOut()
	return t
}

// The marks that begin a line.
const (
	commentMark = "#"
	rowMark     = " "
)

func (t *textWriter) line(mark, text string) { _, _ = t.out.WriteString(mark + " " + text + "\n") }

func (t *textWriter) comment(format string, args ...any) {
	t.line(commentMark, table.OneLine(fmt.Sprintf(format, args...)))
}

// prose writes a comment that is meant for people alone, and so can be wrapped.
func (t *textWriter) prose(format string, args ...any) {
	for _, text := range table.Wrap(table.OneLine(fmt.Sprintf(format, args...)), t.commentWidth) {
		t.line(commentMark, text)
	}
}

// commentTable writes a whole table behind "#".
func (t *textWriter) commentTable(rows *table.Table) {
	for _, text := range rows.Lines(t.commentWidth) {
		t.line(commentMark, text)
	}
}

func (t *textWriter) Window(window *collect.Window) error {
	if t.makeRoom(window.Rows) && t.subject == window.Subject {
		t.titles()
	}
	t.heading(window.Subject)
	metrics := t.options.Metrics.Take(window)
	for _, row := range window.Rows {
		t.rowWithMetrics(rowMark, figure.Plain(seconds(row.StartMicros-row.Subject.StartMicros)), row.Key, row.Figures, metrics)
	}
	if idle := window.Rows[0].Duration - window.Active; idle > 0 {
		t.comment("the load began %.3f s into that window, so its rates are low", idle.Seconds())
	}
	t.events(window.Subject, window.Events)
	return nil
}

func (t *textWriter) Totals(results *Results) error {
	var rows []collect.Row
	for _, total := range results.Report.Totals {
		rows = append(rows, total.Rows...)
	}
	if t.makeRoom(rows) && t.subject == rows[0].Subject {
		t.titles()
	}
	for _, total := range results.Report.Totals {
		t.total(total)
	}
	for _, c := range results.Report.Repeats {
		t.repeats(c)
	}
	t.invalidComparisons(results.Answer.Comparisons)
	// bench-plot reads each run's warnings from the table, so none is left out.
	// Those that repeat for many runs go first, or they would bury the answer.
	warnings := results.Answer.EachWarning
	if len(warnings) > len(results.Answer.Warnings) {
		t.warnings(warnings)
		warnings = nil
	}
	t.end(results, warnings)
	return nil
}

// invalidComparisons names a run of each side whose comparison is invalid. The rows
// lack the work, so bench-plot would otherwise judge their speed.
func (t *textWriter) invalidComparisons(comparisons []*answer.Comparison) {
	named := map[string]bool{}
	for _, c := range comparisons {
		if runs := c.New.Counted(); c.Verdict == result.Invalid && len(runs) > 0 && !named[runs[0].ID] {
			named[runs[0].ID] = true
			t.prose("invalid %s: %s", result.Quote(runs[0].ID), c.Reason)
		}
	}
}

func (t *textWriter) repeats(c *result.Configuration) {
	for _, part := range c.Parts() {
		summary := c.Summarize(part)
		t.comment("repeats %d %s", summary.Runs, c.Describe(part))
		for _, statistic := range statistics(summary) {
			t.row(commentMark, statistic.name, part, statistic.figures)
		}
		t.wholeRunFigures("median ", summary.Median)
		for _, file := range byFile(c, part) {
			t.comment("of which %d in %s", file.Runs, result.Quote(file.name))
			t.row(commentMark, "file", part, file.Row())
		}
	}
	for _, run := range c.LeftOut() {
		t.comment("%s", answer.DescribeLeftOut(run))
	}
}

func (t *textWriter) warnings(warnings []warning.Warning) {
	for _, w := range warnings {
		t.prose("warning: %s", w)
	}
}

// end writes the answer last, where a terminal leaves it in view.
func (t *textWriter) end(results *Results, warnings []warning.Warning) {
	for _, finding := range results.Answer.Findings {
		t.prose("answer: %s", finding)
	}
	t.warnings(warnings)
	for _, problem := range results.Report.Incomplete {
		t.prose("incomplete: %s", problem)
	}
	t.comment("end")
}

func (t *textWriter) total(total *collect.Total) {
	s := total.Subject
	t.heading(s)
	t.events(s, total.Unshown)
	mark := rowMark
	if t.options.Windows {
		mark = commentMark // Or a program that adds up a column would count everything twice.
	}
	for _, row := range total.Rows {
		t.row(mark, "total", row.Key, row.Figures)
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
	t.design(s)
	for _, code := range slices.Sorted(maps.Keys(s.Details.Errors)) {
		t.prose("%s", describeErrors(code, s.Details.Errors[code]))
	}
	if !s.Complete() {
		t.comment("outcome: %s", s.Outcome)
	}
	for _, outage := range s.Outages {
		t.comment("%s", s.DescribeOutage(outage))
	}
	for _, note := range s.Notes {
		t.prose("note: %s", note)
	}
	if t.options.Histogram {
		for _, row := range total.Rows {
			t.histogram(row)
		}
	}
	t.slowest(total)
}

// design writes what limits the verdicts on a run, so that a report made from
// the table is no surer than one made from the stream.
func (t *textWriter) design(s *collect.Subject) {
	facts := map[string]string{}
	if design := s.Design; design != nil {
		facts["repeat"] = design.Repeat
		facts["compare"] = design.Compare
		facts["base"] = design.Base
		if design.Tolerance != 0 {
			facts["tolerance_percent"] = strconv.FormatFloat(design.Tolerance, 'f', -1, 64)
		}
		if design.DifferentWork {
			facts["different_work"] = "true"
		}
	}
	if s.Details.PutOffWork {
		facts["put_off_work"] = "true"
	}
	maps.DeleteFunc(facts, func(_, value string) bool { return value == "" })
	if len(facts) > 0 {
		t.comment("design %s", result.Describe(facts, input.Key{}))
	}
}

func describeErrors(code string, errors stream.Errors) string {
	return fmt.Sprintf("error %s: %d, such as %q", result.Quote(code), errors.Count, errors.Example)
}

// details writes the figures that have no column, unless they are all 0.
func (t *textWriter) details(row collect.Row) {
	var words []string
	if !t.options.By.Client {
		words = t.failures(row.Summary, row.Subject)
	}
	for _, entry := range figure.Named(figure.Retries, figure.LagMean, figure.LagMax) {
		if value := row.Figures[entry.Name]; value > 0 {
			words = append(words, entry.Column()+"="+entry.Unit.Cell(value))
		}
	}
	if len(words) > 0 {
		t.comment("also: %s", strings.TrimSpace(result.Describe(nil, row.Key)+" "+strings.Join(words, " ")))
	}
	t.wholeRunFigures("", row.Figures)
}

// wholeRunFigures writes a line for each source of such figures, as in "storage: write_amp=6.50".
func (t *textWriter) wholeRunFigures(prefix string, values result.Figures) {
	for _, entries := range result.Partition(append(figure.OfWholeRuns(), figure.MetricsIn(values)...), func(entry figure.Figure) string { return string(entry.Source) }) {
		var words []string
		for _, entry := range entries {
			if value, known := values[entry.Name]; known {
				words = append(words, entry.Column()+"="+entry.Unit.Cell(value))
			}
		}
		if len(words) > 0 {
			t.prose("%s%s: %s", prefix, entries[0].Source, strings.Join(words, " "))
		}
	}
}

func (t *textWriter) slowest(total *collect.Total) {
	if len(total.Slowest) == 0 {
		return
	}
	rows := table.New(table.Numbers("slowest_ms", "lag_ms", "time"), table.Texts("ended"), table.Numbers("client"), table.Texts("status", "name"))
	for _, tx := range total.Slowest {
		var lag string
		if total.Subject.Records(stream.FieldLag) {
			lag = figure.Milliseconds.Cell(float64(tx.Lag) / 1e6)
		}
		rows.Add(figure.Milliseconds.Cell(float64(tx.Latency)/1e6), lag, figure.Plain(seconds(tx.EndMicros-total.Subject.StartMicros)),
			collect.Timestamp(tx.EndMicros), strconv.Itoa(tx.Client), tx.Status.String(), result.Quote(tx.Name))
	}
	for _, text := range rows.Lines(0) {
		t.line(commentMark, text)
	}
}

func (t *textWriter) events(s *collect.Subject, events []*stream.Event) {
	for _, e := range events {
		message := e.Message
		if e.Capacity != nil {
			message = e.Capacity.String() // The stream has only its fields.
		}
		t.comment("event %s %s %s %q", figure.Plain(seconds(e.TimeMicros-s.StartMicros)), result.Quote(e.Kind), figure.Plain(seconds(e.DurationMicros)), message)
	}
}

// heading introduces the rows of a subject, unless the last rows were its own.
func (t *textWriter) heading(s *collect.Subject) {
	if t.subject == s {
		return
	}
	t.subject = s
	t.comment("run %s phase=%s start=%s tool=%s", result.Quote(s.ID), result.Quote(string(s.Phase)), collect.Timestamp(s.StartMicros), result.Quote(s.Tool))
	if s.Note != "" {
		t.comment("noted %q", s.Note)
	}
	if len(s.Labels) > 0 {
		t.comment("labels %s", result.Describe(s.Labels, input.Key{}))
	}
	t.titles()
}

func (t *textWriter) titles() {
	t.line(commentMark, table.LiveLine(t.columns, table.Titles(t.columns)))
}

// row writes figures behind a time, or behind a word that says what they are.
func (t *textWriter) row(mark, first string, key input.Key, values result.Figures) {
	t.rowWithMetrics(mark, first, key, values, nil)
}

func (t *textWriter) rowWithMetrics(mark, first string, key input.Key, values result.Figures, metrics map[string]float64) {
	cells := append([]string{first}, cellsOf(t.figures, values)...)
	for _, title := range t.options.Metrics.Titles() {
		cells = append(cells, metricCell(metrics, title))
	}
	for part, value := range key.All() {
		if !slices.Contains(t.parts, part) {
			continue
		}
		if value != "" {
			value = result.Quote(value)
		}
		cells = append(cells, value)
	}
	t.line(mark, table.LiveLine(t.columns, cells))
}

// metricCell writes a probe's reading, whose unit is not known. It is empty without one.
func metricCell(metrics map[string]float64, title string) string {
	value, known := metrics[title]
	switch {
	case !known:
		return ""
	case value >= 1000:
		return strconv.FormatFloat(value, 'f', 0, 64)
	default:
		return figure.Number.Cell(value)
	}
}
