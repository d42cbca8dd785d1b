package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// The labels that have a meaning here. The last four are added by this package.
const (
	workloadLabel = "workload"
	engineLabel   = result.EngineLabel
	threadsLabel  = "threads"
	clientsLabel  = "clients"
	rateLabel     = result.RateLabel
	repeatLabel   = result.RepeatLabel
	trialLabel    = result.TrialLabel
	nameLabel     = "name"
	scriptsLabel  = "scripts"
	phaseLabel    = "phase"
	fileLabel     = "input file"
	ordinalLabel  = "run number"
)

type labels map[string]string

func (l labels) without(names ...string) labels {
	rest := maps.Clone(l)
	maps.DeleteFunc(rest, func(name, _ string) bool { return slices.Contains(names, name) })
	return rest
}

func (l labels) only(names ...string) labels {
	rest := maps.Clone(l)
	maps.DeleteFunc(rest, func(name, _ string) bool { return !slices.Contains(names, name) })
	return rest
}

// within reports whether other has each of these labels with the same value.
func (l labels) within(other labels) bool {
	return maps.Equal(l, other.only(slices.Collect(maps.Keys(l))...))
}

// key is the same for equal labels only.
func (l labels) key() string { return fmt.Sprintf("%q", map[string]string(l)) }

// number returns a label's value, or NaN if it is not a finite number.
func (l labels) number(name string) float64 {
	value, err := strconv.ParseFloat(l[name], 64)
	if err != nil || math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}

// String words the labels, as in "cart, pebble, batch=8, 4 threads".
func (l labels) String() string {
	var words []string
	for _, name := range sortLabelNames(slices.Collect(maps.Keys(l))) {
		words = append(words, l.word(name))
	}
	return join(", ", words...)
}

func (l labels) word(name string) string {
	value, number := l[name], l.number(name)
	switch {
	case slices.Contains([]string{workloadLabel, scriptsLabel, engineLabel, fileLabel, phaseLabel, nameLabel}, name):
		return value
	case name == repeatLabel || name == trialLabel:
		return name + " " + value
	case name == ordinalLabel:
		return "run " + value
	case (name == threadsLabel || name == clientsLabel) && number == math.Trunc(number):
		return plural(int64(number), strings.TrimSuffix(name, "s"))
	case name == rateLabel && number > 0:
		return chart.Number.Format(number) + "/s offered"
	default:
		return name + "=" + value
	}
}

// sortLabelNames puts what was measured first, and how hard it was driven last.
func sortLabelNames(names []string) []string {
	order := []string{fileLabel, workloadLabel, scriptsLabel, engineLabel, "", threadsLabel, clientsLabel, rateLabel, repeatLabel, trialLabel, ordinalLabel}
	rank := func(name string) int {
		if i := slices.Index(order, name); i >= 0 {
			return i
		}
		return slices.Index(order, "")
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	return names
}

func labelsOf(configurations []*configuration) []labels {
	all := make([]labels, len(configurations))
	for i, c := range configurations {
		all[i] = c.labels
	}
	return all
}

// varyingLabels returns the names of the labels that are not the same in all.
func varyingLabels(all []labels) []string {
	varying := map[string]bool{}
	for _, l := range all {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(all[0])), maps.Keys(l)) {
			if l[name] != all[0][name] {
				varying[name] = true
			}
		}
	}
	return sortLabelNames(slices.Collect(maps.Keys(varying)))
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// sentence capitalises a name and puts spaces for its underscores.
func sentence(name string) string {
	name = strings.ReplaceAll(name, "_", " ")
	if name != "" && 'a' <= name[0] && name[0] <= 'z' {
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}
