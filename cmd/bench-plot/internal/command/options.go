package command

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

const defaultWidth = 960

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
