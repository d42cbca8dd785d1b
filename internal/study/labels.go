package study

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// The labels that generators write, and that have a meaning here.
const (
	WorkloadLabel = "workload"
	EngineLabel   = result.EngineLabel
	TargetLabel   = "target"
	ThreadsLabel  = "threads"
	ClientsLabel  = "clients"
	RateLabel     = result.RateLabel
	RepeatLabel   = result.RepeatLabel
	TrialLabel    = result.TrialLabel
	NameLabel     = "name"
)

// The labels that a Study adds to tell configurations apart.
const (
	ScriptsLabel = "scripts"
	PhaseLabel   = "phase"
	FileLabel    = "input file"
	OrdinalLabel = "run number"
)

// Labels are those of a run or a configuration, by name.
type Labels map[string]string

// Without returns a copy that lacks the named labels.
func (l Labels) Without(names ...string) Labels {
	rest := Labels{}
	maps.Copy(rest, l)
	maps.DeleteFunc(rest, func(name, _ string) bool { return slices.Contains(names, name) })
	return rest
}

// Only returns a copy that has only the named labels.
func (l Labels) Only(names ...string) Labels {
	rest := l.Without()
	maps.DeleteFunc(rest, func(name, _ string) bool { return !slices.Contains(names, name) })
	return rest
}

// Within reports whether other has each of these labels with the same value.
func (l Labels) Within(other Labels) bool {
	return maps.Equal(l, other.Only(slices.Collect(maps.Keys(l))...))
}

// Key is the same for equal labels only.
func (l Labels) Key() string { return fmt.Sprintf("%q", map[string]string(l)) }

// Number returns a label's value, or NaN if it is not a finite number.
func (l Labels) Number(name string) float64 {
	value, err := strconv.ParseFloat(l[name], 64)
	if err != nil || math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}

// String words the labels, as in "cart, pebble, batch=8, 4 threads".
func (l Labels) String() string {
	var words []string
	for _, name := range sortNames(slices.Collect(maps.Keys(l))) {
		words = append(words, l.word(name))
	}
	return Join(", ", words...)
}

// Name words those of the labels that vary. It may be the lack of a rate that
// stands out.
func (l Labels) Name(varying []string) string {
	if slices.Contains(varying, RateLabel) && len(l.Only(varying...).Without(TrialLabel)) == 0 {
		return Join(", ", "no rate limit", l.Only(TrialLabel).String())
	}
	return l.Only(varying...).String()
}

func (l Labels) word(name string) string {
	value := l[name]
	number := l.Number(name)
	switch {
	case slices.Contains([]string{WorkloadLabel, ScriptsLabel, EngineLabel, FileLabel, PhaseLabel, NameLabel}, name):
		return value
	case name == RepeatLabel || name == TrialLabel:
		return name + " " + value
	case name == OrdinalLabel:
		return "run " + value
	case (name == ThreadsLabel || name == ClientsLabel) && number == math.Trunc(number):
		return Plural(number, strings.TrimSuffix(name, "s"))
	case name == RateLabel && number > 0:
		return figure.PerSecond.Format(number) + "/s offered"
	default:
		return name + "=" + value
	}
}

// sortNames puts what was measured first, and how hard it was driven last.
func sortNames(names []string) []string {
	const anyOther = ""
	order := []string{FileLabel, WorkloadLabel, ScriptsLabel, EngineLabel, anyOther, ThreadsLabel, ClientsLabel, RateLabel, RepeatLabel, TrialLabel, OrdinalLabel}
	rank := func(name string) int {
		if i := slices.Index(order, name); i >= 0 {
			return i
		}
		return slices.Index(order, anyOther)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	return names
}

// Varying returns the names of the labels that are not the same in all.
func Varying(all []Labels) []string {
	varying := map[string]bool{}
	for _, l := range all {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(all[0])), maps.Keys(l)) {
			if l[name] != all[0][name] {
				varying[name] = true
			}
		}
	}
	return sortNames(slices.Collect(maps.Keys(varying)))
}

// LabelsOf returns the labels that are shown for each configuration.
func LabelsOf(configurations []*Configuration) []Labels {
	all := make([]Labels, len(configurations))
	for i, c := range configurations {
		all[i] = c.Shown
	}
	return all
}
