package tables

import (
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A FactList is a titled list of names and values.
type FactList struct {
	Title string
	Facts []Fact
}

// A Fact is a setting, a version or a property of a host.
type Fact struct{ Name, Value string }

// SharedFacts are the facts that hold for every run of the input.
type SharedFacts []FactList

// Shared finds the facts that hold for all of one run or more.
func Shared(runs []*result.Run) SharedFacts {
	return factsOf(runs[0], func(kind factKind, name string) bool {
		value := kind.of(runs[0])[name]
		return !slices.ContainsFunc(runs, func(run *result.Run) bool { return kind.of(run)[name] != value })
	})
}

// Own returns the facts of some runs, other than the shared ones.
func (shared SharedFacts) Own(runs []*result.Run) []FactList {
	return factsOf(result.Pool(runs...), func(kind factKind, name string) bool { return !shared.has(kind, name) })
}

func (shared SharedFacts) has(kind factKind, name string) bool {
	return slices.ContainsFunc(shared, func(list FactList) bool {
		return list.Title == kind.title && slices.ContainsFunc(list.Facts, func(fact Fact) bool { return fact.Name == name })
	})
}

type factKind struct {
	title string
	of    func(*result.Run) map[string]string
}

func factKinds() []factKind {
	return []factKind{
		{"Settings", func(run *result.Run) map[string]string { return run.Settings }},
		{"Versions", func(run *result.Run) map[string]string { return run.Versions }},
		{"Host", func(run *result.Run) map[string]string { return run.Host }},
	}
}

// factsOf lists those of a run's facts that are to be kept.
func factsOf(run *result.Run, keep func(kind factKind, name string) bool) []FactList {
	var all []FactList
	for _, kind := range factKinds() {
		list := FactList{Title: kind.title}
		facts := kind.of(run)
		for _, name := range slices.Sorted(maps.Keys(facts)) {
			if keep(kind, name) {
				list.Facts = append(list.Facts, Fact{name, answer.FormatFact(name, facts[name])})
			}
		}
		if list.Facts != nil {
			all = append(all, list)
		}
	}
	return all
}
