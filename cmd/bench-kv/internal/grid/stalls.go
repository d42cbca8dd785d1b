package grid

import (
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// stalls counts a store's write stalls. Engines have their own ideas of what one
// is, or none, so the count goes by the writes that took long. What an engine
// reports only becomes an event.
type stalls struct {
	lock     sync.Mutex
	run      *load.Run // in progress, or nil
	tally    stallTally
	lastEnd  time.Time // of the latest slow write
	lastMark time.Time
}

// A stallTally counts the spans of time in which any write was stalled.
type stallTally struct {
	count  int
	length time.Duration
}

// attach directs the stalls to a run or, with nil, to none. It returns those of
// the run before.
func (s *stalls) attach(run *load.Run) (before stallTally) {
	s.lock.Lock()
	defer s.lock.Unlock()
	before, s.run, s.tally = s.tally, run, stallTally{}
	return before
}

// slowWrite takes a write that has just ended.
func (s *stalls) slowWrite(length time.Duration) {
	s.count(time.Now(), length)
	s.mark("a write was held back", length)
}

func (s *stalls) count(end time.Time, length time.Duration) {
	// A thread's next write starts a moment after its last, and the threads that
	// wait together end together.
	const overlap = 5 * time.Millisecond
	s.lock.Lock()
	defer s.lock.Unlock()
	added := min(length, max(end.Sub(s.lastEnd), 0))
	if added > length-overlap || s.tally.count == 0 {
		s.tally.count++
	}
	s.tally.length, s.lastEnd = s.tally.length+added, end
}

func (s *stalls) mark(reason string, length time.Duration) {
	const apart = 100 * time.Millisecond // short stalls can come by the thousand
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.run != nil && time.Since(s.lastMark) >= apart {
		s.lastMark = time.Now()
		s.run.Event(stream.EventWriteStall, reason, length)
	}
}
