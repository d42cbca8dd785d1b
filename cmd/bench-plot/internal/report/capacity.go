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
	objective := s.model().Settings[objectiveSetting]
	if objective != "" {
		c.Subtitle = join(" · ", c.Subtitle, "objective: "+objective)
	}
	c.Panels[0].Series = append(c.Panels[0].Series, limitLines(objective, drawn, s.values[0], s.values[len(s.values)-1])...)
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

// limitLines returns a level line for each condition of an objective that
// bounds one of the drawn latencies.
func limitLines(objective string, drawn []statistic, from, to float64) []chart.Series {
	var lines []chart.Series
	for condition := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(objective, " ", "")), ",") {
		name, limit, _ := strings.Cut(condition, "<")
		bound, err := time.ParseDuration(strings.TrimPrefix(limit, "="))
		if err == nil && slices.ContainsFunc(drawn, func(s statistic) bool { return s.name == name }) {
			style := chart.Style{Color: chart.Charcoal.Color(), Dash: 1 + len(lines), Thin: true}
			lines = append(lines, chart.Series{
				Name: name + " limit", Style: style, Points: []chart.Point{chart.At(from, bound.Seconds()), chart.At(to, bound.Seconds())},
			})
		}
	}
	return lines
}
