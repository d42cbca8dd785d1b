package command

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/list"
	"github.com/benchpipe/benchpipe/pkg/result"
)

const defaultWidth = 960

func (p *plotter) outputOptions() cli.Group {
	return cli.Group{Title: "Output options", Options: []cli.Option{
		{Long: "output", Short: 'o', Arg: "PATH", Set: cli.Text(&p.output.path),
			Help: "a file ending in .svg, .png, .pdf, .html or .txt, or a folder (ending in /) for one file per chart"},
		{Long: "format", Arg: "svg|png|pdf|html|text", Help: "the format (default: by the extension of -o)",
			Set: cli.Parsed(&p.output.format, cli.OneOf(formatSVG, formatPNG, formatPDF, formatHTML, formatText))},
		{Long: "width", Arg: "PIXELS", Help: fmt.Sprintf("the width of a chart (default: %d)", defaultWidth),
			Set: cli.Parsed(&p.output.width, cli.IntIn(320, 4000))},
		{Long: "title", Arg: "TEXT", Help: "the title (default: made from the work and the labels)", Set: cli.Text(&p.report.Title)},
	}}
}

func (p *plotter) chartOptions() cli.Group {
	return cli.Group{Title: "Chart options", Options: []cli.Option{
		{Long: "chart", Arg: "LIST", Help: "draw only these charts, in this order",
			Set: addToList(&p.report.Kinds, cli.OneOf(report.Kinds()...))},
		{Long: "x", Arg: "FIGURE", Help: "with --y, draw one figure or metric against another, with a point for each configuration",
			Set: cli.Parsed(&p.report.X, parseFigure)},
		{Long: "y", Arg: "FIGURE", Help: "the figure on the vertical axis, as in --x recall --y tps", Set: cli.Parsed(&p.report.Y, parseFigure)},
		{Long: "where", Arg: "KEY=VALUE", Help: "draw only the runs that have this label value (repeatable)",
			Set: p.addCondition},
		{Long: "metric", Arg: "LIST", Help: "draw only these probe metrics, as in 'engine.*' or rss_bytes",
			Set: addToList((*[]string)(&p.report.Metrics), parsePattern)},
		{Long: "interval", Short: 'i', Arg: "DURATION", Help: "the length of a window (default: 1s, or that of the input's windows)",
			Set: cli.Parsed(&p.read.Interval, parseInterval)},
		{Long: "from", Arg: "TIME", Help: "skip transactions that ended before TIME, which counts from the run's start or is in RFC 3339",
			Set: cli.Parsed(&p.read.From, input.ParseMoment)},
		{Long: "to", Arg: "TIME", Help: "skip transactions that ended at or after TIME", Set: cli.Parsed(&p.read.To, input.ParseMoment)},
		{Long: "clock", Help: "show wall-clock time in UTC instead of the time since the start", Set: cli.Switch(&p.report.Clock)},
	}}
}

func (p *plotter) verdictOptions() cli.Group {
	r := &p.report
	return cli.Group{Title: "Comparison and trend options", Options: []cli.Option{
		{Long: "compare", Arg: "LABEL[=BASE]", Help: "give a verdict on each value of a label against the first, or BASE (default: the one label that varies)",
			Set: func(text string) (err error) {
				r.Compared, r.Base, err = result.ParseCompared(text)
				return err
			}},
		{Long: "tolerance", Arg: "PERCENT", Help: "a change within this counts as none (default: 2%)", Set: cli.Parsed(&r.Criteria.Tolerance, result.ParseTolerance)},
		{Long: "different-work", Help: "judge the speed even if the sides differ in their rows or data", Set: cli.Switch(&r.Criteria.DifferentWork)},
		{Long: "ignore-label", Arg: "LIST", Help: "ignore these labels or settings when matching repeats",
			Set: addToList(&r.Criteria.Ignore, func(name string) (string, error) { return name, nil })},
	}}
}

// addToList returns a Set function for a comma-separated list that may be repeated.
func addToList[T comparable](chosen *[]T, parse func(string) (T, error)) func(string) error {
	return func(value string) error {
		items, err := cli.List(parse)(value)
		*chosen = list.AppendNew(*chosen, items...)
		return err
	}
}

// parseFigure returns the full name of a figure, or of what may be a metric.
func parseFigure(text string) (string, error) {
	name := figure.Qualify(strings.ToLower(text))
	if entry, isKnown := figure.Lookup(name); isKnown {
		return entry.Name, nil
	}
	_, err := figure.Parse(name)
	return "", err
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
