// Package report decides what to show of a set of runs: the answer in words, the
// headline figures, the warnings, the charts that the input supports, and the tables.
//
// What the runs mean is pkg/result's to say: a configuration here is one of its
// configurations, with the names to show. A measurement is a run that counts,
// with the warm-up that went before it. A group is the configurations of one
// workload, which can fairly be compared; capacity trials have their own.
package report

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Report is everything that there is to show.
type Report struct {
	Title, Subtitle string
	Verdicts        []Answer // on comparisons or trends
	Answers         []Answer // the others
	Headlines       []Headline
	Warnings        []string
	Overview        []Section // the only run, or the comparison of several
	Details         []Section // one for each configuration, if there are several runs
	Setup           []FactList
}

// A Headline is a figure that stands first.
type Headline struct {
	Label, Value, Detail string
	Alarm                bool
}

// A Section is a titled part of a report.
type Section struct {
	Title  string
	Lead   []Table // stand before the charts
	Charts []Plan
	Tables []Table
	Setup  []FactList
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

// A FactList is a titled list of names and values.
type FactList struct {
	Title string
	Facts []Fact
}

// A Fact is a setting, a version or a property of a host.
type Fact struct{ Name, Value string }

// Options adjust a report.
type Options struct {
	Title    string // replaces the one made from the labels
	Kinds    []Kind // nil for all
	Metrics  MetricChoice
	Warnings []string // about the input; they head the others
	// Incomplete makes every chart say so, since it may travel without the warnings.
	Incomplete bool
	Clock      bool // time axes show the time of day

	Compared, Base string   // a label and its value; by default, whatever the input plainly compares
	Files          []string // of which the first is the baseline
	Criteria       result.Criteria
}

// New plans the report on one run or more.
func New(runs []*digest.Run, options Options) (*Report, error) {
	s := newStudy(runs, options)
	r := &Report{
		Title: s.title(), Subtitle: s.subtitle(), Warnings: slices.Clone(options.Warnings),
		Setup: s.listFacts(&s.measurements[0].Run.Run, true),
	}
	if i := slices.IndexFunc(runs, func(run *digest.Run) bool { return !run.IsDated() }); i >= 0 && options.Clock {
		return nil, fmt.Errorf("--clock needs the time of day, which %s does not give", runs[i].File)
	}
	var histories []history
	var err error
	if slices.Contains(options.Kinds, Trend) || options.Kinds == nil && options.Compared == "" && s.spansDays() {
		if histories, err = s.histories(); err != nil {
			return nil, err
		}
	}
	if len(histories) > 0 {
		r.addTrends(s, histories)
	}
	if len(histories) == 0 || len(options.Kinds) > 1 || options.Compared != "" {
		if err := r.addRuns(s, options); err != nil {
			return nil, err
		}
	}
	r.adjustCharts(options)
	return r, nil
}

// addTrends leaves out what was wrong with old runs, which would drown the newest.
func (r *Report) addTrends(s *study, histories []history) {
	var newest []*measurement
	for _, h := range histories {
		r.Overview, r.Verdicts, newest = append(r.Overview, h.section(s.givenTitle)), append(r.Verdicts, h.answers()...), append(newest, h.newest)
	}
	if r.Verdicts = firstAnswers(r.Verdicts, mostVerdicts, "change"); len(histories) == 1 {
		r.Headlines = histories[0].headlines()
	}
	r.Answers, r.Warnings = s.outageAnswers(), append(r.Warnings, s.warnings(newest)...)
}

func (r *Report) addRuns(s *study, options Options) error {
	verdicts, warnings, err := s.verdicts(options)
	r.Verdicts, r.Answers = append(r.Verdicts, verdicts...), append(s.answers(slices.ContainsFunc(verdicts, func(a Answer) bool { return a.Subject != "" })), s.noteAnswers(s.measurements)...)
	apart := distinct(s.measurements, func(m *measurement) string { return chart.Printable(m.of.Warning()) })
	r.Headlines, r.Warnings = s.headlines(), slices.Concat(options.Warnings, warnings, apart, s.warnings(s.measurements))
	for _, g := range s.groups {
		if len(g.configurations) == 1 && g.mostRepeats() == 1 { // there is nothing to compare
			only := g.detail(g.configurations[0])
			only.Title, only.Charts, only.Tables = g.name, append(only.Charts, g.loadPlan()), append(only.Tables, filled(g.storageTable())...)
			if len(g.model().Windows.Starts) == 0 { // bench-agg's totals
				only.Charts = slices.Insert(only.Charts, 0, g.barsPlan())
			}
			r.Overview = append(r.Overview, only)
			continue
		}
		section := Section{Title: g.name, Charts: g.plans(), Tables: filled(g.allFilesTable(), g.storageTable(), errorsTable(g.rowNames(), g.configurations...))}
		if section.Lead = filled(g.table(), g.decisiveTable(), g.differencesTable()); g.searches != nil {
			section.Lead, section.Tables = filled(g.trialsTable(), g.decisiveTable(), g.differencesTable()), append(filled(g.table()), section.Tables...)
		} else if g.isBackground() { // the conditions are those of its foreground
			section.Lead = filled(g.table())
		}
		r.Overview = append(r.Overview, section)
		for _, c := range g.configurations {
			r.Details = append(r.Details, g.detail(c))
		}
	}
	return err
}

// adjustCharts applies the options that concern every chart.
func (r *Report) adjustCharts(options Options) {
	for _, sections := range [][]Section{r.Overview, r.Details} {
		if options.Kinds != nil {
			keepKinds(sections, options.Kinds)
		}
		if options.Clock {
			adjust(sections, onClock)
		}
		if options.Incomplete {
			adjust(sections, func(c *chart.Chart) { c.Subtitle = join(" · ", c.Subtitle, "incomplete input") })
		}
	}
}

// Has reports whether the input has the data for some chart of a kind.
func (r *Report) Has(kind Kind) bool {
	return slices.ContainsFunc(slices.Concat(r.Overview, r.Details), func(s Section) bool {
		return slices.ContainsFunc(s.Charts, func(p Plan) bool { return p.Kind == kind && p.Build() != nil })
	})
}

// detail shows one configuration, and over time its median repeat.
func (g *group) detail(c *configuration) Section {
	subject := g.subjectOf(c)
	ofRun, ofAll, tables := subject, subject, []Table{
		c.partsTable(), errorsTable([]string{""}, c), c.typical.statementsTable(), c.typical.eventsTable(), c.typical.lagTable(),
	}
	if len(c.repeats) > 1 {
		ofRun = join(", ", subject, repeatName(c.Typical())+" (the median by throughput)")
		ofAll, tables = join(" · ", subject, rowMethod), slices.Insert(tables, 0, c.table())
	}
	plan := func(kind Kind, rank Rank, build func(subject string) *chart.Chart, subject string) Plan {
		return Plan{Kind: kind, Rank: rank, Build: func() *chart.Chart { return build(subject) }}
	}
	m := c.typical
	return Section{
		Title: g.nameOf(c, g.varying), Setup: g.listFacts(result.Pool(c.Runs...), false), Tables: filled(tables...),
		Charts: []Plan{
			plan(Throughput, Essential, m.throughputChart, ofRun), plan(Latency, Essential, m.latencyChart, ofRun),
			plan(Heatmap, Major, m.heatmapChart, ofRun), plan(Spectrum, Major, m.spectrumChart, ofRun),
			plan(Steps, Major, c.stepsChart, ofAll), plan(Metrics, Major, m.metricsChart, ofRun),
		},
	}
}

// adjust changes every chart once it is built.
func adjust(sections []Section, change func(*chart.Chart)) {
	for _, section := range sections {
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

func keepKinds(sections []Section, kinds []Kind) {
	for i := range sections {
		var kept []Plan
		for _, kind := range kinds {
			for _, plan := range sections[i].Charts {
				if plan.Kind == kind {
					kept = append(kept, plan)
				}
			}
		}
		sections[i].Charts = kept
	}
}
