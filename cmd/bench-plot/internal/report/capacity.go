package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// objectiveSetting holds the conditions of a capacity search.
const objectiveSetting = "objective"

// findSearches finds the group's capacity searches, and sorts their trials,
// which close in on the answer from both sides, by rate.
func (g *group) findSearches() {
	var runs []*result.Run
	for _, c := range g.configurations {
		runs = append(runs, c.Runs...)
	}
	slices.SortStableFunc(runs, func(a, b *result.Run) int { return cmp.Compare(a.StartMicros, b.StartMicros) })
	for _, ofFile := range partition(runs, g.fileOf) {
		g.searches = append(g.searches, result.Searches(ofFile)...)
	}
	if g.searches != nil {
		g.configurations = slices.Concat(curvesOf(g.configurations, rateLabel)...)
	}
}

// searchNames returns what tells the group's searches apart.
func (g *group) searchNames() []string {
	var all []labels
	for _, search := range g.searches {
		l := g.byRun[search.Trials[0]].of.labels.without(rateLabel, trialLabel)
		maps.Copy(l, search.Labels)
		all = append(all, l)
	}
	names, varying := make([]string, len(all)), varyingLabels(all)
	for i, l := range all {
		names[i] = l.name(varying)
	}
	return names
}

func answerText(answer *stream.Capacity) string {
	return strings.TrimPrefix(answer.String(), "capacity: ")
}

// capacityHeadlines never give the throughput of the fastest trial, which is
// one that failed.
func (g *group) capacityHeadlines() []Headline {
	var headlines []Headline
	workload := g.configurations[0].labels.only(g.varying...)[workloadLabel]
	for i, name := range g.searchNames() {
		headline := Headline{Label: join(": ", workload, join(", ", "Capacity", name)), Value: chart.Missing, Detail: "the input does not have the answer of the search"}
		if answer := g.searches[i].Answer; answer != nil {
			if headline.Detail = answerText(answer); answer.Rate > 0 && !answer.Unfinished {
				headline.Value = count(answer.Rate)
			}
		}
		headlines = append(headlines, headline)
	}
	return headlines
}

// markCapacity adds what a search looked for, and what it found, to the chart
// of its trials, whose first panel has the drawn latencies.
func (s *sweep) markCapacity(c *chart.Chart, drawn []string) {
	if objective := s.model().Settings[objectiveSetting]; objective != "" {
		c.Subtitle = join(" · ", c.Subtitle, "objective: "+objective)
	}
	for i, l := range s.limitsOn(drawn) {
		c.Panels[0].Series = append(c.Panels[0].Series, chart.Series{
			Name: l.name + " limit", Style: chart.Style{Color: chart.Charcoal.Color(), Dash: 1 + i, Thin: true},
			Points: []chart.Point{chart.At(s.values[0], l.seconds), chart.At(s.values[len(s.values)-1], l.seconds)},
		})
	}
	colors := map[string]chart.Style{}
	for _, curve := range c.Panels[0].Series {
		colors[curve.Name] = curve.Style
	}
	for i, name := range s.searchNames() {
		if answer := s.searches[i].Answer; answer != nil && answer.Rate > 0 && !answer.Unfinished {
			c.Notes = append(c.Notes, chart.Note{
				Kind: join(", ", "capacity", name) + ": " + count(answer.Rate) + "/s", Detail: answerText(answer),
				Color: cmp.Or(colors[name], chart.Purple.Solid()).Color, From: answer.Rate, To: answer.Rate,
			})
		}
	}
}

// A limit is a condition of the objective that bounds a latency.
type limit struct {
	name    string
	seconds float64
}

// limitsOn returns the limits that the objective sets on any of the latencies.
func (g *group) limitsOn(latencies []string) []limit {
	var limits []limit
	for condition := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(g.model().Settings[objectiveSetting], " ", "")), ",") {
		name, text, _ := strings.Cut(condition, "<")
		bound, err := time.ParseDuration(strings.TrimPrefix(text, "="))
		if slices.Contains(latencies, name) && err == nil {
			limits = append(limits, limit{name, bound.Seconds()})
		}
	}
	return limits
}

// judgedLatency returns the latency that a search bounds, or else the usual one.
func (g *group) judgedLatency() string {
	if limits := g.limitsOn(append(ladder(g.model()), "mean", "max")); limits != nil {
		return limits[0].name
	}
	return tail(g.model())
}
