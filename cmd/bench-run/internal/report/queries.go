package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// Queries returns the report of a single run of a query set, with a row for each query.
func Queries(m *Measurement) string {
	var t Table
	run := t.Add(m.Result, nil)
	rows := table.New(table.Numbers("mean_ms", "min_ms", "max_ms", "ok", "timed_out", "failed"), table.Texts("query"))
	for i := range m.Names {
		query := run.Queries[m.Name(i)]
		figures := result.Measure(&m.Header, &m.Names[i], m.Elapsed)
		rows.Add(queryCell(query.Millis, query.IsTimed(), query.TimedOut > 0), latencyCell(figures, figure.Min), latencyCell(figures, figure.Max),
			fmt.Sprint(query.Finished), fmt.Sprint(query.TimedOut), fmt.Sprint(query.Failed), result.Quote(m.Name(i)))
	}
	var b strings.Builder
	b.WriteString(rows.String())
	if geomean, isKnown := run.Total()[figure.Geomean]; isKnown {
		fmt.Fprintf(&b, "geomean = %s ms\n", queryCell(geomean, true, run.AnyQueryTimedOut()))
	}
	t.writeSteps(&b, result.Group(t.runs))
	return b.String() + Incidents(m)
}

// queryCell marks a time that is only a lower bound, because a call timed out.
func queryCell(millis float64, isKnown, isBound bool) string {
	switch {
	case !isKnown:
		return ""
	case isBound:
		return ">" + figure.Milliseconds.Cell(millis)
	}
	return figure.Milliseconds.Cell(millis)
}

// geomeanCell returns that of a query set's configuration.
func geomeanCell(c *result.Configuration) string {
	geomean, isKnown := c.Summarize(input.Key{}).Median[figure.Geomean]
	return queryCell(geomean, isKnown, slices.ContainsFunc(c.Counted(), (*result.Run).AnyQueryTimedOut))
}
