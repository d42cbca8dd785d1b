package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A study is all the runs of the input, sorted into groups.
type study struct {
	givenTitle   string // the user's
	clock        bool
	criteria     result.Criteria
	measurements []*measurement
	byRun        map[*result.Run]*measurement
	groups       []*group
	varying      []string // the labels that tell configurations apart
	engines      []string
	colors       map[string]int       // of the engines
	common       [3]map[string]string // the facts of all runs
}

type group struct {
	*study
	name           string // empty if it is the only one
	configurations []*configuration
	loads          []*digest.Run
	searches       []*result.Search
}

type configuration struct {
	*result.Configuration
	labels  labels // its own, and any that are needed to tell it from another
	repeats []*measurement
	typical *measurement
	summary result.Summary // of all its transactions
	// allFiles is what it and its namesakes in other files were split from. Only the first has it.
	allFiles *result.Configuration
}

type measurement struct {
	*digest.Run
	of      *configuration
	warmup  *digest.Run
	metrics MetricChoice
}

func newStudy(runs []*digest.Run, options Options) *study {
	s := &study{
		givenTitle: options.Title, clock: options.Clock, criteria: options.Criteria,
		measurements: measurementsOf(runs, options.Metrics), byRun: map[*result.Run]*measurement{},
	}
	configurations := s.configure(options.Compared == "")
	tellApart(configurations)
	s.varying, s.common = varyingLabels(labelsOf(configurations)), commonFacts(s.measurements)
	s.engines = distinct(configurations, func(c *configuration) string { return c.labels[engineLabel] })
	// bench-kv's own engines have the same colours in every report.
	s.colors = map[string]int{"pebble": 0, "badger": 1, "skiplist": 2, "rocksdb": 3, "tidesdb": 4, "pebble2": 5, "bbolt": 6}
	for _, engine := range s.engines {
		if _, known := s.colors[engine]; !known {
			s.colors[engine] = len(s.colors)
		}
	}
	loads := map[string][]*digest.Run{}
	for _, run := range runs {
		if workload := run.Labels[workloadLabel]; run.Phase == stream.PhaseLoad {
			loads[workload] = append(loads[workload], run)
		}
	}
	groups := partition(configurations, func(c *configuration) string {
		return fmt.Sprint(c.labels[trialLabel] != "", c.Phase == stream.PhaseBackground, c.labels[workloadLabel])
	})
	for _, members := range groups {
		g := &group{study: s, configurations: members, loads: loads[members[0].labels[workloadLabel]]}
		if g.findSearches(); len(groups) > 1 {
			g.name = cmp.Or(members[0].labels[workloadLabel], commonScripts(members), members[0].labels.without(g.varyingWithin()...)[scriptsLabel], members[0].typical.Tool)
			if g.searches != nil {
				g.name = "capacity of " + g.name
			} else if g.isBackground() {
				g.name, g.loads = g.name+" in the background", nil
			}
		}
		s.groups = append(s.groups, g)
	}
	return s
}

// configure has pkg/result find the repeats and sum them up. Files that reuse
// repeat numbers are drawn apart, as a before and an after, unless it is a label
// that is to be compared.
func (s *study) configure(byFile bool) []*configuration {
	var runs []*result.Run
	for _, m := range s.measurements {
		runs, s.byRun[&m.Run.Run] = append(runs, &m.Run.Run), m
	}
	var all []*configuration
	for _, found := range result.Group(runs, s.criteria.Ignore...) {
		sets := found.ByFile()
		if sets == nil || !byFile {
			sets = []*result.Configuration{found}
		}
		for i, own := range sets {
			c := &configuration{Configuration: own, labels: maps.Clone(own.Labels), typical: s.byRun[own.Typical()], summary: own.Summarize(input.Key{})}
			if i == 0 && own != found {
				c.allFiles = found
			}
			for _, run := range own.Runs {
				c.repeats, s.byRun[run].of = append(c.repeats, s.byRun[run]), c
			}
			all = append(all, c)
		}
	}
	return all
}

func (g *group) isBackground() bool { return g.configurations[0].Phase == stream.PhaseBackground }

func fileOf(run *result.Run) string { return run.File }

// measurementsOf picks the runs that count. An input that ends before any of
// them began is shown for what it has.
func measurementsOf(runs []*digest.Run, metrics MetricChoice) []*measurement {
	var measured, background, others []*measurement
	var warmups []*digest.Run
	for _, run := range runs {
		m := &measurement{Run: run, metrics: metrics}
		if !m.isMeasured() {
			others = append(others, m)
			if run.Phase == stream.PhaseWarmup {
				warmups = append(warmups, run)
			}
			continue
		}
		if i := slices.IndexFunc(warmups, m.follows); i >= 0 {
			m.warmup = warmups[i]
		}
		warmups = slices.DeleteFunc(warmups, func(w *digest.Run) bool { return w == m.warmup || -m.At(w.EndMicros) >= longestPause })
		if run.Phase == stream.PhaseBackground { // it starts first, and matters less
			background = append(background, m)
		} else {
			measured = append(measured, m)
		}
	}
	if measured = append(measured, background...); measured == nil {
		return others
	}
	return measured
}

func (m *measurement) isMeasured() bool {
	return m.Phase == stream.PhaseRun || m.Phase == stream.PhaseBackground
}

const longestPause = 10 // seconds from a warm-up to its run

// follows reports whether the measurement began as the warm-up ended.
func (m *measurement) follows(warmup *digest.Run) bool {
	pause := -m.At(warmup.EndMicros)
	return pause > -1 && pause < longestPause && labels(warmup.Labels).without(repeatLabel, trialLabel).within(m.Labels)
}

// styles returns a style for each set of labels. Where engines are compared,
// each keeps one colour, and its series differ by dashes and markers.
func (s *study) styles(series []labels) []chart.Style {
	styles := make([]chart.Style, len(series))
	used := map[string]int{}
	for i, l := range series {
		styles[i] = chart.Nth(i)
		if engine := l[engineLabel]; engine != "" && (len(s.engines) > 1 || len(series) == 1) {
			styles[i] = chart.Nth(s.colors[engine])
			styles[i].Dash += used[engine]
			styles[i].Marker += used[engine]
			used[engine]++
		}
	}
	return styles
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

func plural[N int | int64 | float64](count N, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%s %s", chart.Number.Format(float64(count)), noun)
}
