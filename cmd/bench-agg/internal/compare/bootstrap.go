package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sort"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

const (
	minWindows = 5
	resamples  = 400
	// A benchmark's noise comes in long swells, such as checkpoints, and a block
	// must be longer than those. Student's t pays for there being so few blocks.
	blocksPerRun = 3
)

// bootstrap judges a change by the windows of one run on each side.
func (c *Change) bootstrap(before, after []slice) {
	if n := min(len(before), len(after)); n < minWindows {
		c.Undecidable = fmt.Sprintf("a single run of %d windows can never reach significance; make it last %d windows, or make 4 repeats on each side", n, minWindows)
		return
	}
	oldNoise, newNoise := gauge(c.Figure, before), gauge(c.Figure, after)
	variance := oldNoise.variance + newNoise.variance
	ratio := c.New / c.Old
	if variance == 0 || ratio == 0 {
		c.Low, c.High, c.Significant = ratio-1, ratio-1, ratio != 1
		if !c.Significant {
			c.P = 1
		}
		return
	}
	t := morestats.TDist{V: variance * variance / (oldNoise.welch() + newNoise.welch())}
	deviation := math.Sqrt(variance)
	margin := math.Exp(morestats.InvCDF(t)(1-alpha/2) * deviation)
	c.Low, c.High = ratio/margin-1, ratio*margin-1
	c.P = 2 * t.CDF(-math.Abs(math.Log(ratio))/deviation)
	c.Significant = c.P <= alpha
}

// noise is the variance of the logarithm of a run's figure.
type noise struct{ variance, freedom float64 }

// welch returns the noise's term in the Welch-Satterthwaite equation.
func (n noise) welch() float64 { return n.variance * n.variance / n.freedom }

// gauge resamples a run in circular blocks. The seed is fixed, so that the same
// logs always get the same verdict.
func gauge(figure stats.Figure, run []slice) noise {
	n := len(run)
	length := max(n/blocksPerRun, 1)
	random := rand.New(rand.NewPCG(1, uint64(n)))
	weights := make([]float64, n)
	read := reader(figure, run)
	var logs []float64
	for range resamples {
		clear(weights)
		for drawn := 0; drawn < n; {
			for i, start := 0, random.IntN(n); i < length && drawn < n; i, drawn = i+1, drawn+1 {
				weights[(start+i)%n]++
			}
		}
		if value := read(weights); value > 0 { // a resample may hold only a stall
			logs = append(logs, math.Log(value))
		}
	}
	blocks := float64(n) / float64(length)
	if len(logs) < 2 {
		return noise{0, blocks - 1}
	}
	return noise{morestats.Variance(logs) * blocks / (blocks - 1), blocks - 1}
}

// reader returns a function that works out a figure for a run in which each
// slice occurs as often as its weight says.
func reader(figure stats.Figure, run []slice) func(weights []float64) float64 {
	total := func(weights []float64, part func(*slice) float64) (sum float64) {
		for i, weight := range weights {
			sum += weight * part(&run[i])
		}
		return sum
	}
	samples := func(s *slice) float64 { return s.samples }
	if p, isPercentile := figure.Percentile(); isPercentile {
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
	numerator, denominator := func(s *slice) float64 { return s.ok }, func(s *slice) float64 { return s.seconds }
	switch figure.String() {
	case "ops_per_sec":
		numerator = func(s *slice) float64 { return s.ops }
	case "mean":
		numerator, denominator = func(s *slice) float64 { return s.sum }, samples
	}
	return func(weights []float64) float64 { return total(weights, numerator) / total(weights, denominator) }
}
