package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// throughput returns the successes a second of the whole run, however it was split.
func (r *Run) throughput() float64 {
	if total, isWhole := r.Parts[input.Key{}]; isWhole {
		return total[figure.TPS]
	}
	sum := 0.0
	for _, figures := range r.Parts {
		sum += figures[figure.TPS]
	}
	return sum
}

// idleRuns returns the counted runs that did nothing, or next to nothing beside
// the others. A median would hide them, and a mean can make up for them.
func (c *Configuration) idleRuns() []*Run {
	const nextToNothing = 0.01 // of the median
	runs := c.Counted()
	var rates []float64
	for _, run := range runs {
		rates = append(rates, run.throughput())
	}
	least := nextToNothing * stats.Median(rates)
	return slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool { return run.throughput() > least })
}

// describeIdle says in which rounds a side did nothing, or "" if there is none.
func (c *Comparison) describeIdle(side *Configuration) string {
	const mostNamed = 3
	idle := side.idleRuns()
	if len(idle) == 0 {
		return ""
	}
	var names []string
	for _, run := range idle[:min(len(idle), mostNamed)] {
		name := "run " + Quote(run.ID)
		if round := run.Labels[RepeatLabel]; round != "" {
			name = "round " + Quote(round)
		}
		names = append(names, name)
	}
	if more := len(idle) - mostNamed; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	if len(idle) > 1 && len(idle) == len(side.Counted()) {
		names = []string{"any round"}
	}
	amount := "nothing"
	if slices.ContainsFunc(idle, func(run *Run) bool { return run.throughput() > 0 }) {
		amount = "next to nothing"
	}
	return fmt.Sprintf("%s did %s in %s", c.SideName(side), amount, strings.Join(names, ", "))
}

// discountIdleSides lets no side win, or pass for the same, that did nothing in
// some round. Only the changes in speed that count against it stand.
func (c *Comparison) discountIdleSides() {
	oldIdle := c.describeIdle(c.Old)
	newIdle := c.describeIdle(c.New)
	c.Idle = strings.Join(slices.DeleteFunc([]string{newIdle, oldIdle}, func(text string) bool { return text == "" }), ", and ")
	for i := range c.Changes {
		change := &c.Changes[i]
		favoursNew := !change.Significant || change.Worsening() <= c.Tolerance
		favoursOld := !change.Significant || change.Worsening() >= -c.Tolerance
		if !change.IsShare() && (newIdle != "" && favoursNew || oldIdle != "" && favoursOld) {
			change.withdraw(c.Idle)
		}
	}
}
