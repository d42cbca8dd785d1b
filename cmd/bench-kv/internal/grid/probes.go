package grid

import (
	"context"
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// SourceStorage is the source of the sample that has a measurement's storage figures.
const SourceStorage = "storage"

// A Sample is one source's readings at one moment of a phase.
type Sample struct {
	Configuration Configuration
	Repeat        int
	Phase         stream.Phase
	Elapsed       time.Duration
	Source        string
	Metrics       map[string]float64
}

func (p *phase) addProbes() {
	c := p.Plan.config
	p.spec.ProbeInterval = c.Interval
	if c.Probes.System || p.Timeline != nil {
		p.spec.Probes = []load.Probe{p.copied(probe.Host()), p.copied(probe.Process()), p.copied(p.engineProbe())}
	}
	if p.Timeline != nil {
		p.spec.Probes = append(p.spec.Probes, rateProbe(func(now time.Duration, rates map[string]float64) {
			p.toTimeline(now, stream.SourceGenerator, rates)
		}))
	}
}

// copied makes a probe's readings go to the timeline too.
func (p *phase) copied(original load.Probe) load.Probe {
	return load.Probe{Source: original.Source, Read: func(ctx context.Context, run *load.Run) map[string]float64 {
		metrics := original.Read(ctx, run)
		p.toTimeline(run.Now(), original.Source, metrics)
		return metrics
	}}
}

func (p *phase) toTimeline(elapsed time.Duration, source string, metrics map[string]float64) {
	if p.Timeline != nil {
		p.Timeline(Sample{Configuration: p.task.Configuration, Repeat: p.task.repeat, Phase: p.kind, Elapsed: elapsed, Source: source, Metrics: metrics})
	}
}

func (p *phase) engineProbe() load.Probe {
	s := p.store
	return load.Probe{Source: stream.SourceEngine, Read: func(ctx context.Context, _ *load.Run) map[string]float64 {
		// An engine that has failed may hold its lock for good.
		s.readers.Add(1)
		metrics, _ := Interruptible(ctx, func() (map[string]float64, error) {
			defer s.readers.Done()
			return s.metrics(), nil
		})
		return metrics
	}}
}

// rateProbe passes on the rates. The stream needs no rates,
// as it has the transactions themselves.
func rateProbe(report func(now time.Duration, rates map[string]float64)) load.Probe {
	var started bool
	var then time.Duration
	var unitsThen, opsThen int64
	return load.Probe{Read: func(_ context.Context, run *load.Run) map[string]float64 {
		if !started { // the first reading comes too early for a rate
			started = true
			report(0, nil)
			return nil
		}
		now := run.Now()
		units, ops := run.Progress()
		perSecond := func(count int64) float64 { return math.Round(float64(count)/(now-then).Seconds()*100) / 100 }
		rates := map[string]float64{"wu_per_s": perSecond(units - unitsThen), "ops_per_s": perSecond(ops - opsThen)}
		then, unitsThen, opsThen = now, units, ops
		report(now, rates)
		return nil
	}}
}
