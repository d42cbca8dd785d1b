package command

import (
	"context"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func (s *session) startProbes(ctx context.Context) (err error) {
	if s.options.ProbeHost {
		s.probes = append(s.probes, probe.Host(), probe.Process())
	}
	if s.options.ProbeServer {
		if s.serverProbe, err = server.NewProbe(ctx, s.target.config, s.setupEnv); err != nil {
			return err
		}
		s.probes = append(s.probes, load.Probe{Source: stream.SourceServer, Read: s.serverProbe.Read})
	}
	// Every shard would see the same.
	if s.options.ProbeStatements && s.leads() {
		if s.target.profiler, err = server.NewProfiler(ctx, s.target.config, s.setupEnv); err != nil {
			return err
		}
	}
	if (len(s.probes) > 0 || s.target.profiler != nil) && !s.producer.Streaming() {
		s.setupEnv.Warnf("--probe writes its samples to the stream, which is off; redirect standard output to keep them")
	}
	return nil
}

func (s *session) stopProbes() {
	if s.serverProbe != nil {
		s.serverProbe.Close()
	}
	if s.target != nil && s.target.profiler != nil {
		s.target.profiler.Close()
		s.target.profiler = nil
	}
	s.probes, s.serverProbe = nil, nil
}

// reportSamplingCost says what the profilers took from each target.
func (s *session) reportSamplingCost(targets []*target) {
	for _, t := range targets {
		if t.samplingCost.Samples > 0 {
			s.print(t.prefix() + t.samplingCost.String() + "\n")
		}
	}
}

// profiled adds the profiler to a run that is about to start.
func (s *session) profiled(spec load.Spec) load.Spec {
	if s.target.profiler == nil || spec.Phase != stream.PhaseRun {
		return spec
	}
	finish := spec.Finish
	spec.Probes = append(slices.Clip(spec.Probes), s.target.profiler.Begin(s.producer.Context()))
	spec.Finish = func(run *load.Run, result *load.Result) {
		s.target.samplingCost.Add(s.target.profiler.End(run, result)) // first, since checks have queries of their own
		finish(run, result)
	}
	return spec
}
