package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
)

// Confidence is the level of every interval.
const Confidence = 0.95

const alpha = 1 - Confidence

// A Method is a way to tell a change from noise.
type Method string

// The methods.
const (
	// Paired takes each round's change as one observation.
	Paired Method = "paired-t"
	// UTest takes each run as one observation.
	UTest Method = "u-test"
	// Bootstrap resamples the windows of one run on each side. It knows nothing
	// of the noise between runs, which is often the greater.
	Bootstrap Method = "bootstrap"
)

// Criteria say how to compare.
type Criteria struct {
	Figures   []string // to compare besides the VerdictFigures
	Ignore    []string // labels and settings that may differ
	Tolerance float64  // in percent; 0 means DefaultTolerance
	WholeOnly bool     // leave out the runs' scripts, steps and other parts
}

// partsOf returns the parts of a configuration that are to be compared.
func (criteria Criteria) partsOf(c *Configuration) []input.Key {
	return slices.DeleteFunc(c.Parts(), func(part input.Key) bool { return criteria.WholeOnly && part != input.Key{} })
}

// Comparisons are what became of one set of runs in another.
type Comparisons struct {
	List      []*Comparison
	Unmatched []string // a message for each thing that only one side has
}

// A Comparison holds the changes in one part from one configuration to another.
type Comparison struct {
	Old, New         *Configuration
	Label            string // whose values are compared; empty against a baseline
	Part             input.Key
	Method           Method
	OldRuns, NewRuns int
	Changes          []Change
	Thin             []string // the percentiles that rest on too few samples in some run
	Differences      []Difference
	// OneAfterTheOther means that rounds were paired though the sides did not
	// take turns, so that drift in the machine may look like a change.
	OneAfterTheOther bool

	Tolerance float64 // in percent

	Verdict      Verdict
	DecidedBy    string // the figure that the verdict rests on
	Reason       string // for people
	RoundsNeeded int    // about how many would decide it, change or no change; 0 if that is not what it lacks
	RoundsIfReal int    // the far fewer that would if the change is as large as it looks, or 0
}

// IsWhole reports whether it compares all transactions, and not a part of them.
func (c *Comparison) IsWhole() bool { return c.Part == input.Key{} }

// Values returns the two sides' values of the Label.
func (c *Comparison) Values() (base, value string) {
	return c.Old.Runs[0].Labels[c.Label], c.New.Runs[0].Labels[c.Label]
}

func (c *Comparison) String() string {
	if base, value := c.Values(); c.Label != "" {
		return fmt.Sprintf("%s=%s with %s, %s", Quote(c.Label), Quote(value), Quote(base), c.New.Describe(c.Part))
	}
	return c.New.Describe(c.Part)
}

// Compare matches the configurations of two sets of runs by phase and labels,
// but for those to ignore, and compares figures. The runs of a side are repeats
// if their settings agree, numbered or not. Settings may differ between the
// sides; where a side has several, each is matched with its like.
func Compare(baseline, current []*Run, criteria Criteria) *Comparisons {
	all := new(Comparisons)
	all.match(baseline, current, criteria, "")
	return all
}

// ComparePair compares all the transactions of two configurations as
// CompareLabel would if they took turns, or else as Compare would. It returns
// nil if one has no figures for them.
func ComparePair(before, after *Configuration, criteria Criteria) *Comparison {
	if before.figures(input.Key{}) == nil || after.figures(input.Key{}) == nil {
		return nil
	}
	return compare(before, after, input.Key{}, criteria, tookTurns(before.Runs, after.Runs))
}

func (all *Comparisons) match(baseline, current []*Run, criteria Criteria, label string) {
	ignore := criteria.Ignore
	oldSide, newSide := "the baseline", "the new runs"
	if label != "" {
		oldSide, newSide = Quote(label)+"="+Quote(baseline[0].Labels[label]), Quote(label)+"="+Quote(current[0].Labels[label])
	}
	lacks := func(side string, c *Configuration, part input.Key) {
		message := side + " has nothing for " + c.Describe(part)
		if side == newSide && label == "" {
			message = "only the baseline has " + c.Describe(part)
		}
		all.Unmatched = append(all.Unmatched, message)
	}
	side := func(runs []*Run) (list []*Configuration, byLabels map[string][]*Configuration) {
		list, byLabels = group(runs, ignore, func(*Run, map[string]string) bool { return false }), map[string][]*Configuration{}
		for _, c := range list {
			byLabels[labelKey(c.Phase, c.Labels)] = append(byLabels[labelKey(c.Phase, c.Labels)], c)
		}
		return list, byLabels
	}
	olds, oldByLabels := side(baseline)
	news, newByLabels := side(current)
	matched := map[*Configuration]bool{}
	for _, after := range news {
		key := labelKey(after.Phase, after.Labels)
		i := slices.IndexFunc(oldByLabels[key], func(before *Configuration) bool {
			return len(oldByLabels[key])+len(newByLabels[key]) == 2 || sameSettings(before.Runs[0], after.Runs[0], ignore)
		})
		if i < 0 {
			lacks(oldSide, after, input.Key{})
			continue
		}
		before := oldByLabels[key][i]
		matched[before] = true
		for _, part := range criteria.partsOf(after) {
			if before.figures(part) == nil {
				lacks(oldSide, after, part)
				continue
			}
			c := compare(before, after, part, criteria, label != "")
			if c.Label, all.List = label, append(all.List, c); label == EngineLabel {
				c.omitOwnSettings()
			}
		}
		for _, part := range criteria.partsOf(before) {
			if after.figures(part) == nil {
				lacks(newSide, before, part)
			}
		}
	}
	for _, before := range olds {
		if !matched[before] {
			lacks(newSide, before, input.Key{})
		}
	}
}

// omitOwnSettings leaves out what goes without saying: that each of two engines
// has settings and a version that the other lacks.
func (c *Comparison) omitOwnSettings() {
	old, current := c.Old.Runs[0].Engine(), c.New.Runs[0].Engine()
	c.Differences = slices.DeleteFunc(c.Differences, func(d Difference) bool {
		family, _, _ := strings.Cut(d.Name, ".")
		return old != current && (family == old || family == current)
	})
}

func sameSettings(a, b *Run, ignore []string) bool {
	facts := map[*Run]map[string]string{a: decisiveSettings(a, ignore), b: decisiveSettings(b, ignore)}
	assumeUnrecorded(facts)
	return len(differingKeys(facts[a], facts[b])) == 0
}

func compare(before, after *Configuration, part input.Key, criteria Criteria, byRound bool) *Comparison {
	olds, news := before.figures(part), after.figures(part)
	c := &Comparison{Old: before, New: after, Part: part, Method: UTest, Differences: Differences(before.Counted(), after.Counted())}
	if oldRuns, newRuns := rounds(before, after, part); byRound && len(oldRuns) > 1 {
		c.Method, c.OneAfterTheOther = Paired, !tookTurns(oldRuns, newRuns)
		olds, news = (&Configuration{Runs: oldRuns}).figures(part), (&Configuration{Runs: newRuns}).figures(part)
	} else if len(olds) == 1 && len(news) == 1 {
		c.Method = Bootstrap
	}
	c.OldRuns, c.NewRuns = len(olds), len(news)
	for _, name := range slices.Concat(criteria.Figures, VerdictFigures()) {
		if c.Compares(name) {
			continue
		}
		oldValues, newValues := valuesOf(name, olds), valuesOf(name, news)
		change := newChange(name, oldValues, newValues)
		switch {
		case !change.Measured:
		case c.Method == Paired:
			change.pairedTest(oldValues, newValues)
		case c.Method == UTest:
			change.rankTest(oldValues, newValues)
		default:
			change.bootstrap(before.series(part), after.series(part))
		}
		c.Changes = append(c.Changes, change)
		if slices.ContainsFunc(slices.Concat(olds, news), func(f Figures) bool { return f.Thin(name) }) {
			c.Thin = append(c.Thin, name)
		}
	}
	c.Tolerance = cmp.Or(criteria.Tolerance, DefaultTolerance)
	c.decide()
	return c
}
