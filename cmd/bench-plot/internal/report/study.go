package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A study is all the runs of the input, sorted into groups.
type study struct {
	givenTitle   string // the user's
	measurements []*measurement
	groups       []*group
	varying      []string // the labels that tell configurations apart
	engines      []string
}

type group struct {
	*study
	name           string // empty if it is the only one
	configurations []*configuration
	loads          []*result.Run
}

type configuration struct {
	labels  labels
	repeats []*measurement
}

type measurement struct {
	*result.Run
	labels  labels // the run's own, and any that are needed to tell it from another
	warmup  *result.Run
	metrics MetricChoice
}

func newStudy(runs []*result.Run, options Options) *study {
	s := &study{givenTitle: options.Title, measurements: measurementsOf(runs, options.Metrics)}
	tellApart(s.measurements)
	var configurations []*configuration
	for _, repeats := range partition(s.measurements, (*measurement).configurationKey) {
		configurations = append(configurations, &configuration{labels: repeats[0].labels.configuration(), repeats: repeats})
		if engine := repeats[0].labels[engineLabel]; engine != "" && !slices.Contains(s.engines, engine) {
			s.engines = append(s.engines, engine)
		}
	}
	s.varying = varyingLabels(configurations)
	for _, members := range partition(configurations, func(c *configuration) string { return c.labels[workloadLabel] }) {
		g := &group{study: s, configurations: members}
		if g.isSearch() {
			g.configurations = inOrderOfRate(members)
		}
		workload := members[0].labels[workloadLabel]
		if slices.Contains(s.varying, workloadLabel) {
			g.name = cmp.Or(workload, commonScripts(members), members[0].repeats[0].Tool)
		}
		for _, run := range runs {
			if run.Phase == stream.PhaseLoad && run.Labels[workloadLabel] == workload {
				g.loads = append(g.loads, run)
			}
		}
		s.groups = append(s.groups, g)
	}
	return s
}

// inOrderOfRate sorts the trials of each capacity search, which close in on its
// answer from both sides.
func inOrderOfRate(configurations []*configuration) []*configuration {
	searches := partition(configurations, func(c *configuration) string { return c.labels.without(rateLabel).key() })
	for _, search := range searches {
		slices.SortFunc(search, func(a, b *configuration) int {
			return cmp.Compare(a.labels.number(rateLabel), b.labels.number(rateLabel))
		})
	}
	return slices.Concat(searches...)
}

// measurementsOf picks the runs that count. An input that ends before any of
// them began is shown for what it has.
func measurementsOf(runs []*result.Run, metrics MetricChoice) []*measurement {
	var measured, others []*measurement
	var warmups []*result.Run
	for _, run := range runs {
		m := &measurement{Run: run, labels: labels{}, metrics: metrics}
		maps.Copy(m.labels, run.Labels)
		if run.Phase != stream.PhaseRun {
			m.labels[phaseLabel] = string(run.Phase)
			others = append(others, m)
			if run.Phase == stream.PhaseWarmup {
				warmups = append(warmups, run)
			}
			continue
		}
		if i := slices.IndexFunc(warmups, m.follows); i >= 0 {
			m.warmup = warmups[i]
			warmups = slices.Delete(warmups, i, i+1)
		}
		measured = append(measured, m)
	}
	if measured == nil {
		return others
	}
	return measured
}

// follows reports whether the measurement began as the warm-up ended.
func (m *measurement) follows(warmup *result.Run) bool {
	const longestPause = 10 // seconds
	pause := -m.offset(warmup) - warmup.End
	return pause > -1 && pause < longestPause && labels(warmup.Labels).configuration().within(m.labels)
}

// offset returns when another run began, in this one's time.
func (m *measurement) offset(other *result.Run) float64 {
	return float64(other.StartMicros-m.StartMicros) / 1e6
}

func (m *measurement) configurationKey() string { return m.labels.configuration().key() }

// typical returns the repeat with the median throughput, or the lower of two.
func (c *configuration) typical() *measurement {
	sorted := slices.SortedStableFunc(slices.Values(c.repeats), func(a, b *measurement) int {
		return cmp.Compare(a.Total.Throughput(), b.Total.Throughput())
	})
	return sorted[(len(sorted)-1)/2]
}

// spread returns, at x, the median of a figure over the repeats that have it,
// with the lowest and the highest.
func (c *configuration) spread(x float64, figure func(*measurement) float64) chart.Point {
	var values []float64
	for _, m := range c.repeats {
		if value := figure(m); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	if values == nil {
		return chart.At(x, math.NaN())
	}
	slices.Sort(values)
	last := len(values) - 1
	return chart.Point{X: x, Y: (values[last/2] + values[(last+1)/2]) / 2, Low: values[0], High: values[last]}
}

// styles returns a style for each set of labels. Where engines are compared,
// each keeps one colour, and its series differ by dashes and markers.
func (s *study) styles(series []labels) []chart.Style {
	styles := make([]chart.Style, len(series))
	used := map[string]int{}
	for i, l := range series {
		styles[i] = chart.Nth(i)
		if engine := l[engineLabel]; engine != "" && (len(s.engines) > 1 || len(series) == 1) {
			styles[i] = s.engineStyle(engine)
			styles[i].Dash += used[engine]
			styles[i].Marker += used[engine]
			used[engine]++
		}
	}
	return styles
}

// engineStyle gives bench-kv's own engines the same colours in every report.
func (s *study) engineStyle(engine string) chart.Style {
	order := []string{"pebble", "badger", "skiplist", "rocksdb", "tidesdb"}
	for _, other := range s.engines {
		if !slices.Contains(order, other) {
			order = append(order, other)
		}
	}
	return chart.Nth(max(slices.Index(order, engine), 0))
}

// partition splits items by key, keeping the order of first appearance.
func partition[T any](items []T, key func(T) string) [][]T {
	var parts [][]T
	indexes := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := indexes[k]; !seen {
			indexes[k] = len(parts)
			parts = append(parts, nil)
		}
		parts[indexes[k]] = append(parts[indexes[k]], item)
	}
	return parts
}

func plural[N int | int64](count N, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%s %s", chart.Number.Format(float64(count)), noun)
}
