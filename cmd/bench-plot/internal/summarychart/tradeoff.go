package summarychart

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// Tradeoff draws one figure against another, with a point for each configuration
// that has both. A curve joins those that differ only in the label with the most values.
func Tradeoff(g plotted.Group, xName, yName string) *chart.Chart {
	x := g.First().Figure(xName)
	y := g.First().Figure(yName)
	xOf := func(c *study.Configuration) float64 { return chartkit.Value(c.Summary.Row(), x) }
	drawn := lists.Filter(g.Configurations, func(c *study.Configuration) bool {
		return c.Summary.Median.Has(x.Name) && c.Summary.Median.Has(y.Name)
	})
	if len(drawn) == 0 {
		return nil
	}
	varying := study.Varying(study.LabelsOf(drawn))
	along := labelWithMostValues(drawn, varying)
	others := lists.Filter(varying, func(label string) bool { return label != along })
	curves := result.Partition(drawn, func(c *study.Configuration) string { return c.Shown.Only(others...).String() })
	var labels []study.Labels
	for _, curve := range curves {
		labels = append(labels, curve[0].Shown.Only(others...))
	}

	panel := chart.Panel{X: horizontalAxis(x, drawn, xOf), Y: chartkit.Axis(y)}
	var remarks []string
	for i, style := range chartkit.Styles(g.Set, labels...) {
		slices.SortStableFunc(curves[i], func(a, b *study.Configuration) int { return cmp.Compare(xOf(a), xOf(b)) })
		series := chart.Series{Name: labels[i].Name(others), Shape: chart.Marked, Style: style}
		var values []string
		for _, c := range curves[i] {
			series.Points = append(series.Points, chartkit.Spread(xOf(c), c.Summary, y))
			series.PointNames = append(series.PointNames, g.Set.NameOf(c, varying))
			values = append(values, study.Marked(c.Shown[along], c.Typical()))
		}
		panel.Series = append(panel.Series, series)
		if along != "" {
			remarks = append(remarks, study.Join(": ", series.Name, "From left to right, "+along+" is "+strings.Join(values, ", ")+"."))
		}
	}
	if missing := len(g.Configurations) - len(drawn); missing > 0 {
		remarks = append(remarks, "Left out for want of a figure: "+study.Plural(missing, "configuration")+".")
	}
	c := chartkit.OfGroup(g, y.Title+" against "+x.Title, medianMethod, panel)
	if c != nil {
		c.Remarks = remarks
	}
	return c
}

// labelWithMostValues prefers a numeric label to one that has as many values.
// It returns "" if there are no labels.
func labelWithMostValues(configurations []*study.Configuration, labels []string) string {
	if len(labels) == 0 {
		return ""
	}
	rank := func(label string) int {
		rank := 2 * len(study.Distinct(configurations, func(c *study.Configuration) string { return c.Shown[label] }))
		if !math.IsNaN(configurations[0].Shown.Number(label)) {
			rank++
		}
		return rank
	}
	return slices.MaxFunc(labels, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

// horizontalAxis spans only the values, since a figure such as recall varies little.
func horizontalAxis(f figure.Figure, configurations []*study.Configuration, xOf func(*study.Configuration) float64) chart.Axis {
	axis := chartkit.Axis(f)
	if axis.Log {
		return axis
	}
	lowest := math.Inf(1)
	highest := math.Inf(-1)
	for _, c := range configurations {
		lowest = min(lowest, xOf(c))
		highest = max(highest, xOf(c))
	}
	margin := 0.04 * cmp.Or(highest-lowest, math.Abs(highest), 1)
	axis.Min = lowest - margin
	axis.Max = highest + margin
	return axis
}
