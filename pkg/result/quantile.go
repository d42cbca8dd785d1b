package result

import (
	"sync"

	morestats "github.com/aclements/go-moremath/stats"
)

// A quantileKey names a quantile of Student's t distribution.
type quantileKey struct {
	freedom     float64
	probability float64
}

// knownQuantiles remembers those that were worked out. Each takes a search of
// some fifty steps, and comparisons ask for the same few again and again.
var knownQuantiles = struct {
	sync.Mutex
	values map[quantileKey]float64
}{values: map[quantileKey]float64{}}

// tQuantile returns the value that Student's t stays below with a probability.
func tQuantile(freedom, probability float64) float64 {
	const mostKnown = 4096 // Estimated degrees of freedom never come again.
	key := quantileKey{freedom: freedom, probability: probability}
	knownQuantiles.Lock()
	defer knownQuantiles.Unlock()
	value, isKnown := knownQuantiles.values[key]
	if isKnown {
		return value
	}
	if len(knownQuantiles.values) >= mostKnown {
		knownQuantiles.values = map[quantileKey]float64{}
	}
	value = morestats.InvCDF(morestats.TDist{V: freedom})(probability)
	knownQuantiles.values[key] = value
	return value
}
