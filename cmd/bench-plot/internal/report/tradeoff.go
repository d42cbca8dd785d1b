package report

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/summarychart"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// checkAxes refuses figures for --x and --y that no run has.
func (o Options) checkAxes(runs []*result.Run) error {
	for _, name := range []string{o.X, o.Y} {
		switch {
		case name == "" || slices.ContainsFunc(runs, func(run *result.Run) bool { return run.Total().Has(name) }):
		case figure.Of(name).Source == figure.Metrics:
			return figure.Unknown(figure.Of(name), result.MetricsOf(runs))
		default:
			return fmt.Errorf("no run of the input has the figure %s", name)
		}
	}
	return nil
}

// tradeoffPlans has the chart of --x and --y, if they were given.
func (p planner) tradeoffPlans(g plotted.Group) []Plan {
	if p.options.X == "" {
		return nil
	}
	return []Plan{{Tradeoff, Essential, func() *chart.Chart { return summarychart.Tradeoff(g, p.options.X, p.options.Y) }}}
}
