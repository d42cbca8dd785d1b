package stats

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// maxWindowCount keeps sums of counts far from overflow.
const maxWindowCount = 1e15

// A Summary sums up any number of transactions, or of executions of one step.
// The zero value is empty and ready to use.
type Summary struct {
	Counts  [stream.Statuses]int64
	Retries int64
	// Ops, Latency and Lag describe the ok samples only, so that quick
	// failures do not flatter them.
	Ops          int64
	Latency, Lag Histogram
	Hits, Misses int64 // of key lookups

	printed printed // see FromFigures
}

// Add adds one transaction.
func (s *Summary) Add(t *stream.Transaction) {
	s.Counts[t.Status]++
	s.Retries += t.Retries
	if t.Status == stream.OK {
		s.Ops += t.Ops
		s.Latency.Record(t.Latency)
		s.Lag.Record(t.Lag)
	}
}

// AddAll adds many transactions, more quickly than Add.
func (s *Summary) AddAll(transactions []stream.Transaction) {
	for len(transactions) > 0 {
		n := s.addPunctual(transactions)
		if n < len(transactions) {
			s.Add(&transactions[n])
			n++
		}
		transactions = transactions[n:]
	}
}

// addPunctual adds the leading successes without lag, which are all of them in
// most runs, and returns their number. It is Add with the sums in registers.
func (s *Summary) addPunctual(transactions []stream.Transaction) int {
	h := &s.Latency
	h.unpack()
	low, high, sum, sumSquares := time.Duration(math.MaxInt64), h.max, h.sum, h.sumSquares
	n := 0
	for ; n < len(transactions); n++ {
		t := &transactions[n]
		bucket := bucketOf(t.Latency)
		if t.Status != stream.OK || t.Lag != 0 || t.Latency < 0 || bucket>>pageBits >= len(h.pages) || h.pages[bucket>>pageBits] == nil {
			break
		}
		h.pages[bucket>>pageBits][bucket&(pageSize-1)]++
		s.Retries += t.Retries
		s.Ops += t.Ops
		low, high = min(low, t.Latency), max(high, t.Latency)
		sum += float64(t.Latency)
		sumSquares += float64(t.Latency) * float64(t.Latency)
	}
	if n == 0 {
		return 0
	}
	if h.count > 0 {
		low = min(low, h.min)
	}
	h.count, h.min, h.max, h.sum, h.sumSquares = h.count+int64(n), low, high, sum, sumSquares
	s.Counts[stream.OK] += int64(n)
	s.Lag.addZeros(int64(n))
	return n
}

// Only returns the part of the summary that has one status; it may be s itself.
// A summary does not know whose retries, hits and misses it holds, so they go
// with its first status.
func (s *Summary) Only(status stream.Status) *Summary {
	if s.Counts[status] == s.Total() {
		return s
	}
	part := new(Summary)
	part.Counts[status] = s.Counts[status]
	if slices.IndexFunc(s.Counts[:], func(count int64) bool { return count > 0 }) == int(status) {
		part.Retries, part.Hits, part.Misses = s.Retries, s.Hits, s.Misses
	}
	if status == stream.OK {
		part.Ops = s.Ops
		part.Latency.Merge(&s.Latency)
		part.Lag.Merge(&s.Lag)
	}
	return part
}

// Merge adds everything in other.
func (s *Summary) Merge(other *Summary) {
	if s.printed != nil || other.printed != nil {
		s.printed = mergePrinted(s, other)
	}
	for status, count := range other.Counts {
		s.Counts[status] += count
	}
	s.Retries += other.Retries
	s.Ops += other.Ops
	s.Hits += other.Hits
	s.Misses += other.Misses
	s.Latency.Merge(&other.Latency)
	s.Lag.Merge(&other.Lag)
}

// Reset empties the summary and keeps its memory.
func (s *Summary) Reset() {
	s.Latency.Reset()
	s.Lag.Reset()
	*s = Summary{Latency: s.Latency, Lag: s.Lag}
}

// Compact makes the summary take about a tenth of the memory, until more is added.
func (s *Summary) Compact() {
	s.Latency.compact()
	s.Lag.compact()
}

// OK returns the number of successes.
func (s *Summary) OK() int64 { return s.Counts[stream.OK] }

// Skipped returns the number of transactions that were never started.
func (s *Summary) Skipped() int64 { return s.Counts[stream.Skipped] }

// Failed returns the number of failures of any kind.
func (s *Summary) Failed() int64 { return s.Total() - s.OK() - s.Skipped() }

// Total returns the number of samples of any status.
func (s *Summary) Total() int64 {
	var total int64
	for _, count := range s.Counts {
		total += count
	}
	return total
}

// Window returns the summary in the stream's form. The caller fills in the
// run, the time, the name and the step.
func (s *Summary) Window() stream.Window {
	window := stream.Window{
		Counts: map[string]int64{}, Retries: s.Retries, Ops: s.Ops, Hits: s.Hits, Misses: s.Misses,
		Latency: s.Latency.Distribution(),
	}
	for status, count := range s.Counts {
		if count > 0 {
			window.Counts[stream.Status(status).String()] = count
		}
	}
	if s.Lag.Max() > 0 {
		window.Lag = s.Lag.Distribution()
	}
	return window
}

// FromWindow returns what a #window line sums up, or an error if the line
// contradicts itself.
func FromWindow(window *stream.Window) (*Summary, error) {
	s := &Summary{Retries: window.Retries, Ops: window.Ops, Hits: window.Hits, Misses: window.Misses}
	if min(s.Retries, s.Ops, s.Hits, s.Misses) < 0 {
		return nil, errors.New("the window has a negative count")
	}
	for word, count := range window.Counts {
		if count < 0 || count > maxWindowCount {
			return nil, fmt.Errorf("the window's count of %q is out of range", word)
		}
		s.Counts[stream.ParseStatus(word)] += count
	}
	if s.OK() == 0 {
		return s, nil
	}
	if window.Latency == nil {
		return nil, errors.New("the window has ok samples but no latency_ns")
	}
	if err := s.Latency.addDistribution(window.Latency, s.OK()); err != nil {
		return nil, fmt.Errorf("the window's latency_ns is invalid: %w", err)
	}
	if window.Lag == nil {
		s.Lag = Histogram{count: s.OK(), packed: binary.AppendVarint(nil, s.OK())} // all in bucket 0
	} else if err := s.Lag.addDistribution(window.Lag, s.OK()); err != nil {
		return nil, fmt.Errorf("the window's lag_ns is invalid: %w", err)
	}
	return s, nil
}
