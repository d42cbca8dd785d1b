// Package command is bench-plot's command line, and joins its parts.
package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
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
  metrics               host, server and engine probes on the run's time axis
  bars                  configurations side by side, with the spread of repeats
  scaling               throughput and p99 against threads or clients
  sweep                 the same against a workload's swept parameter
  rate                  latency against offered rate
  load, storage         load progress; size on disk and write amplification`

const defaultWidth = 960

// A plotter is one execution of the command.
type plotter struct {
	env    *cli.Env
	output output
	read   result.Options
	report report.Options
	where  map[string][]string // the values that a label may have
}

// New returns the bench-plot command.
func New(env *cli.Env) *cli.Command {
	p := &plotter{env: env, output: output{env: env, width: defaultWidth}, where: map[string][]string{}}
	return &cli.Command{
		Name: "bench-plot", Summary: "draws charts and an HTML report from benchmark results",
		Operands: "[FILE]...", Description: description,
		Groups: []cli.Group{p.outputOptions(), p.chartOptions(), p.read.Input.Group()},
		Examples: []cli.Example{
			{Purpose: "Write a report to pass around", Line: "bench-run -c 32 -T 60 mydb | bench-plot -o report.html"},
			{Purpose: "Look at a log in the terminal", Line: "bench-plot pgbench_log.1234*"},
			{Purpose: "Compare two runs", Line: "bench-plot before.log after.log --chart latency,spectrum -o change.png"},
			{Purpose: "Write every chart to a file of its own", Line: "bench-plot kv.log --format pdf -o charts/"},
		},
		Run: p.run,
	}
}

func (p *plotter) outputOptions() cli.Group {
	return cli.Group{Title: "Output options", Options: []cli.Option{
		{Long: "output", Short: 'o', Arg: "PATH", Set: cli.Text(&p.output.path),
			Help: "a file ending in .svg, .png, .pdf, .html or .txt, or a folder (ending in /) for one file per chart"},
		{Long: "format", Arg: "svg|png|pdf|html|text", Help: "the format, where the name of the output does not give it",
			Set: cli.Parsed(&p.output.format, cli.OneOf(formatSVG, formatPNG, formatPDF, formatHTML, formatText))},
		{Long: "width", Arg: "PIXELS", Help: fmt.Sprintf("the width of a chart (default: %d)", defaultWidth),
			Set: cli.Parsed(&p.output.width, cli.IntIn(320, 4000))},
		{Long: "title", Arg: "TEXT", Help: "say this, not the labels, about what was measured", Set: cli.Text(&p.report.Title)},
	}}
}

func (p *plotter) chartOptions() cli.Group {
	return cli.Group{Title: "Chart options", Options: []cli.Option{
		{Long: "chart", Arg: "LIST", Help: "draw only these charts, in this order",
			Set: appendNew(&p.report.Kinds, cli.OneOf(report.Kinds()...))},
		{Long: "where", Arg: "KEY=VALUE", Help: "draw only the runs that have this label value (repeatable)",
			Set: p.addCondition},
		{Long: "metric", Arg: "LIST", Help: "draw these probe metrics, as in 'engine.*' or rss_bytes, not the usual ones",
			Set: appendNew((*[]string)(&p.report.Metrics), parsePattern)},
		{Long: "interval", Short: 'i', Arg: "DURATION", Help: "the length of a window (default: 1s, or that of the input's windows)",
			Set: cli.Parsed(&p.read.Interval, parseInterval)},
	}}
}

// appendNew returns a Set function for a comma-separated list that may be repeated.
func appendNew[T comparable](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(value string) error {
		items, err := cli.List(parse)(value)
		for _, item := range items {
			if !slices.Contains(*list, item) {
				*list = append(*list, item)
			}
		}
		return err
	}
}

func parsePattern(pattern string) (string, error) {
	_, err := path.Match(pattern, "")
	return pattern, err
}

func parseInterval(text string) (time.Duration, error) {
	interval, err := cli.ParseDuration(text)
	if err == nil && interval < time.Millisecond {
		return 0, errors.New("want at least 1ms")
	}
	return interval.Round(time.Microsecond), err
}

func (p *plotter) addCondition(condition string) error {
	label, value, found := strings.Cut(condition, "=")
	if !found || label == "" {
		return errors.New("want a label and its value, such as engine=pebble")
	}
	p.where[label] = append(p.where[label], value)
	return nil
}

// run does not stop at a signal: Ctrl-C on a pipeline ends the producer, and
// what that measured is still worth drawing.
func (p *plotter) run(_ context.Context, files []string) error {
	if len(files) == 0 && cli.IsTerminal(p.env.Stdin) {
		return p.env.Usagef("no input: name a file, or pipe a stream in")
	}
	if err := p.output.prepare(files); err != nil {
		return err
	}
	set, err := p.readInput(files)
	if err != nil {
		return err
	}
	violations := set.Violations()
	p.report.Warnings, p.report.Incomplete = slices.Concat(violations, set.Problems, set.Warnings), len(set.Problems) > 0
	for _, message := range p.report.Warnings {
		p.env.Warnf("%s", chart.Printable(message))
	}
	if err := p.output.write(report.New(set.Runs, p.report), p.report.Kinds); err != nil {
		return err
	}
	switch {
	case violations != nil:
		return &cli.Error{Status: cli.ExitFailed}
	case p.report.Incomplete:
		return &cli.Error{Status: cli.ExitIncomplete}
	}
	return nil
}

// readInput reads the runs and metrics that the options choose. If they choose
// none, the error says what there is.
func (p *plotter) readInput(files []string) (*result.Set, error) {
	seenLabels, seenMetrics := map[string]bool{}, map[string]bool{}
	p.read.KeepRun = func(labels map[string]string) bool {
		for label, value := range labels {
			seenLabels[label+"="+value] = true
		}
		for label, values := range p.where {
			if !slices.Contains(values, labels[label]) {
				return false
			}
		}
		return true
	}
	p.read.KeepMetric = func(source, name string) bool {
		seenMetrics[source+"."+name] = true
		return p.report.Metrics.Needs(source, name)
	}
	set, err := result.Read(files, p.env.Stdin, p.read)
	if err != nil {
		return nil, err
	}
	if len(set.Runs) == 0 {
		return nil, noMatch("no run matches --where", seenLabels)
	}
	for _, pattern := range p.report.Metrics {
		if !(report.MetricChoice{pattern}).Finds(set.Runs) {
			return nil, noMatch(fmt.Sprintf("no metric matches --metric %q", pattern), seenMetrics)
		}
	}
	return set, nil
}

func noMatch(message string, seen map[string]bool) error {
	list := "none"
	if len(seen) > 0 {
		list = strings.Join(slices.Sorted(maps.Keys(seen)), ", ")
	}
	return &cli.Error{Err: errors.New(message), Hint: "The input has " + chart.Printable(list) + "."}
}
