package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An incident is an outage, or an event that happened at a time and does not
// judge the whole run.
type incident struct {
	name, message string
	color         chart.RGB
	from, to      float64
}

func (i incident) text() string { return join(": ", i.name, i.message) }

// incidents returns those of a run in the order of their ends, but for one kind of events.
func incidents(run *digest.Run, except string) []incident {
	colors := map[string]chart.RGB{
		stream.EventConnectionLost: chart.Vermillion, stream.EventCheckpoint: chart.Green,
		stream.EventWriteStall: chart.Orange, stream.EventClientAborted: chart.Purple,
	}
	var all []incident
	for _, e := range run.Events {
		from, to := run.At(e.TimeMicros-max(e.DurationMicros, 0)), run.At(e.TimeMicros)
		switch e.Kind {
		case except, stream.EventWarning, stream.EventCheckFailed, stream.EventTrial, stream.EventCapacity, stream.EventConnectionBack:
			continue
		case stream.EventConnectionLost:
			to = from // the time that it took to notice is part of the outage
		}
		all = append(all, incident{strings.ReplaceAll(e.Kind, "_", " "), e.Message, cmp.Or(colors[e.Kind], chart.Charcoal), from, to})
	}
	for _, o := range result.Outages(&run.Run) {
		outage := incident{"outage", "", chart.Vermillion, run.At(o.StartMicros), run.At(o.EndMicros)}
		if !o.Recovered {
			outage.message = "not over when the run ended"
		}
		all = append(all, outage)
	}
	slices.SortStableFunc(all, func(a, b incident) int { return cmp.Compare(a.to, b.to) })
	return all
}

func warmupNote(from float64) chart.Note {
	return chart.Note{Kind: "warm-up", Color: chart.Grey.Color(), From: from}
}

func (m *measurement) notes() []chart.Note {
	var notes []chart.Note
	if m.warmup != nil {
		notes = append(notes, warmupNote(m.At(m.warmup.StartMicros)))
	}
	for _, run := range m.phases() {
		offset := m.At(run.StartMicros)
		for _, i := range incidents(run, stream.EventCommitUnknown) { // its mark would cover that of the loss that caused it
			notes = append(notes, chart.Note{Kind: i.name, Detail: i.text(), Color: i.color.Color(), From: offset + i.from, To: offset + i.to})
		}
	}
	return notes
}

func (m *measurement) eventsTable() Table {
	all := incidents(m.Run, "")
	table := tabulate("Events", all[:min(len(all), mostTableRows)],
		column[incident]{"event", incident.text},
		column[incident]{"at", func(i incident) string { return chart.Elapsed.Format(math.Round(i.from*100) / 100) }},
		column[incident]{"lasted", func(i incident) string {
			if i.from == i.to {
				return ""
			}
			return chart.Duration.Format(i.to - i.from)
		}})
	if len(all) > mostTableRows {
		table.Note = "The first " + count(mostTableRows) + " of " + count(len(all)) + "."
	}
	return table
}

// eventHeadlines sum up the events that nobody should have to look for.
func (s *study) eventHeadlines() []Headline {
	var outages, inDoubt, violations int
	var micros int64
	for _, m := range s.measurements {
		for _, outage := range result.Outages(&m.Run.Run) {
			outages, micros = outages+1, micros+outage.EndMicros-outage.StartMicros
		}
		inDoubt += len(m.EventsOf(stream.EventCommitUnknown))
		violations += len(m.EventsOf(stream.EventCheckFailed))
	}
	var headlines []Headline
	if outages > 0 {
		headlines = append(headlines, Headline{"Without a connection", chart.Duration.Format(float64(micros) / 1e6), "in " + plural(outages, "outage"), true})
	}
	if inDoubt > 0 {
		headlines = append(headlines, Headline{"In doubt", count(inDoubt), "may have committed", true})
	}
	if violations > 0 {
		headlines = append(headlines, Headline{"Consistency check", "failed", "see the warnings", true})
	}
	return headlines
}
