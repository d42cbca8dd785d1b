package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Percentiles returns the names of those among figures, in rising order.
func Percentiles(figures result.Figures) []string {
	var ranks []float64
	for name := range figures {
		if rank, isPercentile := figure.Rank(name); isPercentile {
			ranks = append(ranks, rank)
		}
	}
	slices.Sort(ranks)
	var names []string
	for _, rank := range ranks {
		names = append(names, figure.Percentile(rank).Name)
	}
	return names
}

// Tail returns the one figure that stands for a run's latency: p99 if it has that.
func Tail(run *result.Run) string {
	total := run.Total()
	if total.Has(figure.P99) || total[figure.OK] == 0 {
		return figure.P99
	}
	if percentiles := Percentiles(total); len(percentiles) > 0 {
		return percentiles[len(percentiles)-1]
	}
	return figure.Mean
}

// groups returns those that have figures for all their transactions. Runs that
// were split by script or by client do not.
func (b *builder) groups() []*study.Group {
	return slices.DeleteFunc(slices.Clone(b.Study.Groups), func(g *study.Group) bool {
		return slices.ContainsFunc(g.Configurations, func(c *study.Configuration) bool { return c.Summary.Runs == 0 })
	})
}

// resultFindings say what was measured, where no verdict has said more.
func (b *builder) resultFindings() []Finding {
	var findings []Finding
	for _, g := range b.Study.Groups {
		findings = append(findings, b.capacityFindings(g)...)
	}
	for _, g := range b.groups() {
		switch {
		case g.Searches != nil:
		case len(g.Configurations) == 1 && b.options.Baseline == nil:
			findings = append(findings, Finding{Kind: KindResult, Subject: g.Name, Text: describeResult(g.Configurations[0])})
		case len(b.Comparisons) == 0:
			findings = append(findings, Finding{Kind: KindResult, Subject: g.Name, Text: withResidence(describeThroughputs(g), configurationsOf(g))})
		}
	}
	return firstFew(findings, mostFindings, "result")
}

// describeResult sums a configuration up.
func describeResult(c *study.Configuration) string {
	run := c.Typical()
	row := c.Summary.Row()
	noun := study.WordsFor(run).Transaction
	if row[figure.OK] == 0 {
		return "No " + noun + " succeeded."
	}
	if row.Has(figure.Geomean) {
		return describeQuerySet(c)
	}
	text := row.Format(figure.TPS) + " " + noun + "s a second for " + tenths(row[figure.Secs])
	if tail := Tail(run); row.Has(tail) {
		text += ", with a " + tail + " latency of " + row.Format(tail)
	}
	if c.Summary.Runs > 1 {
		text += ", as the median of " + study.Plural(c.Summary.Runs, "run")
	}
	return text + "."
}

// tenths writes seconds to a tenth, unless that would make them 0.
func tenths(seconds float64) string {
	return figure.Seconds.Format(cmp.Or(math.Round(seconds*10)/10, seconds))
}

// describeThroughputs gives the range of a group that has no verdict, and names no winner.
func describeThroughputs(g *study.Group) string {
	if hasGeomeans(g) {
		return describeRange(g, figure.Geomean, "The geometric means of the queries' times")
	}
	if ranksBySustained(g) && !g.UnitsDiffer() {
		return describeRange(g, figure.SustainedTPS, "Sustained units per second")
	}
	if g.UnitsDiffer() {
		return describeRange(g, figure.OpsPerSec, figure.Of(figure.OpsPerSec).Meaning)
	}
	return describeRange(g, figure.TPS, study.WordsFor(g.Model()).PerSecond())
}

// describeRange names the configurations with the lowest and the highest median of a figure.
func describeRange(g *study.Group, name, what string) string {
	known := slices.DeleteFunc(slices.Clone(g.Configurations), func(c *study.Configuration) bool { return !c.Summary.Median.Has(name) })
	if len(known) == 0 {
		return what + " are not known."
	}
	slices.SortStableFunc(known, func(a, b *study.Configuration) int {
		return cmp.Compare(a.Summary.Median[name], b.Summary.Median[name])
	})
	names := g.Names()
	describe := func(c *study.Configuration) string {
		return fmt.Sprintf("%s (%s)", c.Summary.Median.Format(name), names[slices.Index(g.Configurations, c)])
	}
	return fmt.Sprintf("%s range from %s to %s.", what, describe(known[0]), describe(known[len(known)-1]))
}

// perMinuteFindings give a suite's own figure, such as new orders a minute.
func (b *builder) perMinuteFindings() []Finding {
	var findings []Finding
	for _, g := range b.groups() {
		first := g.Configurations[0]
		if g.Searches != nil || !first.Summary.Median.Has(figure.PerMinute) {
			continue
		}
		title := TitleOf(figure.PerMinute, first.Runs[0])
		text := first.Summary.Median.Format(figure.PerMinute) + " " + title + "."
		if len(g.Configurations) > 1 {
			text = describeRange(g, figure.PerMinute, study.Capitalize(title))
		}
		findings = append(findings, Finding{Kind: KindPerMinute, Subject: g.Name, Text: text})
	}
	return findings
}

// DescribeCapacity words the answer of a search, without the word "capacity".
func DescribeCapacity(capacity *stream.Capacity) string {
	return strings.TrimPrefix(capacity.String(), "capacity: ")
}

const noCapacity = "the input does not have the answer of the search"

func (b *builder) capacityFindings(g *study.Group) []Finding {
	var findings []Finding
	for i, name := range g.SearchNames() {
		text := noCapacity
		if capacity := g.Searches[i].Answer; capacity != nil {
			text = DescribeCapacity(capacity)
		}
		findings = append(findings, Finding{Kind: KindCapacity, Subject: study.Join(", ", b.workloadOf(g), name), Text: "Capacity: " + text + "."})
	}
	return findings
}

// workloadOf returns a group's workload, if there are others.
func (b *builder) workloadOf(g *study.Group) string {
	return g.Configurations[0].Shown.Only(b.Study.Varying...)[study.WorkloadLabel]
}

// noteFindings give the text of --note.
func (b *builder) noteFindings() []Finding {
	const mostNamed = 4
	var findings []Finding
	for _, same := range result.Partition(b.Study.Runs, func(run *result.Run) string { return run.Note }) {
		if same[0].Note == "" {
			continue
		}
		finding := Finding{Kind: KindNote, Text: "Note: " + same[0].Note}
		if len(same) < len(b.Study.Runs) {
			names := study.Distinct(same, func(run *result.Run) string {
				return b.Study.ConfigurationOf(run).Shown.Only(b.Study.Varying...).String()
			})
			finding.Subject = strings.Join(names[:min(len(names), mostNamed)], "; ")
		}
		findings = append(findings, finding)
	}
	return firstFew(findings, mostFindings, "note")
}

func (b *builder) hintFindings() []Finding {
	if len(b.otherLabels) == 0 {
		return nil
	}
	return []Finding{{Kind: KindHint, Text: "For a verdict, name the label to compare: --compare " + strings.Join(b.otherLabels, " or ") + "."}}
}
