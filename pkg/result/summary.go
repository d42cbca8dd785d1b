package result

import (
	"cmp"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A Summary describes each figure of one part over the repeats that have it.
type Summary struct {
	Runs             int
	Median, Min, Max Figures
}

// Summarize sums up a part over the counted runs.
func (c *Configuration) Summarize(part input.Key) Summary {
	all := c.figures(part)
	values := map[string][]float64{}
	for _, figures := range all {
		for name, value := range figures {
			values[name] = append(values[name], value)
		}
	}
	s := Summary{Runs: len(all), Median: Figures{}, Min: Figures{}, Max: Figures{}}
	for name, sample := range values {
		s.Median[name] = stats.Median(sample)
		s.Min[name] = slices.Min(sample)
		s.Max[name] = slices.Max(sample)
	}
	return s
}

// Row returns the figures for one row that stands for all the repeats. They are
// the medians, but for the extremes, so that a stall in one repeat is not hidden.
func (s Summary) Row() Figures {
	row := maps.Clone(s.Median)
	for name := range row {
		switch entry, _ := figure.Lookup(name); entry.Repeats {
		case figure.Lowest:
			row[name] = s.Min[name]
		case figure.Highest:
			row[name] = s.Max[name]
		case figure.Median:
		}
	}
	return row
}

// Typical returns the counted run with the median throughput, or the lower of two.
func (c *Configuration) Typical() *Run {
	sorted := slices.SortedStableFunc(slices.Values(c.Counted()), func(a, b *Run) int { return cmp.Compare(a.Total()[figure.TPS], b.Total()[figure.TPS]) })
	return sorted[(len(sorted)-1)/2]
}
