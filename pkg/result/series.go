package result

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

const (
	// maxSlices bounds the memory for a run of any length: when it is reached,
	// neighbours are joined.
	maxSlices = 128
	// binsPerOctave makes latency bins 2% wide. They serve only to gauge the
	// noise; the figures themselves come from the full histograms.
	binsPerOctave = 32
)

// A Series remembers the windows of a run, compactly, for the bootstrap: they
// are joined into slices of equal length. The zero value is empty.
type Series struct {
	slices  []packedSlice
	width   int // windows in a slice
	windows int
}

type slice struct {
	seconds, ok, ops float64
	failed, skipped  float64
	samples, sum     float64 // of the latencies
	firstBin         int
	atMost           []float64 // for each bin from the first, the samples in it and below
}

// A packedSlice is a slice as it is kept, in about a quarter of the memory. A
// report may hold the series of hundreds of runs, and compare few of them.
type packedSlice struct {
	slice  slice  // without atMost
	counts []byte // the samples in each bin, as varints
}

func pack(s slice) packedSlice {
	counts := make([]byte, 0, len(s.atMost))
	below := 0.0
	for _, atMost := range s.atMost {
		counts = binary.AppendUvarint(counts, uint64(atMost-below))
		below = atMost
	}
	s.atMost = nil
	return packedSlice{slice: s, counts: counts}
}

func (p packedSlice) unpack() slice {
	s := p.slice
	s.atMost = make([]float64, 0, len(p.counts))
	atMost := 0.0
	for rest := p.counts; len(rest) > 0; {
		count, length := binary.Uvarint(rest)
		atMost += float64(count)
		s.atMost = append(s.atMost, atMost)
		rest = rest[length:]
	}
	return s
}

// series returns the slices of a part of the configuration's only run that has it.
func (c *Configuration) series(part input.Key) []slice {
	for _, run := range c.Counted() {
		if s := run.Series[part]; s != nil {
			all := make([]slice, len(s.slices))
			for i, packed := range s.slices {
				all[i] = packed.unpack()
			}
			return all
		}
	}
	return nil
}

// Add adds the next window, in which there was load for the given time.
func (s *Series) Add(window *stats.Summary, active time.Duration) {
	next := newSlice(window, active)
	s.width = max(s.width, 1)
	if s.windows == maxSlices*s.width {
		for i := range maxSlices / 2 {
			s.slices[i] = pack(join(s.slices[2*i].unpack(), s.slices[2*i+1].unpack()))
		}
		s.slices, s.width = s.slices[:maxSlices/2], 2*s.width
	}
	if i := s.windows / s.width; i < len(s.slices) {
		s.slices[i] = pack(join(s.slices[i].unpack(), next))
	} else {
		s.slices = append(s.slices, pack(next))
	}
	s.windows++
}

func binOf(latency time.Duration) int {
	return int(math.Log2(float64(max(latency, 1))) * binsPerOctave)
}

func newSlice(window *stats.Summary, active time.Duration) slice {
	latency := &window.Latency
	s := slice{
		seconds: active.Seconds(), ok: float64(window.OK()), ops: float64(window.Ops),
		failed: float64(window.Failed()), skipped: float64(window.Skipped()),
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
	joined := slice{
		a.seconds + b.seconds, a.ok + b.ok, a.ops + b.ops, a.failed + b.failed, a.skipped + b.skipped,
		a.samples + b.samples, a.sum + b.sum, from, make([]float64, to-from),
	}
	for i := range joined.atMost {
		joined.atMost[i] = a.upTo(from+i) + b.upTo(from+i)
	}
	return joined
}
