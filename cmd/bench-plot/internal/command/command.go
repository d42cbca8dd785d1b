// Package command is bench-plot's command line, and joins its parts.
package command

import (
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

const description = `It reads benchpipe streams, pgbench logs, bench-agg's table and JSON, and
bench-kv's report folders, and draws the charts that they support. Without -o
it writes SVG to a pipe, and throughput and latency as text to a terminal.

Charts for --chart:
  throughput, latency   over time; of several runs, overlaid
  heatmap               transactions by time and latency
  spectrum              latency from the 50th to the 99.999th percentile
  steps                 latency of each script, command or verb
  waits                 where the server's sessions spent their time
  metrics               host, server and engine probes on the run's time axis
  bars                  configurations side by side, with the spread of repeats
  scaling               throughput and p99 against threads or clients
  sweep                 the same against a workload's swept parameter
  rate                  latency against offered rate
  load, storage         load progress; size on disk and amplification
  trend                 each configuration over dates, with its changes of level`

// A plotter is one execution of the command.
type plotter struct {
	env    *cli.Env
	output output
	read   digest.Options
	report report.Options
	where  map[string][]string // the values that a label may have
}

// New returns the bench-plot command.
func New(env *cli.Env) *cli.Command {
	p := &plotter{env: env, output: output{env: env, width: defaultWidth}, where: map[string][]string{}}
	return &cli.Command{
		Name: "bench-plot", Summary: "draws charts and an HTML report from benchmark results",
		Operands: "[FILE]...", Description: description,
		Groups: []cli.Group{p.outputOptions(), p.chartOptions(), p.verdictOptions(), p.read.Input.Group()},
		Examples: []cli.Example{
			{Purpose: "Write a report to pass around", Line: "bench-run -c 32 -T 60 mydb | bench-plot -o report.html"},
			{Purpose: "Look at a log in the terminal", Line: "bench-plot pgbench_log.1234*"},
			{Purpose: "Compare two runs", Line: "bench-plot before.log after.log --chart latency,spectrum -o change.png"},
			{Purpose: "Draw a month of nightly runs", Line: "bench-plot nightly/*.zst --chart trend -o trend.svg"},
			{Purpose: "Write every chart to a file of its own", Line: "bench-plot kv.log --format pdf -o charts/"},
		},
		Run: p.run,
	}
}
