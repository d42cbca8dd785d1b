package probe_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A run reads its probes at its start, each second, and at its end.
func Example() {
	env := &cli.Env{Program: "tool", Stdout: io.Discard, Stderr: os.Stderr}
	producer := load.NewProducer(context.Background(), env, "tool", load.Options{})
	sampled := map[string]bool{}
	producer.Run(load.Spec{
		Phase: stream.PhaseRun, Workers: 1,
		Host:     probe.HostFacts(),
		Probes:   []load.Probe{probe.Host(), probe.Process()},
		OnSample: func(sample *stream.Sample) { sampled[sample.Source] = true },
	}, func(*load.Worker) error { return nil })
	if err := producer.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sampled)
	// Output: map[generator:true host:true]
}
