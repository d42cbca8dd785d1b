// Package output lays out windows, totals and the answer in each format. What
// to say is package answer's to decide.
//
// Writers may leave write errors to the bufio.Writer, whose Flush reports them.
package output

import (
	"bufio"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/readings"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A Format is a way to write results.
type Format string

// The formats. Stream is the work of package fold.
const (
	Table      Format = "table"
	JSON       Format = "json"
	CSV        Format = "csv"
	TSV        Format = "tsv"
	Stream     Format = "stream"
	HLog       Format = "hlog"
	Prometheus Format = "prometheus"
	Markdown   Format = "markdown"
	JUnit      Format = "junit"
)

// Options say what the output holds.
type Options struct {
	Windows     bool // there are windows before the totals
	By          input.Split
	ByLabels    []string
	Percentiles []stats.Figure
	// OwnPercentiles means that the user has chosen them.
	OwnPercentiles bool
	// TerminalWidth is 0 unless the output goes to a terminal.
	TerminalWidth int
	Histogram     bool
	Metrics       *readings.Columns // the probe readings that windows have
}

// Results are all that is known once the input has ended.
type Results struct {
	Report *collect.Report
	Answer *answer.Answer
	Gates  []result.Ruling
}

// A Writer is given each window as it is complete, and then the totals.
type Writer interface {
	Window(*collect.Window) error
	Totals(*Results) error
}

// An AnswerWriter can write comparisons or trends in place of the totals.
type AnswerWriter interface {
	Comparisons(*Results) error
	Trends(*Results) error
}

// New returns the Writer for a format other than Stream.
func New(format Format, out *bufio.Writer, options Options) Writer {
	switch format {
	case JSON:
		return newJSONWriter(out, options)
	case CSV, TSV:
		return newSheetWriter(out, options, format)
	case Markdown:
		return &markdownWriter{out: out, options: options}
	case JUnit:
		return junitWriter{out}
	case HLog:
		return newHLog(out, options)
	case Prometheus:
		return &prometheusWriter{out: out, options: options}
	default:
		return newTextWriter(out, options)
	}
}

// rulings returns those on the gates, and one for each other reason for a bad exit status.
func (r *Results) rulings() []result.Ruling {
	all := slices.Clone(r.Gates)
	if len(r.Report.Violations) > 0 {
		all = append(all, result.Ruling{Gate: "--check", Failures: r.Report.Violations})
	}
	if len(r.Report.Incomplete) > 0 {
		all = append(all, result.Ruling{Gate: "complete input", Obstacles: r.Report.Incomplete})
	}
	return all
}

// latencies returns some figures, then the percentiles to show, and the maximum.
func (o Options) latencies(first ...string) []figure.Figure {
	entries := figure.Named(first...)
	for _, percentile := range o.Percentiles {
		entries = append(entries, percentile.Figure)
	}
	return append(entries, figure.Of(figure.Max))
}

// columnsOf returns the titles of figures' columns of plain numbers.
func columnsOf(entries []figure.Figure) []string {
	titles := make([]string, len(entries))
	for i, entry := range entries {
		titles[i] = entry.Column()
	}
	return titles
}

// cellsOf writes figures for narrow columns. One that is not known is empty.
func cellsOf(entries []figure.Figure, values result.Figures) []string {
	cells := make([]string, len(entries))
	for i, entry := range entries {
		if value, known := values[entry.Name]; known {
			cells[i] = entry.Unit.Cell(value)
		}
	}
	return cells
}

// A statistic is one of the rows that sum up repeats.
type statistic struct {
	name    string
	figures result.Figures
}

func statistics(s result.Summary) []statistic {
	return []statistic{{"median", s.Median}, {"min", s.Min}, {"max", s.Max}}
}

// A fileSummary sums up the repeats that one of several files holds.
type fileSummary struct {
	name string
	result.Summary
}

func byFile(c *result.Configuration, part input.Key) []fileSummary {
	var files []fileSummary
	for _, own := range c.ByFile() {
		if summary := own.Summarize(part); summary.Runs > 0 {
			files = append(files, fileSummary{own.Runs[0].File, summary})
		}
	}
	return files
}

func labelsAndSettings(c *result.Configuration) map[string]string {
	all := maps.Clone(c.Settings)
	maps.Copy(all, c.Labels)
	return all
}

func seconds(micros int64) float64 { return float64(micros) / 1e6 }
