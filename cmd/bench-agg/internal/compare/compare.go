// Package compare tells a change between two sets of runs from noise.
//
// Rows are matched by phase, labels and group. Where either side has several
// runs, each run is one observation, and the Mann-Whitney U test decides. Where
// both have one, a block bootstrap over their windows does; it knows nothing of
// the noise between runs, which is often the greater.
package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Confidence is the level of every interval.
const Confidence = 0.95

// A Method is a way to tell a change from noise.
type Method string

// The methods.
const (
	UTest     Method = "u-test"
	Bootstrap Method = "bootstrap"
)

// A Side is the baseline, or the runs to compare with it.
type Side struct {
	Totals  []*analysis.Total
	History *History
}

// A Result is the comparison of two sides.
type Result struct {
	Comparisons []*Comparison
	Unmatched   []string // a message for each configuration that only one side has
}

// A Comparison holds the changes in one group of one configuration.
type Comparison struct {
	Phase            stream.Phase
	Labels           map[string]string
	Key              input.Key
	Method           Method
	OldRuns, NewRuns int
	Changes          []Change
	Thin             []string // the percentiles that rest on too few samples in some run
	Differences      []Difference
}

// A Change is what became of one figure. Durations are in milliseconds.
type Change struct {
	Figure   stats.Figure
	Measured bool    // both sides have the figure, and the baseline's is not 0
	Old, New float64 // medians, over several runs
	// Undecidable says why no change at all could be significant, and what would
	// help. If it is empty, the rest is set.
	Undecidable string
	Low, High   float64 // the confidence interval of Relative
	P           float64
	Significant bool
}

// Relative returns the change as a fraction of the old value.
func (c Change) Relative() float64 { return c.New/c.Old - 1 }

// A Difference is a setting, a version or a host fact that is not the same.
type Difference struct {
	Name     string `json:"name"`
	Old      string `json:"old"`
	New      string `json:"new"`
	Category string `json:"category"`
}

func (c *Comparison) String() string {
	return strings.TrimSpace("phase=" + analysis.Quote(string(c.Phase)) + " " + analysis.Describe(c.Labels, c.Key))
}

// Compare matches the rows of two sides, ignoring some labels, and compares figures.
func Compare(baseline, current Side, figures []stats.Figure, ignore []string) *Result {
	oldOrder, olds := analysis.GroupRepeats(baseline.Totals, ignore...)
	newOrder, news := analysis.GroupRepeats(current.Totals, ignore...)
	result := new(Result)
	for _, match := range newOrder {
		before, after := olds[match], news[match]
		c := newComparison(after)
		if before == nil {
			result.Unmatched = append(result.Unmatched, "the baseline has nothing for "+c.String())
			continue
		}
		c.Method, c.OldRuns, c.NewRuns = UTest, len(before.Rows), len(after.Rows)
		if c.OldRuns == 1 && c.NewRuns == 1 {
			c.Method = Bootstrap
		}
		for _, figure := range figures {
			change := measure(figure, before, after)
			if change.Measured && c.Method == UTest {
				change.rankTest(values(figure, before), values(figure, after))
			} else if change.Measured {
				change.bootstrap(baseline.History.of(before.Rows[0]), current.History.of(after.Rows[0]))
			}
			c.Changes = append(c.Changes, change)
			if slices.ContainsFunc(slices.Concat(before.Rows, after.Rows), func(row analysis.Row) bool { return row.IsThin(figure) }) {
				c.Thin = append(c.Thin, figure.String())
			}
		}
		c.Differences = differences(before, after)
		result.Comparisons = append(result.Comparisons, c)
	}
	for _, match := range oldOrder {
		if news[match] == nil {
			result.Unmatched = append(result.Unmatched, "only the baseline has "+newComparison(olds[match]).String())
		}
	}
	return result
}

func newComparison(repeats *analysis.Repeats) *Comparison {
	return &Comparison{Phase: repeats.Rows[0].Subject.Phase, Labels: repeats.Labels, Key: repeats.Rows[0].Key}
}

func measure(figure stats.Figure, before, after *analysis.Repeats) Change {
	value := func(row analysis.Row) (float64, bool) { return row.Value(figure) }
	oldSpread, hasOld := before.Spread(value)
	newSpread, hasNew := after.Spread(value)
	change := Change{Figure: figure, Old: oldSpread.Median, New: newSpread.Median}
	switch {
	case !hasOld || !hasNew:
		change.Undecidable = "a run has no data for it"
	case oldSpread.Min == 0:
		change.Undecidable = "it is 0 in the baseline"
	default:
		change.Measured = true
	}
	return change
}

func values(figure stats.Figure, repeats *analysis.Repeats) []float64 {
	all := make([]float64, len(repeats.Rows))
	for i, row := range repeats.Rows {
		all[i], _ = row.Value(figure)
	}
	return all
}

func differences(before, after *analysis.Repeats) []Difference {
	var found []Difference
	for _, category := range []struct {
		name  string
		facts func(*input.Run) map[string]string
	}{
		{"tool", func(run *input.Run) map[string]string { return map[string]string{"name": run.Tool} }},
		{"version", func(run *input.Run) map[string]string { return run.Versions }},
		{"setting", func(run *input.Run) map[string]string { return run.Settings }},
		{"host", func(run *input.Run) map[string]string { return run.Host }},
	} {
		olds, news := gather(before, category.facts), gather(after, category.facts)
		all := maps.Clone(olds)
		maps.Copy(all, news)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			// A seed that nobody fixed differs every time, and explains nothing.
			if olds[name] != news[name] && !strings.HasSuffix(name, "seed") {
				found = append(found, Difference{Category: category.name, Name: name, Old: olds[name], New: news[name]})
			}
		}
	}
	return found
}

// gather returns, for each fact, the values that the runs have for it.
func gather(repeats *analysis.Repeats, facts func(*input.Run) map[string]string) map[string]string {
	seen := map[string][]string{}
	for _, row := range repeats.Rows {
		for _, run := range row.Subject.Runs {
			for name, value := range facts(run) {
				seen[name] = append(seen[name], value)
			}
		}
	}
	joined := map[string]string{}
	for name, values := range seen {
		slices.Sort(values)
		joined[name] = strings.Join(slices.Compact(values), " or ")
	}
	return joined
}

// Percent writes a fraction as a signed percentage.
func Percent(fraction float64) string { return fmt.Sprintf("%+.1f%%", 100*fraction) }
