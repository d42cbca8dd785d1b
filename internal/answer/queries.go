package answer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// WithQueries returns each comparison, followed by those of its queries.
func WithQueries(comparisons []*Comparison) []*Comparison {
	var all []*Comparison
	for _, c := range comparisons {
		all = append(all, c)
		for _, query := range c.Queries {
			all = append(all, &Comparison{Comparison: query, BaseName: c.BaseName, OtherName: c.OtherName})
		}
	}
	return all
}

// QueriesTable has the geometric mean of a query set, and then its queries with
// the worst first. It has no rows for any other comparison.
func (c *Comparison) QueriesTable() Table {
	type row = *result.Comparison
	var rows []row
	if c.Queries != nil {
		rows = slices.Concat([]row{c.Comparison}, c.Queries)
	}
	time := func(title string, of func(result.Change) (millis float64, isBound bool)) Column[row] {
		column := NumberColumn(title, figure.Milliseconds, func(r row) float64 {
			if millis, _ := of(r.Leading()); r.Leading().Measured {
				return millis
			}
			return math.NaN()
		})
		plain := column.Cell
		column.Cell = func(r row) string {
			if _, isBound := of(r.Leading()); isBound && r.Leading().Measured {
				return ">" + plain(r)
			}
			return plain(r)
		}
		return column
	}
	percent := func(title string, of func(result.Change) (percent float64, isKnown bool)) Column[row] {
		return percentColumn(title, func(r row) (result.Change, float64) {
			if percent, isKnown := of(r.Leading()); isKnown && r.Leading().Undecidable == "" {
				return r.Leading(), percent
			}
			return r.Leading(), math.NaN()
		})
	}
	change := percent("change", func(x result.Change) (float64, bool) { return x.Percent, true })
	change.Cell = func(r row) string {
		if r.Leading().Undecidable != "" {
			return ""
		}
		return r.Leading().FormatBound()
	}
	return Tabulate("Queries", rows,
		TextColumn("query", func(r row) string {
			if r.IsWhole() {
				return "geomean"
			}
			return r.Part.Name
		}),
		time("old", func(x result.Change) (float64, bool) { return x.Old, x.AtMost }),
		time("new", func(x result.Change) (float64, bool) { return x.New, x.AtLeast }),
		change,
		percent("low", func(x result.Change) (float64, bool) { return x.Low, !x.AtMost }),
		percent("high", func(x result.Change) (float64, bool) { return x.High, !x.AtLeast }),
		TextColumn("verdict", func(r row) string { return string(r.Verdict) }),
		TextColumn("note", queryNote),
	).withMeasure("worst first").
		withNote("Worst first. Low to high is the confidence interval of the change. Those of the queries are wide enough to hold all at once.")
}

// queryNote says in a word or two what else is known of a query. The findings have the rest.
func queryNote(query *result.Comparison) string {
	if query.IsWhole() {
		return ""
	}
	var notes []string
	switch change := query.Leading(); {
	case change.AtLeast || change.AtMost:
		notes = append(notes, "timed out")
	case strings.Contains(query.Trouble, "failed"):
		notes = append(notes, "failed")
	case query.Trouble != "":
		notes = append(notes, "missing")
	}
	if verified := query.Verified(); verified != nil {
		if answers := verified.Answers(); answers != nil && len(answers.Different) > 0 {
			notes = append(notes, "other answer")
		}
		if len(verified.Plans()) > 0 {
			notes = append(notes, "other plan")
		}
	}
	return strings.Join(notes, ", ")
}

// queriesSentence counts the verdicts of a query set's queries.
func (c *Comparison) queriesSentence() string {
	if c.Queries == nil {
		return ""
	}
	queries := WithQueries([]*Comparison{c})[1:]
	text := fmt.Sprintf("The queries: %s.", describeCounts(countVerdicts(queries)))
	if leftOut := c.LeftOutOfGeomean(); leftOut != nil {
		text += " The geomean leaves out " + nameFirst(leftOut, ", ", result.Quote) + "."
	}
	return text
}

// queriesFail reports whether a query failed for another reason than a timeout.
func (c *Comparison) queriesFail() bool {
	return slices.ContainsFunc(c.Errors(), func(e result.ErrorChange) bool { return e.Code != "timeout" })
}

// statementInTable names a statement. That of a query set goes without its text,
// which would push the table of queries off the screen.
func (c *Comparison) statementInTable(id stream.StatementID, text string) string {
	if c.IsOfQuerySet() {
		text = ""
	}
	return statementName(id, text)
}

// hasGeomeans reports whether a group is of a query set, whose geomean then
// stands for it in place of throughput and percentiles.
func hasGeomeans(g *study.Group) bool {
	return !slices.ContainsFunc(g.Configurations, func(c *study.Configuration) bool { return !c.Summary.Median.Has(figure.Geomean) })
}

// describeQuerySet sums up a configuration that has a geomean.
func describeQuerySet(c *study.Configuration) string {
	value := c.Summary.Median.Format(figure.Geomean)
	if slices.ContainsFunc(c.Counted(), (*result.Run).AnyQueryTimedOut) {
		value = "over " + value
	}
	text := "The geometric mean of the queries' times is " + value
	if c.Summary.Runs > 1 {
		text += ", as the median of " + study.Plural(c.Summary.Runs, "run")
	}
	return text + "."
}
