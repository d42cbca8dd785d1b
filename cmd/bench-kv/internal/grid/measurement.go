package grid

import (
	"fmt"
	"runtime"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/null"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// With this share of the time in the harness, an engine that is twice as
	// fast as another can look only 1.4 times as fast.
	blurringShare = 0.4
	// The harness limits the rate if threads work for this share of their time,
	// and it takes this share of that.
	saturatedShare = 0.5
)

// A Measurement holds the figures of one run phase.
type Measurement struct {
	Point   Point
	Outcome stream.Outcome
	Elapsed time.Duration

	Units Latency // from when each was due
	Verbs map[workload.Verb]Latency

	Ops, Failed, Retries int64
	Hits, Misses         int64
	Stalls               int
	// HarnessShare is the part of the threads' working time that was spent outside the engine.
	HarnessShare float64
	// These are 0 if they are not known.
	DiskBytes, WriteAmplification float64

	saturated  bool // the harness limited the rate more than the engine did
	inMemtable bool // the store was given too little to be sure to flush
}

// A Latency sums up the successful samples of one kind.
type Latency struct {
	Count               int64
	P50, P99, P999, Max time.Duration
}

func newLatency(h *stats.Histogram) Latency {
	return Latency{Count: h.Count(), P50: h.Percentile(50), P99: h.Percentile(99), P999: h.Percentile(99.9), Max: h.Max()}
}

func newMeasurement(point Point, result *load.Result, usage workload.Usage) Measurement {
	total := &result.Total
	m := Measurement{
		Point: point, Outcome: result.Outcome, Elapsed: result.Elapsed,
		Units: newLatency(&total.Latency), Verbs: map[workload.Verb]Latency{},
		Ops: total.Ops, Failed: total.Failed(), Retries: total.Retries,
	}
	inEngine := -float64(usage.InCallbacks) // a scan's latency includes them
	for verb := range result.Steps {
		if step := &result.Steps[verb]; step.OK() > 0 {
			m.Verbs[workload.Verb(verb)] = newLatency(&step.Latency)
			m.Hits += step.Hits
			m.Misses += step.Misses
			inEngine += step.Latency.Sum()
		}
	}
	working := total.Latency.Sum() - total.Lag.Sum()
	if point.Rate == 0 { // no thread sleeps, so the time between units is the harness's too
		working = max(working, float64(usage.Running))
	}
	if working > 0 {
		m.HarnessShare = min(max(1-inEngine/working, 0), 1)
	}
	m.saturated = m.HarnessShare > saturatedShare && working > saturatedShare*float64(usage.Running)
	return m
}

// PerSecond returns the rate of a count over the measurement.
func (m *Measurement) PerSecond(count int64) float64 { return float64(count) / m.Elapsed.Seconds() }

// warnings are worded without the measurement's own figures, so that a report can
// give each of them once for all points.
func (m *Measurement) warnings(localThreads int) (warnings []string) {
	if m.Outcome != stream.Complete || m.Point.Engine == null.Name {
		return nil
	}
	if m.HarnessShare > blurringShare {
		warnings = append(warnings, fmt.Sprintf("the harness took over %.0f%% of the time, which makes engines look more alike than they are; "+
			"compare the verbs' latencies, or do less in Lua", 100*blurringShare))
	}
	if processors := runtime.GOMAXPROCS(0); localThreads > processors {
		warnings = append(warnings, fmt.Sprintf("there are more threads than the %d processors, so latencies may include waiting for one; "+
			"use fewer threads unless the engine waits for the disk", processors))
	}
	if m.inMemtable {
		warnings = append(warnings, "all the data would fit into half a memtable, so flushes, compactions and reads from disk are hardly measured; "+
			"raise --items, or lower --memtable-size and --cache-size")
	}
	if m.Hits == 0 && m.Misses > 0 {
		warnings = append(warnings, "no lookup found its key; check that run reads the keys that load writes")
	}
	return warnings
}
