package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// mostTableRows bounds the tables of steps and of events.
const mostTableRows = 200

func count[N int | float64](n N) string { return chart.Number.Format(float64(n)) }

// rowMethod says what result.Summary.Row does.
const rowMethod = "median of the complete repeats, but max is the greatest"

// A tableRow is a named set of figures, and what it was summed up from.
type tableRow struct {
	name    string
	figures result.Figures
	summary result.Summary
	of      *configuration
}

func figureColumn(title, name string) column[tableRow] {
	return numberColumn(title, unitOf(name), func(r tableRow) float64 { return value(r.figures, name) })
}

func figureColumns(names ...string) (columns []column[tableRow]) {
	for _, name := range names {
		columns = append(columns, figureColumn(titleOf(name), name))
	}
	return columns
}

func nameColumn(title string) column[tableRow] {
	return textColumn(title, func(r tableRow) string { return r.name })
}

// rangeOf writes the spread of a figure over the repeats, if there are any.
func rangeOf(s result.Summary, figure string) string {
	if _, known := s.Min[figure]; !known || s.Runs < 2 {
		return ""
	}
	return format(s.Min, figure) + " to " + format(s.Max, figure)
}

// rangeColumn is two columns in a spreadsheet.
func rangeColumn(title, figure string) column[tableRow] {
	end := func(name string, of func(result.Summary) result.Figures) field[tableRow] {
		return numberField(name+" "+figure, unitOf(figure), func(r tableRow) float64 { return value(of(r.summary), figure) })
	}
	return column[tableRow]{title: title, cell: func(r tableRow) string { return rangeOf(r.summary, figure) }, fields: []field[tableRow]{
		end("lowest", func(s result.Summary) result.Figures { return s.Min }), end("highest", func(s result.Summary) result.Figures { return s.Max }),
	}}
}

// latencyColumns have the spread of the one that stands for them.
func latencyColumns(model *digest.Run) (columns []column[tableRow]) {
	for _, name := range latencies(model) {
		if columns = append(columns, figureColumn(name, name)); name == tail(model) {
			columns = append(columns, rangeColumn(name+" range", name))
		}
	}
	return columns
}

func resultsTable(title, noun string, rows []tableRow, model *digest.Run, withOps bool, more ...column[tableRow]) Table {
	columns := []column[tableRow]{nameColumn(noun), figureColumn(wordsFor(model).rate, "tps"), rangeColumn("range", "tps")}
	if withOps {
		columns = append(columns, figureColumns("ops_per_sec")...)
	}
	return tabulate(title, rows, slices.Concat(columns, latencyColumns(model),
		figureColumns("failed", digest.FailedShare, "skipped", digest.SkippedShare, digest.DiskBytes, digest.Amplification), more)...)
}

func (g *group) rows() (rows []tableRow) {
	for i, name := range g.rowNames() {
		c := g.configurations[i]
		rows = append(rows, tableRow{name, c.summary.Row(), c.summary, c})
	}
	return rows
}

func (g *group) table() Table {
	table := resultsTable("Results", "configuration", g.rows(), g.model(), g.countsOps(),
		numberColumn("outages", chart.Duration, func(r tableRow) float64 { seconds, _ := downtime(r.of.repeats...); return seconds }).blankAtZero(),
		numberColumn("runs left out", chart.Number, func(r tableRow) float64 { return float64(len(r.of.LeftOut())) }))
	if g.mostRepeats() > 1 {
		table.Note = "Each figure is the " + rowMethod + "."
	}
	return table
}

// allFilesTable gives the medians that bench-agg gives for files which are drawn apart.
func (g *group) allFilesTable() Table {
	var rows []tableRow
	varying := g.varyingWithin()
	for _, c := range g.configurations {
		if c.allFiles != nil {
			summary := c.allFiles.Summarize(input.Key{})
			rows = append(rows, tableRow{cmp.Or(c.labels.only(varying...).without(fileLabel).String(), "all"), summary.Row(), summary, c})
		}
	}
	table := resultsTable("All files together", "configuration", rows, g.model(), g.countsOps())
	table.Note = "These hold if the files are more repeats of the same, and not a before and an after."
	return table
}

// storageTable gives what the engines say of the measured runs.
func (g *group) storageTable() Table {
	table := tabulate("Storage figures", g.rows(), append([]column[tableRow]{nameColumn("configuration")}, figureColumns(stats.StorageFigures()...)...)...)
	if len(table.Columns) == 1 {
		return Table{}
	}
	return table
}

func (c *configuration) table() Table {
	var rows []tableRow
	for _, run := range c.Runs {
		rows = append(rows, tableRow{name: marked(repeatName(run), run), figures: run.Total()})
	}
	return resultsTable("Repeats", "run", rows, c.typical.Run, countsOps(c.typical.Run), figureColumns(stats.StorageFigures()...)...)
}

// errorsTable says why the transactions of the configurations failed, in all their runs.
func errorsTable(names []string, configurations ...*configuration) Table {
	type reason struct {
		stream.Errors
		code, of string
	}
	var reasons []reason
	for i, c := range configurations {
		var all stream.Details
		for _, run := range c.Runs {
			all.Add(&run.Details)
		}
		for _, code := range slices.Sorted(maps.Keys(all.Errors)) {
			reasons = append(reasons, reason{all.Errors[code], code, names[i]})
		}
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.Count, a.Count) })
	table := tabulate("Why transactions failed", reasons[:min(len(reasons), mostTableRows)],
		textColumn("SQLSTATE", func(r reason) string { return r.code }),
		textColumn("configuration", func(r reason) string { return r.of }),
		numberColumn("failed", chart.Number, func(r reason) float64 { return float64(r.Count) }),
		textColumn("example", func(r reason) string { return r.Example }))
	if len(reasons) > mostTableRows {
		table.Note = "The " + count(mostTableRows) + " most frequent of " + count(len(reasons)) + "."
	}
	return table
}

// statementsTable gives what the server counted.
func (m *measurement) statementsTable() Table {
	perCall := func(title string, unit chart.Unit, total func(stream.Statement) float64) column[stream.Statement] {
		return numberColumn(title+" a call", unit, func(s stream.Statement) float64 { return total(s) / float64(s.Calls) })
	}
	return tabulate("Statements, as the server timed them", m.Details.Statements,
		textColumn("statement", func(s stream.Statement) string { return s.Query }),
		numberColumn("calls", chart.Number, func(s stream.Statement) float64 { return float64(s.Calls) }),
		numberColumn("time", chart.Duration, func(s stream.Statement) float64 { return s.Millis / 1e3 }),
		perCall("time", chart.Duration, func(s stream.Statement) float64 { return s.Millis / 1e3 }),
		perCall("rows", chart.Number, func(s stream.Statement) float64 { return float64(s.Rows) }),
		perCall("blocks", chart.Number, func(s stream.Statement) float64 { return float64(s.BlocksHit + s.BlocksRead) }),
		perCall("WAL", chart.Bytes, func(s stream.Statement) float64 { return float64(s.WALBytes) }))
}

// lagTable says how far each standby and logical subscriber fell behind.
func (m *measurement) lagTable() Table {
	lags := slices.DeleteFunc(slices.Clone(m.Metrics), func(metric *digest.Metric) bool {
		return metric.Name != lagBytesMetric && metric.Name != lagSecondsMetric
	})
	type replica = []*digest.Metric
	figure := func(title, name string, unit chart.Unit, of func([]digest.Reading) float64) column[replica] {
		return numberColumn(title, unit, func(r replica) float64 {
			if i := slices.IndexFunc(r, func(metric *digest.Metric) bool { return metric.Name == name }); i >= 0 {
				return of(r[i].Readings)
			}
			return math.NaN()
		})
	}
	peak := func(readings []digest.Reading) float64 {
		return slices.MaxFunc(readings, func(a, b digest.Reading) int { return cmp.Compare(a.Value, b.Value) }).Value
	}
	last := func(readings []digest.Reading) float64 { return readings[len(readings)-1].Value }
	return tabulate("Replication lag", partition(lags, func(metric *digest.Metric) string { return metric.Instance }),
		textColumn("standby or slot", func(r replica) string { return r[0].Instance }),
		figure("peak", lagBytesMetric, chart.Bytes, peak), figure("last", lagBytesMetric, chart.Bytes, last),
		figure("peak delay", lagSecondsMetric, chart.Duration, peak), figure("last delay", lagSecondsMetric, chart.Duration, last))
}

func (c *configuration) partsTable() Table {
	all, noun := c.breakdown()
	rows := []tableRow{{name: "all " + wordsFor(c.typical.Run).noun + "s", figures: c.summary.Row(), summary: c.summary}}
	for _, p := range costliest(all, mostTableRows) {
		rows = append(rows, tableRow{name: p.name, figures: p.Row(), summary: p.Summary})
	}
	shareColumn := func(title string, of func(tableRow) (part, whole float64)) column[tableRow] {
		c := numberColumn(title, chart.Percent, func(r tableRow) float64 { part, whole := of(r); return 100 * part / whole })
		c.cell = func(r tableRow) string { return share(of(r)) }
		return c
	}
	columns := []column[tableRow]{nameColumn(noun)}
	if all != nil {
		columns = append(columns, shareColumn("of the time", func(r tableRow) (float64, float64) {
			return part{Summary: r.summary}.time(), part{Summary: c.summary}.time()
		}))
	}
	columns = slices.Concat(columns, figureColumns("ok"), []column[tableRow]{figureColumn("per second", "tps")}, figureColumns("failed", "skipped", "retries"))
	columns = append(columns, shareColumn("hit rate", func(r tableRow) (float64, float64) {
		return r.figures[result.Hits], r.figures[result.Hits] + r.figures[result.Misses]
	}))
	if ladder(c.typical.Run)[0] != "mean" {
		columns = append(columns, figureColumns("mean")...)
	}
	table := tabulate("Totals", rows, append(columns, latencyColumns(c.typical.Run)...)...)
	if len(all) > mostTableRows {
		table.Note = "Of " + plural(len(all), noun) + ", those that took the most time."
	}
	if len(c.repeats) > 1 {
		table.Note = join(" ", table.Note, "Each figure is the "+rowMethod+".")
	}
	return table
}

// share writes a percentage that is 100% only if it is all.
func share(part, whole float64) string {
	percent := 100 * part / whole
	if part < whole && percent > 99.9 {
		return ">99.9%"
	}
	return chart.Percent.Format(percent)
}
