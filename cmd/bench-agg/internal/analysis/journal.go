package analysis

import (
	"fmt"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// maxEvents bounds the events and the warnings in a journal.
const maxEvents = 1000

// DescribeOutage says when, in the run of the subject, an outage began and how long it was.
func (s *Subject) DescribeOutage(o result.Outage) string {
	text := fmt.Sprintf("outage: began at %.3f s (%s) and lasted %.3f s",
		float64(o.StartMicros-s.StartMicros)/1e6, Timestamp(o.StartMicros), float64(o.EndMicros-o.StartMicros)/1e6)
	if !o.Recovered {
		text += ", and the run ended in it"
	}
	return text
}

// Timestamp writes a Unix time in UTC, as RFC 3339 has it.
func Timestamp(micros int64) string {
	return time.UnixMicro(micros).UTC().Format("2006-01-02T15:04:05.000000Z")
}

// A journal keeps what a subject's events say.
type journal struct {
	events      []*stream.Event
	shown       int // how many of them have gone out with windows
	dropped     int
	warnings    []string
	connections map[*input.Run][]*stream.Event // every loss and recovery
}

func (j *journal) add(run *input.Run, event *stream.Event) {
	switch event.Kind {
	case stream.EventWarning:
		if len(j.warnings) < maxEvents && !slices.Contains(j.warnings, event.Message) {
			j.warnings = append(j.warnings, event.Message)
		}
		return
	case stream.EventConnectionLost, stream.EventConnectionBack:
		if j.connections == nil {
			j.connections = map[*input.Run][]*stream.Event{}
		}
		j.connections[run] = append(j.connections[run], event)
	}
	if len(j.events) < maxEvents || slices.Contains([]string{stream.EventCheckFailed, stream.EventTrial, stream.EventCapacity}, event.Kind) {
		j.events = append(j.events, event)
	} else {
		j.dropped++
	}
}

// due returns the events before a time that have not been returned yet.
func (j *journal) due(beforeMicros int64) []*stream.Event {
	first := j.shown
	for j.shown < len(j.events) && j.events[j.shown].TimeMicros < beforeMicros {
		j.shown++
	}
	return j.events[first:j.shown]
}
