package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/result"
)

func (c contest) causesTable() Table {
	heading, causes := c.Explanation()
	both := func(title string, unit chart.Unit, of func(result.Cost) *float64) column[result.Cause] {
		side := func(cost result.Cost) float64 { return *cmp.Or(of(cost), new(math.NaN())) }
		return column[result.Cause]{title: title, cell: func(cause result.Cause) string {
			if of(cause.Old) == nil && of(cause.New) == nil {
				return ""
			}
			return unit.Format(side(cause.Old)) + " → " + unit.Format(side(cause.New))
		}, fields: []field[result.Cause]{
			numberField(title+", old", unit, func(cause result.Cause) float64 { return side(cause.Old) }),
			numberField(title+", new", unit, func(cause result.Cause) float64 { return side(cause.New) }),
		}}
	}
	table := tabulate(sentence(heading), causes,
		textColumn("name", func(cause result.Cause) string { return cause.Name }),
		numberColumn("added", chart.Duration, func(cause result.Cause) float64 { return cause.Added / 1e3 }),
		textColumn("kind", func(cause result.Cause) string { return cause.Kind }),
		both("time", chart.Duration, func(cost result.Cost) *float64 { return new(cost.Millis / 1e3) }),
		both("blocks a call", chart.Number, func(cost result.Cost) *float64 { return cost.Blocks }),
		both("WAL a call", chart.Bytes, func(cost result.Cost) *float64 { return cost.WALBytes }))
	table.Note = "By the time added to the average transaction. The kinds overlap: a script holds its statements, and those their waits."
	return table
}

// byUnit gives a column whose rows differ in their units a field for each unit.
func byUnit[Row any](title string, of func(Row) (unit string, value float64), units ...string) (fields []field[Row]) {
	for _, unit := range units {
		fields = append(fields, numberField(title+" ("+unit+")", chart.Number, func(row Row) float64 {
			if own, value := of(row); own == unit {
				return value
			}
			return math.NaN()
		}))
	}
	return fields
}

// changedColumn holds values of different figures, as pkg/result gives them.
func changedColumn[Row any](title string, of func(Row) (figure string, value float64)) column[Row] {
	return column[Row]{title: title, cell: func(row Row) string { return formatChanged(of(row)) }, fields: byUnit(title, func(row Row) (string, float64) {
		figure, value := of(row)
		if figure == "tps" || strings.HasSuffix(figure, "_per_sec") {
			return "per second", value
		}
		unit, _ := changedUnit(figure).Column()
		return cmp.Or(unit, "times"), value
	}, "per second", "ms", "%", "bytes", "times")}
}

func figureNames[Row any](figure func(Row) string) column[Row] {
	return textColumn("figure", func(row Row) string { return titleOf(figure(row)) })
}

func percentColumn[Row any](title string, of func(Row) (result.Change, float64)) column[Row] {
	c := column[Row]{title: title, fields: byUnit(title, func(row Row) (string, float64) {
		change, percent := of(row)
		return map[bool]string{false: "%", true: "points"}[change.IsShare()], percent
	}, "%", "points")}
	c.cell = func(row Row) string {
		if change, percent := of(row); !math.IsNaN(percent) {
			return change.Format(percent)
		}
		return chart.Missing
	}
	return c
}

func (c contest) changesTable() Table {
	changes := slices.DeleteFunc(slices.Clone(c.Changes), func(change result.Change) bool {
		return change.Old == 0 && change.New == 0 && change.Percent == 0
	})
	bound := func(title string, of func(result.Change) float64) column[result.Change] {
		return percentColumn(title, func(change result.Change) (result.Change, float64) {
			if change.Undecidable != "" {
				return change, math.NaN()
			}
			return change, of(change)
		})
	}
	table := tabulate("Changes", changes, figureNames(func(change result.Change) string { return change.Figure }),
		percentColumn("change", func(change result.Change) (result.Change, float64) {
			if change.FromZero {
				return change, math.NaN()
			}
			return change, change.Percent
		}),
		bound("low", func(change result.Change) float64 { return change.Low }), bound("high", func(change result.Change) float64 { return change.High }),
		changedColumn("old", func(change result.Change) (string, float64) { return change.Figure, change.Old }),
		changedColumn("new", func(change result.Change) (string, float64) { return change.Figure, change.New }))
	const interval = " Low to high is its 95% confidence interval."
	switch {
	case c.Leading().Undecidable != "":
		table.Note = fmt.Sprintf("Of %d old and %d new runs, which are too few to tell a change from noise.", c.OldRuns, c.NewRuns)
	case c.Method == result.Paired:
		table.Note = fmt.Sprintf("Medians of %d rounds; the change is the mean of theirs.%s", c.NewRuns, interval)
	default:
		table.Note = fmt.Sprintf("The change between the medians of %d old and %d new runs.%s", c.OldRuns, c.NewRuns, interval)
	}
	return table
}

func (c contest) differencesTable() Table {
	return tabulate("What differs", c.Differences,
		textColumn("name", func(d result.Difference) string { return d.Name }), textColumn("kind", func(d result.Difference) string { return d.Category }),
		textColumn("old", func(d result.Difference) string { return factText(d.Name, d.Old) }),
		textColumn("new", func(d result.Difference) string { return factText(d.Name, d.New) }))
}
