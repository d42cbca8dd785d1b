package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// findSearches finds the group's capacity searches, and sorts their trials,
// which close in on the answer from both sides, by rate.
func (g *group) findSearches() {
	var runs []*result.Run
	for _, c := range g.configurations {
		runs = append(runs, c.Runs...)
	}
	slices.SortStableFunc(runs, func(a, b *result.Run) int { return cmp.Compare(a.StartMicros, b.StartMicros) })
	for _, ofFile := range partition(runs, fileOf) {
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
	if objective := s.model().Settings[digest.ObjectiveSetting]; objective != "" {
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

// verdictOn returns what the search made of a trial, or "".
func verdictOn(run *result.Run) string {
	switch trial := run.Trial(); {
	case trial == nil || run.Labels[rateLabel] == "": // one without a rate only finds where to start
		return ""
	case trial.Passed:
		return "pass"
	}
	return "fail"
}

// markTrials marks each trial, on the curve of the latency that was judged. The
// marks go first, to be drawn in front.
func (s *sweep) markTrials(panel *chart.Panel, judged string) {
	for _, marks := range []chart.Series{
		{Name: "fail", Shape: chart.Dots, Style: chart.Style{Color: chart.Vermillion.Color(), Marker: 4}},
		{Name: "pass", Shape: chart.Dots, Style: chart.Style{Color: chart.Green.Color()}},
	} {
		for _, c := range slices.Concat(s.curves...) {
			for _, run := range c.Runs {
				if verdictOn(run) == marks.Name {
					marks.Points = append(marks.Points, chart.At(c.labels.number(rateLabel), value(run.Total(), judged)))
				}
			}
		}
		if slices.SortStableFunc(marks.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) }); marks.Points != nil {
			panel.Series = slices.Insert(panel.Series, 0, marks)
		}
	}
}

// trialsTable lists the trials in the order that they were made.
func (g *group) trialsTable() Table {
	type trial struct {
		*result.Run
		search string
	}
	var trials []trial
	for i, name := range g.searchNames() {
		for _, run := range g.searches[i].Trials {
			if run.Trial() != nil {
				trials = append(trials, trial{run, name})
			}
		}
	}
	judged := g.judgedLatency()
	return tabulate("Trials", trials,
		textColumn("trial", func(t trial) string { return join(", ", t.search, "trial "+t.Labels[trialLabel]) }),
		numberColumn("offered", chart.Number, func(t trial) float64 { return labels(t.Labels).number(rateLabel) }),
		numberColumn("achieved", chart.Number, func(t trial) float64 { return value(t.Total(), "tps") }),
		numberColumn(judged, chart.Duration, func(t trial) float64 { return value(t.Total(), judged) }),
		textColumn("verdict", func(t trial) string { return verdictOn(t.Run) }),
		textColumn("findings", func(t trial) string { return t.Trial().Findings }))
}

func (g *group) capacityAnswers() (answers []Answer) {
	for i, name := range g.searchNames() {
		if answer := g.searches[i].Answer; answer != nil {
			answers = append(answers, Answer{Subject: join(", ", g.configurations[0].labels.only(g.varying...)[workloadLabel], name), Text: "Capacity: " + answerText(answer) + "."})
		}
	}
	return answers
}

// A limit is a condition of the objective that bounds a latency.
type limit struct {
	name    string
	seconds float64
}

// limitsOn returns the limits that the objective sets on any of the latencies.
func (g *group) limitsOn(latencies []string) []limit {
	var limits []limit
	for condition := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(g.model().Settings[digest.ObjectiveSetting], " ", "")), ",") {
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
