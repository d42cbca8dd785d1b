package report

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/summarychart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/tables"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/timechart"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/study"
)

// A planner adds the sections to a report.
type planner struct {
	report  *Report
	set     *plotted.Set
	options Options
}

func (p planner) addTrends() {
	for _, trend := range p.report.Answer.Trends {
		if !trend.HasCourse() {
			continue
		}
		plan := Plan{Trend, Essential, func() *chart.Chart { return summarychart.Trend(p.set, trend) }}
		p.report.Overview = append(p.report.Overview, Section{Title: trend.Name, Charts: []Plan{plan}, Tables: trend.Tables()})
	}
}

func (p planner) addGroups() {
	for _, group := range p.set.Groups {
		g := p.set.Group(group)
		if len(g.Configurations) == 1 && !g.HasRepeats() {
			p.report.Overview = append(p.report.Overview, p.onlyRun(g))
			continue
		}
		p.report.Overview = append(p.report.Overview, p.comparison(g))
		for _, c := range g.Configurations {
			p.report.Details = append(p.report.Details, p.configuration(c))
		}
	}
}

// onlyRun is the section of a group that has nothing to compare.
func (p planner) onlyRun(g plotted.Group) Section {
	section := p.configuration(g.Configurations[0])
	section.Title = g.Name
	section.Charts = slices.Concat(p.tradeoffPlans(g), section.Charts, []Plan{loadPlan(g)})
	section.Tables = append(section.Tables, answer.Filled(tables.Storage(g))...)
	if len(g.First().Windows.Starts) == 0 { // bench-agg's totals, which have no other chart
		section.Charts = slices.Insert(section.Charts, 0, barsPlan(g))
	}
	return section
}

// configuration is the section of one. Its charts over time show the median repeat.
func (p planner) configuration(c *study.Configuration) Section {
	m := p.set.Median(c)
	subject := p.set.SubjectOf(c)
	ofRun := subject
	ofAllRuns := subject
	if len(c.Runs) > 1 {
		ofRun = study.Join(", ", ofRun, plotted.RepeatName(c.Typical())+" (the median by throughput)")
		ofAllRuns = chartkit.Subtitle(ofAllRuns, plotted.RowMethod)
	}
	return Section{
		Title: p.set.TitleOf(c),
		// What failed and where the server's time went are what a reader looks for first.
		Lead: answer.Filled(tables.Errors([]string{""}, c), tables.Statements(m)),
		Charts: []Plan{
			{Throughput, Essential, func() *chart.Chart { return timechart.Throughput(m, ofRun) }},
			{Latency, Essential, func() *chart.Chart { return timechart.Latency(m, ofRun) }},
			{Heatmap, Major, func() *chart.Chart { return timechart.Heatmap(m, ofRun) }},
			{Spectrum, Major, func() *chart.Chart { return summarychart.Spectrum(m, ofRun) }},
			{Steps, Major, func() *chart.Chart { return summarychart.Steps(p.set, c, ofAllRuns) }},
			{Waits, Major, func() *chart.Chart { return summarychart.Waits(c, subject) }},
			{Metrics, Major, func() *chart.Chart { return timechart.Metrics(m, p.options.Metrics, ofRun) }},
		},
		Tables: answer.Filled(tables.Repeats(p.set, c), tables.Totals(p.set, c), tables.Events(m), tables.ReplicationLag(m)),
		Setup:  p.report.Setup.Own(c.Runs),
	}
}

// comparison is the section that sets a group's configurations side by side.
func (p planner) comparison(g plotted.Group) Section {
	var lead, rest []answer.Table
	switch {
	case g.Searches != nil:
		lead = []answer.Table{tables.Trials(g), tables.DecisiveSettings(g), tables.EngineDifferences(g)}
		rest = []answer.Table{tables.Results(g)}
	case g.IsBackground(): // its conditions are those of its foreground
		lead = []answer.Table{tables.Results(g)}
	default:
		lead = []answer.Table{tables.Results(g), tables.DecisiveSettings(g), tables.EngineDifferences(g)}
	}
	rest = append(rest, tables.AllFiles(g), tables.Storage(g), tables.Errors(g.Names(), g.Configurations...))
	return Section{Title: g.Name, Lead: answer.Filled(lead...), Charts: p.comparisonPlans(g), Tables: answer.Filled(rest...)}
}

func (p planner) comparisonPlans(g plotted.Group) []Plan {
	curves := curvePlans(g)
	// Where there are curves, they say the most, and overlays are crowded.
	overlays := Major
	if len(curves) > 0 || len(p.set.Groups) > 1 {
		overlays = Minor
	}
	return slices.Concat(p.tradeoffPlans(g), curves, []Plan{
		barsPlan(g),
		{Throughput, overlays, func() *chart.Chart { return timechart.ThroughputOverlay(g, p.options.Clock) }},
		{Latency, overlays, func() *chart.Chart { return timechart.LatencyOverlay(g, p.options.Clock) }},
		{Spectrum, overlays, func() *chart.Chart { return summarychart.SpectrumOverlay(g) }},
		{Steps, Minor, func() *chart.Chart { return summarychart.StepsCompared(g) }},
		{Waits, Minor, func() *chart.Chart { return summarychart.WaitsCompared(g) }},
		{Storage, Minor, func() *chart.Chart { return summarychart.Storage(g) }},
		loadPlan(g),
	})
}

// curvePlans has a chart for each label that the group was run at several values of.
func curvePlans(g plotted.Group) []Plan {
	var plans []Plan
	for _, label := range []string{study.ThreadsLabel, study.ClientsLabel} {
		if sweep := summarychart.NewSweep(g, label); sweep != nil {
			plans = append(plans, Plan{Scaling, Major, sweep.Scaling})
		}
	}
	if sweep := summarychart.NewSweep(g, g.SweptLabel()); sweep != nil {
		plans = append(plans, Plan{Sweep, Major, sweep.Effect})
	}
	if sweep := summarychart.NewSweep(g, study.RateLabel); sweep != nil {
		plans = append(plans, Plan{Rate, Major, sweep.AgainstRate})
	}
	return plans
}

func barsPlan(g plotted.Group) Plan {
	return Plan{Bars, Essential, func() *chart.Chart { return summarychart.Bars(g) }}
}

func loadPlan(g plotted.Group) Plan {
	return Plan{Load, Minor, func() *chart.Chart { return timechart.LoadProgress(g) }}
}
