package output

import (
	"bufio"
	"encoding/csv"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A sheet is CSV or TSV: a header, then rows.
type sheet struct {
	options Options
	columns []column
	write   func(cells []string)
	started bool
}

func newSheet(out *bufio.Writer, options Options, format Format) *sheet {
	s := &sheet{options: options, columns: options.columnsNamed("secs", "ok", "failed", "skipped", "retries", "tps", "ops_per_sec",
		"min", "mean", "stddev", "percentiles", "max", "lag_mean", "lag_max", "hits", "misses")}
	if format == CSV {
		writer := csv.NewWriter(out)
		s.write = func(cells []string) { _ = writer.WriteAll([][]string{cells}) }
		return s
	}
	escaper := strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`, `\`, `\\`)
	s.write = func(cells []string) {
		for i, cell := range cells {
			cells[i] = escaper.Replace(cell)
		}
		_, _ = out.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return s
}

// inert keeps a spreadsheet from taking text for a formula. A leading quote
// counts too, because it is dropped when a TSV file is opened.
func inert(text string) string {
	if trimmed := strings.TrimLeft(text, " \t\r\n"); trimmed != "" && strings.ContainsRune(`=+-@"`, rune(trimmed[0])) {
		return "'" + text
	}
	return text
}

// identity returns the cells that say what a line is about.
func (s *sheet) identity(phase string, labels map[string]string, key input.Key) []string {
	cells := []string{inert(phase), inert(result.Describe(labels, input.Key{}))}
	for _, name := range s.options.ByLabels {
		cells = append(cells, inert(labels[name]))
	}
	for _, value := range key.All() {
		cells = append(cells, inert(value))
	}
	return cells
}

func labelsAndSettings(c *result.Configuration) map[string]string {
	all := maps.Clone(c.Settings)
	maps.Copy(all, c.Labels)
	return all
}

func (s *sheet) identityTitles() []string {
	titles := []string{"phase", "labels"}
	for _, name := range s.options.ByLabels {
		titles = append(titles, inert(name))
	}
	return append(titles, "name", "step", "client", "status")
}

// laterColumns are the figures that few runs have.
func laterColumns() []column { return append([]column{result.Offered}, storageColumns()...) }

func (s *sheet) header() {
	if s.started {
		return
	}
	s.started = true
	titles := slices.Concat([]string{"type", "run"}, s.identityTitles(), []string{"start_us", "time"})
	for _, c := range s.columns {
		titles = append(titles, c.title())
	}
	titles = append(titles, "outcome")
	for _, c := range laterColumns() {
		titles = append(titles, c.title())
	}
	s.write(titles)
}

func (s *sheet) line(cells []string, values result.Figures, outcome stream.Outcome) {
	for _, c := range s.columns {
		cells = append(cells, numberOrEmpty(c.of(values)))
	}
	cells = append(cells, inert(string(outcome)))
	for _, c := range laterColumns() {
		cells = append(cells, numberOrEmpty(c.of(values)))
	}
	s.write(cells)
}

func numberOrEmpty(value float64, known bool) string {
	if !known {
		return ""
	}
	return number(value)
}

func (s *sheet) rows(kind string, rows []analysis.Row) {
	for _, row := range rows {
		subject, outcome := row.Subject, row.Subject.Outcome
		if kind == "window" {
			outcome = ""
		}
		s.line(slices.Concat([]string{kind, inert(subject.ID)}, s.identity(string(subject.Phase), subject.Labels, row.Key),
			[]string{strconv.FormatInt(row.StartMicros, 10), number(seconds(row.StartMicros - subject.StartMicros))}), row.Figures, outcome)
	}
}

func (s *sheet) Window(window *analysis.Window) error {
	s.header()
	s.rows("window", window.Rows)
	return nil
}

func (s *sheet) Report(report *analysis.Report) error {
	s.header()
	for _, total := range report.Totals {
		s.rows("total", total.Rows)
	}
	for _, c := range report.Repeats {
		for _, part := range c.Parts() {
			identity := s.identity(string(c.Phase), labelsAndSettings(c), part)
			for _, statistic := range statistics(c.Summarize(part)) {
				s.line(slices.Concat([]string{statistic.name, ""}, identity, []string{"", ""}), statistic.figures, "")
			}
		}
	}
	return nil
}
