package experiment

import (
	"context"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// probes are what --probe has started for one set-up.
type probes struct {
	target   *Target
	clients  Clients
	isShard  bool
	host     []load.Probe
	server   *server.Probe    // may be nil
	meter    *server.Meter    // may be nil
	profiler *server.Profiler // may be nil
}

// A Nudger is Clients that can send a query on each of their sessions between
// runs. That makes the server publish their counts, without which a short run
// has no blocks_per_txn.
type Nudger interface {
	Nudge(ctx context.Context, sql string) error
}

// openProbes connects the probes. The caller must close them.
func (e *Experiment) openProbes(ctx context.Context, db *Database, clients Clients) (*probes, error) {
	o := e.options
	p := &probes{target: db.Target, clients: clients, isShard: o.Load.Shard.Count > 1}
	var err error
	if o.ProbeHost {
		p.host = []load.Probe{probe.Host(), probe.Process()}
	}
	if o.ProbeServer {
		if p.server, err = server.NewProbe(ctx, db.plain, db.Target.Warn); err != nil {
			return nil, err
		}
	}
	// Every shard would see the same cost, and the same statements.
	if o.ProbeServer && o.Leads() {
		if p.meter, err = server.NewMeter(ctx, db.plain, db.Target.Warn); err != nil {
			p.close()
			return nil, err
		}
	}
	if o.ProbeStatements && o.Leads() {
		if p.profiler, err = server.NewProfiler(ctx, db.plain, db.Target.Warn); err != nil {
			p.close()
			return nil, err
		}
	}
	if (p.host != nil || p.server != nil || p.profiler != nil) && !e.producer.Streaming() {
		// This concerns all targets alike, so only the first tells it.
		e.targets[0].Warn(warning.New(warning.OptionIgnored, "--probe",
			"--probe writes its samples to the stream, which is off; redirect standard output to keep them"))
	}
	return p, nil
}

func (p *probes) close() {
	if p.server != nil {
		p.server.Close()
	}
	if p.meter != nil {
		p.meter.Close()
	}
	if p.profiler != nil {
		p.profiler.Close()
	}
}

// serverSettings returns the server's settings that differ from the defaults, if they were read.
func (p *probes) serverSettings() map[string]string {
	if p.server == nil {
		return nil
	}
	return p.server.Settings
}

// attach adds the probes to a run that the clients are about to start.
func (p *probes) attach(ctx context.Context, spec *load.Spec) {
	isProfiled := p.profiler != nil && spec.Phase == stream.PhaseRun
	spec.Probes = append(spec.Probes, p.host...)
	if p.server != nil {
		spec.Defaults = map[string]string{}
		for name, value := range p.server.Defaults {
			spec.Defaults["server."+name] = value
		}
	}
	// The meter begins first and ends last, since it sends queries on the clients' sessions.
	metering := p.beginMetering(ctx, spec)
	switch {
	case isProfiled && p.server != nil:
		spec.Probes = append(spec.Probes, p.server.WithSessionsOf(p.profiler.Begin(ctx)))
	case isProfiled:
		spec.Probes = append(spec.Probes, p.profiler.Begin(ctx))
	case p.server != nil:
		spec.Probes = append(spec.Probes, load.Probe{Source: stream.SourceServer, Read: p.server.Read})
	}
	finish := spec.Finish
	spec.Finish = func(run *load.Run, result *load.Result) {
		if metering != nil {
			metering.Stop(run)
		}
		if isProfiled {
			p.target.samplingCost.Add(p.profiler.End(run, result))
		}
		if metering != nil {
			metering.Report(run, result)
		}
		// This comes last, since checks have queries of their own.
		finish(run, result)
	}
}

// beginMetering starts to measure the cost of a run, or returns nil if it has none.
func (p *probes) beginMetering(ctx context.Context, spec *load.Spec) *server.Metering {
	// Shards that count transactions end at different times.
	if p.meter == nil || spec.Phase != stream.PhaseRun || p.isShard && spec.Duration == 0 {
		return nil
	}
	var nudge server.Nudge
	if nudger, can := p.clients.(Nudger); can && !p.isShard {
		nudge = nudger.Nudge
	}
	probeIDs := []int{p.server.BackendID()}
	if p.profiler != nil {
		probeIDs = append(probeIDs, p.profiler.BackendID())
	}
	metering := p.meter.Begin(ctx, nudge, probeIDs)
	spec.Probes = append(spec.Probes, metering.Probe())
	if p.meter.UsesKcache() && spec.Settings != nil {
		// A comparison with a server whose processes were measured then lists this.
		spec.Settings["cpu_source"] = "pg_stat_kcache"
	}
	return metering
}

// reportSamplingCost says what the profilers took from each target.
func (e *Experiment) reportSamplingCost() {
	for _, target := range e.targets {
		if target.samplingCost.Samples > 0 {
			e.producer.Print(target.prefix() + target.samplingCost.String() + "\n")
		}
	}
}
