package analysis

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input"
)

// RepeatLabel is the label that numbers the runs of one configuration.
const RepeatLabel = "repeat"

// Repeats holds one group's totals from runs that differ only in their repeat.
type Repeats struct {
	Labels map[string]string // without the repeat
	Rows   []Row
}

// A Spread describes one figure over repeats.
type Spread struct{ Median, Min, Max float64 }

// Spread sums up a value of the rows. It reports false if any row lacks it.
func (r *Repeats) Spread(value func(Row) (float64, bool)) (Spread, bool) {
	values := make([]float64, len(r.Rows))
	for i, row := range r.Rows {
		var known bool
		if values[i], known = value(row); !known {
			return Spread{}, false
		}
	}
	slices.Sort(values)
	n := len(values)
	return Spread{(values[(n-1)/2] + values[n/2]) / 2, values[0], values[n-1]}, true
}

// A Match identifies the rows that measure the same thing in different runs.
type Match struct {
	Configuration string
	Key           input.Key
}

// GroupRepeats gathers the rows of totals that match once the repeat, and any
// labels to ignore, are left out. It returns the matches in order of appearance.
func GroupRepeats(totals []*Total, ignore ...string) ([]Match, map[Match]*Repeats) {
	ignore = append(slices.Clone(ignore), RepeatLabel)
	var order []Match
	groups := map[Match]*Repeats{}
	for _, total := range totals {
		configuration := total.Subject.Configuration(ignore...)
		for _, row := range total.Rows {
			match := Match{configuration, row.Key}
			if groups[match] == nil {
				order, groups[match] = append(order, match), &Repeats{Labels: total.Subject.LabelsWithout(ignore...)}
			}
			groups[match].Rows = append(groups[match].Rows, row)
		}
	}
	return order, groups
}

func findRepeats(totals []*Total) []*Repeats {
	order, groups := GroupRepeats(slices.DeleteFunc(slices.Clone(totals), func(t *Total) bool { return t.Subject.Labels[RepeatLabel] == "" }))
	var found []*Repeats
	for _, match := range order {
		if len(groups[match].Rows) > 1 {
			found = append(found, groups[match])
		}
	}
	return found
}
