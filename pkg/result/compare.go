package result

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input"
)

// Confidence is the level of every interval.
const Confidence = 0.95

const alpha = 1 - Confidence

// A Method is a way to tell a change from noise.
type Method string

// The methods.
const (
	// UTest takes each run as one observation.
	UTest Method = "u-test"
	// Bootstrap resamples the windows of one run on each side. It knows nothing
	// of the noise between runs, which is often the greater.
	Bootstrap Method = "bootstrap"
)

// Comparisons are what became of one set of runs in another.
type Comparisons struct {
	List      []*Comparison
	Unmatched []string // a message for each thing that only one side has
}

// A Comparison holds the changes in one part from one configuration to another.
type Comparison struct {
	Old, New         *Configuration
	Part             input.Key
	Method           Method
	OldRuns, NewRuns int
	Changes          []Change
	Thin             []string // the percentiles that rest on too few samples in some run
	Differences      []Difference
}

func (c *Comparison) String() string { return c.New.Describe(c.Part) }

// Compare matches the configurations of two sets of runs by phase and labels,
// but for those to ignore, and compares figures. The runs of a side are repeats
// if their settings agree, numbered or not. Settings may differ between the
// sides; where a side has several, each is matched with its like.
func Compare(baseline, current []*Run, figures []string, ignore ...string) *Comparisons {
	side := func(runs []*Run) (all []*Configuration, byLabels map[string][]*Configuration) {
		all, byLabels = group(runs, ignore, func(*Run, map[string]string) bool { return false }), map[string][]*Configuration{}
		for _, c := range all {
			byLabels[labelKey(c.Phase, c.Labels)] = append(byLabels[labelKey(c.Phase, c.Labels)], c)
		}
		return all, byLabels
	}
	olds, oldByLabels := side(baseline)
	news, newByLabels := side(current)
	found, matched := new(Comparisons), map[*Configuration]bool{}
	for _, after := range news {
		key := labelKey(after.Phase, after.Labels)
		i := slices.IndexFunc(oldByLabels[key], func(before *Configuration) bool {
			return len(oldByLabels[key])+len(newByLabels[key]) == 2 || sameSettings(before.Runs[0], after.Runs[0], ignore)
		})
		if i < 0 {
			found.Unmatched = append(found.Unmatched, "the baseline has nothing for "+after.Describe(input.Key{}))
			continue
		}
		matched[oldByLabels[key][i]] = true
		found.add(oldByLabels[key][i], after, figures)
	}
	for _, before := range olds {
		if !matched[before] {
			found.Unmatched = append(found.Unmatched, "only the baseline has "+before.Describe(input.Key{}))
		}
	}
	return found
}

func sameSettings(a, b *Run, ignore []string) bool {
	facts := map[*Run]map[string]string{a: decisiveSettings(a, ignore), b: decisiveSettings(b, ignore)}
	assumeUnrecorded(facts)
	return len(differingKeys(facts[a], facts[b])) == 0
}

// add compares each part of two configurations.
func (all *Comparisons) add(before, after *Configuration, figures []string) {
	differences := Differences(before.Counted(), after.Counted())
	for _, part := range after.Parts() {
		if before.figures(part) == nil {
			all.Unmatched = append(all.Unmatched, "the baseline has nothing for "+after.Describe(part))
			continue
		}
		c := compare(before, after, part, figures)
		c.Differences, all.List = differences, append(all.List, c)
	}
	for _, part := range before.Parts() {
		if after.figures(part) == nil {
			all.Unmatched = append(all.Unmatched, "only the baseline has "+before.Describe(part))
		}
	}
}

func compare(before, after *Configuration, part input.Key, figures []string) *Comparison {
	olds, news := before.figures(part), after.figures(part)
	c := &Comparison{Old: before, New: after, Part: part, Method: UTest, OldRuns: len(olds), NewRuns: len(news)}
	if c.OldRuns == 1 && c.NewRuns == 1 {
		c.Method = Bootstrap
	}
	for _, name := range figures {
		oldValues, newValues := valuesOf(name, olds), valuesOf(name, news)
		change := newChange(name, oldValues, newValues)
		if change.Measured && c.Method == UTest {
			change.rankTest(oldValues, newValues)
		} else if change.Measured {
			change.bootstrap(before.series(part), after.series(part))
		}
		c.Changes = append(c.Changes, change)
		if slices.ContainsFunc(slices.Concat(olds, news), func(f Figures) bool { return f.Thin(name) }) {
			c.Thin = append(c.Thin, name)
		}
	}
	return c
}

// Winner returns the configuration that a comparison finds better in a figure
// than each of the others, without more failures, or nil if there is none. One
// run each proves nothing, nor do runs that were cut short.
func Winner(configurations []*Configuration, figure string) *Configuration {
	beats := func(a, b *Configuration) bool {
		if !a.Counted()[0].Complete() || !b.Counted()[0].Complete() || a.figures(input.Key{}) == nil || b.figures(input.Key{}) == nil {
			return false
		}
		c := compare(b, a, input.Key{}, []string{figure, "failed"})
		change, failures := c.Changes[0], c.Changes[1]
		return c.Method != Bootstrap && change.Significant && change.Worsening() < 0 && failures.New <= failures.Old
	}
	if len(configurations) < 2 {
		return nil
	}
	best := configurations[0]
	for _, c := range configurations[1:] {
		if beats(c, best) {
			best = c
		}
	}
	if slices.ContainsFunc(configurations, func(c *Configuration) bool { return c != best && !beats(best, c) }) {
		return nil
	}
	return best
}
