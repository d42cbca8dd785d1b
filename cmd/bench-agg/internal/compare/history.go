package compare

import (
	"math"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/input"
)

const (
	// maxSlices bounds the memory for a run of any length: when it is reached,
	// neighbours are joined.
	maxSlices = 128
	// binsPerOctave makes latency bins 2% wide. They serve only to gauge the
	// noise; the figures themselves come from the full histograms.
	binsPerOctave = 32
)

// A History remembers the windows of runs, compactly, for the bootstrap.
type History struct {
	series map[seriesID]*series
}

type seriesID struct {
	subject *analysis.Subject
	key     input.Key
}

// A series is one group's windows, joined into slices of equal length.
type series struct {
	slices  []slice
	width   int // windows in a slice
	windows int
}

type slice struct {
	seconds, ok, ops float64
	samples, sum     float64 // of the latencies
	firstBin         int
	atMost           []float64 // for each bin from the first, the samples in it and below
}

// NewHistory returns an empty History.
func NewHistory() *History { return &History{series: map[seriesID]*series{}} }

// Add remembers a window. A sliver is left out: it says nothing about noise.
func (h *History) Add(window *analysis.Window) {
	if window.Sliver || !window.Subject.Counted {
		return
	}
	for _, row := range window.Rows {
		id := seriesID{row.Subject, row.Key}
		if h.series[id] == nil {
			h.series[id] = &series{width: 1}
		}
		h.series[id].add(newSlice(row, window.Active))
	}
}

func (h *History) of(row analysis.Row) []slice {
	if s := h.series[seriesID{row.Subject, row.Key}]; s != nil {
		return s.slices
	}
	return nil
}

func (s *series) add(next slice) {
	if s.windows == maxSlices*s.width {
		for i := range maxSlices / 2 {
			s.slices[i] = join(s.slices[2*i], s.slices[2*i+1])
		}
		s.slices, s.width = s.slices[:maxSlices/2], 2*s.width
	}
	if i := s.windows / s.width; i < len(s.slices) {
		s.slices[i] = join(s.slices[i], next)
	} else {
		s.slices = append(s.slices, next)
	}
	s.windows++
}

func binOf(latency time.Duration) int {
	return int(math.Log2(float64(max(latency, 1))) * binsPerOctave)
}

func newSlice(row analysis.Row, active time.Duration) slice {
	latency := &row.Summary.Latency
	s := slice{
		seconds: active.Seconds(), ok: float64(row.Summary.OK()), ops: float64(row.Summary.Ops),
		samples: float64(latency.Count()), sum: latency.Sum(),
	}
	if latency.HasPercentiles() {
		s.firstBin = binOf(latency.Min())
		s.atMost = make([]float64, binOf(latency.Max())-s.firstBin+1)
		for value, count := range latency.Buckets() {
			s.atMost[binOf(value)-s.firstBin] += float64(count)
		}
		for i := 1; i < len(s.atMost); i++ {
			s.atMost[i] += s.atMost[i-1]
		}
	}
	return s
}

// upTo returns the number of samples in a bin and below.
func (s *slice) upTo(bin int) float64 {
	if bin < s.firstBin || len(s.atMost) == 0 {
		return 0
	}
	return s.atMost[min(bin-s.firstBin, len(s.atMost)-1)]
}

// binRange returns the first bin that has samples, and the one behind the last.
func binRange(slices ...slice) (from, to int) {
	from = math.MaxInt
	for _, s := range slices {
		if len(s.atMost) > 0 {
			from, to = min(from, s.firstBin), max(to, s.firstBin+len(s.atMost))
		}
	}
	return min(from, to), to
}

func join(a, b slice) slice {
	from, to := binRange(a, b)
	joined := slice{a.seconds + b.seconds, a.ok + b.ok, a.ops + b.ops, a.samples + b.samples, a.sum + b.sum, from, make([]float64, to-from)}
	for i := range joined.atMost {
		joined.atMost[i] = a.upTo(from+i) + b.upTo(from+i)
	}
	return joined
}
