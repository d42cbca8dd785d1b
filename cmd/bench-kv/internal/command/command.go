// Package command is bench-kv's command line, and joins its parts.
package command

import (
	"context"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// New returns the bench-kv command.
func New(env *cli.Env) *cli.Command {
	settings, groups := config.New()
	return &cli.Command{
		Name:     "bench-kv",
		Summary:  "runs Lua workloads against sorted key-value engines and compares them",
		Operands: "WORKLOAD...",
		Description: `A WORKLOAD is a Lua file, or the name of a bundled one. Each is measured on
every engine, thread count and swept value, on a freshly loaded store. A unit is
one call of its run function. A LIST is separated by commas.

Unless standard output is a terminal, it carries the stream for bench-agg and
bench-plot, and the report goes to standard error.`,
		Groups: append(groups, informationGroup(env)),
		Examples: []cli.Example{
			{Purpose: "Measure the in-memory engine", Line: "bench-kv mixed"},
			{Purpose: "Compare two engines, and draw the result",
				Line: "bench-kv --backend pebble,badger --threads 1,4 --data-dir /mnt/disk cart | bench-plot -o kv.html"},
			{Purpose: "Watch latency at a fixed rate", Line: "bench-kv --backend pebble --data-dir . --rate 20000 --secs 60 ycsb-a | bench-agg -i 1"},
			{Purpose: "Start a workload of your own", Line: "bench-kv --show mixed > mine.lua && bench-kv mine.lua"},
		},
		Run: func(ctx context.Context, operands []string) error {
			if err := settings.Resolve(operands, env.Stdin); err != nil {
				return err
			}
			return benchmark(ctx, env, settings)
		},
	}
}
