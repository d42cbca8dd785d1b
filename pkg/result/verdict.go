package result

import (
	"fmt"
	"math"
	"slices"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A Verdict says whether a change helped.
type Verdict string

// The verdicts.
const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	Same         Verdict = "same" // within the tolerance
	Inconclusive Verdict = "inconclusive"
)

// DefaultTolerance is the change, in percent, that is too small to matter.
const DefaultTolerance = 2

// The chance of a false verdict, under alpha in all, is shared out. The leading
// figure gets most of it: with equal shares, a plain slowdown would often be missed.
const (
	leadingAlpha = 0.04
	otherAlpha   = 0.005 / 3
)

// mostRounds bounds the estimates of the rounds that would decide a comparison.
const mostRounds = 10_000

// VerdictFigures returns the figures that a verdict rests on. Every comparison
// has them, so a reader must measure these percentiles.
func VerdictFigures() []string {
	return []string{figure.TPS, figure.Mean, figure.P50, figure.P99, figure.Failed, figure.Skipped}
}

// Change returns the change in a figure that was compared.
func (c *Comparison) Change(name string) Change {
	return c.Changes[slices.IndexFunc(c.Changes, func(change Change) bool { return change.Figure == name })]
}

// Compares reports whether a figure is among those that were compared.
func (c *Comparison) Compares(name string) bool {
	return slices.ContainsFunc(c.Changes, func(change Change) bool { return change.Figure == name })
}

// Leading returns the change that counts most: in throughput or, where a set
// rate fixes that or the part is a step, in mean latency.
func (c *Comparison) Leading() Change {
	run := c.New.Runs[0]
	if _, paced := OfferedRate(&run.Run, run.StartMicros, 1); paced || c.Part.Step != "" {
		return c.Change(figure.Mean)
	}
	return c.Change(figure.TPS)
}

// decide sets the verdict, once the changes are known. Failures and skips
// overrule speed.
func (c *Comparison) decide() {
	c.decideBySpeed()
	for _, name := range []string{figure.Failed, figure.Skipped} {
		share := c.Change(name)
		switch {
		case c.Method != Bootstrap && share.Significant && share.Percent > c.Tolerance:
			c.settle(Worse, share)
			c.RoundsNeeded = 0
			c.RoundsIfReal = 0
			return
		case c.Verdict == Better && c.Rise(name) > 0, c.Verdict == Same && c.Rise(name) > c.Tolerance:
			c.Verdict = Inconclusive
			c.DecidedBy = name
			c.Reason = fmt.Sprintf("%s, but the share of %s transactions rose", c.Reason, name)
		}
	}
}

// settle gives the verdict, with a change as its reason.
func (c *Comparison) settle(verdict Verdict, by Change) {
	c.Verdict = verdict
	c.DecidedBy = by.Figure
	c.Reason = by.String()
}

// Rise returns the growth of a share over all runs together, in percentage
// points. A median would miss the failures of one run.
func (c *Comparison) Rise(name string) float64 {
	share := func(runs *Configuration) float64 {
		var count, all float64
		for _, figures := range runs.figures(c.Part) {
			count += figures[name]
			all += figures.Count()
		}
		return 100 * count / max(all, 1)
	}
	return share(c.New) - share(c.Old)
}

// decideBySpeed goes by the leading figure, and failing that by the others.
func (c *Comparison) decideBySpeed() {
	const fewestRuns = 4 // with which the rank test can decide
	leading := c.Leading()
	c.settle(Inconclusive, leading)
	isWithinTolerance := max(-leading.Low, leading.High) <= c.Tolerance
	others := c.certainChanges(leading.Figure)
	firstWorse := slices.IndexFunc(others, func(other Change) bool { return other.Worsening() > 0 })
	switch {
	case !leading.Measured:
		c.Reason = leading.Figure + " cannot be compared: " + leading.Undecidable
	case c.Method == Bootstrap:
		c.RoundsNeeded = fewestRuns
		c.Reason = "one run on each side does not show the noise between runs"
	case leading.Undecidable != "":
		c.RoundsNeeded = fewestRuns
		c.Reason = "there are too few runs to tell a change from noise"
	case !isWithinTolerance && leading.P <= leadingAlpha:
		c.settle(leading.direction(), leading)
	case firstWorse >= 0:
		c.settle(Worse, others[firstWorse])
	case len(others) > 0 && leading.Worsening() <= c.Tolerance:
		c.settle(Better, others[0])
	case isWithinTolerance:
		c.Verdict = Same
		c.Reason = fmt.Sprintf("%s is within %g%%", leading, c.Tolerance)
	default:
		// The change that was seen may be all noise, so the estimate must not count on it.
		rounds := min(c.OldRuns, c.NewRuns)
		c.RoundsNeeded = roundsNeeded(leading, rounds, c.Tolerance)
		if ifReal := roundsNeeded(leading, rounds, leading.Percent); 2*ifReal <= c.RoundsNeeded {
			c.RoundsIfReal = ifReal
		}
	}
}

// certainChanges returns the changes in speed, other than the leading one, that
// are sure enough and large enough to decide a verdict.
func (c *Comparison) certainChanges(leading string) []Change {
	var certain []Change
	for _, name := range VerdictFigures() {
		change := c.Change(name)
		if name == leading || change.IsShare() || slices.Contains(c.Thin, name) {
			continue
		}
		if change.Significant && change.P <= otherAlpha && math.Abs(change.Percent) > c.Tolerance {
			certain = append(certain, change)
		}
	}
	return certain
}

func (c Change) direction() Verdict {
	if c.Worsening() > 0 {
		return Worse
	}
	return Better
}

// roundsNeeded estimates how many rounds a new experiment takes to tell a change
// of so many percent from none, if the noise of c holds. With the tolerance for
// that change, it is also what equals take to be found the Same.
func roundsNeeded(c Change, rounds int, percent float64) int {
	const power = 0.95 // on each side
	shift := func(percent float64) float64 { return math.Log1p(max(percent, -99.9) / 100) }
	n := float64(rounds)
	t := morestats.InvCDF(morestats.TDist{V: max(n-1, 1)})
	noise := (shift(c.High) - shift(c.Low)) / 2 / t(1-alpha/2) * math.Sqrt(n)
	// Student's t pays for the noise being an estimate.
	errors := morestats.StdNormal.InvCDF(1-alpha/2) + t(power)
	needed := math.Pow(errors*noise/max(math.Abs(shift(percent)), 1e-9), 2) + 2
	return max(int(math.Ceil(min(needed, mostRounds))), rounds+1)
}

// Answer gives the verdict and its reason in a sentence.
func (c *Comparison) Answer() string { return string(c.Verdict) + ": " + c.Grounds() }

// Grounds gives the reason for the verdict, and what would decide an open one.
func (c *Comparison) Grounds() string {
	text := c.Reason
	switch {
	case c.RoundsNeeded == 0:
	case c.Method == Bootstrap || c.Leading().Undecidable != "":
		text += fmt.Sprintf("; it takes at least %d rounds", c.RoundsNeeded)
	case c.RoundsIfReal > 0 && c.RoundsNeeded == mostRounds:
		text += fmt.Sprintf("; about %d rounds would confirm that change", c.RoundsIfReal)
	case c.RoundsIfReal > 0:
		text += fmt.Sprintf("; about %d rounds would confirm that change, and %d would decide it either way", c.RoundsIfReal, c.RoundsNeeded)
	case c.RoundsNeeded == mostRounds:
		text += fmt.Sprintf("; it may take over %d rounds to decide it", mostRounds)
	default:
		text += fmt.Sprintf("; about %d rounds would decide it", c.RoundsNeeded)
	}
	return text
}

// Winner returns the configuration that is Better than each of the others, and
// significantly so in a figure, or nil if there is none.
func Winner(configurations []*Configuration, name string, criteria Criteria) *Configuration {
	criteria.Figures = []string{name}
	beats := func(a, b *Configuration) bool {
		if !a.Counted()[0].Complete() || !b.Counted()[0].Complete() {
			return false
		}
		c := ComparePair(b, a, criteria)
		return c != nil && c.Verdict == Better && c.Change(name).Significant && c.Change(name).Worsening() < 0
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
