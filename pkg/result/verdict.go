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
const leadingAlpha, otherAlpha = 0.04, 0.005 / 3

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

// Leading returns the change that counts most: in throughput or, where a set
// rate fixes that or the part is a step, in mean latency.
func (c *Comparison) Leading() Change {
	run := c.New.Runs[0]
	if _, paced := OfferedRate(&run.Run, run.StartMicros, 1); paced || c.Part.Step != "" {
		return c.Change(figure.Mean)
	}
	return c.Change(figure.TPS)
}

// decide sets the verdict, once the changes are known.
func (c *Comparison) decide(tolerance float64) {
	c.Verdict, c.Reason = c.weigh(tolerance)
	for _, name := range []string{figure.Failed, figure.Skipped} {
		switch share := c.Change(name); {
		case c.Method != Bootstrap && share.Significant && share.Percent > tolerance:
			c.Verdict, c.Reason, c.RoundsNeeded, c.RoundsIfReal = Worse, share.String(), 0, 0
			return
		case c.Verdict == Better && c.rise(name) > 0, c.Verdict == Same && c.rise(name) > tolerance:
			c.Verdict, c.Reason = Inconclusive, fmt.Sprintf("%s, but the share of %s transactions rose", c.Reason, name)
		}
	}
}

// rise returns the growth of a share over all runs together, in percentage
// points. A median would miss the failures of one run.
func (c *Comparison) rise(name string) float64 {
	share := func(side *Configuration) float64 {
		var count, all float64
		for _, figures := range side.figures(c.Part) {
			count, all = count+figures[name], all+figures.Count()
		}
		return 100 * count / max(all, 1)
	}
	return share(c.New) - share(c.Old)
}

// weigh judges by speed alone.
func (c *Comparison) weigh(tolerance float64) (Verdict, string) {
	const fewestRuns = 4 // with which the rank test can decide
	leading := c.Leading()
	switch {
	case !leading.Measured:
		return Inconclusive, leading.Figure + " cannot be compared: " + leading.Undecidable
	case c.Method == Bootstrap:
		c.RoundsNeeded = fewestRuns
		return Inconclusive, "one run on each side does not show the noise between runs"
	case leading.Undecidable != "":
		c.RoundsNeeded = fewestRuns
		return Inconclusive, "there are too few runs to tell a change from noise"
	}
	within := max(-leading.Low, leading.High) <= tolerance
	if !within && leading.P <= leadingAlpha {
		return leading.direction(), leading.String()
	}
	var plain []Change
	for _, name := range VerdictFigures() {
		other := c.Change(name)
		if name != leading.Figure && !other.IsShare() && other.Significant && other.P <= otherAlpha && math.Abs(other.Percent) > tolerance && !slices.Contains(c.Thin, name) {
			plain = append(plain, other)
		}
	}
	if i := slices.IndexFunc(plain, func(other Change) bool { return other.Worsening() > 0 }); i >= 0 {
		return Worse, plain[i].String()
	} else if len(plain) > 0 && leading.Worsening() <= tolerance {
		return Better, plain[0].String()
	} else if within {
		return Same, fmt.Sprintf("%s is within %g%%", leading, tolerance)
	}
	// The change that was seen may be all noise, so the estimate must not count on it.
	rounds := min(c.OldRuns, c.NewRuns)
	c.RoundsNeeded = roundsNeeded(leading, rounds, tolerance)
	if ifReal := roundsNeeded(leading, rounds, leading.Percent); 2*ifReal <= c.RoundsNeeded {
		c.RoundsIfReal = ifReal
	}
	return Inconclusive, leading.String()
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
func (c *Comparison) Answer() string {
	text := fmt.Sprintf("%s: %s", c.Verdict, c.Reason)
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
func Winner(configurations []*Configuration, name string) *Configuration {
	beats := func(a, b *Configuration) bool {
		c := ComparePair(b, a, Criteria{Figures: []string{name}})
		return c != nil && a.Counted()[0].Complete() && b.Counted()[0].Complete() && c.Verdict == Better && c.Change(name).Significant && c.Change(name).Worsening() < 0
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
