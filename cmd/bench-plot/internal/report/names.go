package report

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// mostListed is the number of scripts, engines or workloads that a title names.
const mostListed = 4

// tellApart adds labels where configurations would otherwise have the same
// name, or pass for points of one curve: their files, or else the settings in
// which they differ, or else numbers.
func tellApart(all []*configuration) {
	namesakes := func() [][]*configuration {
		return slices.DeleteFunc(partition(all, func(c *configuration) string { return c.labels.key() }), func(same []*configuration) bool { return len(same) == 1 })
	}
	severalFiles := func(some []*configuration) bool {
		return len(distinct(some, func(c *configuration) string { return c.repeats[0].File })) > 1
	}
	for _, c := range all {
		if c.Phase != stream.PhaseRun {
			c.labels[phaseLabel] = string(c.Phase)
		}
	}
	for _, shorten := range []func(string) string{filepath.Base, filepath.Clean} {
		unlabelled := slices.ContainsFunc(all, func(c *configuration) bool { return len(c.labels) == 0 })
		if unlabelled && severalFiles(all) || slices.ContainsFunc(namesakes(), severalFiles) {
			for _, c := range all {
				c.labels[fileLabel] = strings.Join(distinct(c.repeats, func(m *measurement) string {
					return shorten(inputName(m.File))
				}), " + ")
			}
		}
	}
	if all[0].labels[fileLabel] == "" {
		labelSettings(all, scriptsLabel, "scale", "protocol")
	}
	for _, c := range slices.Concat(namesakes()...) {
		for name, value := range c.Settings {
			c.labels[name] = cmp.Or(c.labels[name], value, "none")
		}
	}
	for _, same := range namesakes() {
		for i, c := range same {
			c.labels[ordinalLabel] = strconv.Itoa(i + 1)
		}
	}
}

// inputName names a report folder, and not the stream in it.
func inputName(file string) string {
	return strings.TrimSuffix(file, string(filepath.Separator)+input.FolderStream)
}

// labelSettings makes labels of those of the named settings that vary.
func labelSettings(all []*configuration, names ...string) {
	for _, name := range names {
		setting := func(c *configuration) string { return c.typical.Settings[name] }
		if len(distinct(all, setting)) < 2 {
			continue
		}
		for _, c := range all {
			value := setting(c)
			if name == scriptsLabel && strings.Count(value, "@") == 1 {
				value, _, _ = strings.Cut(value, "@") // the weight of an only script
			}
			if value != "" && c.labels[name] == "" {
				c.labels[name] = value
			}
		}
	}
}

// distinct returns the values that are not empty, once each.
func distinct[T any](items []T, value func(T) string) []string {
	var values []string
	for _, same := range partition(items, value) {
		if text := value(same[0]); text != "" {
			values = append(values, text)
		}
	}
	return values
}

// names returns the scripts or workloads of a run.
func (m *measurement) names() []string {
	var names []string
	for _, part := range m.Order {
		if part.Step == "" {
			names = append(names, part.Name)
		}
	}
	return names
}

// scripts says what a run executed, unless a label does.
func (m *measurement) scripts() string {
	switch names := m.names(); {
	case m.of.labels[workloadLabel] != "" || m.of.labels[scriptsLabel] != "":
		return ""
	case m.Tool == "pgbench" && m.of.labels[fileLabel] == "":
		return "pgbench log " + m.ID
	case m.Tool == "pgbench": // its scripts have numbers, not names
		return ""
	case len(names) == 0 && slices.Contains(m.Unrecorded, stream.FieldHistogram): // captured output
		return m.Tool
	case len(names) > mostListed:
		return plural(len(names), "script")
	default:
		return strings.Join(names, " + ")
	}
}

func repeatName(run *result.Run) string { return labels(run.Labels).only(repeatLabel).String() }

// runName tells a run from the others, if there are any.
func (s *study) runName(m *measurement) string {
	if len(s.measurements) == 1 {
		return ""
	}
	return cmp.Or(join(", ", m.of.labels.only(s.varying...).String(), repeatName(&m.Run.Run)), "run "+m.ID)
}

// marked adds to a name that its run is not complete.
func marked(name string, run *result.Run) string {
	if run.Complete() {
		return name
	}
	return join(" ", name, "("+string(run.Outcome)+")")
}

// commonScripts returns what all the configurations executed, if that is the same.
func commonScripts(configurations []*configuration) string {
	if all := distinct(configurations, func(c *configuration) string { return c.repeats[0].scripts() }); len(all) == 1 {
		return all[0]
	}
	return ""
}

// describe says what configurations have in common.
func describe(configurations []*configuration) string {
	return join(", ", commonScripts(configurations), configurations[0].labels.without(varyingLabels(labelsOf(configurations))...).String())
}

func (s *study) tools() string {
	return strings.Join(distinct(s.measurements, func(m *measurement) string { return m.Tool }), ", ")
}

func (s *study) title() string {
	var subject, contest string
	if groups := slices.DeleteFunc(slices.Clone(s.groups), func(g *group) bool { return g != s.groups[0] && g.isBackground() }); len(groups) == 1 {
		subject = describe(groups[0].configurations)
	} else if len(groups) <= mostListed {
		subject = strings.Join(distinct(groups, func(g *group) string { return g.name }), ", ")
	}
	allEngines := !slices.ContainsFunc(s.measurements, func(m *measurement) bool { return m.of.labels[engineLabel] == "" })
	if allEngines && len(s.engines) > 1 && len(s.engines) <= mostListed {
		contest = strings.Join(s.engines, " vs ")
	}
	return cmp.Or(s.givenTitle, join(": ", subject, contest), join(" ", s.tools(), "results"))
}

func (s *study) subtitle() string {
	first := s.measurements[0]
	extent := plural(len(s.measurements), "run")
	if len(s.measurements) == 1 {
		extent = chart.Elapsed.Format(math.Round(first.Total()[result.Seconds]*100) / 100)
	}
	var started string
	if first.IsDated() {
		started = timestamp(first.StartMicros)
	}
	return join(" · ", s.tools(), extent, started)
}

// subject says, under the title of a chart, what the configurations have in common.
func (g *group) subject() string {
	if g.givenTitle != "" {
		return join(", ", g.givenTitle, g.name)
	}
	return describe(g.configurations)
}

// subjectOf says the same of one of them.
func (g *group) subjectOf(c *configuration) string {
	if g.givenTitle != "" {
		return join(", ", g.givenTitle, c.labels.only(g.varying...).String())
	}
	return describe([]*configuration{c})
}

// nameOf returns what tells a configuration from others, given the labels that vary among them.
func (s *study) nameOf(c *configuration, varying []string) string {
	name := cmp.Or(c.labels.name(varying), c.labels.name(s.varying), describe([]*configuration{c}))
	if name == "" {
		name = s.title()
	}
	return marked(name, c.Counted()[0])
}

func (g *group) varyingWithin() []string { return varyingLabels(labelsOf(g.configurations)) }

// rowNames returns what tells the configurations apart within the group.
func (g *group) rowNames() []string {
	varying := g.varyingWithin()
	names := make([]string, len(g.configurations))
	for i, c := range g.configurations {
		names[i] = g.nameOf(c, varying)
	}
	return names
}

// name words the labels that vary. It may be the lack of a rate that stands out.
func (l labels) name(varying []string) string {
	if slices.Contains(varying, rateLabel) && len(l.only(varying...).without(trialLabel)) == 0 {
		return join(", ", "no rate limit", l.only(trialLabel).String())
	}
	return l.only(varying...).String()
}
