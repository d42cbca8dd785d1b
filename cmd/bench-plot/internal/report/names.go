package report

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/input"
)

// mostListed is the number of scripts, engines or workloads that a title names.
const mostListed = 4

// tellApart adds labels where unlike runs would otherwise pass for repeats, or
// for points of one curve. They are typically a before and an after, and their
// median would describe neither.
func tellApart(measurements []*measurement) {
	for _, shorten := range []func(string) string{filepath.Base, filepath.Clean} {
		if needFileNames(measurements) {
			for _, m := range measurements {
				m.labels[fileLabel] = shorten(strings.TrimSuffix(m.File, string(filepath.Separator)+input.FolderStream))
			}
		}
	}
	if measurements[0].labels[fileLabel] == "" {
		labelSettings(measurements, scriptsLabel, "scale", "protocol")
	}
	for _, same := range partition(measurements, func(m *measurement) string { return m.labels.key() }) {
		for i, m := range same {
			if len(same) > 1 {
				m.labels[ordinalLabel] = strconv.Itoa(i + 1)
			}
		}
	}
}

// needFileNames reports whether, among several files, a run has no labels, or
// two have the same configuration without being numbered as its repeats.
func needFileNames(measurements []*measurement) bool {
	severalFiles := func(runs []*measurement) bool {
		return len(distinct(runs, func(m *measurement) string { return m.File })) > 1
	}
	if severalFiles(measurements) && slices.ContainsFunc(measurements, func(m *measurement) bool { return len(m.labels) == 0 }) {
		return true
	}
	return slices.ContainsFunc(partition(measurements, (*measurement).configurationKey), func(same []*measurement) bool {
		return severalFiles(same) && len(distinct(same, (*measurement).repeatName)) < len(same)
	})
}

// labelSettings makes labels of those of the named settings that vary.
func labelSettings(measurements []*measurement, names ...string) {
	for _, name := range names {
		setting := func(m *measurement) string { return m.Settings[name] }
		if len(distinct(measurements, setting)) < 2 {
			continue
		}
		for _, m := range measurements {
			value := setting(m)
			if name == scriptsLabel && strings.Count(value, "@") == 1 {
				value, _, _ = strings.Cut(value, "@") // the weight of an only script
			}
			if value != "" && m.labels[name] == "" {
				m.labels[name] = value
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
	for _, part := range m.Parts {
		if part.Step == "" {
			names = append(names, part.Name)
		}
	}
	return names
}

// scripts says what a run executed, unless a label does.
func (m *measurement) scripts() string {
	switch names := m.names(); {
	case m.labels[workloadLabel] != "" || m.labels[scriptsLabel] != "":
		return ""
	case m.Tool == "pgbench" && m.labels[fileLabel] == "":
		return "pgbench log " + m.ID
	case m.Tool == "pgbench": // its scripts have numbers, not names
		return ""
	case len(names) > mostListed:
		return plural(len(names), "script")
	default:
		return strings.Join(names, " + ")
	}
}

func (m *measurement) repeatName() string { return m.labels.only(repeatLabel, trialLabel).String() }

// commonScripts returns what all the configurations executed, if that is the same.
func commonScripts(configurations []*configuration) string {
	if all := distinct(configurations, func(c *configuration) string { return c.repeats[0].scripts() }); len(all) == 1 {
		return all[0]
	}
	return ""
}

// describe says what configurations have in common.
func describe(configurations []*configuration) string {
	return join(", ", commonScripts(configurations), configurations[0].labels.without(varyingLabels(configurations)...).String())
}

func (s *study) tools() string {
	return strings.Join(distinct(s.measurements, func(m *measurement) string { return m.Tool }), ", ")
}

func (s *study) title() string {
	var subject, contest string
	if len(s.groups) == 1 {
		subject = describe(s.groups[0].configurations)
	} else if len(s.groups) <= mostListed {
		subject = strings.Join(distinct(s.groups, func(g *group) string { return g.name }), ", ")
	}
	allEngines := !slices.ContainsFunc(s.measurements, func(m *measurement) bool { return m.labels[engineLabel] == "" })
	if allEngines && len(s.engines) > 1 && len(s.engines) <= mostListed {
		contest = strings.Join(s.engines, " vs ")
	}
	return cmp.Or(s.givenTitle, join(": ", subject, contest), join(" ", s.tools(), "results"))
}

func (s *study) subtitle() string {
	first := s.measurements[0]
	extent := plural(len(s.measurements), "run")
	if len(s.measurements) == 1 {
		extent = chart.Elapsed.Format(math.Round(first.Total.Seconds*100) / 100)
	}
	var started string
	if first.StartMicros > 0 {
		started = time.UnixMicro(first.StartMicros).UTC().Format("2006-01-02 15:04:05 UTC")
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

// nameOf returns what tells a configuration from all the others.
func (s *study) nameOf(c *configuration) string {
	return cmp.Or(c.labels.only(s.varying...).String(), c.closedLoop(s.varying), describe([]*configuration{c}), s.title())
}

// rowNames returns what tells the configurations apart within the group.
func (g *group) rowNames() []string {
	varying := varyingLabels(g.configurations)
	names := make([]string, len(g.configurations))
	for i, c := range g.configurations {
		if names[i] = cmp.Or(c.labels.only(varying...).String(), c.closedLoop(varying)); names[i] == "" {
			names[i] = g.nameOf(c)
		}
	}
	return names
}

// closedLoop names a configuration that stands out by having no rate.
func (c *configuration) closedLoop(varying []string) string {
	if slices.Contains(varying, rateLabel) {
		return "no rate limit"
	}
	return ""
}
