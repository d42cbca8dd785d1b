package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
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

func count(n int64) string { return chart.Number.Format(float64(n)) }

// resultColumns are medians over the repeats of a configuration, but for the
// counts, which are sums so that no failure is hidden.
func resultColumns(model *result.Run, withOps bool) []column[*configuration] {
	median := func(title string, unit chart.Unit, figure func(*measurement) float64) column[*configuration] {
		return column[*configuration]{title, func(c *configuration) string { return unit.Format(c.spread(0, figure).Y) }}
	}
	sum := func(title string, figure func(*result.Figures) int64) column[*configuration] {
		return column[*configuration]{title, func(c *configuration) string { return count(sumOver(c.repeats, figure)) }}
	}
	columns := []column[*configuration]{
		median(wordsFor(model).rate, chart.Number, throughput),
		{"range", func(c *configuration) string {
			if spread := c.spread(0, throughput); len(c.repeats) > 1 {
				return chart.Number.Format(spread.Low) + " to " + chart.Number.Format(spread.High)
			}
			return ""
		}},
	}
	if withOps {
		columns = append(columns, median("ops/s", chart.Number, opsRate))
	}
	for _, s := range append(ladder(model), maximum()) {
		columns = append(columns, median(s.name, chart.Duration, total(s.of)))
	}
	return append(columns,
		sum("failed", func(f *result.Figures) int64 { return f.Failed }),
		sum("skipped", func(f *result.Figures) int64 { return f.Skipped }),
		median("on disk", chart.Bytes, lastReading(diskMetric)),
		median("write amp.", chart.Number, lastReading(amplificationMetric)))
}

func sumOver(measurements []*measurement, figure func(*result.Figures) int64) int64 {
	var sum int64
	for _, m := range measurements {
		sum += figure(&m.Total)
	}
	return sum
}

func (g *group) table() Table {
	names := g.rowNames()
	first := column[*configuration]{"configuration", func(c *configuration) string { return names[slices.Index(g.configurations, c)] }}
	table := tabulate("Results", g.configurations, slices.Insert(resultColumns(g.model(), g.countsOps()), 0, first)...)
	if g.mostRepeats() > 1 {
		table.Note = "Each figure is the median of the repeats, except that failures and skips are added up."
	}
	return table
}

func (c *configuration) table() Table {
	var rows []*configuration
	for _, m := range c.repeats {
		rows = append(rows, &configuration{repeats: []*measurement{m}})
	}
	first := column[*configuration]{"run", func(row *configuration) string { return row.repeats[0].repeatName() }}
	model := c.typical().Run
	return tabulate("Repeats", rows, slices.Insert(resultColumns(model, countsOps(model)), 0, first)...)
}

func (m *measurement) tables() []Table {
	return slices.DeleteFunc([]Table{m.partsTable(), m.eventsTable(), m.lagTable()}, func(t Table) bool { return len(t.Rows) == 0 })
}

// lagTable says how far each standby and logical subscriber fell behind.
func (m *measurement) lagTable() Table {
	lags := slices.DeleteFunc(slices.Clone(m.Metrics), func(metric *result.Metric) bool {
		return metric.Name != lagBytesMetric && metric.Name != lagSecondsMetric
	})
	type replica = []*result.Metric
	figure := func(title, name string, unit chart.Unit, of func([]result.Reading) float64) column[replica] {
		return column[replica]{title, func(r replica) string {
			if i := slices.IndexFunc(r, func(metric *result.Metric) bool { return metric.Name == name }); i >= 0 {
				return unit.Format(of(r[i].Readings))
			}
			return chart.Missing
		}}
	}
	peak := func(readings []result.Reading) float64 {
		return slices.MaxFunc(readings, func(a, b result.Reading) int { return cmp.Compare(a.Value, b.Value) }).Value
	}
	last := func(readings []result.Reading) float64 { return readings[len(readings)-1].Value }
	return tabulate("Replication lag", partition(lags, func(metric *result.Metric) string { return metric.Instance }),
		column[replica]{"standby or slot", func(r replica) string { return r[0].Instance }},
		figure("peak", lagBytesMetric, chart.Bytes, peak), figure("last", lagBytesMetric, chart.Bytes, last),
		figure("peak delay", lagSecondsMetric, chart.Duration, peak), figure("last delay", lagSecondsMetric, chart.Duration, last))
}

func (m *measurement) partsTable() Table {
	all, noun := m.breakdown()
	parts := costliest(all, mostTableRows)
	columns := []column[result.Part]{
		{noun, partName},
		{"successful", func(p result.Part) string { return count(p.OK) }},
		{"per second", func(p result.Part) string { return chart.Number.Format(p.Throughput()) }},
		{"failed", func(p result.Part) string { return count(p.Failed) }},
		{"skipped", func(p result.Part) string { return count(p.Skipped) }},
		{"retries", func(p result.Part) string { return count(p.Retries) }},
		{"hit rate", func(p result.Part) string { return share(p.Hits, p.Hits+p.Misses) }},
	}
	statistics := slices.CompactFunc(slices.Concat([]statistic{mean()}, ladder(m.Run), []statistic{maximum()}), sameStatistic)
	for _, s := range statistics {
		columns = append(columns, column[result.Part]{s.name, func(p result.Part) string { return chart.Duration.Format(s.of(&p.Figures)) }})
	}
	whole := result.Part{Name: "all " + wordsFor(m.Run).noun + "s", Figures: m.Total}
	table := tabulate("Totals", append([]result.Part{whole}, parts...), columns...)
	if len(parts) < len(all) {
		table.Note = "Of " + plural(len(all), noun) + ", those that took the most time."
	}
	return table
}

// share writes a percentage that is 100% only if it is all.
func share(part, whole int64) string {
	percent := 100 * float64(part) / float64(whole)
	if part < whole && percent > 99.9 {
		return ">99.9%"
	}
	return chart.Percent.Format(percent)
}

// facts lists the settings, versions and host facts of some measurements.
// wanted is asked about each, and is told whether all of everyone agree on it.
func facts(measurements, everyone []*measurement, wanted func(agreed bool) bool) []FactList {
	var lists []FactList
	add := func(title string, of func(*measurement) map[string]string) {
		values := map[string][]string{}
		for _, m := range measurements {
			for name, value := range of(m) {
				if !slices.Contains(values[name], value) {
					values[name] = append(values[name], value)
				}
			}
		}
		list := FactList{Title: title}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			agreed := !slices.ContainsFunc(everyone, func(m *measurement) bool { return of(m)[name] != values[name][0] })
			if wanted(agreed) {
				list.Facts = append(list.Facts, Fact{name, cmp.Or(strings.Join(values[name], ", "), chart.Missing)})
			}
		}
		if list.Facts != nil {
			lists = append(lists, list)
		}
	}
	add("Settings", func(m *measurement) map[string]string { return m.Settings })
	add("Versions", func(m *measurement) map[string]string { return m.Versions })
	add("Host", func(m *measurement) map[string]string { return m.Host })
	return lists
}

// commonFacts returns what holds for every measurement.
func commonFacts(all []*measurement) []FactList {
	return facts(all[:1], all, func(agreed bool) bool { return agreed })
}

// ownFacts returns what commonFacts leaves out about some measurements.
func ownFacts(some, all []*measurement) []FactList {
	return facts(some, all, func(agreed bool) bool { return !agreed })
}
