package plotted

import (
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Measurement is a run, with the warm-up that went before it.
type Measurement struct {
	*digest.Digest
	Warmup *digest.Digest // nil if it had none
}

// Result returns the run as the study and the answer know it.
func (m *Measurement) Result() *result.Run { return &m.Run }

// Phases returns the warm-up, if there is one, and the run.
func (m *Measurement) Phases() []*digest.Digest {
	if m.Warmup == nil {
		return []*digest.Digest{m.Digest}
	}
	return []*digest.Digest{m.Warmup, m.Digest}
}

// Epoch returns the start of the run in Unix seconds, or 0 if that is not known.
func (m *Measurement) Epoch() float64 {
	if !m.IsDated() {
		return 0
	}
	return float64(m.StartMicros) / 1e6
}

// Words returns what the run's users call the things that it measures.
func (m *Measurement) Words() study.Words { return study.WordsFor(m.Result()) }

// CountsOps reports whether the run's operations are worth a figure of their own.
func (m *Measurement) CountsOps() bool { return study.CountsOps(m.Result()) }

// pauseAfter returns the seconds from the end of another run to the start of this one.
func (m *Measurement) pauseAfter(other *digest.Digest) float64 { return -m.At(other.EndMicros) }

// follows reports whether the run began as a warm-up for its labels ended.
func (m *Measurement) follows(warmup *digest.Digest) bool {
	pause := m.pauseAfter(warmup)
	labels := study.Labels(warmup.Labels).Without(study.RepeatLabel, study.TrialLabel)
	return -1 < pause && pause < longestPause && labels.Within(m.Labels)
}

// RepeatName tells a run from the other repeats of its configuration.
func RepeatName(run *result.Run) string {
	return study.Marked(study.Labels(run.Labels).Only(study.RepeatLabel).String(), run)
}
