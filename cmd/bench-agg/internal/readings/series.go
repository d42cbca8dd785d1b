package readings

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input"
)

// A reading is one value of a metric.
type reading struct {
	run    *input.Run
	micros int64
	value  float64
}

// A span is a stretch of time, and what a metric was during it. For a counter
// that is its growth per second. A gauge is known only for a microsecond.
type span struct {
	from, to int64
	value    float64
}

// A series is what is known of one metric beyond the windows that have gone out.
type series struct {
	spans  []span
	latest reading // of a counter
}

func (s *series) add(next reading, isCounter bool) {
	// Shards read one server at almost the same moment, and in either order.
	const sameMoment = 50_000
	if !isCounter {
		s.spans = append(s.spans, span{from: next.micros, to: next.micros + 1, value: next.value})
		return
	}
	previous := s.latest
	if previous.run == next.run && next.micros-previous.micros < sameMoment {
		return
	}
	s.latest = next
	// A counter that falls was reset, as by a restart, so its growth is not known.
	if previous.run == next.run && next.value >= previous.value {
		seconds := float64(next.micros-previous.micros) / 1e6
		s.spans = append(s.spans, span{from: previous.micros, to: next.micros, value: (next.value - previous.value) / seconds})
	}
}

// take returns the mean over the known part of a window, and drops what ends within it.
func (s *series) take(from, to int64) (mean float64, isKnown bool) {
	var sum, covered float64
	for _, known := range s.spans {
		if overlap := float64(min(known.to, to) - max(known.from, from)); overlap > 0 {
			sum += known.value * overlap
			covered += overlap
		}
	}
	s.spans = slices.DeleteFunc(s.spans, func(known span) bool { return known.to <= to })
	return sum / covered, covered > 0
}
