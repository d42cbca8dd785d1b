package report

import (
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// incidents returns the events that happened at a time, and not those that
// judge the whole run.
func incidents(run *result.Run) []result.Event {
	return slices.DeleteFunc(slices.Clone(run.Events), func(e result.Event) bool {
		return e.Kind == stream.EventWarning || e.Kind == stream.EventCheckFailed || e.Kind == stream.EventCapacity
	})
}

func warmupNote(from float64) chart.Note {
	return chart.Note{Kind: "warm-up", Color: chart.Grey.Color(), From: from}
}

func (m *measurement) notes() []chart.Note {
	var notes []chart.Note
	if m.warmup != nil {
		notes = append(notes, warmupNote(m.offset(m.warmup)))
	}
	for _, run := range m.phases() {
		for _, event := range incidents(run) {
			if event.Kind == stream.EventCommitUnknown {
				continue // its mark would cover that of the loss that caused it
			}
			notes = append(notes, chart.Note{
				Kind: eventName(event), Detail: eventText(event), Color: eventColor(event).Color(),
				From: m.offset(run) + event.From, To: m.offset(run) + event.To,
			})
		}
	}
	return notes
}

func eventName(event result.Event) string { return strings.ReplaceAll(event.Kind, "_", " ") }
func eventText(event result.Event) string { return join(": ", eventName(event), event.Message) }

func eventColor(event result.Event) chart.RGB {
	switch event.Kind {
	case result.Outage, stream.EventConnectionLost:
		return chart.Vermillion
	case stream.EventCheckpoint:
		return chart.Green
	case stream.EventWriteStall:
		return chart.Orange
	case stream.EventClientAborted:
		return chart.Purple
	default:
		return chart.Charcoal
	}
}

func (m *measurement) eventsTable() Table {
	events := incidents(m.Run)
	table := tabulate("Events", events[:min(len(events), mostTableRows)],
		column[result.Event]{"event", eventText},
		column[result.Event]{"at", func(e result.Event) string { return chart.Elapsed.Format(math.Round(e.From*100) / 100) }},
		column[result.Event]{"lasted", func(e result.Event) string {
			if e.From == e.To {
				return ""
			}
			return chart.Duration.Format(e.To - e.From)
		}})
	if len(events) > mostTableRows {
		table.Note = "The first " + count(mostTableRows) + " of " + count(int64(len(events))) + "."
	}
	return table
}

// eventHeadlines sum up the events that nobody should have to look for.
func eventHeadlines(measurements []*measurement) []Headline {
	all := func(kind string) (events []result.Event) {
		for _, m := range measurements {
			events = append(events, m.EventsOf(kind)...)
		}
		return events
	}
	var headlines []Headline
	if outages := all(result.Outage); outages != nil {
		var seconds float64
		for _, outage := range outages {
			seconds += outage.To - outage.From
		}
		headlines = append(headlines, Headline{"Without a connection", chart.Duration.Format(seconds), "in " + plural(len(outages), "outage"), true})
	}
	if doubts := all(stream.EventCommitUnknown); doubts != nil {
		headlines = append(headlines, Headline{"In doubt", count(int64(len(doubts))), "may have committed", true})
	}
	if all(stream.EventCheckFailed) != nil {
		headlines = append(headlines, Headline{"Consistency check", "failed", "see the warnings", true})
	}
	return headlines
}
