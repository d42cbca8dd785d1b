package chartkit

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/list"
)

// MaximumStyle is that of the highest latency.
func MaximumStyle() chart.Style { return chart.Style{Color: chart.Vermillion.Color(), Thin: true} }

// Styles returns a style for each series, given its labels. Where engines are
// compared, each keeps one colour, and its series differ by dashes and markers.
func Styles(s *plotted.Set, series ...study.Labels) []chart.Style {
	engines := enginesByColor(s)
	styles := make([]chart.Style, len(series))
	used := map[string]int{}
	for i, labels := range series {
		engine := labels[study.EngineLabel]
		if engine == "" || len(s.Engines) < 2 && len(series) > 1 {
			styles[i] = chart.Nth(i)
			continue
		}
		styles[i] = chart.Nth(slices.Index(engines, engine))
		styles[i].Dash += used[engine]
		styles[i].Marker += used[engine]
		used[engine]++
	}
	return styles
}

// enginesByColor lists engines in the order of the palette. bench-kv's own come
// first, so that they have the same colours in every report.
func enginesByColor(s *plotted.Set) []string {
	engines := []string{"pebble", "badger", "skiplist", "rocksdb", "tidesdb", "pebble2", "bbolt"}
	for _, engine := range s.Engines {
		engines = list.AppendNew(engines, engine)
	}
	return engines
}
