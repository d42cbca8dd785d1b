package grid

import (
	"fmt"
	"runtime"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/null"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

const (
	// With this share of the time in the harness, an engine that is twice as
	// fast as another can look only 1.4 times as fast.
	blurringShare = 0.4
	// The harness limits the rate if threads work for this share of their time,
	// and it takes this share of that.
	saturatedShare = 0.5
)

// The figures that a measurement's total has besides the usual ones, where they are known.
const (
	HarnessShare       = "harness_share" // of the threads' working time, spent outside the engine
	HitRate            = "hit_rate"      // in percent
	Stalls             = "write_stalls"
	DiskBytes          = "disk_bytes"
	WriteAmplification = "write_amplification"
)

// A Measurement is one run phase, with a part for each verb that was used.
type Measurement struct {
	*result.Run
	Point Point

	saturated  bool // the harness limited the rate more than the engine did
	inMemtable bool // the store was given too little to be sure to flush
}

func newMeasurement(point Point, r *load.Result, usage workload.Usage) Measurement {
	percentiles := stats.Percentiles(50, 99, 99.9)
	m := Measurement{Run: result.NewRun(r.Header, r.Outcome, &r.Total, r.Elapsed, percentiles...), Point: point}
	inEngine := -float64(usage.InCallbacks) // a scan's latency includes them
	var hits, lookups int64
	for verb := range r.Steps {
		if step := &r.Steps[verb]; step.OK() > 0 {
			m.Parts[input.Key{Step: workload.Verb(verb).String()}] = result.Measure(&r.Header, step, r.Elapsed, percentiles...)
			hits, lookups, inEngine = hits+step.Hits, lookups+step.Hits+step.Misses, inEngine+step.Latency.Sum()
		}
	}
	total := m.Total()
	if lookups > 0 {
		total[HitRate] = 100 * float64(hits) / float64(lookups)
	}
	working := r.Total.Latency.Sum() - r.Total.Lag.Sum()
	if point.Rate == 0 { // no thread sleeps, so the time between units is the harness's too
		working = max(working, float64(usage.Running))
	}
	if working > 0 {
		total[HarnessShare] = min(max(1-inEngine/working, 0), 1)
	}
	m.saturated = total[HarnessShare] > saturatedShare && working > saturatedShare*float64(usage.Running)
	return m
}

// warnings are worded without the measurement's own figures, so that a report can
// give each of them once for all points.
func (m *Measurement) warnings(localThreads int) (warnings []string) {
	if !m.Complete() || m.Point.Engine == null.Name {
		return nil
	}
	if m.Total()[HarnessShare] > blurringShare {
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
	if rate, known := m.Total()[HitRate]; known && rate == 0 {
		warnings = append(warnings, "no lookup found its key; check that run reads the keys that load writes")
	}
	return warnings
}
