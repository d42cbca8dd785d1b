package report

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// reportWith gives the ith run of a log a figure, and reports on them all. The
// runs have a size on disk, which the storage figures go with.
func reportWith(t *testing.T, log *streamtest.Log, f figure.Figure, value func(i int) float64) *Report {
	t.Helper()
	set := read(t, log, Options{})
	for i, run := range set.Runs {
		run.Total()[figure.DiskBytes] = 1
		run.Total()[f.Name] = value(i)
	}
	r, err := New(set, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryFigureOfAWholeRunIsDrawnComparedAndTrended(t *testing.T) {
	nights := new(streamtest.Log)
	for range 12 {
		nights.Run(50, ms, repeat(0)).Wait(24 * time.Hour)
	}
	for _, f := range figure.OfWholeRuns() {
		t.Run(f.Name, func(t *testing.T) {
			before, after := f.Unit.Format(37), f.Unit.Format(74)
			r := reportWith(t, experiment("a"), f, func(i int) float64 { return float64(37 * (1 + i%2)) })
			section := r.Overview[0]

			var drawn []string
			for _, plan := range section.Charts {
				if c := plan.Build(); c != nil {
					drawn = append(drawn, allValues(c))
				}
			}
			wantIn(t, "the charts", strings.Join(drawn, "\n"), "0="+before+" 1="+after)

			hasColumn := func(of answer.Table) bool { return slices.Contains(table.Titles(of.Shown.Columns), f.Title) }
			if !slices.ContainsFunc(slices.Concat(section.Lead, section.Tables), hasColumn) {
				t.Errorf("no table has the column %q", f.Title)
			}
			if !f.Comparable {
				return
			}
			changes := tableIn(t, r.Answer.Findings[0].Tables, "Changes")
			wantIn(t, "the changes", changes.Shown.CSV(), "+100.0%,"+before+","+after)

			trend := chartOf(t, reportWith(t, nights, f, func(i int) float64 { return float64(37 * (1 + i/6)) }), Trend)
			wantIn(t, "the trend", allValues(trend), "="+before+" ", "="+after+" ")
		})
	}
}

func allValues(c *chart.Chart) string {
	var panels []string
	for _, panel := range c.Panels {
		panels = append(panels, values(panel))
	}
	return strings.Join(panels, "\n")
}
