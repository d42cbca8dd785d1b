package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

func (s *study) headlines() []Headline {
	var headlines []Headline
	for _, g := range s.groups {
		headlines = append(headlines, g.headlines()...)
	}
	return slices.Concat(headlines, s.troubleHeadlines(), s.eventHeadlines())
}

func (g *group) headlines() []Headline {
	switch model := g.model(); {
	case g.searches != nil && len(g.measurements) > 1:
		return g.capacityHeadlines()
	case len(g.groups) == 1 && len(g.configurations) == 1:
		return g.configurations[0].headlines()
	case len(g.groups) == 1:
		return []Headline{g.fastest(), g.best("Lowest", tail(model)+" latency", tail(model))}
	}
	headline := g.fastest()
	headline.Label = join(": ", g.name, headline.Label)
	return []Headline{headline}
}

func (c *configuration) headlines() []Headline {
	run, row := c.typical.Run, c.summary.Row()
	headlines := []Headline{{Label: "Throughput", Value: format(row, "tps"), Detail: join(", ", wordsFor(run).noun+"s/s", c.method("tps"))}}
	if countsOps(run) {
		headlines = append(headlines, Headline{Label: "Operations", Value: format(row, "ops_per_sec"), Detail: "per second"})
	}
	for i, name := range latencies(run) {
		if i == 0 || name == tail(run) || name == "max" {
			headlines = append(headlines, Headline{Label: "Latency, " + name, Value: format(row, name), Detail: c.method(name)})
		}
	}
	return headlines
}

// method says how a figure comes from the repeats, if there are any.
func (c *configuration) method(figure string) string {
	switch {
	case len(c.repeats) == 1:
		return ""
	case figure == "max":
		return "greatest of " + plural(c.summary.Runs, "run")
	}
	return join(", ", "median of "+plural(c.summary.Runs, "run"), rangeOf(c.summary, figure))
}

func (g *group) fastest() Headline {
	if g.unitsDiffer() {
		return g.best("Highest", "ops/s", "ops_per_sec")
	}
	return g.best("Highest", wordsFor(g.model()).rate, "tps")
}

// best names the winner in a figure or, without one, gives the range.
func (g *group) best(superlative, label, figure string) Headline {
	var all []*result.Configuration
	var rows []result.Figures
	for _, c := range g.configurations {
		if all = append(all, c.Configuration); !math.IsNaN(value(c.summary.Median, figure)) {
			rows = append(rows, c.summary.Row())
		}
	}
	if i := slices.Index(all, result.Winner(all, figure)); i >= 0 {
		return Headline{Label: superlative + " " + label, Value: format(g.configurations[i].summary.Row(), figure), Detail: g.rowNames()[i]}
	}
	headline := Headline{Label: label, Value: chart.Missing, Detail: "no clear winner"}
	if slices.SortFunc(rows, func(a, b result.Figures) int { return cmp.Compare(a[figure], b[figure]) }); rows != nil {
		headline.Value = strings.Join(slices.Compact([]string{format(rows[0], figure), format(rows[len(rows)-1], figure)}), " to ")
	}
	if len(all) == 1 {
		headline.Detail = g.configurations[0].method(figure)
	} else if g.mostRepeats() == 1 {
		headline.Detail += ": one run each proves nothing"
	}
	return headline
}

// troubleHeadlines count over all runs, so that no median hides a failure.
func (s *study) troubleHeadlines() []Headline {
	var headlines []Headline
	for _, name := range []string{"failed", "skipped"} {
		var n, all float64
		allKnown := true
		for _, m := range s.measurements {
			own, known := m.Total()[name]
			n, all, allKnown = n+own, all+m.Total().Count(), allKnown && known
		}
		detail := "of " + count(all)
		if n > 0 {
			detail = share(n, all) + " " + detail
		}
		if len(s.measurements) > 1 {
			detail += " in all " + plural(len(s.measurements), "run")
		}
		if n > 0 || name == "failed" && allKnown {
			headlines = append(headlines, Headline{Label: sentence(name), Value: count(n), Detail: detail, Alarm: n > 0})
		}
	}
	return headlines
}

// warnings says why figures may be suspect. A warning that several runs share
// is given once.
func (s *study) warnings(of []*measurement) []string {
	var all []warning.Warning
	for _, m := range of {
		all = append(all, warning.About(s.runName(m), m.warnings()...)...)
	}
	const most = 20
	var texts []string
	for _, w := range warning.Gather(all) {
		texts = append(texts, chart.Printable(w.String()))
	}
	if len(texts) > most {
		texts = append(texts[:most], "and "+plural(len(texts)-most, "more warning")+"; choose runs with --where to see theirs")
	}
	return texts
}

func (m *measurement) warnings() []string {
	var warnings []string
	if !m.isMeasured() {
		warnings = append(warnings, fmt.Sprintf("the input holds no measured run; this is its %s phase", m.Phase))
	}
	if !m.Complete() && m.of.typical.Complete() {
		warnings = append(warnings, fmt.Sprintf("%s, and left out of the medians", m.Outcome))
	}
	for _, w := range m.Warnings {
		warnings = append(warnings, w.Text)
	}
	if m.SamplingRate > 0 {
		warnings = append(warnings, fmt.Sprintf("its counts are estimated from a sample of %g of the transactions", m.SamplingRate))
	}
	noun, total := wordsFor(m.Run).noun, m.Total()
	if total["ok"] == 0 {
		return append(warnings, "no "+noun+" succeeded")
	}
	if total["failed"] > 0 {
		warnings = append(warnings, fmt.Sprintf("%s of %s failed, which the latencies leave out", count(total["failed"]), plural(total.Count(), noun)))
	}
	if i := slices.IndexFunc(m.Percentiles, total.Thin); i >= 0 {
		warnings = append(warnings, fmt.Sprintf("too few samples for %s (needs %s) and above", m.Percentiles[i], count(result.SamplesNeeded(m.Percentiles[i]))))
	}
	return warnings
}
