// Package command is bench-agg's command line, and joins its parts.
package command

import (
	"context"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
)

const description = `
It reads the FILEs or standard input, and prints totals for each run. With -i it
first prints each window. Latencies describe successful transactions.

The input may be benchpipe streams, pgbench logs, or the output of pgbench or
sysbench. It may be compressed with gzip or zstd.

The commonest figures for gates, and their limits:
  tps ops_per_sec                          a number
  ok failed skipped retries                a number, or a percentage of all
  min mean stddev max pN lag_mean lag_max  a duration, such as 20ms
  write_amp read_amp space_amp             a number, from bench-kv

The exit status is 1 for bad or empty input, or a gate that cannot be judged. It
is 2 if a run is incomplete, and 3 if a gate or a consistency check failed.`

// New returns the bench-agg command.
func New(env *cli.Env) *cli.Command {
	o := newOptions()
	return &cli.Command{
		Name:        "bench-agg",
		Summary:     "sums up benchmark logs as windows, totals, gates, comparisons and trends",
		Operands:    "[FILE]...",
		Description: description,
		Groups:      []cli.Group{o.sliceGroup(), o.outputGroup(), o.gateGroup(), o.input.Group()},
		Examples: []cli.Example{
			{Purpose: "Watch a run, five seconds a row", Line: "bench-run -c 32 -T 60 mydb | bench-agg -i 5"},
			{Purpose: "Watch it from Grafana", Line: "bench-run -c 32 -T 600 --probe server mydb | bench-agg --listen 9464"},
			{Purpose: "Percentiles for each script of a pgbench run", Line: "bench-agg --by name pgbench_log.4242*"},
			{Purpose: "Keep a small archive", Line: "bench-run -T 60 mydb | bench-agg --format stream -o run.log.zst"},
			{Purpose: "Fail unless an objective is met", Line: "bench-agg -q --assert 'p99<20ms' --assert 'failed<0.1%' run.log.zst"},
			{Purpose: "Did the change help, and why?", Line: "bench-run --vary work_mem=4MB,64MB -T 10 --repeat 8 mydb | bench-agg --compare work_mem"},
			{Purpose: "Find the night on which it got slower", Line: "bench-agg --trend nightly/*.zst"},
			{Purpose: "Fail on a regression", Line: "bench-agg --baseline old.log --max-regression 'p99=10%,tps=5%' new.log"},
		},
		Run: func(ctx context.Context, operands []string) error {
			if err := o.resolve(operands); err != nil {
				return env.Usagef("%w", err)
			}
			if len(operands) == 0 && cli.IsTerminal(env.Stdin) {
				return env.Usagef("there is no input: name a log, or pipe a run into bench-agg")
			}
			inputs := input.Paths(slices.Concat(operands, o.baseline))
			if err := env.CheckOutputs([]string{o.path}, inputs); err != nil {
				return env.Usagef("%w", err)
			}
			return (&job{env: env, options: o, files: operands}).run(ctx)
		},
	}
}
