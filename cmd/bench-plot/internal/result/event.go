package result

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An Event is something that happened from From to To, which may be equal.
type Event struct {
	Kind, Message string
	From, To      float64
}

// Outage is the kind of the events that span a time without a connection. They
// replace the stream's events for its end.
const Outage = "outage"

func eventOf(event *stream.Event, run *stream.Run) Event {
	to := float64(event.TimeMicros-run.StartMicros) / 1e6
	return Event{event.Kind, event.Message, to - float64(max(event.DurationMicros, 0))/1e6, to}
}

// EventsOf returns the run's events of one kind.
func (r *Run) EventsOf(kind string) []Event {
	return slices.DeleteFunc(slices.Clone(r.Events), func(e Event) bool { return e.Kind != kind })
}

// settleEvents finds the outages and puts all events in order of time.
func (r *Run) settleEvents() {
	outages := r.outages()
	r.Events = append(slices.DeleteFunc(slices.Clone(r.Events), func(e Event) bool { return e.Kind == stream.EventConnectionBack }), outages...)
	for i, event := range r.Events {
		if event.Kind == stream.EventConnectionLost {
			r.Events[i].To = event.From // the time that it took to notice is part of the outage
		}
	}
	slices.SortStableFunc(r.Events, func(a, b Event) int { return cmp.Compare(a.To, b.To) })
}

// outages counts once what several shards report, and lets an outage that
// never ended last as long as the run.
func (r *Run) outages() []Event {
	losses, spans := r.EventsOf(stream.EventConnectionLost), r.EventsOf(stream.EventConnectionBack)
	if ended := len(spans); ended < len(losses) {
		from := losses[ended].From
		spans = append(spans, Event{Message: "not over when the run ended", From: from, To: max(r.End, from)})
	}
	slices.SortFunc(spans, func(a, b Event) int { return cmp.Compare(a.From, b.From) })
	var outages []Event
	for _, span := range spans {
		if last := len(outages) - 1; last < 0 || span.From > outages[last].To {
			outages = append(outages, Event{Outage, span.Message, span.From, span.To})
		} else if span.To > outages[last].To {
			outages[last].Message, outages[last].To = span.Message, span.To
		}
	}
	return outages
}
