package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/timechart"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

func (p *plotter) run(ctx context.Context, files []string) error {
	return p.env.Filter(ctx, files, func(context.Context) error { return p.plot(files) })
}

func (p *plotter) plot(files []string) error {
	if len(files) == 0 && cli.IsTerminal(p.env.Stdin) {
		return p.env.Usagef("no input: name a file, or pipe a stream in")
	}
	if p.read.To.NotAfter(p.read.From) {
		return p.env.Usagef("--to must be later than --from")
	}
	if (p.report.X == "") != (p.report.Y == "") {
		return p.env.Usagef("--x and --y go together")
	}
	if err := p.output.prepare(files); err != nil {
		return err
	}
	// A report has room for the other charts too, but a picture is of what was asked for.
	if p.report.X != "" && p.report.Kinds == nil && p.output.format != formatHTML {
		p.report.Kinds = []report.Kind{report.Tradeoff}
	}
	if slices.Equal(p.report.Kinds, []report.Kind{report.Trend}) {
		p.read.Grain = digest.Totals
	} else if p.output.format == formatHTML {
		p.read.Grain = digest.Zoomed
	}
	set, err := p.readInput(files)
	if err != nil {
		return err
	}
	for _, message := range slices.Concat(set.Violations(), set.Problems) {
		p.env.Warnf("%s", table.Printable(message))
	}
	r, err := report.New(set, p.report)
	if err != nil {
		return err
	}
	for _, w := range r.Answer.Warnings {
		p.env.Warnf("%s", table.Printable(w.String()))
	}
	if err := p.output.write(r, p.report.Kinds); err != nil && !cli.IsClosedPipe(err) {
		return err
	}
	switch {
	case len(set.Violations()) > 0:
		return &cli.Error{Status: cli.ExitFailed}
	case len(set.Problems) > 0:
		return &cli.Error{Status: cli.ExitIncomplete}
	}
	return nil
}

// readInput reads the runs and metrics that the options choose. If they choose
// none, the error says what there is.
func (p *plotter) readInput(files []string) (*digest.Set, error) {
	seenLabels := map[string]bool{}
	seenMetrics := map[string]bool{}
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
	set, err := digest.Read(files, p.env.Stdin, p.read)
	if err != nil {
		return nil, err
	}
	if len(set.Runs) == 0 {
		return nil, noMatch("no run matches --where", seenLabels)
	}
	for _, pattern := range p.report.Metrics {
		if !(timechart.MetricChoice{pattern}).Finds(set.Runs) {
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
	return &cli.Error{Err: errors.New(message), Hint: "The input has " + table.Printable(list) + "."}
}
