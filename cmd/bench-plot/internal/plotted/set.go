// Package plotted joins the two halves of what bench-plot knows. The study has
// sorted and named the runs, and the digest has their windows, probe readings and
// histograms. Charts and tables take a Group or a Measurement from here.
package plotted

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// longestPause is the most seconds from the end of a warm-up to the start of its run.
const longestPause = 10

// A Set is a study with all that can be drawn of its runs.
type Set struct {
	*study.Study
	Engines []string // in order of appearance

	givenTitle   string
	measurements map[*result.Run]*Measurement
	loads        map[string][]*digest.Digest // by workload
}

// New joins a study to the digest of its input, which also has the warm-ups and
// the loads. A title that is not empty replaces the ones made from labels.
func New(s *study.Study, runs []*digest.Digest, title string) *Set {
	set := &Set{
		Study:        s,
		Engines:      study.Distinct(s.Runs, func(run *result.Run) string { return s.ConfigurationOf(run).Shown[study.EngineLabel] }),
		givenTitle:   title,
		measurements: map[*result.Run]*Measurement{},
		loads:        map[string][]*digest.Digest{},
	}
	var warmups []*digest.Digest // that have no run yet
	for _, run := range runs {
		m := &Measurement{Digest: run}
		set.measurements[&run.Run] = m
		switch {
		case run.Phase == stream.PhaseWarmup:
			warmups = append(warmups, run)
		case run.Phase == stream.PhaseLoad:
			workload := run.Labels[study.WorkloadLabel]
			set.loads[workload] = append(set.loads[workload], run)
		case study.IsMeasured(&run.Run):
			if i := slices.IndexFunc(warmups, m.follows); i >= 0 {
				m.Warmup = warmups[i]
			}
			warmups = slices.DeleteFunc(warmups, func(w *digest.Digest) bool { return w == m.Warmup || m.pauseAfter(w) >= longestPause })
		}
	}
	return set
}

// Of returns the measurement of one of the input's runs.
func (s *Set) Of(run *result.Run) *Measurement { return s.measurements[run] }

// Median returns a configuration's repeat with the median throughput.
func (s *Set) Median(c *study.Configuration) *Measurement { return s.Of(c.Typical()) }

// A Group is a group of the study, with the set that it is part of.
type Group struct {
	*study.Group
	Set *Set
}

// Group returns one of the study's groups.
func (s *Set) Group(g *study.Group) Group { return Group{Group: g, Set: s} }

// First returns the run whose words and percentiles the group's charts use.
func (g Group) First() *Measurement { return g.Set.Of(g.Model()) }

// HasRepeats reports whether any configuration has several runs.
func (g Group) HasRepeats() bool { return g.MostRepeats() > 1 }

// Loads returns the runs that filled the store for the group's workload.
func (g Group) Loads() []*digest.Digest {
	if g.IsBackground() {
		return nil
	}
	return g.Set.loads[g.Configurations[0].Shown[study.WorkloadLabel]]
}
