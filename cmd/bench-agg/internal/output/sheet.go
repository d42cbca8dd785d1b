package output

import (
	"bufio"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A sheetWriter writes CSV or TSV: a header, then rows.
type sheetWriter struct {
	out     *bufio.Writer
	options Options
	format  Format
	// The usual figures stand before the outcome, and those that few runs have
	// behind it, so that a new one moves no column.
	usual, rare []figure.Figure
	sheet       *table.Sheet // of windows and totals, from the first of them on
}

func newSheetWriter(out *bufio.Writer, options Options, format Format) *sheetWriter {
	return &sheetWriter{
		out:     out,
		options: options,
		format:  format,
		usual: slices.Concat(
			figure.Named(figure.Secs, figure.OK, figure.Failed, figure.Skipped, figure.Retries, figure.TPS, figure.OpsPerSec),
			options.latencies(figure.Min, figure.Mean, figure.Stddev),
			figure.Named(figure.LagMean, figure.LagMax, figure.Hits, figure.Misses)),
		rare: append(figure.Named(figure.Offered), figure.OfWholeRuns()...),
	}
}

// open writes the header.
func (s *sheetWriter) open(columns []table.Column) *table.Sheet {
	if s.format == TSV {
		return table.NewTSV(s.out, columns)
	}
	return table.NewCSV(s.out, columns)
}

func (s *sheetWriter) identityColumns() []table.Column {
	return table.Texts(slices.Concat([]string{"phase", "labels"}, s.options.ByLabels, []string{"name", "step", "client", "status"})...)
}

// identity returns the cells that say what a line is about.
func (s *sheetWriter) identity(phase string, labels map[string]string, key input.Key) []string {
	cells := []string{phase, result.Describe(labels, input.Key{})}
	for _, name := range s.options.ByLabels {
		cells = append(cells, labels[name])
	}
	for _, value := range key.All() {
		cells = append(cells, value)
	}
	return cells
}

// start writes the header of windows and totals, unless that has been done.
func (s *sheetWriter) start() {
	if s.sheet != nil {
		return
	}
	s.sheet = s.open(slices.Concat(table.Texts("type", "run"), s.identityColumns(), table.Numbers("start_us", "time"),
		table.Numbers(columnsOf(s.usual)...), table.Texts("outcome"), table.Numbers(columnsOf(s.rare)...), table.Numbers(s.options.Metrics.Titles()...)))
}

// add writes a row of figures behind its first cells.
func (s *sheetWriter) add(cells []string, values result.Figures, outcome stream.Outcome, metrics map[string]float64) {
	addFigures := func(entries []figure.Figure) {
		for _, entry := range entries {
			value, known := values[entry.Name]
			cells = append(cells, numberOrEmpty(value, known))
		}
	}
	addFigures(s.usual)
	cells = append(cells, string(outcome))
	addFigures(s.rare)
	for _, title := range s.options.Metrics.Titles() {
		value, known := metrics[title]
		cells = append(cells, numberOrEmpty(value, known))
	}
	s.sheet.Add(cells...)
}

func numberOrEmpty(value float64, known bool) string {
	if !known {
		return ""
	}
	return figure.Plain(value)
}

func (s *sheetWriter) addRows(kind string, rows []collect.Row, outcome stream.Outcome, metrics map[string]float64) {
	for _, row := range rows {
		subject := row.Subject
		times := []string{strconv.FormatInt(row.StartMicros, 10), figure.Plain(seconds(row.StartMicros - subject.StartMicros))}
		s.add(slices.Concat([]string{kind, subject.ID}, s.identity(string(subject.Phase), subject.Labels, row.Key), times), row.Figures, outcome, metrics)
	}
}

func (s *sheetWriter) Window(window *collect.Window) error {
	s.start()
	s.addRows("window", window.Rows, "", s.options.Metrics.Take(window))
	return s.sheet.Err()
}

func (s *sheetWriter) Totals(results *Results) error {
	if s.sheet == nil { // Behind windows, the header was written before the metrics were known.
		s.rare = append(s.rare, result.MetricsOf(results.Report.Runs())...)
	}
	s.start()
	for _, total := range results.Report.Totals {
		s.addRows("total", total.Rows, total.Subject.Outcome, nil)
	}
	for _, c := range results.Report.Repeats {
		for _, part := range c.Parts() {
			identity := s.identity(string(c.Phase), labelsAndSettings(c), part)
			for _, statistic := range statistics(c.Summarize(part)) {
				s.add(slices.Concat([]string{statistic.name, ""}, identity, []string{"", ""}), statistic.figures, "", nil)
			}
		}
	}
	return s.sheet.Err()
}
