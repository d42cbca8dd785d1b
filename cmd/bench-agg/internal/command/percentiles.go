package command

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

func defaultPercentiles() []stats.Figure { return stats.Percentiles(50, 90, 99, 99.9) }

// showPrinted adds the percentiles of captured output, such as sysbench's p95,
// to the default ones.
func (o *options) showPrinted(percentiles []stats.Figure) {
	if o.printed = append(o.printed, percentiles...); !o.ownPercentiles {
		o.analysis.Percentiles = inOrder(slices.Concat(o.analysis.Percentiles, percentiles))
	}
}

// shownPercentiles are those that the output has. The default table has no
// room for a fifth, so there a printed one takes the place of p90.
func (o *options) shownPercentiles() []stats.Figure {
	shown := slices.Clone(o.analysis.Percentiles)
	isP90 := func(f stats.Figure) bool { return f.String() == "p90" }
	if o.format == output.Table && !o.ownPercentiles && len(shown) > len(defaultPercentiles()) && !slices.ContainsFunc(o.printed, isP90) {
		shown = slices.DeleteFunc(shown, isP90)
	}
	return shown
}

func inOrder(percentiles []stats.Figure) []stats.Figure {
	slices.SortFunc(percentiles, func(x, y stats.Figure) int {
		p, _ := x.Percentile()
		q, _ := y.Percentile()
		return cmp.Compare(p, q)
	})
	return slices.CompactFunc(percentiles, func(x, y stats.Figure) bool { return x.String() == y.String() })
}
