package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// TitleOf returns what people call a figure of a run. The suite names its own.
func TitleOf(name string, run *result.Run) string {
	title := figure.Of(name).Title
	if name == figure.PerMinute && run.PerMinute != nil {
		return run.PerMinute.Label + " " + title
	}
	return title
}

// FormatCompared writes a value of a change or a trend, in which failures and
// skips are shares.
func FormatCompared(name string, value float64) string {
	return figure.Of(name).ComparedUnit().Format(value)
}

// FormatFact writes the value of a setting or a host fact. Facts have no
// catalogue, so one whose name ends in "bytes" is taken for a size.
func FormatFact(name, text string) string {
	if bytes, err := strconv.ParseFloat(text, 64); err == nil && bytes >= 1024 && strings.HasSuffix(name, "bytes") {
		return figure.Bytes.Format(bytes)
	}
	return cmp.Or(text, figure.Missing)
}

// valueColumn holds values of different figures. A column of a spreadsheet has
// one unit, so it has a field for each.
func valueColumn[Row any](title string, of func(Row) (name string, value float64)) Column[Row] {
	c := Column[Row]{Title: title, Cell: func(row Row) string { return FormatCompared(of(row)) }}
	var units []figure.Unit
	for _, entry := range figure.All() {
		if entry.Comparable && !slices.Contains(units, entry.ComparedUnit()) {
			units = append(units, entry.ComparedUnit())
		}
	}
	slices.Sort(units)
	for _, unit := range units {
		c.Fields = append(c.Fields, NumberField(title, unit, func(row Row) float64 {
			if name, value := of(row); figure.Of(name).ComparedUnit() == unit {
				return value
			}
			return math.NaN()
		}))
	}
	return c
}

// percentColumn holds changes, which for shares are in percentage points.
func percentColumn[Row any](title string, of func(Row) (change result.Change, percent float64)) Column[Row] {
	fieldOf := func(unit string, isShare bool) Field[Row] {
		return NumberField(title+" ("+unit+")", figure.Number, func(row Row) float64 {
			if change, percent := of(row); change.IsShare() == isShare && !change.FromZero {
				return percent
			}
			return math.NaN()
		})
	}
	return Column[Row]{
		Title: title,
		Cell: func(row Row) string {
			if change, percent := of(row); !change.FromZero {
				return unlessNaN(percent, change.Format)
			}
			return ""
		},
		Fields: []Field[Row]{fieldOf("%", false), fieldOf("points", true)},
	}
}

func (c *Comparison) changesTable() Table {
	type change = result.Change
	changes := slices.DeleteFunc(c.Findings(), func(x change) bool { return x.Old == 0 && x.New == 0 && x.Percent == 0 })
	bound := func(x change, percent float64) (change, float64) {
		if x.Undecidable != "" {
			return x, math.NaN()
		}
		return x, percent
	}
	changesTable := Tabulate("Changes", changes,
		TextColumn("figure", func(x change) string { return TitleOf(x.Figure, c.New.Runs[0]) }),
		percentColumn("change", func(x change) (change, float64) { return x, x.Percent }),
		percentColumn("low", func(x change) (change, float64) { return bound(x, x.Low) }),
		percentColumn("high", func(x change) (change, float64) { return bound(x, x.High) }),
		valueColumn("old", func(x change) (string, float64) { return x.Figure, x.Old }),
		valueColumn("new", func(x change) (string, float64) { return x.Figure, x.New }))

	const interval = " Low to high is its 95% confidence interval."
	switch c.Method {
	case result.Bootstrap, result.Assumed:
		return changesTable.withNote(fmt.Sprintf("Of %d old and %d new runs, which are so few that %d%% noise between runs is assumed.%s", c.OldRuns, c.NewRuns, result.AssumedNoise, interval))
	case result.Paired:
		return changesTable.withNote(fmt.Sprintf("Old and new are medians of %d rounds. The change is the mean of the rounds' own changes.%s", c.NewRuns, interval))
	default:
		return changesTable.withNote(fmt.Sprintf("The change between the medians of %d old and %d new runs.%s", c.OldRuns, c.NewRuns, interval))
	}
}

func (c *Comparison) differencesTable() Table {
	return Tabulate("What differs", c.Differences,
		TextColumn("name", func(d result.Difference) string { return d.Name }),
		TextColumn("kind", func(d result.Difference) string { return d.Category }),
		TextColumn("old", func(d result.Difference) string { return FormatFact(d.Name, d.Old) }),
		TextColumn("new", func(d result.Difference) string { return FormatFact(d.Name, d.New) }))
}
