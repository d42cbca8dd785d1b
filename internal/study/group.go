package study

import (
	"cmp"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// sweepSetting names the label that holds a workload's swept parameter.
const sweepSetting = "sweep"

// A Group is the configurations of one workload.
type Group struct {
	Name           string // empty if it is the only group
	Configurations []*Configuration
	Searches       []*result.Search // nil unless its runs are trials

	study *Study
}

// Model returns a run that stands for the group.
func (g *Group) Model() *result.Run { return g.Configurations[0].Typical() }

// IsBackground reports whether the group's runs were a load beside others.
func (g *Group) IsBackground() bool { return g.Configurations[0].Phase == stream.PhaseBackground }

// Varying returns the labels that tell the group's configurations apart.
func (g *Group) Varying() []string { return Varying(LabelsOf(g.Configurations)) }

// Names returns what tells each configuration from the others of the group.
func (g *Group) Names() []string {
	varying := g.Varying()
	names := make([]string, len(g.Configurations))
	for i, c := range g.Configurations {
		names[i] = g.study.NameOf(c, varying)
	}
	return names
}

// MostRepeats returns the number of runs of the configuration that has most.
func (g *Group) MostRepeats() int {
	most := 0
	for _, c := range g.Configurations {
		most = max(most, len(c.Runs))
	}
	return most
}

// CountsOps reports whether operations are worth a figure in some configuration.
func (g *Group) CountsOps() bool {
	return slices.ContainsFunc(g.Configurations, func(c *Configuration) bool { return CountsOps(c.Typical()) })
}

// UnitsDiffer reports whether a workload unit is more work in one configuration
// than in another, so that only operations can be compared.
func (g *Group) UnitsDiffer() bool {
	return g.CountsOps() && slices.Contains(g.Varying(), g.SweptLabel())
}

// SweptLabel returns the label of the workload's swept parameter, or "".
// bench-agg's table has no settings, and leaves it to be inferred.
func (g *Group) SweptLabel() string {
	model := g.Model()
	if model.Settings[sweepSetting] != "" || len(model.Host) > 0 || model.Labels[EngineLabel] == "" {
		return model.Settings[sweepSetting]
	}
	others := slices.DeleteFunc(g.Varying(), func(name string) bool {
		return slices.Contains([]string{EngineLabel, ThreadsLabel, RateLabel, TrialLabel, FileLabel, OrdinalLabel, "client"}, name)
	})
	if len(others) != 1 {
		return ""
	}
	return others[0]
}

// describe names the group among others.
func (g *Group) describe() string {
	first := g.Configurations[0]
	name := first.Shown[WorkloadLabel]
	if scripts := Distinct(g.Configurations, scriptsOf); name == "" && len(scripts) == 1 {
		name = scripts[0]
	}
	name = cmp.Or(name, first.Runs[0].Tool)
	switch {
	case g.Searches != nil:
		return "capacity of " + name
	case g.IsBackground():
		return name + " in the background"
	}
	return name
}

// findSearches finds the group's capacity searches, and sorts their trials,
// which close in on the answer from both sides, by rate.
func (g *Group) findSearches() {
	var runs []*result.Run
	for _, c := range g.Configurations {
		runs = append(runs, c.Runs...)
	}
	slices.SortStableFunc(runs, func(a, b *result.Run) int { return cmp.Compare(a.StartMicros, b.StartMicros) })
	for _, ofFile := range result.Partition(runs, fileOf) {
		g.Searches = append(g.Searches, result.Searches(ofFile)...)
	}
	if g.Searches != nil {
		g.Configurations = slices.Concat(Curves(g.Configurations, RateLabel)...)
	}
}

// SearchNames returns what tells each of the group's searches from the others.
func (g *Group) SearchNames() []string {
	var all []Labels
	for _, search := range g.Searches {
		labels := g.study.configurationOf[search.Trials[0]].Shown.Without(RateLabel, TrialLabel, result.SpeedLabel)
		maps.Copy(labels, search.Labels)
		all = append(all, labels)
	}
	varying := Varying(all)
	names := make([]string, len(all))
	for i, labels := range all {
		names[i] = labels.Name(varying)
	}
	return names
}

// Curves returns the sets of configurations that differ only in a label, or in
// being another trial. Each is in the order of that label.
func Curves(configurations []*Configuration, label string) [][]*Configuration {
	curves := result.Partition(configurations, func(c *Configuration) string {
		others := c.Shown.Without(label, TrialLabel)
		if c.Shown[TrialLabel] != "" && c.Runs[0].IsReplay() {
			delete(others, result.SpeedLabel) // It goes with the trial's rate.
		}
		return others.Key()
	})
	for _, curve := range curves {
		slices.SortStableFunc(curve, func(a, b *Configuration) int { return cmp.Compare(a.Shown.Number(label), b.Shown.Number(label)) })
	}
	return curves
}
