// Package report decides what to show of a set of runs: the headline figures,
// the warnings, the charts that the input supports, and the tables.
//
// What the runs mean is pkg/result's to say: a configuration here is one of its
// configurations, with the names to show. A measurement is a run that counts,
// with the warm-up that went before it. A group is the configurations of one
// workload, which can fairly be compared; capacity trials have their own.
package report

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Kind is a kind of chart, by the name that users choose it with.
type Kind string

// The kinds of charts.
const (
	Throughput Kind = "throughput"
	Latency    Kind = "latency"
	Heatmap    Kind = "heatmap"
	Spectrum   Kind = "spectrum"
	Steps      Kind = "steps"
	Metrics    Kind = "metrics"
	Bars       Kind = "bars"
	Scaling    Kind = "scaling"
	Sweep      Kind = "sweep"
	Rate       Kind = "rate"
	Load       Kind = "load"
	Storage    Kind = "storage"
)

// Kinds returns every kind of chart.
func Kinds() []Kind {
	return []Kind{Throughput, Latency, Heatmap, Spectrum, Steps, Metrics, Bars, Scaling, Sweep, Rate, Load, Storage}
}

// Needs says what the input must have for a chart of this kind.
func (k Kind) Needs() string {
	switch k {
	case Throughput, Latency:
		return "windows, which bench-agg writes only with -i"
	case Heatmap, Spectrum:
		return "successful transactions in a stream or in a per-transaction pgbench log"
	case Steps:
		return "several scripts, or the commands of bench-run -r, or the verbs of bench-kv"
	case Metrics:
		return "a stream with probe readings"
	case Bars:
		return "several runs"
	case Scaling:
		return "runs with different numbers of threads or clients"
	case Sweep:
		return "runs of a bench-kv workload at several values of its swept parameter"
	case Rate:
		return "runs at different offered rates"
	case Load:
		return "the load phase of bench-kv"
	default:
		return "several runs of a bench-kv engine that stores data on disk"
	}
}

// A Report is everything that there is to show.
type Report struct {
	Title, Subtitle string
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

// A Table has its first TextColumns aligned left, and numbers after them.
type Table struct {
	Title, Note string
	Columns     []string
	TextColumns int
	Rows        [][]string
}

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
}

// New plans the report on one run or more.
func New(runs []*digest.Run, options Options) *Report {
	s := newStudy(runs, options)
	r := &Report{
		Title: s.title(), Subtitle: s.subtitle(), Headlines: s.headlines(),
		Warnings: append(slices.Clone(options.Warnings), s.warnings()...),
		Setup:    s.listFacts(&s.measurements[0].Run.Run, true),
	}
	for _, g := range s.groups {
		if len(g.configurations) == 1 && g.mostRepeats() == 1 { // there is nothing to compare
			only := g.detail(g.configurations[0])
			only.Title, only.Charts = g.name, append(only.Charts, g.loadPlan())
			if len(g.model().Windows.Starts) == 0 { // bench-agg's totals
				only.Charts = slices.Insert(only.Charts, 0, g.barsPlan())
			}
			r.Overview = append(r.Overview, only)
			continue
		}
		r.Overview = append(r.Overview, Section{Title: g.name, Charts: g.plans(), Tables: []Table{g.table()}})
		for _, c := range g.configurations {
			r.Details = append(r.Details, g.detail(c))
		}
	}
	for _, sections := range [][]Section{r.Overview, r.Details} {
		if options.Kinds != nil {
			keepKinds(sections, options.Kinds)
		}
		if options.Incomplete {
			addRemark(sections, "incomplete input")
		}
	}
	return r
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
	ofRun, ofAll, tables := subject, subject, []Table{c.partsTable(), c.typical.eventsTable(), c.typical.lagTable()}
	if len(c.repeats) > 1 {
		ofRun = join(", ", subject, repeatName(c.Typical())+" (the median by throughput)")
		ofAll, tables = join(" · ", subject, rowMethod), slices.Insert(tables, 0, c.table())
	}
	plan := func(kind Kind, rank Rank, build func(subject string) *chart.Chart, subject string) Plan {
		return Plan{Kind: kind, Rank: rank, Build: func() *chart.Chart { return build(subject) }}
	}
	m := c.typical
	return Section{
		Title: g.nameOf(c, g.varying), Setup: g.listFacts(result.Pool(c.Runs...), false), Tables: slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 }),
		Charts: []Plan{
			plan(Throughput, Essential, m.throughputChart, ofRun), plan(Latency, Essential, m.latencyChart, ofRun),
			plan(Heatmap, Major, m.heatmapChart, ofRun), plan(Spectrum, Major, m.spectrumChart, ofRun),
			plan(Steps, Major, c.stepsChart, ofAll), plan(Metrics, Major, m.metricsChart, ofRun),
		},
	}
}

// addRemark adds to the subtitle of every chart.
func addRemark(sections []Section, remark string) {
	for _, section := range sections {
		for i, plan := range section.Charts {
			section.Charts[i].Build = func() *chart.Chart {
				c := plan.Build()
				if c != nil {
					c.Subtitle = join(" · ", c.Subtitle, remark)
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
