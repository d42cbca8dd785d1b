package pglog

import (
	"fmt"
	"strings"
	"time"
)

// A spreader gives fractions of a second to entries whose times lack them, as
// under %t. It spaces each second's entries evenly. Otherwise a replay would send
// them all at once, and measure a burst that never was.
type spreader struct {
	deliver func(*Entry) error

	second string // the time of the latest entries
	held   []Entry
	bytes  int
	// used is the part of that second that has been given out.
	used time.Duration
	// hasSpread is set once any time has been made up.
	hasSpread bool
}

func (s *spreader) add(entry *Entry) error {
	const (
		mostHeldBytes = 24 << 20
		entryOverhead = 400
	)
	if entry.Time != s.second {
		if err := s.flush(); err != nil {
			return err
		}
		s.second = entry.Time
		s.used = 0
	}
	if len(entry.Time) <= len(time.DateTime) || entry.Time[len(time.DateTime)] != ' ' {
		return s.deliver(entry)
	}
	s.hasSpread = true
	s.held = append(s.held, *entry)
	s.bytes += entryOverhead + len(entry.Message) + len(entry.Detail) + len(entry.Statement)
	if s.bytes > mostHeldBytes {
		return s.release((time.Second - s.used) / 2)
	}
	return nil
}

// flush passes on all entries, when their second is over.
func (s *spreader) flush() error { return s.release(time.Second - s.used) }

// release spreads the held entries over so much of their second.
func (s *spreader) release(span time.Duration) error {
	held := s.held
	if len(held) == 0 {
		return nil
	}
	start := s.used
	s.used += span
	s.held = nil
	s.bytes = 0
	zone := strings.Clone(s.second[len(time.DateTime):])
	for i := range held {
		fraction := start + span*time.Duration(i)/time.Duration(len(held))
		held[i].Time = fmt.Sprintf("%s.%06d%s", s.second[:len(time.DateTime)], fraction.Microseconds(), zone)
		if err := s.deliver(&held[i]); err != nil {
			return err
		}
	}
	return nil
}
