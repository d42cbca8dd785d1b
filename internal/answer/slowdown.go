package answer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// Answer gives the verdict and its grounds in a sentence.
func (c *Comparison) Answer() string { return string(c.Verdict) + ": " + c.Grounds() }

// Grounds gives the reason for the verdict, and what got slower in spite of it.
func (c *Comparison) Grounds() string {
	hidden := c.hiddenSlowdowns()
	if len(hidden) == 0 {
		return c.Comparison.Grounds()
	}
	return fmt.Sprintf("%s; but %s", c.Comparison.Grounds(), describeSlowdowns(hidden))
}

// hiddenSlowdowns returns what got slower under a verdict that does not say so.
func (c *Comparison) hiddenSlowdowns() []result.Slowdown {
	if c.Verdict == result.Worse {
		return nil
	}
	return c.Slowdowns()
}

// describeSlowdowns names the first, and counts the rest.
func describeSlowdowns(all []result.Slowdown) string {
	first := all[0]
	text := fmt.Sprintf("%s got slower, by %s", table.Shorten(first.Subject(), longestName/3), first.FormatBound())
	if len(all) > 1 {
		text += fmt.Sprintf(", as did %d more", len(all)-1)
	}
	return text
}

// slowdownsClause keeps a summary of several verdicts from hiding what got slower.
func slowdownsClause(comparisons []*Comparison) string {
	for _, c := range comparisons {
		if hidden := c.hiddenSlowdowns(); len(hidden) > 0 {
			return fmt.Sprintf("With %s, %s.", c.OtherName, describeSlowdowns(hidden))
		}
	}
	return ""
}

// slowdownsTable lists what got significantly slower. Under the verdict worse it
// leaves out what the figures and the causes show already.
func (c *Comparison) slowdownsTable() Table {
	type slowdown = result.Slowdown
	slowdowns := c.Slowdowns()
	if c.Verdict == result.Worse {
		_, causes := c.causes()
		slowdowns = slices.DeleteFunc(slowdowns, func(s slowdown) bool {
			names := []string{cmp.Or(s.Part.Step, s.Part.Name), s.Part.Name + ": " + s.Part.Step}
			isCause := slices.ContainsFunc(causes, func(cause result.Cause) bool { return slices.Contains(names, cause.Name) })
			return isCause || s.Part == input.Key{}
		})
	}
	return Tabulate("What got significantly slower", slowdowns,
		TextColumn("name", func(s slowdown) string { return table.Shorten(s.Subject(), longestName) }),
		percentColumn("change", func(s slowdown) (result.Change, float64) { return s.Change, s.Percent }),
		percentColumn("low", func(s slowdown) (result.Change, float64) { return s.Change, s.Low }),
		percentColumn("high", func(s slowdown) (result.Change, float64) { return s.Change, s.High }),
		NumberColumn("old", figure.Milliseconds, func(s slowdown) float64 { return s.Old }),
		NumberColumn("new", figure.Milliseconds, func(s slowdown) float64 { return s.New }),
	).withMeasure("by its own latency").withNote("By its own latency, which for a script or a step is the mean.")
}
