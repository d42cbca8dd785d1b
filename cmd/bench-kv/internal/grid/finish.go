package grid

import (
	"errors"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// finish adds the last records to the run, and keeps the measurement.
func (p *phase) finish(run *load.Run, r *load.Result) {
	p.background.stop()
	stalls := p.store.attach(nil)
	peakMemory := p.meter.peakMemory()
	if p.fault(r) != nil {
		r.Outcome = stream.Aborted
	}
	_, engineFailed := errors.AsType[*workload.EngineError](p.fault(r))
	figures := result.Figures{}
	var usage workload.Usage
	p.store.unusable = engineFailed || r.Stuck > 0 || p.background.stuck()
	p.trialWatch.stop()
	if !p.store.unusable {
		usage = p.background.addTraffic(workload.TotalUsage(p.threads))
		workload.AddMetrics(&r.Details, p.threads)
		run.SetOutlook(p.trialWatch.outlook(r, p.store, usage.Written))
		figures, p.storeErr = p.storageFigures(run, r, usage)
		if errors.Is(p.storeErr, errStopped) {
			r.Outcome = stream.Interrupted
		}
		p.sampleSize(run, figures)
	}
	if fault := p.fault(r); fault != nil {
		r.Outcome = stream.Aborted
		run.Event(stream.EventClientAborted, fault.Error(), 0)
	}
	switch p.kind {
	case stream.PhaseLoad:
		p.store.loadRate = float64(r.Total.Ops) / r.Elapsed.Seconds()
		p.store.loadedBytes = usage.Written
	case stream.PhaseRun:
		figures[figure.WriteStalls] = float64(stalls.count)
		figures[figure.StallSeconds] = stalls.length.Seconds()
		if peakMemory > 0 {
			figures[figure.PeakMemoryBytes] = float64(peakMemory)
		}
		if rate := p.store.loadRate; rate > 0 { // once, or it would pass for several equal measurements
			figures[figure.LoadOpsPerSec] = rate
			p.store.loadRate = 0
		}
		p.keepMeasurement(run, r, usage, figures)
	}
}

// sampleSize adds the last reading of a persistent store.
func (p *phase) sampleSize(run *load.Run, figures result.Figures) {
	metrics := map[string]float64{}
	for _, name := range []string{figure.DiskBytes, figure.Compacting} {
		if value, known := figures[name]; known {
			metrics[name] = value
		}
	}
	if value, known := figures[figure.WriteAmp]; known {
		metrics[figure.WriteAmplification] = value
	}
	if len(metrics) > 0 {
		run.Sample(stream.SourceEngine, metrics)
		p.toTimeline(run.Now(), stream.SourceEngine, metrics)
	}
}

func (p *phase) keepMeasurement(run *load.Run, r *load.Result, usage workload.Usage, figures result.Figures) {
	m := newMeasurement(p.task.Configuration, r, usage)
	maps.Copy(m.Total(), figures)
	r.Details.PutOffWork = p.putsOffWork(usage.Written)
	m.Details.PutOffWork = r.Details.PutOffWork
	// Between turns, the process also works for the other stores.
	if succeeded := r.Total.OK(); succeeded > 0 && !p.takesTurns() {
		r.Details.Cost = map[string]float64{figure.CPUPerTxn: 1000 * r.CPU.Seconds() / float64(succeeded)}
		maps.Copy(m.Total(), r.Details.Cost)
	}
	r.Details.Storage = map[string]float64{}
	for _, name := range figure.Names(figure.From(figure.Storage)) {
		if value, known := figures[name]; known {
			r.Details.Storage[name] = value
		}
	}
	p.toTimeline(run.Now(), SourceStorage, r.Details.Storage)
	m.inMemtable = p.store.userBytes < p.store.setup.MemtableSize/2
	m.residence = p.residence(figures)
	m.liveBytes = p.store.liveBytes
	m.beganInDebt = p.task.beganInDebt
	r.Saturated = m.saturated
	if b := p.background; b != nil {
		m.Background = b.measurement()
		if m.Complete() && b.result.MissedRate() {
			run.Warn(warning.New(warning.MissedRate, string(stream.PhaseBackground),
				"the background did not keep up its rate of %s units a second, so the store had less load than was asked for; "+
					"lower that rate, or give it more threads", b.task.RateText()))
		}
	}
	m.Warnings = slices.Concat(m.warnings(p.allThreads()), p.task.warnings, p.warnings)
	for _, w := range m.Warnings {
		run.Warn(w)
	}
	p.results.Measurements = append(p.results.Measurements, m)
	p.Progress.done(&m, p.task.repeat)
}
