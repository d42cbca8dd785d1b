package command

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// showPrinted adds the percentiles of captured output, such as sysbench's p95,
// to the default ones.
func (o *options) showPrinted(percentiles []stats.Figure) {
	o.printed = append(o.printed, percentiles...)
	if !o.ownPercentiles {
		o.analysis.Percentiles = collect.DefaultPercentiles(o.printed...)
	}
}

// shownPercentiles are those that the output has. The default table has no
// room for a fifth, so there a printed one takes the place of p90.
func (o *options) shownPercentiles() []stats.Figure {
	shown := slices.Clone(o.analysis.Percentiles)
	isP90 := func(f stats.Figure) bool { return f.Name == figure.P90 }
	if o.format == output.Table && !o.ownPercentiles && len(shown) > len(collect.DefaultPercentiles()) && !slices.ContainsFunc(o.printed, isP90) {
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
