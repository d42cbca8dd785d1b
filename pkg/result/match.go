package result

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input"
)

// A side holds the configurations of one side of some comparisons.
type side struct {
	name           string
	configurations []*Configuration
	byLabels       map[string][]*Configuration
}

// newSide takes runs whose settings agree for repeats, numbered or not.
func newSide(name string, runs []*Run, ignore []string) side {
	neverAlone := func(*Run, map[string]string) bool { return false }
	s := side{name: name, configurations: group(runs, ignore, neverAlone), byLabels: map[string][]*Configuration{}}
	for _, c := range s.configurations {
		key := labelKey(c.Phase, c.Labels)
		s.byLabels[key] = append(s.byLabels[key], c)
	}
	return s
}

// partnerOf returns the configuration to set against one of the other side, or
// nil. Settings may differ if each side has only one with those labels.
func (s side) partnerOf(c *Configuration, other side, ignore []string) *Configuration {
	key := labelKey(c.Phase, c.Labels)
	candidates := s.byLabels[key]
	if len(candidates) == 1 && len(other.byLabels[key]) == 1 {
		return candidates[0]
	}
	i := slices.IndexFunc(candidates, func(candidate *Configuration) bool { return sameSettings(candidate.Runs[0], c.Runs[0], ignore) })
	if i < 0 {
		return nil
	}
	return candidates[i]
}

func sameSettings(a, b *Run, ignore []string) bool {
	facts := map[*Run]map[string]string{a: decisiveSettings(a, ignore), b: decisiveSettings(b, ignore)}
	assumeUnrecorded(facts)
	return len(differingKeys(facts[a], facts[b])) == 0
}

// match adds a comparison for each part that both sides have, and a message for
// each that only one has. The label is the one that tells the sides apart, if any.
func (all *Comparisons) match(baseline, current []*Run, criteria Criteria, label string) {
	olds := newSide("the baseline", baseline, criteria.Ignore)
	news := newSide("the new runs", current, criteria.Ignore)
	onlyOld := "only the baseline has "
	if label != "" {
		olds.name = Quote(label) + "=" + Quote(baseline[0].Labels[label])
		news.name = Quote(label) + "=" + Quote(current[0].Labels[label])
		onlyOld = news.name + " has nothing for "
	}
	onlyNew := olds.name + " has nothing for "

	matched := map[*Configuration]bool{}
	for _, after := range news.configurations {
		before := olds.partnerOf(after, news, criteria.Ignore)
		if before == nil {
			all.Unmatched = append(all.Unmatched, onlyNew+after.Describe(input.Key{}))
			continue
		}
		matched[before] = true
		for _, part := range criteria.partsOf(after) {
			if before.figures(part) == nil {
				all.Unmatched = append(all.Unmatched, onlyNew+after.Describe(part))
				continue
			}
			c := compare(before, after, part, criteria, label, label != "")
			if label == EngineLabel {
				c.omitOwnSettings()
			}
			c.checkValidity(criteria)
			all.List = append(all.List, c)
		}
		for _, part := range criteria.partsOf(before) {
			if after.figures(part) == nil {
				all.Unmatched = append(all.Unmatched, onlyOld+before.Describe(part))
			}
		}
	}
	for _, before := range olds.configurations {
		if !matched[before] {
			all.Unmatched = append(all.Unmatched, onlyOld+before.Describe(input.Key{}))
		}
	}
}
