package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A Change is what became of one figure.
type Change struct {
	Figure   string
	Measured bool    // both sides have the figure, and a change in it can be told
	FromZero bool    // both have it, but nothing has a ratio to 0: only Old and New are set
	Old, New float64 // medians, over several runs; percentages, for a share
	// Percent is the change from Old to New or, of paired runs, the mean of the rounds' changes.
	Percent float64
	// Undecidable says why no change at all could be significant, and what would
	// help. If it is empty, the rest is set.
	Undecidable string
	Low, High   float64 // the confidence interval of Percent
	P           float64
	Significant bool
	// NoiseAssumed means that the interval rests on AssumedNoise.
	NoiseAssumed bool
	// AtLeast means that a query timed out on the new side, so that the true change
	// is greater. AtMost means the same of the old side, and so a smaller change.
	AtLeast bool
	AtMost  bool

	// ownNoise is the percentage that was assumed in place of AssumedNoise, or 0.
	ownNoise int
}

// NoisePercent returns the noise between runs that was assumed, if NoiseAssumed.
func (c Change) NoisePercent() int { return cmp.Or(c.ownNoise, AssumedNoise) }

// FormatBound writes Percent, with a mark if a timeout makes it only a bound.
func (c Change) FormatBound() string {
	switch {
	case c.AtLeast && c.AtMost:
		return "≈" + c.Format(c.Percent)
	case c.AtLeast:
		return ">" + c.Format(c.Percent)
	case c.AtMost:
		return "<" + c.Format(c.Percent)
	}
	return c.Format(c.Percent)
}

// IsShare reports whether the figure is compared as a percentage of all
// transactions, as failures and skips are. Those are mostly 0, to which nothing
// has a ratio, so their change is in percentage points.
func (c Change) IsShare() bool { return figure.Of(c.Figure).Share }

// between returns the change from one value to another, in percent or in points.
func (c Change) between(before, after float64) float64 { return c.measure()(before, after) }

// measure returns between as a function, for callers with many values.
func (c Change) measure() func(before, after float64) float64 {
	if c.IsShare() {
		return func(before, after float64) float64 { return after - before }
	}
	return func(before, after float64) float64 { return 100 * (after/before - 1) }
}

// scale puts a value where a change is a shift, and noise is about symmetric.
func (c Change) scale(value float64) float64 {
	if c.IsShare() {
		return value
	}
	return math.Log(value)
}

// percentOf turns a shift on that scale into a percentage.
func (c Change) percentOf(shift float64) float64 {
	if c.IsShare() {
		return shift
	}
	return 100 * math.Expm1(shift)
}

// BetweenMedians returns the change from Old to New. Of paired runs it may differ
// from Percent, which sets each run against its own partner.
func (c Change) BetweenMedians() float64 { return c.between(c.Old, c.New) }

// Worsening is Percent, with the sign that makes a change for the worse positive.
func (c Change) Worsening() float64 {
	return c.worsening(c.Percent)
}

func (c Change) worsening(percent float64) float64 {
	switch figure.Of(c.Figure).Better {
	case figure.Higher:
		return -percent
	case figure.Lower:
		return percent
	default: // A gate on a metric must not guess, so it takes either direction for the worse.
		return math.Abs(percent)
	}
}

// String gives the change with its interval.
func (c Change) String() string {
	return fmt.Sprintf("%s %s (%s to %s)", c.Figure, c.Format(c.Percent), c.Format(c.Low), c.Format(c.High))
}

// Format writes a percentage of the change, such as Low, with its sign. That of
// a significant change keeps its first digit, where it would be rounded to 0.
func (c Change) Format(percent float64) string {
	unit := "%"
	decimals := 1
	if c.IsShare() {
		unit = "pt"
		decimals = 2
	}
	roundsToZero := math.Abs(percent) < 0.5*math.Pow10(-decimals)
	if c.Significant && roundsToZero && percent != 0 {
		return fmt.Sprintf("%+.1g%s", percent, unit)
	}
	return fmt.Sprintf("%+.*f%s", decimals, percent, unit)
}

// valuesOf returns the value to compare from each run, or nil if one lacks it.
func valuesOf(name string, runs []Figures) []float64 {
	values := make([]float64, len(runs))
	isShare := len(runs) > 0 && figure.Of(name).Share
	for i, figures := range runs {
		value, known := figures[name]
		if isShare {
			value, known = figures.Share(name)
		}
		if !known {
			return nil
		}
		values[i] = value
	}
	return values
}

func newChange(name string, before, after []float64) Change {
	c := Change{Figure: name}
	switch {
	case before == nil || after == nil:
		c.Undecidable = "a run has no data for it"
	case min(slices.Min(before), slices.Min(after)) < 0:
		c.Undecidable = "it is below 0, where a percentage means nothing"
		c.FromZero = true
		c.Old = stats.Median(before)
		c.New = stats.Median(after)
	case slices.Min(before) == 0 && !c.IsShare():
		c.Undecidable = "it is 0 in the baseline"
		c.FromZero = true
		c.Old = stats.Median(before)
		c.New = stats.Median(after)
	default:
		c.Measured = true
		c.Old = stats.Median(before)
		c.New = stats.Median(after)
		c.Percent = c.between(c.Old, c.New)
	}
	return c
}
