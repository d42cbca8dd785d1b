package result

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

const (
	minWindows = 5
	resamples  = 400
	// A benchmark's noise comes in long swells, such as checkpoints, and a block
	// must be longer than those. Student's t pays for there being so few blocks.
	blocksPerRun = 3
)

// bootstrapInterval judges a change by the windows of one run on each side. It
// reports false if they do not show the figure's noise.
func (c *Change) bootstrapInterval(before, after []slice, level float64) (interval, bool) {
	if figure.Of(c.Figure).Source != figure.Transactions || min(len(before), len(after)) < minWindows {
		return interval{}, false
	}
	for _, run := range [][]slice{before, after} {
		if figure.Of(c.Figure).Unit == figure.Milliseconds && !(weightedReader(c.Figure, run)(slices.Repeat([]float64{1}, len(run))) > 0) {
			return interval{}, false
		}
	}
	oldNoise := c.resample(before)
	newNoise := c.resample(after)
	variance := oldNoise.variance + newNoise.variance
	shift := c.scale(c.New) - c.scale(c.Old)
	if variance == 0 || math.IsInf(shift, 0) {
		return interval{}, false
	}
	e := estimate{
		shift:         shift,
		standardError: math.Sqrt(variance),
		freedom:       variance * variance / (oldNoise.welch() + newNoise.welch()),
		percentOf:     c.percentOf,
	}
	return e.tInterval(level), true
}

// noise is the variance of a run's figure, on the change's scale.
type noise struct{ variance, freedom float64 }

// welch returns the noise's term in the Welch-Satterthwaite equation.
func (n noise) welch() float64 { return n.variance * n.variance / n.freedom }

// resample finds the noise of a run by drawing circular blocks from it.
// The seed is fixed, so that the same
// logs always get the same verdict.
func (c *Change) resample(run []slice) noise {
	n := len(run)
	length := max(n/blocksPerRun, 1)
	random := rand.New(rand.NewPCG(1, uint64(n)))
	weights := make([]float64, n)
	read := weightedReader(c.Figure, run)
	var values []float64
	for range resamples {
		clear(weights)
		for drawn := 0; drawn < n; {
			start := random.IntN(n)
			for i := 0; i < length && drawn < n; i++ {
				weights[(start+i)%n]++
				drawn++
			}
		}
		if value := c.scale(read(weights)); math.Abs(value) < math.MaxFloat64 { // a resample may hold only a stall
			values = append(values, value)
		}
	}
	blocks := float64(n) / float64(length)
	if len(values) < 2 {
		return noise{0, blocks - 1}
	}
	return noise{morestats.Variance(values) * blocks / (blocks - 1), blocks - 1}
}

// weightedReader returns a function that works out a figure for a run in which each
// slice occurs as often as its weight says.
func weightedReader(name string, run []slice) func(weights []float64) float64 {
	total := func(weights []float64, part func(*slice) float64) (sum float64) {
		for i, weight := range weights {
			sum += weight * part(&run[i])
		}
		return sum
	}
	samples := func(s *slice) float64 { return s.samples }
	if p, isPercentile := figure.Rank(name); isPercentile {
		from, to := binRange(run...)
		return func(weights []float64) float64 {
			upTo := func(bin int) float64 { return total(weights, func(s *slice) float64 { return s.upTo(bin) }) }
			rank := max(total(weights, samples)*p/100, 0.5)
			bin := from + sort.Search(to-from, func(i int) bool { return upTo(from+i) >= rank })
			if bin == to {
				return 0
			}
			within := (rank - upTo(bin-1)) / (upTo(bin) - upTo(bin-1))
			return math.Exp2((float64(bin) + within) / binsPerOctave)
		}
	}
	numerator := func(s *slice) float64 { return s.ok }
	denominator := func(s *slice) float64 { return s.seconds }
	percentOfAll := func(s *slice) float64 { return (s.ok + s.failed + s.skipped) / 100 }
	switch name {
	case figure.Failed:
		numerator = func(s *slice) float64 { return s.failed }
		denominator = percentOfAll
	case figure.Skipped:
		numerator = func(s *slice) float64 { return s.skipped }
		denominator = percentOfAll
	case figure.OpsPerSec:
		numerator = func(s *slice) float64 { return s.ops }
	case figure.Mean:
		numerator = func(s *slice) float64 { return s.sum }
		denominator = samples
	}
	return func(weights []float64) float64 { return total(weights, numerator) / total(weights, denominator) }
}
