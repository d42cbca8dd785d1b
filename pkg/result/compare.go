package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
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
	// DifferentWork means that the sides are meant to differ in their data or rows.
	DifferentWork bool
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

	// Work lists what the sides did not have or do alike.
	Work []WorkDifference
	// WorkMayDiffer means that the user said so, or varied a script's variable.
	WorkMayDiffer bool
	// Flaws make the verdict Invalid, if there are any.
	Flaws []stream.Flaw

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
	c := compare(before, after, input.Key{}, criteria, tookTurns(before.Runs, after.Runs))
	c.checkValidity(criteria)
	return c
}

// omitOwnSettings leaves out what goes without saying: that each of two engines
// has settings and a version that the other lacks.
func (c *Comparison) omitOwnSettings() {
	old := c.Old.Runs[0].Engine()
	current := c.New.Runs[0].Engine()
	c.Differences = slices.DeleteFunc(c.Differences, func(d Difference) bool {
		family, _, _ := strings.Cut(d.Name, ".")
		return old != current && (family == old || family == current)
	})
}

// compare sets a part of one configuration against the same part of another.
// Runs of the same round are paired if byRound says so, and there are enough.
func compare(before, after *Configuration, part input.Key, criteria Criteria, byRound bool) *Comparison {
	c := &Comparison{
		Old:         before,
		New:         after,
		Part:        part,
		Method:      UTest,
		Differences: Differences(before.Counted(), after.Counted()),
		Tolerance:   cmp.Or(criteria.Tolerance, DefaultTolerance),
	}
	olds := before.figures(part)
	news := after.figures(part)
	if oldRuns, newRuns := rounds(before, after, part); byRound && len(oldRuns) > 1 {
		c.Method = Paired
		c.OneAfterTheOther = !tookTurns(oldRuns, newRuns)
		olds = (&Configuration{Runs: oldRuns}).figures(part)
		news = (&Configuration{Runs: newRuns}).figures(part)
	} else if len(olds) == 1 && len(news) == 1 {
		c.Method = Bootstrap
	}
	c.OldRuns = len(olds)
	c.NewRuns = len(news)
	for _, name := range slices.Concat(criteria.Figures, VerdictFigures()) {
		if !c.Compares(name) {
			c.addChange(name, olds, news)
		}
	}
	c.decide()
	return c
}

// addChange tests one figure by the comparison's method.
func (c *Comparison) addChange(name string, olds, news []Figures) {
	oldValues := valuesOf(name, olds)
	newValues := valuesOf(name, news)
	change := newChange(name, oldValues, newValues)
	switch {
	case !change.Measured:
	case c.Method == Paired:
		change.pairedTest(oldValues, newValues)
	case c.Method == UTest:
		change.rankTest(oldValues, newValues)
	default:
		change.bootstrap(c.Old.series(c.Part), c.New.series(c.Part))
	}
	c.Changes = append(c.Changes, change)
	if slices.ContainsFunc(slices.Concat(olds, news), func(f Figures) bool { return f.Thin(name) }) {
		c.Thin = append(c.Thin, name)
	}
}
