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
	sampled  []load.Probe     // in every phase
	server   *server.Probe    // may be nil
	profiler *server.Profiler // may be nil
}

// openProbes connects the probes. The caller must close them.
func (e *Experiment) openProbes(ctx context.Context, db *Database) (*probes, error) {
	o := e.options
	p := &probes{target: db.Target}
	var err error
	if o.ProbeHost {
		p.sampled = append(p.sampled, probe.Host(), probe.Process())
	}
	if o.ProbeServer {
		if p.server, err = server.NewProbe(ctx, db.plain, db.Target.Warn); err != nil {
			return nil, err
		}
		p.sampled = append(p.sampled, load.Probe{Source: stream.SourceServer, Read: p.server.Read})
	}
	// Every shard would see the same statements.
	if o.ProbeStatements && o.Leads() {
		if p.profiler, err = server.NewProfiler(ctx, db.plain, db.Target.Warn); err != nil {
			p.close()
			return nil, err
		}
	}
	if (len(p.sampled) > 0 || p.profiler != nil) && !e.producer.Streaming() {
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

// attach adds the probes to a run that is about to start.
func (p *probes) attach(ctx context.Context, spec *load.Spec) {
	spec.Probes = append(spec.Probes, p.sampled...)
	if p.profiler == nil || spec.Phase != stream.PhaseRun {
		return
	}
	spec.Probes = append(spec.Probes, p.profiler.Begin(ctx))
	finish := spec.Finish
	spec.Finish = func(run *load.Run, result *load.Result) {
		// The profiler ends first, since checks have queries of their own.
		p.target.samplingCost.Add(p.profiler.End(run, result))
		finish(run, result)
	}
}

// reportSamplingCost says what the profilers took from each target.
func (e *Experiment) reportSamplingCost() {
	for _, target := range e.targets {
		if target.samplingCost.Samples > 0 {
			e.producer.Print(target.prefix() + target.samplingCost.String() + "\n")
		}
	}
}
