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
	// Assumed is for runs too few for UTest. It assumes AssumedNoise between them.
	Assumed Method = "assumed-noise"
	// Bootstrap is the same for one run on each side. It also resamples their
	// windows, in case the noise within a run is the greater.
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
	// Limits are those of a gate. A leading figure that fails one is Worse, even
	// within the tolerance.
	Limits []Limit
	// Accepted are the ids of runs that begin a level which a history may keep.
	Accepted []string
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
	// Sequential means that paired rounds went on until they gave a verdict, and
	// that the test allows for that.
	Sequential bool
	// Idle says in which rounds a side did nothing, if there are any.
	Idle string

	// Work lists what the sides did not have or do alike.
	Work []WorkDifference
	// WorkMayDiffer means that the user said so, or varied a script's variable.
	WorkMayDiffer bool
	// Flaws make the verdict Invalid, if there are any.
	Flaws []stream.Flaw
	// PutOffWork means that some run wrote in short turns, which can hide a slowdown.
	PutOffWork bool
	// Withheld means that only this keeps the verdict open, so more rounds would not help.
	Withheld bool

	Tolerance float64 // in percent

	Verdict      Verdict
	DecidedBy    string // the figure that the verdict rests on
	Reason       string // for people
	RoundsNeeded int    // about how many would decide it, change or no change; 0 if that is not what it lacks
	RoundsIfReal int    // the far fewer that would if the change is as large as it looks, or 0
	// Resolves is the least change, in percent, that as many rounds would reliably
	// show. It is 0 unless noise left the verdict open.
	Resolves float64

	// Queries compare the queries of a whole query set one by one, the worst first.
	Queries []*Comparison
	// Trouble says how often a query timed out or failed, as in "timed out on both sides".
	Trouble string
	// queryLevel is the chance of a false alarm that each query has.
	queryLevel float64

	olds, news []*Run // that were compared, in order of time; paired runs are at equal places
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
	c := compare(before, after, input.Key{}, criteria, "", tookTurns(before.Runs, after.Runs))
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
func compare(before, after *Configuration, part input.Key, criteria Criteria, label string, byRound bool) *Comparison {
	c := &Comparison{
		Old:         before,
		New:         after,
		Label:       label,
		Part:        part,
		Differences: Differences(before.Counted(), after.Counted()),
		Tolerance:   cmp.Or(criteria.Tolerance, DefaultTolerance),
	}
	c.chooseMethod(byRound)
	olds := (&Configuration{Runs: c.olds}).figures(part)
	news := (&Configuration{Runs: c.news}).figures(part)
	c.OldRuns = len(olds)
	c.NewRuns = len(news)
	for _, name := range slices.Concat(criteria.Figures, VerdictFigures(), []string{c.leadingFigure()}) {
		if !c.Compares(name) {
			c.addChange(name, olds, news)
		}
	}
	if c.IsOfQuerySet() {
		c.decideQuerySet(criteria)
		return c
	}
	c.discountIdleSides()
	c.decide(criteria.Limits)
	return c
}

// chooseMethod also picks the runs to compare.
func (c *Comparison) chooseMethod(byRound bool) {
	c.olds, c.news = rounds(c.Old, c.New, c.Part)
	if byRound && len(c.olds) > 1 {
		c.Method = Paired
		c.Sequential = len(c.olds) >= FewestSequentialRounds && DesignOf(slices.Concat(c.olds, c.news)) != nil
		c.OneAfterTheOther = !tookTurns(c.olds, c.news)
		return
	}
	lacksPart := func(run *Run) bool { _, has := run.Parts[c.Part]; return !has }
	c.olds = slices.DeleteFunc(inTimeOrder(c.Old.Counted()), lacksPart)
	c.news = slices.DeleteFunc(inTimeOrder(c.New.Counted()), lacksPart)
	switch {
	case len(c.olds) == 1 && len(c.news) == 1:
		c.Method = Bootstrap
	case decidable(len(c.olds), len(c.news)):
		c.Method = UTest
	default:
		c.Method = Assumed
	}
}

// addChange tests one figure.
func (c *Comparison) addChange(name string, olds, news []Figures) {
	before := valuesOf(name, olds)
	after := valuesOf(name, news)
	change := c.test(name, c.Part, before, after, alpha)
	// A verdict asks a little more of the leading figure. Where that makes the
	// difference, the interval must show it too.
	if name == c.leadingFigure() && change.Significant && change.P > leadingAlpha {
		change = c.test(name, c.Part, before, after, leadingAlpha)
	}
	c.Changes = append(c.Changes, change)
	if slices.ContainsFunc(slices.Concat(olds, news), func(f Figures) bool { return f.Thin(name) }) {
		c.Thin = append(c.Thin, name)
	}
}

// test judges the values of a figure of some part by the comparison's method.
// The level is the chance of a false alarm.
func (c *Comparison) test(name string, part input.Key, before, after []float64, level float64) Change {
	change := newChange(name, before, after)
	switch {
	case !change.Measured:
	case c.Sequential:
		change.sequentialTest(before, after, level)
	case c.Method == Paired:
		change.pairedTest(before, after, level)
	case decidable(len(before), len(after)):
		change.setInterval(change.rankInterval(before, after, level), level)
	default:
		transactions := min(c.olds[0].Parts[part].Count(), c.news[0].Parts[part].Count())
		found := change.assumedInterval(before, after, transactions, level)
		if c.Method == Bootstrap {
			if within, isKnown := change.bootstrapInterval(c.Old.series(part), c.New.series(part), level); isKnown {
				found = found.joined(within)
			}
		}
		change.setInterval(found, level)
		change.NoiseAssumed = true
	}
	return change
}
