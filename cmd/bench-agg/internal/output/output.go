// Package output writes windows, totals and comparisons in each format.
//
// Writers leave write errors to the bufio.Writer, whose Flush reports them.
package output

import (
	"bufio"
	"math"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/compare"
	"github.com/benchpipe/benchpipe/pkg/input"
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

// A ComparisonWriter can write a comparison instead. The report holds what is
// to be said about the input.
type ComparisonWriter interface {
	Comparison(*compare.Result, *analysis.Report)
}

// New returns the Writer for a format other than Stream.
func New(format Format, out *bufio.Writer, options Options) Writer {
	switch format {
	case JSON:
		return &jsonWriter{out: out, options: options}
	case CSV, TSV:
		return newSheet(out, options, format)
	case HLog:
		return newHLog(out, options)
	case Prometheus:
		return &prometheus{out: out, options: options}
	default:
		return newTable(out, options)
	}
}

// A column is one number of a row.
type column struct {
	name     string
	duration bool // in milliseconds
	rate     bool
	value    func(analysis.Row) (float64, bool)
}

func figureColumn(figure stats.Figure) column {
	return column{figure.String(), figure.IsDuration(), figure.IsRate(), func(row analysis.Row) (float64, bool) { return row.Value(figure) }}
}

// columnsNamed returns figures as columns. It also knows "secs", "hits" and
// "misses", and "percentiles" for those of the options.
func (o Options) columnsNamed(names ...string) []column {
	var columns []column
	for _, name := range names {
		switch name {
		case "percentiles":
			for _, figure := range o.Percentiles {
				columns = append(columns, figureColumn(figure))
			}
		case "secs":
			columns = append(columns, column{name: name, value: func(row analysis.Row) (float64, bool) {
				return seconds(row.Duration.Microseconds()), true
			}})
		case "hits", "misses":
			columns = append(columns, column{name: name, value: func(row analysis.Row) (float64, bool) {
				count := row.Summary.Hits
				if name == "misses" {
					count = row.Summary.Misses
				}
				return float64(count), row.Summary.Hits+row.Summary.Misses > 0
			}})
		default:
			columns = append(columns, figureColumn(analysis.MustFigure(name)))
		}
	}
	return columns
}

// title returns the column's name with its unit.
func (c column) title() string {
	if c.duration {
		return c.name + "_ms"
	}
	return c.name
}

// A statistic is one of the numbers that sum up repeats.
type statistic struct {
	name string
	of   func(analysis.Spread) float64
}

func statistics() []statistic {
	return []statistic{
		{"median", func(s analysis.Spread) float64 { return s.Median }},
		{"min", func(s analysis.Spread) float64 { return s.Min }},
		{"max", func(s analysis.Spread) float64 { return s.Max }},
	}
}

// A source gives the value of each column of one line.
type source func(column) (float64, bool)

func fromRow(row analysis.Row) source {
	return func(c column) (float64, bool) { return c.value(row) }
}

func (s statistic) from(repeats *analysis.Repeats) source {
	return func(c column) (float64, bool) {
		spread, known := repeats.Spread(c.value)
		return s.of(spread), known
	}
}

func seconds(micros int64) float64 { return float64(micros) / 1e6 }

// number writes a value to six decimals at most, and without an exponent.
func number(value float64) string {
	if math.Abs(value) < 1e9 {
		value = math.Round(value*1e6) / 1e6
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
