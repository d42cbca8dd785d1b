package timechart

import (
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// notes marks a run's warm-up, events and outages.
func notes(m *plotted.Measurement) []chart.Note {
	var all []chart.Note
	if m.Warmup != nil {
		all = append(all, warmupNote(m.At(m.Warmup.StartMicros)))
	}
	for _, incident := range m.Incidents() {
		if incident.Kind == stream.EventCommitUnknown {
			continue // its mark would cover that of the loss that caused it
		}
		all = append(all, noteOf(incident))
	}
	return all
}

// outageNotes marks a run's outages among the curves of other runs.
func outageNotes(m *plotted.Measurement, name string) []chart.Note {
	var all []chart.Note
	for _, incident := range m.Incidents() {
		if incident.Kind == plotted.OutageKind {
			note := noteOf(incident)
			note.Kind = study.Join(": ", note.Kind, name)
			note.Detail = note.Kind
			all = append(all, note)
		}
	}
	return all
}

func noteOf(incident plotted.Incident) chart.Note {
	return chart.Note{
		Kind:   incident.Name(),
		Detail: incident.String(),
		Color:  colorOf(incident.Kind).Color(),
		From:   incident.From,
		To:     incident.To,
	}
}

func colorOf(kind string) chart.RGB {
	switch kind {
	case plotted.OutageKind, stream.EventConnectionLost:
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

func warmupNote(from float64) chart.Note {
	return chart.Note{Kind: "warm-up", Color: chart.Grey.Color(), From: from}
}
