package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// unsteady warns of the points whose repeats are too far apart to compare.
func unsteady(summaries []*summary) (warnings []grid.Warning) {
	const tolerated = 0.2
	text := fmt.Sprintf("the repeats differ by over %.0f%% of their median, so small differences between points mean nothing; "+
		"run for longer, on a machine that is otherwise idle", 100*tolerated)
	for _, s := range summaries {
		if s.Max["tps"]-s.Min["tps"] > tolerated*s.Median["tps"] {
			warnings = append(warnings, grid.Warning{Point: s.Point, Warning: warning.Warning{Kind: warning.Unsteady, Text: text}})
		}
	}
	return warnings
}

// gather gives each warning once, with the points that it concerns. Of those
// that differ only in their figures, it gives the first.
func gather(warnings []grid.Warning) []string {
	const named = 2
	var texts []string
	var points [][]string
	places := map[warning.Key]int{}
	for _, w := range warnings {
		kind := w.Key()
		if _, seen := places[kind]; !seen {
			places[kind], texts, points = len(texts), append(texts, w.Text), append(points, nil)
		}
		if i, point := places[kind], escaper.Replace(w.Point.String()); !slices.Contains(points[i], point) {
			points[i] = append(points[i], point)
		}
	}
	for i, concerned := range points {
		if len(concerned) > named+1 {
			concerned = append(concerned[:named], fmt.Sprintf("and %d more points", len(concerned)-named))
		}
		texts[i] = fmt.Sprintf("%s (%s)", texts[i], strings.Join(concerned, "; "))
	}
	return texts
}
