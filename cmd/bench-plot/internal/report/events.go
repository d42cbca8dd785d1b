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
		if run.Covers(from, to) {
			all = append(all, incident{strings.ReplaceAll(e.Kind, "_", " "), e.Message, cmp.Or(colors[e.Kind], chart.Charcoal), from, to})
		}
	}
	for _, o := range outagesOf(run) {
		outage := incident{"outage", "", chart.Vermillion, run.At(o.StartMicros), run.At(o.EndMicros)}
		if !o.Recovered {
			outage.message = "not over when the run ended"
		}
		all = append(all, outage)
	}
	slices.SortStableFunc(all, func(a, b incident) int { return cmp.Compare(a.to, b.to) })
	return all
}

// outagesOf returns those that reach into the part of a run that was read.
func outagesOf(run *digest.Run) []result.Outage {
	return slices.DeleteFunc(result.Outages(&run.Run), func(o result.Outage) bool { return !run.Covers(run.At(o.StartMicros), run.At(o.EndMicros)) })
}

// downtime returns the seconds of all outages of the measurements.
func downtime(all ...*measurement) (seconds float64, outages int) {
	for _, m := range all {
		for _, o := range outagesOf(m.Run) {
			seconds, outages = seconds+float64(o.EndMicros-o.StartMicros)/1e6, outages+1
		}
	}
	return seconds, outages
}

// outageNotes mark a run's outages among the curves of other runs.
func (m *measurement) outageNotes(name string) (notes []chart.Note) {
	for _, o := range outagesOf(m.Run) {
		notes = append(notes, chart.Note{
			Kind: join(": ", "outage", name), Detail: join(": ", "outage", name), Color: chart.Vermillion.Color(), From: m.At(o.StartMicros), To: m.At(o.EndMicros),
		})
	}
	return notes
}

// outageAnswers give each outage with its time by the clock.
func (s *study) outageAnswers() []Answer {
	const most = 10
	var answers []Answer
	for _, m := range s.measurements {
		for _, o := range outagesOf(m.Run) {
			text := "Outage of " + chart.Duration.Format(float64(o.EndMicros-o.StartMicros)/1e6) + " from " + timestamp(o.StartMicros) +
				", " + chart.Elapsed.Format(math.Round(m.At(o.StartMicros)*10)/10) + " into the run"
			if !o.Recovered {
				text += "; it was not over when the run ended"
			}
			answers = append(answers, Answer{Subject: s.runName(m), Text: text + ".", Mood: Bad})
		}
	}
	return firstAnswers(answers, most, "outage")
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
		textColumn("event", incident.text),
		numberColumn("at", chart.Elapsed, func(i incident) float64 { return math.Round(i.from*100) / 100 }),
		numberColumn("lasted", chart.Duration, func(i incident) float64 { return i.to - i.from }).blankAtZero(),
		numberColumn("clock", chart.Clock, func(i incident) float64 { return m.epoch() + i.from }))
	if len(all) > mostTableRows {
		table.Note = "The first " + count(mostTableRows) + " of " + count(len(all)) + "."
	}
	return table
}

// eventHeadlines sum up the events that nobody should have to look for.
func (s *study) eventHeadlines() []Headline {
	var inDoubt, violations int
	for _, m := range s.measurements {
		inDoubt += len(m.EventsOf(stream.EventCommitUnknown))
		violations += len(m.EventsOf(stream.EventCheckFailed))
	}
	var headlines []Headline
	if seconds, outages := downtime(s.measurements...); outages > 0 {
		headlines = append(headlines, Headline{"Without a connection", chart.Duration.Format(seconds), "in " + plural(outages, "outage"), true})
	}
	if inDoubt > 0 {
		headlines = append(headlines, Headline{"In doubt", count(inDoubt), "may have committed", true})
	}
	if violations > 0 {
		headlines = append(headlines, Headline{"Consistency check", "failed", "see the warnings", true})
	}
	return headlines
}
