package command

import (
	"context"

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
	if len(s.probes) > 0 && !s.producer.Streaming() {
		s.setupEnv.Warnf("--probe writes its samples to the stream, which is off; redirect standard output to keep them")
	}
	return nil
}

func (s *session) stopProbes() {
	if s.serverProbe != nil {
		s.serverProbe.Close()
	}
	s.probes, s.serverProbe = nil, nil
}
