package command

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// showPrinted adds the percentiles of captured output, such as sysbench's p95,
// to the default ones.
func (o *options) showPrinted(percentiles []stats.Figure) {
	if o.printed = append(o.printed, percentiles...); !o.ownPercentiles {
		o.analysis.Percentiles = inOrder(slices.Concat(o.analysis.Percentiles, percentiles))
	}
}

func inOrder(percentiles []stats.Figure) []stats.Figure {
	slices.SortFunc(percentiles, func(x, y stats.Figure) int {
		p, _ := x.Percentile()
		q, _ := y.Percentile()
		return cmp.Compare(p, q)
	})
	return slices.CompactFunc(percentiles, func(x, y stats.Figure) bool { return x.String() == y.String() })
}
