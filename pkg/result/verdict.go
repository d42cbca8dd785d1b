package result

import (
	"fmt"
	"math"
	"slices"
	"strings"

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

// Leading returns the change that counts most. That is throughput, unless a set
// rate or speed fixes it, or it is only a script's or a step's share of the mix. Then it
// is the mean latency. A store's throughput includes the time that it took to settle.
// In a query set, the geometric mean leads.
func (c *Comparison) Leading() Change { return c.Change(c.leadingFigure()) }

func (c *Comparison) leadingFigure() string {
	if c.IsWhole() && c.IsOfQuerySet() {
		return figure.Geomean
	}
	if c.New.Runs[0].isPaced() || c.isOfMix() {
		return figure.Mean
	}
	if c.IsWhole() {
		return ThroughputFigure(c.Old, c.New)
	}
	return figure.TPS
}

// isPaced reports whether the run kept to a set rate or to a log's times.
func (r *Run) isPaced() bool {
	_, hasRate := OfferedRate(&r.Run, r.StartMicros, 1)
	return hasRate || r.IsReplay() && r.Labels[SpeedLabel] != "max"
}

// Findings returns the changes as people are to see them. Where the load fixes
// the throughput, it has so little noise that a trifle is significant. Such a
// change loses its interval. One beyond the tolerance stands, since a side fell behind.
func (c *Comparison) Findings() []Change {
	changes := slices.Clone(c.Changes)
	if !c.Old.Runs[0].isPaced() || !c.New.Runs[0].isPaced() {
		return changes
	}
	for i, change := range changes {
		if change.Figure == figure.TPS && change.Significant && max(-change.Low, change.High) <= c.Tolerance {
			changes[i].withdraw(fmt.Sprintf("the load fixes tps, which is within %g%%", c.Tolerance))
		}
	}
	return changes
}

// isOfMix reports whether the part is a script or a step, whose throughput
// rises and falls with that of all the others.
func (c *Comparison) isOfMix() bool { return c.Part.Name != "" || c.Part.Step != "" }

// decide sets the verdict, once the changes are known. Failures and skips
// overrule speed.
func (c *Comparison) decide(limits []Limit) {
	c.decideBySpeed(limits)
	for _, name := range []string{figure.Failed, figure.Skipped} {
		share := c.Change(name)
		switch {
		case share.Significant && share.Percent > c.Tolerance:
			c.settle(Worse, share)
		case c.Verdict == Better && c.Rise(name) > 0, c.Verdict == Same && c.Rise(name) > c.Tolerance:
			// It is the share that is in doubt, so the speed goes without its interval.
			speed := c.Change(c.DecidedBy)
			c.settle(Inconclusive, share)
			c.Reason = fmt.Sprintf("%s %s, but the share of %s transactions rose, by %.2gpt", speed.Figure, speed.Format(speed.Percent), name, c.Rise(name))
		}
		if c.Verdict == Worse && c.DecidedBy == name {
			break
		}
	}
	if c.Idle != "" && !strings.Contains(c.Reason, c.Idle) {
		c.Reason += "; " + c.Idle
	}
	if residence := DescribeResidence(c.Old, c.New); residence != "" {
		c.Reason += "; " + residence
	}
}

// settle gives the verdict, with a change as its reason.
func (c *Comparison) settle(verdict Verdict, by Change) {
	c.Verdict = verdict
	c.DecidedBy = by.Figure
	c.Reason = by.String()
	if by.NoiseAssumed {
		c.Reason += fmt.Sprintf(", assuming %d%% noise between runs", by.NoisePercent())
	}
	c.RoundsNeeded = 0
	c.RoundsIfReal = 0
	c.Resolves = 0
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
func (c *Comparison) decideBySpeed(limits []Limit) {
	leading := c.Leading()
	c.settle(Inconclusive, leading)
	isWithinTolerance := max(-leading.Low, leading.High) <= c.Tolerance
	breaksLimit := slices.ContainsFunc(limits, func(limit Limit) bool {
		return limit.Figure == leading.Figure && limit.exceededBy(leading.Worsening())
	})
	others := c.certainChanges()
	firstWorse := slices.IndexFunc(others, func(other Change) bool { return other.Worsening() > 0 })
	switch {
	case c.Idle != "" && leading.Undecidable != "":
		c.Reason = c.Idle
	case leading.Undecidable != "":
		c.Reason = leading.Figure + " cannot be compared: " + leading.Undecidable
	case leading.Significant && (!isWithinTolerance || breaksLimit):
		c.settle(leading.direction(), leading)
	case firstWorse >= 0:
		c.settle(Worse, others[firstWorse])
	case len(others) > 0 && leading.Worsening() <= c.Tolerance:
		c.settle(Better, others[0])
	case isWithinTolerance:
		c.Verdict = Same
		c.Reason = fmt.Sprintf("%s is within %g%%", c.Reason, c.Tolerance)
	case c.Method == Bootstrap:
		c.RoundsNeeded = FewestRuns
		c.Reason = "one run on each side shows " + c.Reason
	case c.Method == Assumed:
		c.RoundsNeeded = FewestRuns
	default:
		c.advise(leading)
	}
}

// certainChanges returns the changes in speed, other than the leading one, that
// are sure enough and large enough to decide a verdict. None that rests on the
// assumed noise is, as the tail of the latency often has much more.
func (c *Comparison) certainChanges() []Change {
	var certain []Change
	for _, name := range VerdictFigures() {
		change := c.Change(name)
		saysNothing := name == figure.TPS && c.isOfMix() || slices.Contains(c.Thin, name) || change.NoiseAssumed
		if name == c.leadingFigure() || change.IsShare() || saysNothing || c.flattersPutOffWork(name) {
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

// Answer gives the verdict and its reason in a sentence.
func (c *Comparison) Answer() string { return string(c.Verdict) + ": " + c.Grounds() }

// Grounds gives the reason for the verdict, and what would decide an open one.
func (c *Comparison) Grounds() string {
	if advice := c.advice(); advice != "" {
		return c.Reason + "; " + advice
	}
	return c.Reason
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
