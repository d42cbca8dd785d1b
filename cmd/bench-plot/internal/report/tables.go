package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// mostTableRows bounds the tables of steps and of events.
const mostTableRows = 200

// A column gives one cell of each row of a table.
type column[Row any] struct {
	title string
	cell  func(Row) string
}

// tabulate makes a table whose first column names the rows. Columns that have
// nothing to say are left out.
func tabulate[Row any](title string, rows []Row, columns ...column[Row]) Table {
	table := Table{Title: title, TextColumns: 1, Rows: make([][]string, len(rows))}
	for i, c := range columns {
		if i > 0 && !slices.ContainsFunc(rows, func(row Row) bool { return !slices.Contains([]string{chart.Missing, "0", ""}, c.cell(row)) }) {
			continue
		}
		table.Columns = append(table.Columns, c.title)
		for j, row := range rows {
			table.Rows[j] = append(table.Rows[j], chart.Printable(c.cell(row)))
		}
	}
	return table
}

func count[N int | float64](n N) string { return chart.Number.Format(float64(n)) }

// rowMethod says what result.Summary.Row does.
const rowMethod = "median of the complete repeats, but max is the greatest"

// A tableRow is a named set of figures.
type tableRow struct {
	name, spread, leftOut string
	figures               result.Figures
}

// figureColumns has a column for each of the figures, which it knows the titles of.
func figureColumns(rate string, names ...string) (columns []column[tableRow]) {
	titles := map[string]string{
		"tps": rate, "ops_per_sec": "ops/s", "ok": "successful", digest.FailedShare: "% failed", digest.SkippedShare: "% skipped",
		digest.DiskBytes: "on disk", digest.Amplification: "write amp.",
	}
	for _, name := range names {
		columns = append(columns, column[tableRow]{cmp.Or(titles[name], name), func(r tableRow) string { return format(r.figures, name) }})
	}
	return columns
}

func nameColumn(title string) column[tableRow] {
	return column[tableRow]{title, func(r tableRow) string { return r.name }}
}

func resultsTable(title, noun string, rows []tableRow, model *digest.Run, withOps bool) Table {
	names := append(ladder(model), "max", "failed", digest.FailedShare, "skipped", digest.SkippedShare, digest.DiskBytes, digest.Amplification)
	if withOps {
		names = slices.Insert(names, 0, "ops_per_sec")
	}
	return tabulate(title, rows, slices.Concat(
		[]column[tableRow]{nameColumn(noun)}, figureColumns(wordsFor(model).rate, "tps"),
		[]column[tableRow]{{"range", func(r tableRow) string { return r.spread }}}, figureColumns("", names...),
		[]column[tableRow]{{"runs left out", func(r tableRow) string { return r.leftOut }}})...)
}

func (g *group) table() Table {
	var rows []tableRow
	for i, name := range g.rowNames() {
		c := g.configurations[i]
		rows = append(rows, tableRow{name: name, leftOut: count(len(c.LeftOut())), figures: c.summary.Row()})
		if c.summary.Runs > 1 {
			rows[i].spread = format(c.summary.Min, "tps") + " to " + format(c.summary.Max, "tps")
		}
	}
	table := resultsTable("Results", "configuration", rows, g.model(), g.countsOps())
	if g.mostRepeats() > 1 {
		table.Note = "Each figure is the " + rowMethod + "."
	}
	return table
}

func (c *configuration) table() Table {
	var rows []tableRow
	for _, run := range c.Runs {
		rows = append(rows, tableRow{name: marked(repeatName(run), run), figures: run.Total()})
	}
	return resultsTable("Repeats", "run", rows, c.typical.Run, countsOps(c.typical.Run))
}

// lagTable says how far each standby and logical subscriber fell behind.
func (m *measurement) lagTable() Table {
	lags := slices.DeleteFunc(slices.Clone(m.Metrics), func(metric *digest.Metric) bool {
		return metric.Name != lagBytesMetric && metric.Name != lagSecondsMetric
	})
	type replica = []*digest.Metric
	figure := func(title, name string, unit chart.Unit, of func([]digest.Reading) float64) column[replica] {
		return column[replica]{title, func(r replica) string {
			if i := slices.IndexFunc(r, func(metric *digest.Metric) bool { return metric.Name == name }); i >= 0 {
				return unit.Format(of(r[i].Readings))
			}
			return chart.Missing
		}}
	}
	peak := func(readings []digest.Reading) float64 {
		return slices.MaxFunc(readings, func(a, b digest.Reading) int { return cmp.Compare(a.Value, b.Value) }).Value
	}
	last := func(readings []digest.Reading) float64 { return readings[len(readings)-1].Value }
	return tabulate("Replication lag", partition(lags, func(metric *digest.Metric) string { return metric.Instance }),
		column[replica]{"standby or slot", func(r replica) string { return r[0].Instance }},
		figure("peak", lagBytesMetric, chart.Bytes, peak), figure("last", lagBytesMetric, chart.Bytes, last),
		figure("peak delay", lagSecondsMetric, chart.Duration, peak), figure("last delay", lagSecondsMetric, chart.Duration, last))
}

func (c *configuration) partsTable() Table {
	all, noun := c.breakdown()
	rows := []tableRow{{name: "all " + wordsFor(c.typical.Run).noun + "s", figures: c.summary.Row()}}
	for _, p := range costliest(all, mostTableRows) {
		rows = append(rows, tableRow{name: p.name, figures: p.Row()})
	}
	hitRate := func(r tableRow) string {
		return share(r.figures[result.Hits], r.figures[result.Hits]+r.figures[result.Misses])
	}
	table := tabulate("Totals", rows, slices.Concat(
		[]column[tableRow]{nameColumn(noun)}, figureColumns("per second", "ok", "tps", "failed", "skipped", "retries"), []column[tableRow]{{"hit rate", hitRate}},
		figureColumns("", slices.Compact(slices.Concat([]string{"mean"}, ladder(c.typical.Run), []string{"max"}))...))...)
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

// factsOf returns a run's settings, versions and host facts.
func factsOf(run *result.Run) [3]map[string]string {
	return [...]map[string]string{run.Settings, run.Versions, run.Host}
}

// listFacts lists those facts of a run that hold for every measurement, or else the others.
func (s *study) listFacts(run *result.Run, common bool) []FactList {
	var lists []FactList
	for i, facts := range factsOf(run) {
		list := FactList{Title: [...]string{"Settings", "Versions", "Host"}[i]}
		for _, name := range slices.Sorted(maps.Keys(facts)) {
			if _, shared := s.common[i][name]; shared == common {
				list.Facts = append(list.Facts, Fact{name, cmp.Or(facts[name], chart.Missing)})
			}
		}
		if list.Facts != nil {
			lists = append(lists, list)
		}
	}
	return lists
}

// commonFacts returns what holds for every measurement.
func commonFacts(all []*measurement) [3]map[string]string {
	common := factsOf(&all[0].Run.Run)
	for i := range common {
		common[i] = maps.Clone(common[i])
		for _, m := range all {
			maps.DeleteFunc(common[i], func(name, value string) bool { return factsOf(&m.Run.Run)[i][name] != value })
		}
	}
	return common
}
