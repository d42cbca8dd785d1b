package timechart

import (
	"math"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// LoadProgress shows the first load of each engine and swept value.
func LoadProgress(g plotted.Group) *chart.Chart {
	loads := result.Partition(g.Loads(), func(run *digest.Digest) string { return datasetOf(run).Key() })
	var datasets []study.Labels
	for _, same := range loads {
		datasets = append(datasets, datasetOf(same[0]))
	}
	varying := study.Varying(datasets)
	panel := chart.Panel{
		X: chart.Axis{Label: "Time since the start of the load", Unit: chart.Elapsed},
		Y: chart.Axis{Label: "Operations completed"},
	}
	for i, style := range chartkit.Styles(g.Set, datasets...) {
		name := datasets[i].Only(varying...).String()
		panel.Series = append(panel.Series, chart.Series{Name: name, Style: style, Points: operationsSoFar(&loads[i][0].Windows)})
	}
	return chartkit.OfGroup(g, "Load progress", "the first load of each", panel)
}

// datasetOf returns the labels that decide what a load writes, and where.
func datasetOf(run *digest.Digest) study.Labels {
	return study.Labels(run.Labels).Without(study.RepeatLabel, study.TrialLabel, study.ThreadsLabel, study.RateLabel)
}

func operationsSoFar(windows *digest.Windows) []chart.Point {
	points := []chart.Point{chart.At(0, 0)}
	rate := windows.Column(figure.OpsPerSec)
	var operations float64
	for i, start := range windows.Starts {
		operations += math.Round(rate(i) * windows.Seconds(i))
		points = append(points, chart.At(start+windows.Seconds(i), operations))
	}
	return points
}
