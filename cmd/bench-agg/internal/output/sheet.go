package output

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/input"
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
	cells := []string{inert(phase), inert(analysis.Describe(labels, input.Key{}))}
	for _, name := range s.options.ByLabels {
		cells = append(cells, inert(labels[name]))
	}
	for _, part := range analysis.Parts(key) {
		cells = append(cells, inert(part.Value))
	}
	return cells
}

func (s *sheet) identityTitles() []string {
	titles := []string{"phase", "labels"}
	for _, name := range s.options.ByLabels {
		titles = append(titles, inert(name))
	}
	return append(titles, "name", "step", "client", "status")
}

func (s *sheet) header() {
	if s.started {
		return
	}
	s.started = true
	titles := slices.Concat([]string{"type", "run"}, s.identityTitles(), []string{"start_us", "time"})
	for _, c := range s.columns {
		titles = append(titles, c.title())
	}
	s.write(titles)
}

func (s *sheet) line(cells []string, values source) {
	for _, c := range s.columns {
		cells = append(cells, numberOrEmpty(values(c)))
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
		subject := row.Subject
		s.line(slices.Concat([]string{kind, inert(subject.ID)}, s.identity(string(subject.Phase), subject.Labels, row.Key),
			[]string{strconv.FormatInt(row.StartMicros, 10), number(seconds(row.StartMicros - subject.StartMicros))}), fromRow(row))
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
	for _, repeats := range report.Repeats {
		identity := s.identity(string(repeats.Rows[0].Subject.Phase), repeats.Labels, repeats.Rows[0].Key)
		for _, statistic := range statistics() {
			s.line(slices.Concat([]string{statistic.name, ""}, identity, []string{"", ""}), statistic.from(repeats))
		}
	}
	return nil
}
