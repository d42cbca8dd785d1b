// Package study sorts the runs of an input into groups, and gives each
// configuration a name that people can read, such as "pebble, 4 threads". The
// answer and the charts both use these names.
//
// A group holds the configurations of one workload, which can fairly be
// compared. The trials of a capacity search have a group of their own, and so
// does a load in the background.
package study

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Options say how runs are sorted.
type Options struct {
	Ignore []string // labels and settings in which repeats may differ
	// PoolFiles takes files that reuse repeat numbers for more of the same.
	// Otherwise each has its own configurations, as a before and an after.
	PoolFiles bool
}

// A Study is the runs of an input that count, sorted into groups.
type Study struct {
	Runs    []*result.Run // those in the background come last
	Groups  []*Group
	Varying []string // the labels that tell configurations apart

	configurationOf map[*result.Run]*Configuration
}

// A Configuration is a set of repeats, with the labels that name it.
type Configuration struct {
	*result.Configuration
	// Shown are its labels, and any that are needed to tell it from another.
	Shown   Labels
	Summary result.Summary // of all its transactions
	// AllFiles is what it and its namesakes in other files were split from. Only
	// the first of them has it.
	AllFiles *result.Configuration
}

// New sorts runs. Only measured runs count, but an input that ends before any
// of them began is shown for what it has.
func New(runs []*result.Run, options Options) *Study {
	s := &Study{Runs: counted(runs), configurationOf: map[*result.Run]*Configuration{}}
	if len(s.Runs) == 0 {
		return s
	}
	configurations := s.configure(options)
	tellApart(configurations)
	s.Varying = Varying(LabelsOf(configurations))
	groups := result.Partition(configurations, func(c *Configuration) string {
		return fmt.Sprint(c.Shown[TrialLabel] != "", c.Phase == stream.PhaseBackground, c.Shown[WorkloadLabel])
	})
	for _, members := range groups {
		g := &Group{Configurations: members, study: s}
		g.findSearches()
		if len(groups) > 1 {
			g.Name = g.describe()
		}
		s.Groups = append(s.Groups, g)
	}
	return s
}

// IsMeasured reports whether a run is a measurement, and not a load or a warm-up.
func IsMeasured(run *result.Run) bool {
	return run.Phase == stream.PhaseRun || run.Phase == stream.PhaseBackground
}

func counted(runs []*result.Run) []*result.Run {
	inPhase := func(phase stream.Phase) []*result.Run {
		return slices.DeleteFunc(slices.Clone(runs), func(run *result.Run) bool { return run.Phase != phase })
	}
	if measured := slices.Concat(inPhase(stream.PhaseRun), inPhase(stream.PhaseBackground)); len(measured) > 0 {
		return measured
	}
	return runs
}

func (s *Study) configure(options Options) []*Configuration {
	var all []*Configuration
	for _, found := range result.Group(s.Runs, options.Ignore...) {
		sets := found.ByFile()
		if sets == nil || options.PoolFiles {
			sets = []*result.Configuration{found}
		}
		for i, set := range sets {
			c := &Configuration{Configuration: set, Shown: Labels(set.Labels).Without(), Summary: set.Summarize(input.Key{})}
			if i == 0 && set != found {
				c.AllFiles = found
			}
			for _, run := range set.Runs {
				s.configurationOf[run] = c
			}
			all = append(all, c)
		}
	}
	return all
}

// ConfigurationOf returns that of a run, or nil if the run does not count.
func (s *Study) ConfigurationOf(run *result.Run) *Configuration { return s.configurationOf[run] }

// RunName tells a run from the others. It is empty if there are none.
func (s *Study) RunName(run *result.Run) string {
	if len(s.Runs) == 1 {
		return ""
	}
	labels := Labels(run.Labels)
	if c := s.configurationOf[run]; c != nil {
		labels = c.Shown
	}
	name := Join(", ", labels.Only(s.Varying...).String(), Labels(run.Labels).Only(RepeatLabel).String())
	return cmp.Or(name, "run "+run.ID)
}

// NameOf returns what tells a configuration from others, among which some labels vary.
func (s *Study) NameOf(c *Configuration, varying []string) string {
	name := cmp.Or(c.Shown.Name(varying), c.Shown.Name(s.Varying), c.Shown.String(), scriptsOf(c), c.Runs[0].Tool)
	return Marked(name, c.Counted()[0])
}

// Marked adds to a name that its run is not complete.
func Marked(name string, run *result.Run) string {
	if run.Complete() {
		return name
	}
	return Join(" ", name, "("+string(run.Outcome)+")")
}
