package analysis

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// maxEvents bounds each list in a journal.
const maxEvents = 1000

// An Outage is a time in which some producer had lost its connections.
type Outage struct {
	StartMicros, EndMicros int64
	Recovered              bool // or else it lasted to the end of the run
}

// A journal keeps what a subject's events say.
type journal struct {
	events   []*stream.Event
	shown    int // how many of them have gone out with windows
	dropped  int
	warnings []string
	outages  []Outage
	lost     int // losses not yet made good
}

func (j *journal) add(event *stream.Event) {
	switch event.Kind {
	case stream.EventWarning:
		if len(j.warnings) < maxEvents && !slices.Contains(j.warnings, event.Message) {
			j.warnings = append(j.warnings, event.Message)
		}
		return
	case stream.EventConnectionLost:
		j.lose(event.TimeMicros)
	case stream.EventConnectionBack:
		j.recover(event.TimeMicros-max(event.DurationMicros, 0), event.TimeMicros)
	}
	if len(j.events) < maxEvents {
		j.events = append(j.events, event)
	} else {
		j.dropped++
	}
}

func (j *journal) lose(micros int64) {
	if j.lost++; j.lost == 1 {
		j.outages = append(j.outages, Outage{StartMicros: micros})
	}
}

func (j *journal) recover(startMicros, endMicros int64) {
	if j.lost == 0 {
		j.lose(startMicros)
	}
	j.lost--
	last := &j.outages[len(j.outages)-1]
	*last = Outage{min(last.StartMicros, startMicros), max(last.EndMicros, endMicros), j.lost == 0}
}

// due returns the events before a time that have not been returned yet.
func (j *journal) due(beforeMicros int64) []*stream.Event {
	first := j.shown
	for j.shown < len(j.events) && j.events[j.shown].TimeMicros < beforeMicros {
		j.shown++
	}
	return j.events[first:j.shown]
}

// outagesUntil returns the outages of a subject that ended at the given time.
// Shards each report the same outage, so those that overlap are one.
func (j *journal) outagesUntil(endMicros int64) []Outage {
	var joined []Outage
	for _, outage := range j.outages {
		if !outage.Recovered {
			outage.EndMicros = max(endMicros, outage.StartMicros)
		}
		i := slices.IndexFunc(joined, func(o Outage) bool { return o.StartMicros <= outage.EndMicros && outage.StartMicros <= o.EndMicros })
		if i < 0 {
			joined = append(joined, outage)
			continue
		}
		joined[i] = Outage{min(joined[i].StartMicros, outage.StartMicros), max(joined[i].EndMicros, outage.EndMicros), outage.Recovered}
	}
	return joined
}
