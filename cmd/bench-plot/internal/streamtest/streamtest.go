// Package streamtest writes streams with known contents, for tests.
package streamtest

import (
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Log is a stream being written, one run after another. The zero value is
// empty. Times are seconds from the start of the open run, and must not fall.
type Log struct {
	text         []byte
	run          stream.Run
	runs         int
	micros       int64 // taken by the runs before this one
	transactions int64
	settings     map[string]string

	// These go into the lines that are written next.
	Note      string
	PerMinute *stream.PerMinute
	Shape     stream.Shape
	Details   *stream.Details
}

// Open starts a run as the one before it ends. Labels are written name=value.
// A run with an engine is bench-kv's, and sweeps batch.
func (l *Log) Open(phase stream.Phase, labels ...string) *Log {
	const epochMicros = 1798000000000000
	l.runs++
	l.transactions = 0
	l.run = stream.Run{
		ID: "r" + strconv.Itoa(l.runs), Tool: "bench-run", StartMicros: epochMicros + l.micros, Phase: phase,
		Labels: map[string]string{}, Settings: map[string]string{"seed": strconv.Itoa(l.runs)}, Host: map[string]string{"cpus": "8"},
	}
	for _, label := range labels {
		name, value, _ := strings.Cut(label, "=")
		l.run.Labels[name] = value
	}
	l.run.Note = l.Note
	l.run.Shape = l.Shape
	l.run.PerMinute = l.PerMinute
	maps.Copy(l.run.Settings, l.settings)
	if l.run.Labels["engine"] != "" {
		l.run.Tool = "bench-kv"
		l.run.Settings["sweep"] = "batch"
	}
	return l.add(&l.run)
}

// Set gives the runs that follow one more setting.
func (l *Log) Set(name, value string) *Log {
	if l.settings == nil {
		l.settings = map[string]string{}
	}
	l.settings[name] = value
	return l
}

// Wait lets time pass before the next run.
func (l *Log) Wait(pause time.Duration) *Log {
	l.micros += pause.Microseconds()
	return l
}

func (l *Log) add(record stream.Record) *Log {
	l.text = record.AppendLine(l.text)
	return l
}

func (l *Log) at(seconds float64) int64 { return l.run.StartMicros + int64(seconds*1e6+0.5) }

// Transaction adds one transaction, of as many operations as the label batch says.
func (l *Log) Transaction(end float64, name string, status stream.Status, latency time.Duration) *Log {
	l.transactions++
	batch, _ := strconv.ParseInt(l.run.Labels["batch"], 10, 64)
	return l.add(&stream.Transaction{Run: l.run.ID, EndMicros: l.at(end), Name: name, Status: status, Latency: latency, Ops: max(batch, 1)})
}

// Steady adds successes named "t" at an even rate, for whole seconds.
func (l *Log) Steady(from, to, perSecond int, latency time.Duration) *Log {
	for i := range (to - from) * perSecond {
		l.Transaction(float64(from)+(float64(i)+0.5)/float64(perSecond), "t", stream.OK, latency)
	}
	return l
}

// Window adds a #window line for "t" or, with a step, for a part of it.
func (l *Log) Window(start, seconds float64, step string, latencies ...time.Duration) *Log {
	var summary stats.Summary
	for _, latency := range latencies {
		summary.Add(&stream.Transaction{Latency: latency, Ops: 1})
	}
	if step == "" {
		l.transactions += summary.Total()
	}
	window := summary.Window()
	window.Run = l.run.ID
	window.Name = "t"
	window.Step = step
	window.StartMicros = l.at(start)
	window.DurationMicros = l.at(seconds) - l.at(0)
	return l.add(&window)
}

// Sample adds one reading.
func (l *Log) Sample(at float64, source, metric string, value float64) *Log {
	return l.add(&stream.Sample{Run: l.run.ID, TimeMicros: l.at(at), Source: source, Metrics: map[string]float64{metric: value}})
}

// Event adds an event that ends at a time.
func (l *Log) Event(at float64, kind, message string, length time.Duration) *Log {
	return l.Keyed(at, stream.Event{Kind: kind, Message: message, DurationMicros: length.Microseconds()})
}

// Keyed adds an event with any fields, at a time.
func (l *Log) Keyed(at float64, event stream.Event) *Log {
	event.Run = l.run.ID
	event.TimeMicros = l.at(at)
	return l.add(&event)
}

// Close completes the run.
func (l *Log) Close(at float64) *Log { return l.End(at, stream.Complete) }

// End ends the run.
func (l *Log) End(at float64, outcome stream.Outcome) *Log {
	l.micros += l.at(at) - l.at(0)
	return l.add(&stream.End{Run: l.run.ID, EndMicros: l.at(at), Outcome: outcome, Transactions: l.transactions, Details: l.Details})
}

// Run adds a whole steady run of two seconds.
func (l *Log) Run(perSecond int, latency time.Duration, labels ...string) *Log {
	return l.Open(stream.PhaseRun, labels...).Steady(0, 2, perSecond, latency).Close(2)
}

func (l *Log) String() string { return string(l.text) }
