package result

import (
	"math"

	morestats "github.com/aclements/go-moremath/stats"
)

// An interval is what one test makes of a change.
type interval struct {
	low, high float64 // in percent, or in points
	p         float64
}

// joined returns the interval that holds both. It shows a change only if both do.
func (a interval) joined(b interval) interval {
	return interval{low: min(a.low, b.low), high: max(a.high, b.high), p: max(a.p, b.p)}
}

// An estimate is a change on a scale where its error is about normal.
type estimate struct {
	shift         float64
	standardError float64
	freedom       float64               // of the standard error; infinite if that is known
	percentOf     func(float64) float64 // leads back from the scale
}

// tInterval applies Student's t test, with a chance of a false alarm.
func (e estimate) tInterval(level float64) interval {
	if math.IsInf(e.freedom, 1) {
		return e.within(morestats.StdNormal.InvCDF(1-level/2), min(2*morestats.StdNormal.CDF(-e.t()), 1))
	}
	return e.within(tQuantile(e.freedom, 1-level/2), min(2*morestats.TDist{V: e.freedom}.CDF(-e.t()), 1))
}

// t returns the size of the shift in standard errors.
func (e estimate) t() float64 {
	if e.shift == 0 {
		return 0
	}
	return min(math.Abs(e.shift)/e.standardError, 1e9)
}

// within returns the interval that reaches so many standard errors to each side.
func (e estimate) within(errors, p float64) interval {
	margin := errors * e.standardError
	return interval{low: max(e.percentOf(e.shift-margin), -100), high: min(e.percentOf(e.shift+margin), math.MaxFloat32), p: p}
}

// setInterval records the outcome of a test at a level.
func (c *Change) setInterval(found interval, level float64) {
	c.Low = found.low
	c.High = found.high
	c.P = found.p
	c.Significant = found.p <= level
	if !c.Significant { // Ties can leave a rank test's interval a little short of 0.
		c.Low = min(c.Low, 0)
		c.High = max(c.High, 0)
	}
}

// withdraw takes the interval back, since something speaks against it.
func (c *Change) withdraw(reason string) {
	c.setInterval(interval{}, -1)
	c.Undecidable = reason
}
