package plotted

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Part is a script or a step of a configuration.
type Part struct {
	Name    string
	Summary result.Summary
}

// Time returns the milliseconds that all of a part's successes took.
func (p Part) Time() float64 { return p.Summary.Median[figure.Mean] * p.Summary.Median[figure.OK] }

// clientOnly finds the steps of commands that neither send anything nor wait.
// A suite has more of them than statements, and each takes a microsecond.
var clientOnly = regexp.MustCompile(`(?i)^\d+: \\(set|pick|dataset|assert|if|elif|else|endif|for|endfor|startpipeline)\b`)

// pipelineSync finds the steps that wait for a pipeline, if there is one. Under
// the simple protocol there is none, and they do nothing.
var pipelineSync = regexp.MustCompile(`(?i)^\d+: \\(endpipeline|syncpipeline)\b`)

// isWorthShowing reports whether a step sends something, waits, or failed.
func isWorthShowing(step string, summary result.Summary) bool {
	const quickestRoundTrip = 0.005 // milliseconds
	switch {
	case summary.Max[figure.Failed] > 0: // as an \assert may have
		return true
	case pipelineSync.MatchString(step):
		return summary.Median[figure.P50] >= quickestRoundTrip
	default:
		return !clientOnly.MatchString(step)
	}
}

// Parts returns those that say more than a configuration's totals do: its scripts
// if there are several, and its commands or verbs. The noun says what they are.
// Those that took the most time come first, and a script's commands follow it.
func (s *Set) Parts(c *study.Configuration) (parts []Part, noun string) {
	m := s.Median(c)
	severalScripts := len(m.scriptNames()) > 1
	byTime := func(a, b Part) int { return cmp.Compare(b.Time(), a.Time()) }
	noun = "script"
	var families [][]Part // each is a script and its steps
	for _, keys := range result.Partition(m.Order, func(key input.Key) string { return key.Name }) {
		var script, steps []Part
		for _, key := range keys {
			name := key.Step
			if severalScripts {
				name = study.Join(": ", key.Name, key.Step)
			}
			switch part := (Part{name, c.Summarize(key)}); {
			case key.Step == "" && severalScripts:
				script = []Part{part}
			case key.Step != "" && isWorthShowing(key.Step, part.Summary):
				steps = append(steps, part)
				noun = m.Words().Step
			}
		}
		slices.SortStableFunc(steps, byTime)
		if family := slices.Concat(script, steps); len(family) > 0 {
			families = append(families, family)
		}
	}
	slices.SortStableFunc(families, func(a, b []Part) int { return byTime(a[0], b[0]) })
	return slices.Concat(families...), noun
}

// scriptNames returns the scripts or workloads that the run executed.
func (m *Measurement) scriptNames() []string {
	var names []string
	for _, key := range m.Order {
		if key.Step == "" {
			names = append(names, key.Name)
		}
	}
	return names
}
