package digest

import (
	"cmp"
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

func (b *builder) addSample(sample *stream.Sample) {
	if b.options.Grain == Totals || sample.TimeMicros < b.cut.FromMicros || b.cut.ToMicros != 0 && sample.TimeMicros > b.cut.ToMicros {
		return
	}
	if sample.Source == stream.SourceServer && len(sample.Metrics) > 0 {
		b.serverTimes = append(b.serverTimes, b.run.At(sample.TimeMicros))
	}
	for fullName, value := range sample.Metrics {
		key := [2]string{sample.Source, fullName}
		metric, seen := b.metrics[key]
		if !seen {
			if name, instance, _ := strings.Cut(fullName, ":"); b.options.KeepMetric(sample.Source, name) {
				metric = &Metric{Source: sample.Source, Name: name, Instance: instance}
			}
			b.metrics[key] = metric
		}
		if metric != nil {
			metric.Readings = append(metric.Readings, Reading{b.run.At(sample.TimeMicros), value})
		}
	}
}

func (b *builder) finishMetrics() {
	mixed := false
	for _, metric := range b.metrics {
		switch {
		case metric == nil:
		case b.producers > 1 && (metric.Source == stream.SourceHost || metric.Source == stream.SourceGenerator):
			mixed = true // a sample does not say which shard took it
		default:
			if metric.IsPart() {
				metric.fillWithZeros(b.serverTimes)
			}
			slices.SortStableFunc(metric.Readings, func(x, y Reading) int { return cmp.Compare(x.Time, y.Time) })
			b.run.Metrics = append(b.run.Metrics, metric)
		}
	}
	slices.SortFunc(b.run.Metrics, func(x, y *Metric) int {
		return cmp.Or(cmp.Compare(x.Source, y.Source), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Instance, y.Instance))
	})
	if mixed {
		b.warnf("the host and generator metrics of its shards are left out; plot one shard's log to see them")
	}
}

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
	const silence = 2.5 // times the usual spacing
	usual := m.usualSpacing()
	counter := strings.HasSuffix(m.Name, CounterSuffix)
	curve := make([]Reading, 0, len(m.Readings))
	previous := m.Readings[0]
	if !counter {
		curve = append(curve, previous)
	}
	for _, reading := range m.Readings[1:] {
		elapsed, middle := reading.Time-previous.Time, (reading.Time+previous.Time)/2
		if counter && elapsed <= sliverShare*usual {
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
