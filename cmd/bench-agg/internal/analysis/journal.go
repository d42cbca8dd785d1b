package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// maxEvents bounds the events and the warnings in a journal.
const maxEvents = 1000

// An Outage is a time in which some producer had lost its connections.
type Outage struct {
	StartMicros, EndMicros int64
	Recovered              bool // or else it lasted to the end of the run
}

// Describe says when, in the run of a subject, the outage began and how long it was.
func (o Outage) Describe(s *Subject) string {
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
	events   []*stream.Event
	shown    int // how many of them have gone out with windows
	dropped  int
	warnings []string
	ended    []Outage
	losses   map[*input.Run][]int64 // the starts of the outages that have not ended
}

func (j *journal) add(run *input.Run, event *stream.Event) {
	switch event.Kind {
	case stream.EventWarning:
		if len(j.warnings) < maxEvents && !slices.Contains(j.warnings, event.Message) {
			j.warnings = append(j.warnings, event.Message)
		}
		return
	case stream.EventConnectionLost:
		if j.losses == nil {
			j.losses = map[*input.Run][]int64{}
		}
		j.losses[run] = append(j.losses[run], event.TimeMicros-max(event.DurationMicros, 0))
	case stream.EventConnectionBack:
		j.endOutage(run, event)
	}
	if len(j.events) < maxEvents || event.Kind == stream.EventCheckFailed {
		j.events = append(j.events, event)
	} else {
		j.dropped++
	}
}

// endOutage pairs a recovery with its loss. Events do not name their shard, so
// that is the loss nearest to where the recovery says that the outage began.
func (j *journal) endOutage(run *input.Run, back *stream.Event) {
	start := back.TimeMicros - max(back.DurationMicros, 0)
	if losses := j.losses[run]; len(losses) > 0 {
		distance := func(micros int64) int64 { return max(micros-start, start-micros) }
		nearest := slices.MinFunc(losses, func(a, b int64) int { return cmp.Compare(distance(a), distance(b)) })
		i := slices.Index(losses, nearest)
		j.losses[run] = slices.Delete(losses, i, i+1)
		if back.DurationMicros <= 0 {
			start = min(start, nearest)
		}
	}
	j.ended = append(j.ended, Outage{start, back.TimeMicros, true})
}

// due returns the events before a time that have not been returned yet.
func (j *journal) due(beforeMicros int64) []*stream.Event {
	first := j.shown
	for j.shown < len(j.events) && j.events[j.shown].TimeMicros < beforeMicros {
		j.shown++
	}
	return j.events[first:j.shown]
}

// outages returns the outages in order, once the runs have ended. Shards each
// report the same outage, so those that overlap are one.
func (j *journal) outages() []Outage {
	all := slices.Clone(j.ended)
	for run, losses := range j.losses {
		for _, start := range losses {
			all = append(all, Outage{start, max(run.EndMicros(), start), false})
		}
	}
	slices.SortFunc(all, func(a, b Outage) int { return cmp.Compare(a.StartMicros, b.StartMicros) })
	var joined []Outage
	for _, outage := range all {
		if last := len(joined) - 1; last < 0 || outage.StartMicros > joined[last].EndMicros {
			joined = append(joined, outage)
		} else if outage.EndMicros > joined[last].EndMicros {
			joined[last].EndMicros, joined[last].Recovered = outage.EndMicros, outage.Recovered
		}
	}
	return joined
}
