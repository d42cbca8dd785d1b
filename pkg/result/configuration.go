package result

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The labels that have a meaning here.
const (
	RepeatLabel = "repeat" // numbers the runs of one configuration
	TrialLabel  = "trial"  // numbers the runs of a capacity search
	RateLabel   = "rate"
	SpeedLabel  = "speed"  // of a replay, as a multiple of the log's
	EngineLabel = "engine" // bench-kv's, with any variant behind a colon
)

// A Configuration is a set of runs that measure the same thing: its repeats.
type Configuration struct {
	Phase  stream.Phase
	Labels map[string]string // without the repeat, and those that were to be ignored
	// Settings are those that tell it from others with the same labels.
	Settings map[string]string
	Runs     []*Run
}

// Group sorts runs into configurations, in order of appearance. Runs are
// repeats of each other if they are numbered by RepeatLabel and agree in phase,
// tool, other labels, settings and the version of what they measure. Labels and
// settings with the names to ignore may differ.
func Group(runs []*Run, ignore ...string) []*Configuration {
	return group(runs, ignore, func(run *Run, facts map[string]string) bool {
		for name, version := range run.Versions {
			if name != run.Tool && !slices.Contains(ignore, name) {
				facts[versionPrefix+name] = version
			}
		}
		return run.Labels[RepeatLabel] == ""
	})
}

// group is Group with the last word left to refine, which may add to the facts
// that must agree, and reports whether the run stands alone.
func group(runs []*Run, ignore []string, refine func(run *Run, facts map[string]string) (alone bool)) []*Configuration {
	var all []*Configuration
	first := map[*Run]int{}
	for i, run := range runs {
		first[run] = i
	}
	for _, namesakes := range Partition(runs, func(run *Run) string { return labelKey(run.Phase, labelsOf(run, ignore)) }) {
		facts, alone := map[*Run]map[string]string{}, map[*Run]bool{}
		for _, run := range namesakes {
			facts[run] = decisiveSettings(run, ignore)
			alone[run] = refine(run, facts[run])
		}
		assumeUnrecorded(facts)
		telling := differingKeys(slices.Collect(maps.Values(facts))...)
		for _, repeats := range Partition(namesakes, func(run *Run) string {
			if alone[run] {
				return fmt.Sprint(first[run])
			}
			return fmt.Sprintf("%q", facts[run])
		}) {
			c := &Configuration{Phase: repeats[0].Phase, Labels: labelsOf(repeats[0], ignore), Settings: map[string]string{}, Runs: repeats}
			for _, name := range telling {
				c.Settings[name] = valueOf(facts[repeats[0]], name)
			}
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b *Configuration) int { return first[a.Runs[0]] - first[b.Runs[0]] })
	return all
}

func labelsOf(run *Run, ignore []string) map[string]string {
	labels := map[string]string{}
	for name, value := range run.Labels {
		if name != RepeatLabel && !slices.Contains(ignore, name) {
			labels[name] = value
		}
	}
	return labels
}

func labelKey(phase stream.Phase, labels map[string]string) string {
	return fmt.Sprintf("%q %q", phase, labels)
}

// Partition splits items by key, keeping the order of first appearance.
func Partition[T any](items []T, key func(T) string) [][]T {
	var parts [][]T
	indexes := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := indexes[k]; !seen {
			indexes[k], parts = len(parts), append(parts, nil)
		}
		parts[indexes[k]] = append(parts[indexes[k]], item)
	}
	return parts
}

// VaryingLabels returns, in order, the labels that tell configurations apart.
func VaryingLabels(configurations []*Configuration) []string {
	varying := map[string]bool{}
	for _, c := range configurations {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(c.Labels)), maps.Keys(configurations[0].Labels)) {
			if c.Labels[name] != configurations[0].Labels[name] {
				varying[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(varying))
}

// Describe names the configuration and a part of it in "key=value" words.
func (c *Configuration) Describe(part input.Key) string {
	words := []string{"phase=" + Quote(string(c.Phase)), Describe(c.Labels, part), Describe(c.Settings, input.Key{})}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// Warning says why the configuration's runs are not repeats of others with the
// same labels, if they are numbered as if they were. It is the same for them all.
func (c *Configuration) Warning() string {
	if len(c.Settings) == 0 || c.Runs[0].Labels[RepeatLabel] == "" {
		return ""
	}
	return "runs with the same labels are summed up apart, because they differ in " + strings.Join(slices.Sorted(maps.Keys(c.Settings)), ", ")
}

// ByFile returns the repeats of each file as a configuration, if several files
// use the same repeat numbers, and otherwise nil. Nothing says whether such files
// are more of the same or a before and an after, so the tools give the figures
// of both readings.
func (c *Configuration) ByFile() (files []*Configuration) {
	reused := slices.ContainsFunc(Partition(c.Runs, func(run *Run) string { return run.Labels[RepeatLabel] }), func(same []*Run) bool {
		return slices.ContainsFunc(same, func(run *Run) bool { return run.File != same[0].File })
	})
	if !reused {
		return nil
	}
	for _, runs := range Partition(c.Runs, func(run *Run) string { return run.File }) {
		files = append(files, &Configuration{Phase: c.Phase, Labels: c.Labels, Settings: c.Settings, Runs: runs})
	}
	return files
}

// Counted returns the runs that its figures come from: the complete ones or,
// if there is none, all.
func (c *Configuration) Counted() []*Run {
	if !slices.ContainsFunc(c.Runs, (*Run).Complete) {
		return c.Runs
	}
	return slices.DeleteFunc(slices.Clone(c.Runs), func(run *Run) bool { return !run.Complete() })
}

// LeftOut returns the runs that are not counted.
func (c *Configuration) LeftOut() []*Run {
	if !slices.ContainsFunc(c.Runs, (*Run).Complete) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Runs), (*Run).Complete)
}

// Parts returns, in order, the parts that any counted run has.
func (c *Configuration) Parts() []input.Key {
	parts := map[input.Key]bool{}
	for _, run := range c.Counted() {
		for part := range run.Parts {
			parts[part] = true
		}
	}
	return slices.SortedFunc(maps.Keys(parts), input.Key.Compare)
}

// figures returns those of a part from each counted run that has it.
func (c *Configuration) figures(part input.Key) []Figures {
	var all []Figures
	for _, run := range c.Counted() {
		if figures, has := run.Parts[part]; has {
			all = append(all, figures)
		}
	}
	return all
}
