package report

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// objectiveSetting holds the conditions of a capacity search.
const objectiveSetting = "objective"

// An answer is what a capacity search concluded, in its generator's words.
// Judging the trials again here could only contradict them.
type answer struct {
	who  string // empty if the group has only one search
	text string
}

var foundRate = regexp.MustCompile(`^([\d.]+) \S+ meets `)

func (a answer) rate() float64 {
	if match := foundRate.FindStringSubmatch(a.text); match != nil {
		if rate, err := strconv.ParseFloat(match[1], 64); err == nil {
			return rate
		}
	}
	return math.NaN()
}

func (g *group) isSearch() bool { return g.configurations[0].repeats[0].labels[trialLabel] != "" }

func (g *group) answers() []answer {
	var answers []answer
	varying := varyingLabels(g.configurations)
	for _, c := range g.configurations {
		for _, m := range c.repeats {
			for _, event := range m.EventsOf(stream.EventCapacity) {
				answers = append(answers, answer{c.labels.only(varying...).without(rateLabel).String(), strings.TrimPrefix(event.Message, "capacity: ")})
			}
		}
	}
	return answers
}

// capacityHeadlines never give the throughput of the fastest trial, which is
// one that failed.
func (g *group) capacityHeadlines() []Headline {
	answers := g.answers()
	if answers == nil {
		answers = []answer{{text: "the input does not have the answer of the search"}}
	}
	var headlines []Headline
	for _, a := range answers {
		headlines = append(headlines, Headline{Label: join(", ", "Capacity", a.who), Value: chart.Number.Format(a.rate()), Detail: a.text})
	}
	return headlines
}

// markCapacity adds what a search looked for, and what it found, to the chart
// of its trials, whose first panel has the drawn latencies.
func (s *sweep) markCapacity(c *chart.Chart, drawn []statistic) {
	if objective := s.model().Settings[objectiveSetting]; objective != "" {
		c.Subtitle = join(" · ", c.Subtitle, "objective: "+objective)
	}
	for i, l := range s.limitsOn(drawn) {
		c.Panels[0].Series = append(c.Panels[0].Series, chart.Series{
			Name: l.name + " limit", Style: chart.Style{Color: chart.Charcoal.Color(), Dash: 1 + i, Thin: true},
			Points: []chart.Point{chart.At(s.values[0], l.seconds), chart.At(s.values[len(s.values)-1], l.seconds)},
		})
	}
	for _, a := range s.answers() {
		if rate := a.rate(); rate > 0 {
			note := chart.Note{Kind: join(", ", "capacity", a.who) + ": " + chart.Number.Format(rate) + "/s", Detail: a.text, From: rate, To: rate}
			note.Color = chart.Purple.Color()
			if i := slices.IndexFunc(c.Panels[0].Series, func(curve chart.Series) bool { return curve.Name == a.who }); i >= 0 {
				note.Color = c.Panels[0].Series[i].Style.Color
			}
			c.Notes = append(c.Notes, note)
		}
	}
}

// A limit is a condition of the objective that bounds a latency.
type limit struct {
	statistic
	seconds float64
}

// limitsOn returns the limits that the objective sets on any of the statistics.
func (g *group) limitsOn(statistics []statistic) []limit {
	var limits []limit
	for condition := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(g.model().Settings[objectiveSetting], " ", "")), ",") {
		name, text, _ := strings.Cut(condition, "<")
		bound, err := time.ParseDuration(strings.TrimPrefix(text, "="))
		if i := slices.IndexFunc(statistics, func(s statistic) bool { return s.name == name }); i >= 0 && err == nil {
			limits = append(limits, limit{statistics[i], bound.Seconds()})
		}
	}
	return limits
}

// judgedLatency returns the latency that a search bounds, or else the usual one.
func (g *group) judgedLatency() statistic {
	if limits := g.limitsOn(append(ladder(g.model()), mean(), maximum())); limits != nil {
		return limits[0].statistic
	}
	return tail(g.model())
}
