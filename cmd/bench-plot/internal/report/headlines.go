package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func runHeadlines(m *measurement) []Headline {
	words := wordsFor(m.Run)
	headlines := []Headline{{Label: "Throughput", Value: chart.Number.Format(m.Total.Throughput()), Detail: words.noun + "s/s"}}
	if countsOps(m.Run) {
		headlines = append(headlines, Headline{Label: "Operations", Value: chart.Number.Format(opsRate(m)), Detail: "per second"})
	}
	for _, s := range slices.CompactFunc([]statistic{ladder(m.Run)[0], tail(m.Run), maximum()}, sameStatistic) {
		headlines = append(headlines, Headline{Label: "Latency, " + s.name, Value: chart.Duration.Format(s.of(&m.Total))})
	}
	return append(headlines, troubleHeadlines([]*measurement{m})...)
}

func sameStatistic(a, b statistic) bool { return a.name == b.name }

func troubleHeadlines(measurements []*measurement) []Headline {
	all := sumOver(measurements, (*result.Figures).Count)
	tally := func(label string, n int64) Headline {
		detail := "of " + count(all)
		if n > 0 {
			detail = share(n, all) + " " + detail
		}
		return Headline{Label: label, Value: count(n), Detail: detail, Alarm: n > 0}
	}
	headlines := []Headline{tally("Failed", sumOver(measurements, func(f *result.Figures) int64 { return f.Failed }))}
	if skipped := sumOver(measurements, func(f *result.Figures) int64 { return f.Skipped }); skipped > 0 {
		headlines = append(headlines, tally("Skipped", skipped))
	}
	return append(headlines, eventHeadlines(measurements)...)
}

func (s *study) headlines() []Headline {
	if len(s.measurements) == 1 {
		return runHeadlines(s.measurements[0])
	}
	var headlines []Headline
	for _, g := range s.groups {
		for _, headline := range g.headlines() {
			headline.Label = join(": ", g.name, headline.Label)
			headlines = append(headlines, headline)
		}
	}
	return append(headlines, troubleHeadlines(s.measurements)...)
}

// headlines name the best configuration.
func (g *group) headlines() []Headline {
	if g.isSearch() {
		return g.capacityHeadlines()
	}
	figure, rate := throughput, wordsFor(g.model()).rate
	if g.unitsDiffer() {
		figure, rate = opsRate, "ops/s"
	}
	headlines := []Headline{g.best("Highest", rate, chart.Number, figure, 1)}
	if shown := tail(g.model()); len(g.groups) == 1 {
		headlines = append(headlines, g.best("Lowest", shown.name+" latency", chart.Duration, total(shown.of), -1))
	}
	return headlines
}

// best gives the highest median of a figure, or with sign -1 the lowest, and whose it is.
func (g *group) best(superlative, name string, unit chart.Unit, figure func(*measurement) float64, sign float64) Headline {
	median := func(c *configuration) float64 { return c.spread(0, figure).Y }
	winner := slices.MaxFunc(g.configurations, func(a, b *configuration) int { return cmp.Compare(sign*median(a), sign*median(b)) })
	headline := Headline{Label: name, Value: unit.Format(median(winner))}
	switch {
	case math.IsNaN(median(winner)):
	case len(g.configurations) > 1:
		headline.Label, headline.Detail = superlative+" "+name, g.rowNames()[slices.Index(g.configurations, winner)]
	case len(winner.repeats) > 1:
		headline.Detail = "median of " + plural(len(winner.repeats), "run")
	}
	return headline
}

// warnings says why figures may be suspect. A warning that several runs share
// is given once.
func (s *study) warnings() []string {
	type warning struct{ text, run string }
	var all []warning
	for _, m := range s.measurements {
		name := join(", ", m.labels.only(s.varying...).String(), m.repeatName())
		for _, text := range m.doubts() {
			all = append(all, warning{text, name})
		}
	}
	const most = 20
	var texts []string
	for _, same := range partition(all, func(w warning) string { return w.text }) {
		who := same[0].run
		if len(s.measurements) == 1 {
			who = ""
		} else if len(same) > 1 {
			who += " and " + plural(len(same)-1, "other run")
		}
		texts = append(texts, chart.Printable(join(": ", who, same[0].text)))
	}
	if len(texts) > most {
		texts = append(texts[:most], "and "+plural(len(texts)-most, "more warning")+"; choose runs with --where to see theirs")
	}
	return texts
}

func (m *measurement) doubts() []string {
	var doubts []string
	if m.Phase != stream.PhaseRun {
		doubts = append(doubts, fmt.Sprintf("the input holds no measured run; this is its %s phase", m.Phase))
	}
	doubts = append(doubts, distinct(m.EventsOf(stream.EventWarning), func(e result.Event) string { return e.Message })...)
	noun := wordsFor(m.Run).noun
	if m.Total.OK == 0 {
		return append(doubts, "no "+noun+" succeeded")
	}
	if m.Total.Failed > 0 {
		doubts = append(doubts, fmt.Sprintf("%s of %s failed, which the latencies leave out", count(m.Total.Failed), plural(m.Total.Count(), noun)))
	}
	for _, p := range m.Total.Percentiles {
		if needed := math.Round(100 / (100 - p.Rank)); p.Rank < 100 && float64(m.Total.OK) < needed {
			return append(doubts, fmt.Sprintf("fewer than %s %ss succeeded, so %s and above only repeat the maximum",
				chart.Number.Format(needed), noun, percentile(p.Rank).name))
		}
	}
	return doubts
}
