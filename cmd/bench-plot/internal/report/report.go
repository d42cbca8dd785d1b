// Package report decides which charts and tables go with an answer, and in which
// order. It words nothing and works nothing out: package answer says what the
// runs mean, and timechart, summarychart and tables build the pieces.
package report

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/tables"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/timechart"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Report is everything that there is to show.
type Report struct {
	Title    string
	Subtitle string
	Answer   *answer.Answer
	// Faults are the failed consistency checks and the reasons why the input is
	// incomplete. They go before the answer's warnings.
	Faults   []string
	Overview []Section // each trend, and each group's only run or comparison
	Details  []Section // each configuration of a group that has several runs
	Setup    tables.SharedFacts

	// isTradeoff means that two figures were asked for, to which verdicts add little.
	isTradeoff bool
}

// A Section is a titled part of a report.
type Section struct {
	Title  string         // empty if it is the only one
	Lead   []answer.Table // stand before the charts
	Charts []Plan
	Tables []answer.Table
	Setup  []tables.FactList
}

// A Plan is a chart that is built only when it is drawn, because the charts of
// a long run are large.
type Plan struct {
	Kind Kind
	Rank Rank
	// Build returns nil if the input has no data for the chart.
	Build func() *chart.Chart
}

// A Rank says where a chart is drawn without being asked for.
type Rank int

// The ranks.
const (
	Minor     Rank = iota // where there is room for all
	Major                 // also in a single picture
	Essential             // even in a terminal
)

// Options adjust a report.
type Options struct {
	Title   string // replaces the one made from the labels
	Kinds   []Kind // nil for all
	Metrics timechart.MetricChoice
	Clock   bool // time axes show the time of day

	// X and Y name the figures to draw against each other. Both or neither are set.
	X, Y string
	// Compared is a label whose values are set against Base. By default, the answer
	// is about whatever the input plainly compares.
	Compared string
	Base     string
	Criteria result.Criteria
}

// New plans the report on an input that has one run or more.
func New(input *digest.Set, options Options) (*Report, error) {
	var runs []*result.Run
	for _, run := range input.Runs {
		if options.Clock && !run.IsDated() {
			return nil, fmt.Errorf("--clock needs the time of day, which %s does not give", run.File)
		}
		runs = append(runs, &run.Run)
	}
	if err := options.checkAxes(runs); err != nil {
		return nil, err
	}
	found, err := answer.New(runs, question(input, options))
	if err != nil {
		return nil, err
	}
	set := plotted.New(found.Study, input.Runs, options.Title)
	r := &Report{
		Title:    set.Title(),
		Subtitle: set.Subtitle(),
		Answer:   found,
		Faults:   slices.Concat(input.Violations(), input.Problems),
		Setup:    tables.Shared(set.Runs),
	}
	r.isTradeoff = options.X != ""
	p := planner{report: r, set: set, options: options}
	p.addTrends()
	if found.OfRuns {
		p.addGroups()
	}

	if options.Kinds != nil {
		r.keepKinds(options.Kinds)
	}
	if options.Clock {
		r.changeCharts(timechart.MoveToClock)
	}
	if len(input.Problems) > 0 { // Each chart says so, since it may travel without the warnings.
		r.changeCharts(func(c *chart.Chart) { c.Subtitle = chartkit.Subtitle(c.Subtitle, "incomplete input") })
	}
	return r, nil
}

// question says what the options ask of the answer.
func question(input *digest.Set, options Options) answer.Options {
	trend := answer.TrendNever
	switch {
	case options.Kinds == nil:
		trend = answer.TrendIfDaily
	case slices.Contains(options.Kinds, Trend):
		trend = answer.TrendAlways
	}
	return answer.Options{
		Compared: options.Compared,
		Base:     options.Base,
		Criteria: options.Criteria,
		Files:    input.Files,
		Trend:    trend,
		WithRuns: len(options.Kinds) > 1,
		Warnings: input.Warnings,
		NameRuns: true,
	}
}

// Captions returns the findings that stand above a picture of the charts: the
// headline, with the others of its kind if they are few. A plain result gets
// none, since the charts show it.
func (r *Report) Captions() []string {
	const mostCaptions = 7
	findings := r.Answer.Findings
	var captions []string
	for _, finding := range findings {
		if finding.Kind == findings[0].Kind && finding.Kind != answer.KindResult {
			captions = append(captions, finding.String())
		}
	}
	if len(captions) > mostCaptions || len(captions) > 0 && r.isTradeoff {
		return captions[:1]
	}
	return captions
}

// Has reports whether the input has the data for some chart of a kind.
func (r *Report) Has(kind Kind) bool {
	return slices.ContainsFunc(r.sections(), func(s *Section) bool {
		return slices.ContainsFunc(s.Charts, func(p Plan) bool { return p.Kind == kind && p.Build() != nil })
	})
}

func (r *Report) sections() []*Section {
	var all []*Section
	for i := range r.Overview {
		all = append(all, &r.Overview[i])
	}
	for i := range r.Details {
		all = append(all, &r.Details[i])
	}
	return all
}

// keepKinds leaves only the charts of some kinds, in the order of those.
func (r *Report) keepKinds(kinds []Kind) {
	for _, section := range r.sections() {
		section.Charts = slices.DeleteFunc(section.Charts, func(p Plan) bool { return !slices.Contains(kinds, p.Kind) })
		slices.SortStableFunc(section.Charts, func(a, b Plan) int { return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind) })
	}
}

// changeCharts has every chart changed once it is built.
func (r *Report) changeCharts(change func(*chart.Chart)) {
	for _, section := range r.sections() {
		for i, plan := range section.Charts {
			section.Charts[i].Build = func() *chart.Chart {
				c := plan.Build()
				if c != nil {
					change(c)
				}
				return c
			}
		}
	}
}
