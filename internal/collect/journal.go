package collect

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// maxWarnings bounds the producers' warnings that a subject keeps.
const maxWarnings = 1000

// A journal keeps what a subject's events say.
type journal struct {
	maxEvents int // 0 for no limit
	events    []*stream.Event
	shown     int // how many of the events have gone out with windows
	dropped   int // how many came beyond the limit
	warnings  []warning.Warning
}

// addEvent files an event of the member's run. What judges the whole run is
// always kept, and what happened at a time only if that is within the slice.
func (m *member) addEvent(event *stream.Event) {
	journal := &m.subject.journal
	switch event.Kind {
	case stream.EventWarning:
		journal.addWarning(warning.FromEvent(event))
		return
	case stream.EventCheckFailed, stream.EventStopped, stream.EventTrial, stream.EventCapacity:
		journal.events = append(journal.events, event)
		return
	case stream.EventConnectionLost, stream.EventConnectionBack:
		m.connectionEvents = append(m.connectionEvents, event)
	}
	if m.slice.Touches(event.TimeMicros-max(event.DurationMicros, 0), event.TimeMicros) {
		journal.addIncident(event)
	}
}

func (j *journal) addIncident(event *stream.Event) {
	if j.maxEvents > 0 && len(j.events) >= j.maxEvents {
		j.dropped++
		return
	}
	j.events = append(j.events, event)
}

// addWarning keeps a warning, unless another shard or run of the pool gave it.
func (j *journal) addWarning(w warning.Warning) {
	isSame := func(kept warning.Warning) bool { return kept.Key() == w.Key() }
	if len(j.warnings) < maxWarnings && !slices.ContainsFunc(j.warnings, isSame) {
		j.warnings = append(j.warnings, w)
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
