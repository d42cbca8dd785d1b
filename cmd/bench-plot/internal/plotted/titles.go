package plotted

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// mostListed is the number of scripts, engines or workloads that a title names.
	mostListed = 4
	// longestTitle bounds, in characters, a title that is made from names and labels.
	longestTitle = 100
)

// Title says what the whole input measured.
func (s *Set) Title() string {
	groups := lists.Filter(s.Groups, func(g *study.Group) bool { return g == s.Groups[0] || !g.IsBackground() })
	var subject string
	if len(groups) == 1 {
		subject = s.describe(groups[0].Configurations...)
	} else if len(groups) <= mostListed {
		subject = strings.Join(study.Distinct(groups, func(g *study.Group) string { return g.Name }), ", ")
	}
	var engines string
	anyWithoutEngine := slices.ContainsFunc(s.Runs, func(run *result.Run) bool { return run.Labels[study.EngineLabel] == "" })
	if !anyWithoutEngine && len(s.Engines) > 1 && len(s.Engines) <= mostListed {
		engines = strings.Join(s.Engines, " vs ")
	}
	made := table.Shorten(study.Join(": ", subject, engines), longestTitle)
	return cmp.Or(s.givenTitle, made, study.Join(" ", s.tools(), "results"))
}

// Subtitle says what made the input, how much it holds, and when it began.
func (s *Set) Subtitle() string {
	first := s.Of(s.Runs[0])
	extent := study.Plural(len(s.Runs), "run")
	if len(s.Runs) == 1 {
		extent = figure.Seconds.Format(math.Round(first.Total()[figure.Secs]*100) / 100)
	}
	var started string
	if first.IsDated() {
		started = study.Timestamp(first.StartMicros)
	}
	return study.Join(" · ", s.tools(), extent, started)
}

func (s *Set) tools() string {
	return strings.Join(study.Distinct(s.Runs, func(run *result.Run) string { return run.Tool }), ", ")
}

// TitleOf returns that of a configuration's own section: what tells it from the
// others or, if nothing does, what it is.
func (s *Set) TitleOf(c *study.Configuration) string {
	name := cmp.Or(c.Shown.Name(s.Varying), s.describe(c), s.Title())
	return study.Marked(name, c.Counted()[0])
}

// Subject says, under the title of a chart, what a group's configurations have in common.
func (g Group) Subject() string {
	if g.Set.givenTitle != "" {
		return study.Join(", ", g.Set.givenTitle, g.Name)
	}
	return g.Set.describe(g.Configurations...)
}

// SubjectOf says, under the title of a chart, what one configuration is.
func (s *Set) SubjectOf(c *study.Configuration) string {
	if s.givenTitle != "" {
		return study.Join(", ", s.givenTitle, c.Shown.Only(s.Varying...).String())
	}
	return s.describe(c)
}

// SubjectOfTrend says, under the title of a chart, what is followed over time.
func (s *Set) SubjectOfTrend(t *answer.Trend) string {
	if s.givenTitle != "" {
		return study.Join(", ", s.givenTitle, t.Name)
	}
	newest := s.ConfigurationOf(t.Newest().Runs[0])
	return study.Join(", ", s.workOf(newest), t.AllLabels().String())
}

// describe says what configurations have in common.
func (s *Set) describe(configurations ...*study.Configuration) string {
	var work string
	if all := study.Distinct(configurations, s.workOf); len(all) == 1 {
		work = all[0]
	}
	shared := configurations[0].Shown.Without(study.Varying(study.LabelsOf(configurations))...)
	return study.Join(", ", work, shared.String())
}

// workOf says what a configuration executed, unless a label does.
func (s *Set) workOf(c *study.Configuration) string {
	m := s.Of(c.Runs[0])
	scripts := m.scriptNames()
	switch {
	case c.Shown[study.WorkloadLabel] != "" || c.Shown[study.ScriptsLabel] != "":
		return ""
	case m.Settings["suite"] != "": // as --suite names it
		return study.Join(":", m.Settings["suite"], m.Settings["suite_mix"])
	case m.Tool == "pgbench" && c.Shown[study.FileLabel] == "":
		return "pgbench log " + m.ID
	case m.Tool == "pgbench": // its scripts have numbers, not names
		return ""
	case len(scripts) == 0 && slices.Contains(m.Unrecorded, stream.FieldHistogram): // captured output
		return m.Tool
	case len(scripts) > mostListed:
		return study.Plural(len(scripts), "script")
	default:
		return strings.Join(scripts, " + ")
	}
}
