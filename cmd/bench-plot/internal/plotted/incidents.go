package plotted

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// OutageKind is the kind of an incident that is an outage. The others have their event's.
const OutageKind = "outage"

// An Incident is an outage, or an event that happened at a time and does not
// judge the whole run.
type Incident struct {
	Kind     string
	Message  string
	From, To float64 // in seconds from the start of the measured run
}

// Name words the incident's kind.
func (i Incident) Name() string { return strings.ReplaceAll(i.Kind, "_", " ") }

func (i Incident) String() string { return study.Join(": ", i.Name(), i.Message) }

// Incidents returns those of the warm-up and of the run, in the order of their ends.
func (m *Measurement) Incidents() []Incident {
	var all []Incident
	for _, phase := range m.Phases() {
		for _, event := range phase.Events {
			if incident, isOne := m.incidentOf(event, phase); isOne {
				all = append(all, incident)
			}
		}
		for _, outage := range phase.Outages {
			incident := Incident{Kind: OutageKind, From: m.At(outage.StartMicros), To: m.At(outage.EndMicros)}
			if !outage.Recovered && phase == m.Digest {
				incident.Message = "not over when the run ended"
			}
			all = append(all, incident)
		}
	}
	slices.SortStableFunc(all, func(a, b Incident) int { return cmp.Compare(a.To, b.To) })
	return all
}

// incidentOf returns false for an event that is none, or lies outside what was read.
func (m *Measurement) incidentOf(event *stream.Event, phase *digest.Digest) (Incident, bool) {
	start := event.TimeMicros - max(event.DurationMicros, 0)
	end := event.TimeMicros
	switch event.Kind {
	case stream.EventWarning, stream.EventCheckFailed, stream.EventTrial, stream.EventCapacity, stream.EventConnectionBack:
		return Incident{}, false
	case stream.EventConnectionLost:
		end = start // the time that it took to notice is part of the outage
	}
	incident := Incident{Kind: event.Kind, Message: event.Message, From: m.At(start), To: m.At(end)}
	return incident, phase.Covers(phase.At(start), phase.At(end))
}

// Downtime returns the length and the number of the outages in all a configuration's runs.
func Downtime(c *study.Configuration) (seconds float64, outages int) {
	for _, run := range c.Runs {
		for _, outage := range run.Outages {
			seconds += float64(outage.EndMicros-outage.StartMicros) / 1e6
			outages++
		}
	}
	return seconds, outages
}

// What a capacity search made of a trial.
const (
	Pass = "pass"
	Fail = "fail"
)

// TrialVerdict returns Pass or Fail, or "" for a run that was not judged. A trial
// without a rate only finds where to start.
func TrialVerdict(run *result.Run) string {
	switch trial := run.Trial(); {
	case trial == nil || run.Labels[study.RateLabel] == "":
		return ""
	case trial.Passed:
		return Pass
	default:
		return Fail
	}
}
