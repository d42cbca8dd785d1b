package report

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// unsteady warns of the configurations whose repeats are too far apart to compare.
func unsteady(summaries []*summary) (warnings []grid.Warning) {
	const tolerated = 0.2
	spread := warning.New(warning.Unsteady, "",
		"the repeats differ by over %.0f%% of their median, so small differences between configurations mean nothing; "+
			"run for longer, on a machine that is otherwise idle", 100*tolerated)
	for _, s := range summaries {
		if s.Max[figure.TPS]-s.Min[figure.TPS] > tolerated*s.Median[figure.TPS] {
			warnings = append(warnings, grid.Warning{Configuration: s.Configuration, Warning: spread})
		}
	}
	return warnings
}

// gather gives the first warning of each kind and subject, with the
// configurations that it concerns.
func gather(warnings []grid.Warning) []string {
	var named []warning.Warning
	for _, w := range warnings {
		w.Run = table.OneLine(w.Configuration.String())
		named = append(named, w.Warning)
	}
	var texts []string
	for _, group := range warning.Groups(named) {
		const mostNamed = 2
		names := group.Runs
		if len(names) > mostNamed+1 {
			names = append(names[:mostNamed], fmt.Sprintf("and %d more configurations", len(names)-mostNamed))
		}
		texts = append(texts, fmt.Sprintf("%s (%s)", group.First.Text, strings.Join(names, "; ")))
	}
	return texts
}
