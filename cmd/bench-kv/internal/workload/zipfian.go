package workload

import "math"

// A zipfian turns uniform numbers into ranks below n, where rank r has the
// weight 1/(r+1)^theta. It uses the method of Gray et al., "Quickly Generating
// Billion-Record Synthetic Databases", which works for theta below 1.
type zipfian struct {
	n     int
	theta float64

	head              float64 // the sum of the first headTerms weights
	zetaN, zeta2      float64 // the sums of all weights, and of the first two
	eta, tailExponent float64
}

const headTerms = 32

// resize takes constant time, so n can be huge, and can grow with each draw.
func (z *zipfian) resize(n int, theta float64) {
	if theta != z.theta {
		z.theta, z.head, z.zeta2, z.tailExponent = theta, sumOfWeights(headTerms, theta), sumOfWeights(2, theta), 1/(1-theta)
	}
	z.n = n
	if n <= headTerms {
		z.zetaN = sumOfWeights(n, theta)
	} else {
		// The remaining weights are their integral, to a few parts in a million.
		z.zetaN = z.head + (math.Pow(float64(n)+0.5, 1-theta)-math.Pow(headTerms+0.5, 1-theta))/(1-theta)
	}
	z.eta = (1 - math.Pow(2/float64(n), 1-theta)) / (1 - z.zeta2/z.zetaN)
}

func sumOfWeights(terms int, theta float64) (sum float64) {
	for rank := range terms {
		sum += math.Pow(float64(rank+1), -theta)
	}
	return sum
}

func (z *zipfian) rank(uniform float64) int {
	switch share := uniform * z.zetaN; {
	case share < 1:
		return 0
	case share < z.zeta2:
		return 1
	}
	return min(int(float64(z.n)*math.Pow(z.eta*(uniform-1)+1, z.tailExponent)), z.n-1)
}

// mix scatters the integers of the given width in bits, each to a different one.
func mix(x uint64, width int) uint64 {
	mask, half := uint64(1)<<width-1, width/2+1
	for _, odd := range [...]uint64{0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb} {
		x = (x + 1) * odd & mask
		x ^= x >> half
	}
	return x
}

// scrambledRanks is how many ranks YCSB draws from, whatever the number of items.
// Their long tail is an even load under the few hot items.
const scrambledRanks = 10_000_000_000

// scramble hashes a rank to one of n items.
func scramble(rank, n int) int { return int(mix(uint64(rank), 64) % uint64(n)) }
