package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// longestName keeps a statement or an error message from filling the screen.
const longestName = 300

// Explanation returns the tables that say why the verdict is what it is. If one
// side fails more, its errors come first. Time then explains nothing, unless the
// transactions that succeeded changed their speed too. What got significantly
// slower is listed under any verdict.
func (c *Comparison) Explanation() []Table {
	if c.Queries != nil && c.queriesFail() {
		return Filled(c.workTable(), c.errorsTable())
	}
	if c.IsOfQuerySet() { // The rows of its queries say what got slower.
		return Filled(c.workTable())
	}
	return slices.Concat(Filled(c.workTable()), c.reasons(), Filled(c.slowdownsTable()))
}

func (c *Comparison) reasons() []Table {
	if !c.failuresDiffer() {
		return Filled(c.causesTable())
	}
	if mean := c.Change(figure.Mean); mean.Significant && math.Abs(mean.Percent) > c.Tolerance {
		return Filled(c.errorsTable(), c.causesTable())
	}
	return Filled(c.errorsTable())
}

// failuresDiffer reports whether failures have a part in the verdict.
func (c *Comparison) failuresDiffer() bool {
	return c.DecidedBy == figure.Failed || math.Abs(c.Rise(figure.Failed)) > c.Tolerance
}

// errorSentence names the error behind a difference in failures, if there is one.
func (c *Comparison) errorSentence() string {
	if !c.failuresDiffer() || c.IsOfQuerySet() && !c.queriesFail() {
		return ""
	}
	rise := c.Rise(figure.Failed)
	side := c.OtherName
	if rise < 0 {
		side = c.BaseName
	}
	errors := c.Errors()
	i := slices.IndexFunc(errors, func(e result.ErrorChange) bool { return (e.New-e.Old)*rise > 0 })
	if i < 0 {
		return fmt.Sprintf("More transactions fail with %s; the input does not say why.", side)
	}
	return fmt.Sprintf("More transactions fail with %s, mainly by %s.", side, describeError(errors[i].Code, errors[i].Example))
}

func describeError(code, example string) string {
	if example == "" {
		return "error " + code
	}
	if strings.Contains(example, code) {
		return "this error: " + table.Shorten(example, longestName/2)
	}
	return fmt.Sprintf("error %s (%s)", code, table.Shorten(example, longestName/2))
}

func (c *Comparison) errorsTable() Table {
	const mostListed = 5
	errors := c.Errors()
	return Tabulate("Why transactions failed", errors[:min(len(errors), mostListed)],
		TextColumn("example", func(e result.ErrorChange) string { return table.Shorten(e.Example, longestName) }),
		TextColumn("SQLSTATE", func(e result.ErrorChange) string { return e.Code }),
		NumberColumn("old", figure.Percent, func(e result.ErrorChange) float64 { return e.Old }),
		NumberColumn("new", figure.Percent, func(e result.ErrorChange) float64 { return e.New }),
	).withMeasure("as shares of all transactions").withNote("As shares of all transactions.")
}

// causes returns those that go with the verdict, and their heading.
func (c *Comparison) causes() (heading string, causes []result.Cause) {
	if c.Verdict == result.Same || c.Verdict == result.Invalid {
		return "", nil
	}
	isSlower := c.Verdict == result.Worse
	switch {
	case c.failuresDiffer():
		isSlower = c.Change(figure.Mean).Worsening() > 0
	case c.Verdict == result.Inconclusive:
		isSlower = c.Leading().Worsening() > 0
	}
	slower, faster := c.Causes()
	heading = "what got faster"
	causes = faster
	if isSlower {
		heading = "what got slower"
		causes = slower
	}
	if c.Verdict == result.Inconclusive {
		heading += ", if this is not noise"
	}
	return heading, causes
}

func (c *Comparison) causesTable() Table {
	heading, causes := c.causes()
	added := NumberColumn("added", figure.Milliseconds, func(cause result.Cause) float64 { return cause.Added })
	added.Cell = func(cause result.Cause) string {
		if cause.Added > 0 {
			return "+" + figure.Milliseconds.Format(cause.Added)
		}
		return figure.Milliseconds.Format(cause.Added)
	}
	time := costColumn("time", figure.Milliseconds, func(cost result.Cost) *float64 { return &cost.Millis })
	time.Cell = func(cause result.Cause) string { return formatTime(cause.Old) + " → " + formatTime(cause.New) }
	time.IsMinor = true
	return Tabulate(study.Capitalize(heading), causes,
		TextColumn("name", func(cause result.Cause) string { return table.Shorten(cause.Name, longestName) }),
		added,
		time,
		costColumn("blocks a call", figure.Count, func(cost result.Cost) *float64 { return cost.Blocks }),
		costColumn("WAL a call", figure.Bytes, func(cost result.Cost) *float64 { return cost.WALBytes }),
		TextColumn("changed plan", c.PlanBeside()),
		TextColumn("kind", func(cause result.Cause) string { return cause.Kind }),
	).withMeasure("by the time added to a transaction").
		withNote("By the time added to the average transaction. The kinds overlap: a script holds its statements, and those their waits.")
}

func formatTime(cost result.Cost) string {
	if cost.AtMost {
		return "≤ " + figure.Milliseconds.Format(cost.Millis)
	}
	return figure.Milliseconds.Format(cost.Millis)
}

// costColumn gives a cost before and after. It is empty where both are 0 or unknown.
func costColumn(title string, unit figure.Unit, of func(result.Cost) *float64) Column[result.Cause] {
	valueOf := func(cost result.Cost) float64 { return *cmp.Or(of(cost), new(math.NaN())) }
	before := func(cause result.Cause) float64 { return valueOf(cause.Old) }
	after := func(cause result.Cause) float64 { return valueOf(cause.New) }
	return Column[result.Cause]{
		Title: title,
		Cell: func(cause result.Cause) string {
			if before(cause) > 0 || after(cause) > 0 {
				return unit.Format(before(cause)) + " → " + unit.Format(after(cause))
			}
			return ""
		},
		Fields: []Field[result.Cause]{NumberField(title+", old", unit, before), NumberField(title+", new", unit, after)},
	}
}
