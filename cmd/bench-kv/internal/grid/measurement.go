package grid

import (
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// The harness limits the rate if threads work for this share of their time, and
// it takes this share of that.
const saturatedShare = 0.5

// A Measurement is one run phase, with a part for each verb that was used.
type Measurement struct {
	*result.Run
	Configuration Configuration
	Background    *Measurement // that ran beside it, or nil

	saturated   bool // the harness limited the rate more than the engine did
	inMemtable  bool // the store was given too little to be sure to flush
	residence   residence
	beganInDebt bool  // as in its task
	liveBytes   int64 // in the store at the end, or 0
	// trial is nil but in a search, which judges it only after it has been measured.
	trial *load.Result
}

// Verdict returns what a search made of the measurement. It is empty if it has none.
func (m *Measurement) Verdict() load.Verdict {
	if m.trial == nil {
		return ""
	}
	return m.trial.Verdict
}

func newMeasurement(configuration Configuration, r *load.Result, usage workload.Usage) Measurement {
	percentiles := stats.Percentiles(50, 99, 99.9)
	m := Measurement{Run: result.NewRun(r.Header, r.Outcome, &r.Total, r.Elapsed, percentiles...), Configuration: configuration}
	if configuration.Trial > 0 {
		m.trial = r
	}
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
		total[figure.HitRate] = 100 * float64(hits) / float64(lookups)
	}
	working := r.Total.Latency.Sum() - r.Total.Lag.Sum()
	if configuration.Rate == 0 { // no thread sleeps, so the time between units is the harness's too
		working = max(working, float64(usage.Running))
	}
	if working > 0 {
		total[figure.HarnessShare] = min(max(1-inEngine/working, 0), 1)
	}
	m.saturated = total[figure.HarnessShare] > saturatedShare && working > saturatedShare*float64(usage.Running)
	return m
}
