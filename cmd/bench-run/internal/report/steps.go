package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// addSteps makes a run's steps its parts, named as a reader of its stream would.
func (t *Table) addSteps(run *result.Run, r *load.Result) {
	listed := map[input.Key]bool{}
	for _, key := range t.steps {
		listed[key] = true
	}
	for i := range r.Steps {
		var key input.Key
		key.Name, key.Step = r.StepName(i)
		run.Parts[key] = result.Measure(&r.Header, &r.Steps[i], r.Elapsed, percentiles()...)
		if !listed[key] {
			t.steps = append(t.steps, key)
		}
	}
}

// writeSteps writes a table of the timed steps for each configuration.
func (t *Table) writeSteps(b *strings.Builder, configurations []*result.Configuration) {
	if len(t.steps) == 0 {
		return
	}
	severalScripts := slices.ContainsFunc(t.steps, func(key input.Key) bool { return key.Name != t.steps[0].Name })
	connects := slices.ContainsFunc(t.steps, func(key input.Key) bool { return key.Step == client.ConnectLabel })
	line := func(cells []string, label string) {
		for _, cell := range cells {
			fmt.Fprintf(b, " %10s", cell)
		}
		b.WriteString(strings.TrimRight(" "+label, " ") + "\n")
	}
	for _, c := range configurations {
		name := result.Describe(c.Labels, input.Key{})
		if connects {
			_, paced := result.OfferedRate(&c.Runs[0].Run, c.Runs[0].StartMicros, 1)
			fmt.Fprintf(b, "the percentiles of %s are %s\n", name, result.Connecting(paced))
		}
		fmt.Fprintf(b, "statement latencies in milliseconds, for %s:\n", name)
		line(slices.Concat([]string{figure.Mean}, latencyNames(), []string{figure.Failed}), "")
		for _, key := range t.steps {
			if _, has := c.Counted()[0].Parts[key]; !has {
				continue
			}
			figures, label := c.Summarize(key).Row(), key.Step
			if severalScripts {
				label = result.Quote(key.Name) + " " + label
			}
			line(slices.Concat([]string{latencyCell(figures, figure.Mean)}, latencyCells(figures), []string{fmt.Sprintf("%.0f", figures[figure.Failed])}), label)
		}
	}
}
