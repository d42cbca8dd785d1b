package digest

import (
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Metric is the readings of one quantity that a probe watched.
type Metric struct {
	Source   string
	Name     string // without the instance
	Instance string
	Readings []Reading // in order of time
}

// A Reading is a value at a time. A value of NaN marks a gap.
type Reading struct{ Time, Value float64 }

// CounterSuffix ends the name of a cumulative metric.
const CounterSuffix = "_total"

// SessionsMetric counts the server's busy sessions, with an instance for each
// thing that they wait for. A sample may leave out those that are zero.
const SessionsMetric = "active_sessions"

// IsPart reports whether the metric adds up with its other instances.
func (m *Metric) IsPart() bool { return m.Source == stream.SourceServer && m.Name == SessionsMetric }

// fillWithZeros gives the metric a reading at each time, once.
func (m *Metric) fillWithZeros(times []float64) {
	values := map[float64]float64{}
	for _, time := range times {
		values[time] = 0
	}
	for _, reading := range m.Readings {
		values[reading.Time] = reading.Value
	}
	m.Readings = m.Readings[:0]
	for time, value := range values {
		m.Readings = append(m.Readings, Reading{time, value})
	}
}

// Curve returns what to draw: the readings or, of a counter, the rate between
// each two. It has a gap where the probe fell silent, where the counter was
// reset, and between readings that were interrupted.
func (m *Metric) Curve(interrupted func(from, to float64) bool) []Reading {
	// These are multiples of the usual spacing. A probe's last reading may
	// follow the one before so soon that the rate between them means nothing.
	const tooSoon, silence = 0.2, 2.5
	usual := m.usualSpacing()
	counter := strings.HasSuffix(m.Name, CounterSuffix)
	curve := make([]Reading, 0, len(m.Readings))
	previous := m.Readings[0]
	if !counter {
		curve = append(curve, previous)
	}
	for _, reading := range m.Readings[1:] {
		elapsed, middle := reading.Time-previous.Time, (reading.Time+previous.Time)/2
		if counter && elapsed <= tooSoon*usual {
			continue
		}
		broken := elapsed > silence*usual || counter && reading.Value < previous.Value || interrupted(previous.Time, reading.Time)
		if broken {
			curve = append(curve, Reading{middle, math.NaN()})
		}
		if !counter {
			curve = append(curve, reading)
		} else if !broken {
			curve = append(curve, Reading{middle, (reading.Value - previous.Value) / elapsed})
		}
		previous = reading
	}
	return curve
}

// usualSpacing returns the median time between readings.
func (m *Metric) usualSpacing() float64 {
	var spacings []float64
	for i, reading := range m.Readings[1:] {
		if spacing := reading.Time - m.Readings[i].Time; spacing > 0 {
			spacings = append(spacings, spacing)
		}
	}
	if spacings == nil {
		return 0
	}
	slices.Sort(spacings)
	return spacings[len(spacings)/2]
}
