package result

import (
	"fmt"
	"math"

	morestats "github.com/aclements/go-moremath/stats"
)

const (
	// mostRounds bounds the estimates of the rounds that would decide a comparison.
	mostRounds = 10_000
	// mostAdvised is the most rounds that anyone is told to make.
	mostAdvised = 100
)

// advise estimates what would decide an open comparison.
func (c *Comparison) advise(leading Change) {
	if c.Method == Paired && DesignOf(c.news) != nil { // The user gave a time, and no number of rounds.
		c.Reason = describeBounds(leading)
		return
	}
	rounds := min(c.OldRuns, c.NewRuns)
	resolution := resolutionOf(leading, rounds)
	roundsFor := func(percent float64) int {
		needed := math.Pow(resolution/max(math.Abs(logChange(percent)), 1e-9), 2) + 2
		return max(int(math.Ceil(min(needed, mostRounds))), rounds+1)
	}
	// The change that was seen may be all noise, so the estimate must not count on it.
	c.RoundsNeeded = roundsFor(c.Tolerance)
	if ifReal := roundsFor(leading.Percent); 2*ifReal <= c.RoundsNeeded {
		c.RoundsIfReal = ifReal
	}
	c.Resolves = min(100*math.Expm1(resolution/math.Sqrt(float64(rounds))), math.MaxFloat32)
}

func logChange(percent float64) float64 { return math.Log1p(max(percent, -99.9) / 100) }

// resolutionOf returns the logarithm of the least change that one round would
// reliably show, with the noise of a change that so many rounds measured. It
// falls with the square root of the rounds. This is the usual power calculation.
func resolutionOf(c Change, rounds int) float64 {
	const power = 0.95 // on each side
	n := float64(rounds)
	freedom := max(n-1, 1)
	noise := (logChange(c.High) - logChange(c.Low)) / 2 / tQuantile(freedom, 1-alpha/2) * math.Sqrt(n)
	// Student's t pays for the noise being an estimate.
	return (morestats.StdNormal.InvCDF(1-alpha/2) + tQuantile(freedom, power)) * noise
}

// advice says what would decide an open comparison or, if that would take
// hundreds of rounds, what can be decided. It is empty if there is none.
func (c *Comparison) advice() string {
	confirm := fmt.Sprintf("about %d rounds would confirm that change", c.RoundsIfReal)
	switch {
	case c.RoundsNeeded == 0:
		return ""
	case c.Resolves == 0:
		return fmt.Sprintf("it takes at least %d rounds", c.RoundsNeeded)
	case c.RoundsNeeded <= mostAdvised && c.RoundsIfReal > 0:
		return fmt.Sprintf("%s, and %d would decide it either way", confirm, c.RoundsNeeded)
	case c.RoundsNeeded <= mostAdvised:
		return fmt.Sprintf("about %d rounds would decide it", c.RoundsNeeded)
	case 0 < c.RoundsIfReal && c.RoundsIfReal <= mostAdvised:
		return confirm + "; " + c.describeResolution()
	}
	return c.describeResolution()
}

// describeResolution says how small a change the machine's noise lets one see.
func (c *Comparison) describeResolution() string {
	rounds := min(c.OldRuns, c.NewRuns)
	if rounds < FewestRuns && c.Resolves > 100 { // That says more of the few rounds than of the machine.
		return fmt.Sprintf("%d rounds are too few for this machine's noise", rounds)
	}
	text := fmt.Sprintf("this machine can resolve a change of about %s in %d rounds", roughPercent(c.Resolves), rounds)
	if 4*rounds <= mostAdvised {
		text += fmt.Sprintf(", or %s in %d", roughPercent(100*math.Expm1(logChange(c.Resolves)/2)), 4*rounds)
	}
	return text
}

func roughPercent(percent float64) string {
	if percent < 10 {
		return fmt.Sprintf("%.1f%%", percent)
	}
	return fmt.Sprintf("%.0f%%", percent)
}
