// Package tables builds the report's tables: the figures of configurations, repeats
// and steps, what the server and the events say of a run, and the settings.
//
// A function returns a table without rows if the input has nothing for it.
package tables

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// mostRows bounds the tables of steps, errors and events.
const mostRows = 200

const repeatsNote = "Each figure is the " + plotted.RowMethod + "."

// A row is a named set of figures.
type row struct {
	name          string
	figures       result.Figures
	summary       result.Summary       // that they stand for, unless they are one run's
	configuration *study.Configuration // if the row is a whole one
}

func summaryRow(name string, summary result.Summary) row {
	return row{name: name, figures: summary.Row(), summary: summary}
}

func configurationRows(g plotted.Group) []row {
	var rows []row
	for i, name := range g.Names() {
		r := summaryRow(name, g.Configurations[i].Summary)
		r.configuration = g.Configurations[i]
		rows = append(rows, r)
	}
	return rows
}

// Results has a row for each configuration of a group.
func Results(g plotted.Group) answer.Table {
	outages := occasionalColumn("outages", figure.Milliseconds, func(r row) float64 {
		seconds, _ := plotted.Downtime(r.configuration)
		return seconds * 1e3
	})
	leftOut := numberColumn("runs left out", figure.Count, func(r row) float64 { return float64(len(r.configuration.LeftOut())) })
	columns := append(resultColumns("configuration", g.First(), g.CountsOps()), outages, leftOut)
	t := tabulate("Results", configurationRows(g), columns...)
	if g.HasRepeats() {
		t.Note = repeatsNote
	}
	return t
}

// AllFiles gives the pooled figures of files that are otherwise shown apart.
func AllFiles(g plotted.Group) answer.Table {
	var rows []row
	varying := g.Varying()
	for _, c := range g.Configurations {
		if c.AllFiles != nil {
			name := cmp.Or(c.Shown.Only(varying...).Without(study.FileLabel).String(), "all")
			rows = append(rows, summaryRow(name, c.AllFiles.Summarize(input.Key{})))
		}
	}
	t := tabulate("All files together", rows, resultColumns("configuration", g.First(), g.CountsOps())...)
	t.Note = "These hold if the files are more repeats of the same, and not a before and an after."
	return t
}

// Storage gives what the engines say of the measured runs.
func Storage(g plotted.Group) answer.Table {
	t := tabulate("Storage figures", configurationRows(g), slices.Concat(nameColumn("configuration"), figureColumns(figure.From(figure.Storage)...))...)
	if len(t.Shown.Columns) == 1 { // only the names
		return none()
	}
	return t
}

// Repeats has a row for each run of a configuration that has several.
func Repeats(s *plotted.Set, c *study.Configuration) answer.Table {
	if len(c.Runs) == 1 {
		return none()
	}
	var rows []row
	for _, run := range c.Runs {
		rows = append(rows, row{name: plotted.RepeatName(run), figures: run.Total()})
	}
	m := s.Median(c)
	return tabulate("Repeats", rows, slices.Concat(resultColumns("run", m, m.CountsOps()), figureColumns(figure.From(figure.Storage)...))...)
}

// Totals has a row for all a configuration's transactions, and one for each script and step.
func Totals(s *plotted.Set, c *study.Configuration) answer.Table {
	m := s.Median(c)
	parts, noun := s.Parts(c)
	rows := []row{summaryRow("all "+m.Words().Transaction+"s", c.Summary)}
	for _, part := range lists.Highest(parts, mostRows, plotted.Part.Time) {
		rows = append(rows, summaryRow(part.Name, part.Summary))
	}

	columns := nameColumn(noun)
	if len(parts) > 0 {
		columns = append(columns, shareColumn("of the time", func(r row) (part, whole float64) {
			return plotted.Part{Summary: r.summary}.Time(), plotted.Part{Summary: c.Summary}.Time()
		}))
	}
	rate := figure.Of(figure.TPS)
	rate.Title = rate.Unit.Symbol() // a step is no transaction
	columns = append(columns, figureColumns(figure.Of(figure.OK), rate, figure.Of(figure.Failed), figure.Of(figure.Skipped), figure.Of(figure.Retries))...)
	columns = append(columns, shareColumn("hit rate", func(r row) (part, whole float64) {
		return r.figures[figure.Hits], r.figures[figure.Hits] + r.figures[figure.Misses]
	}))
	if mean := figure.Of(figure.Mean); !slices.Contains(m.Latencies(), mean) {
		columns = append(columns, figureColumns(mean)...)
	}

	t := tabulate("Totals", rows, slices.Concat(columns, latencyColumns(m), figureColumns(m.FurtherFigures()...))...)
	if len(parts) > mostRows {
		t.Note = "Of " + study.Plural(len(parts), noun) + ", those that took the most time."
	}
	if len(c.Runs) > 1 {
		t.Note = study.Join(" ", t.Note, repeatsNote)
	}
	return t
}

// resultColumns are those of a table of whole runs or configurations, which are like m.
func resultColumns(noun string, m *plotted.Measurement, withOps bool) []answer.Column[row] {
	columns := slices.Concat(nameColumn(noun), figureColumns(m.Throughput()))
	columns = append(columns, rangeColumn("range", m.Throughput()))
	if withOps {
		columns = append(columns, figureColumns(figure.Of(figure.OpsPerSec))...)
	}
	return slices.Concat(
		columns,
		figureColumns(m.FurtherFigures()...),
		latencyColumns(m),
		countAndShareColumns(figure.Failed),
		countAndShareColumns(figure.Skipped),
		figureColumns(figure.From(figure.Probe)...),
	)
}

func countAndShareColumns(name string) []answer.Column[row] {
	share := plotted.ShareOf(name)
	share.Unit = figure.Number // its title has the percent sign
	return figureColumns(figure.Of(name), share)
}

// latencyColumns include the spread of the tail latency, which stands for the others.
func latencyColumns(m *plotted.Measurement) []answer.Column[row] {
	var columns []answer.Column[row]
	for _, latency := range m.Latencies() {
		columns = append(columns, figureColumns(latency)...)
		if latency == m.TailLatency() {
			columns = append(columns, rangeColumn(latency.Title+" range", latency))
		}
	}
	return columns
}

func nameColumn(title string) []answer.Column[row] {
	return []answer.Column[row]{answer.TextColumn(title, func(r row) string { return r.name })}
}

func figureColumns(figures ...figure.Figure) []answer.Column[row] {
	var columns []answer.Column[row]
	for _, f := range figures {
		columns = append(columns, numberColumn(f.Title, f.Unit, func(r row) float64 { return plotted.Value(r.figures, f) }))
	}
	return columns
}

// rangeColumn gives the spread of a figure over the repeats. It is two columns in a spreadsheet.
func rangeColumn(title string, f figure.Figure) answer.Column[row] {
	lowest := func(r row) float64 { return r.summary.Min.Value(f.Name) }
	highest := func(r row) float64 { return r.summary.Max.Value(f.Name) }
	cell := func(r row) string {
		if _, known := r.summary.Min[f.Name]; !known || r.summary.Runs < 2 {
			return ""
		}
		return f.Unit.Format(lowest(r)) + " to " + f.Unit.Format(highest(r))
	}
	return answer.Column[row]{Title: title, Cell: cell, Fields: []answer.Field[row]{
		numberField("lowest "+f.Name, f.Unit, lowest),
		numberField("highest "+f.Name, f.Unit, highest),
	}}
}

// shareColumn gives a percentage, which is shown as 100% only if it is all.
func shareColumn(title string, of func(row) (part, whole float64)) answer.Column[row] {
	percent := func(r row) float64 {
		part, whole := of(r)
		return 100 * part / whole
	}
	c := numberColumn(title, figure.Percent, percent)
	c.Cell = func(r row) string {
		if part, whole := of(r); part < whole && percent(r) > 99.9 {
			return ">99.9%"
		}
		return figure.Percent.Format(percent(r))
	}
	return c
}
