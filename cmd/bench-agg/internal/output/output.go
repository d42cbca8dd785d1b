// Package output writes windows, totals and comparisons in each format.
//
// Writers leave write errors to the bufio.Writer, whose Flush reports them.
package output

import (
	"bufio"
	"math"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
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
	Histogram   bool
}

// A Writer is given each window as it is complete, and then the report.
type Writer interface {
	Window(*analysis.Window) error
	Report(*analysis.Report) error
}

// An AnswerWriter can write comparisons or trends instead. The report holds what is
// to be said about the input.
type AnswerWriter interface {
	Trends([]*result.History, *analysis.Report)
	Comparison(*result.Comparisons, *analysis.Report)
}

// New returns the Writer for a format other than Stream.
func New(format Format, out *bufio.Writer, options Options) Writer {
	switch format {
	case JSON:
		return &jsonWriter{out: out, options: options}
	case CSV, TSV:
		return newSheet(out, options, format)
	case Markdown:
		return &markdown{out: out, options: options}
	case JUnit:
		return junit{out}
	case HLog:
		return newHLog(out, options)
	case Prometheus:
		return &prometheus{out: out, options: options}
	default:
		return newTable(out, options)
	}
}

// A column is one figure of a row, by its name.
type column string

func (c column) of(figures result.Figures) (float64, bool) {
	value, known := figures[string(c)]
	return value, known
}

func (c column) isDuration() bool { return result.IsDuration(string(c)) }
func (c column) isRate() bool     { return result.IsRate(string(c)) }

// title returns the column's name with its unit.
func (c column) title() string {
	if c.isDuration() {
		return string(c) + "_ms"
	}
	return string(c)
}

// columnsNamed returns figures as columns; "percentiles" stands for those of the options.
func (o Options) columnsNamed(names ...column) []column {
	columns := slices.Clone(names)
	if i := slices.Index(names, "percentiles"); i >= 0 {
		columns = columns[:i]
		for _, figure := range o.Percentiles {
			columns = append(columns, column(figure.String()))
		}
		columns = append(columns, names[i+1:]...)
	}
	return columns
}

func storageColumns() (columns []column) {
	for _, name := range stats.StorageFigures() {
		columns = append(columns, column(name))
	}
	return columns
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

func byFile(c *result.Configuration, part input.Key) (files []fileSummary) {
	for _, own := range c.ByFile() {
		if summary := own.Summarize(part); summary.Runs > 0 {
			files = append(files, fileSummary{own.Runs[0].File, summary})
		}
	}
	return files
}

func seconds(micros int64) float64 { return float64(micros) / 1e6 }

// number writes a value to six decimals at most, and without an exponent.
func number(value float64) string {
	if math.Abs(value) < 1e9 {
		value = math.Round(value*1e6) / 1e6
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
