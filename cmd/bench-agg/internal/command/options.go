package command

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/exporter"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/readings"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	maxSlowest = 100_000
	maxEvents  = 1000 // listed for one run
)

type options struct {
	input    input.Options
	analysis collect.Options

	format         output.Format
	path           string
	histogram      bool
	ownPercentiles bool           // the user has chosen them
	printed        []stats.Figure // the percentiles of captured output
	quiet          bool
	metrics        []readings.Metric
	listen         string // an address, or empty

	asserts       []stats.Condition
	windowAsserts []stats.Condition
	baseline      []string
	compared      string // the label of --compare
	base          string // the value of that label with which the others are compared
	trend         bool
	limits        []result.Limit
	tolerance     float64
	strict        bool
	differentWork bool
	accepted      []string // the ids of runs
}

func newOptions() *options {
	return &options{analysis: collect.Options{MaxEvents: maxEvents}}
}

// appended returns a Set function that adds to a list at each occurrence.
func appended[T any](list *[]T, parse func(string) ([]T, error)) func(string) error {
	return func(text string) error {
		items, err := parse(text)
		*list = append(*list, items...)
		return err
	}
}

func (o *options) sliceGroup() cli.Group {
	a := &o.analysis
	phases := cli.OneOf(stream.PhaseLoad, stream.PhaseWarmup, stream.PhaseRun, stream.PhaseBackground, collect.AllPhases)
	return cli.Group{Title: "Slicing options", Options: []cli.Option{
		{Long: "interval", Short: 'i', Arg: "DURATION", Help: "print windows of this length, such as 5, 500ms or 1m",
			Set: cli.Parsed(&a.Cut.Interval, parseInterval)},
		{Long: "align", Arg: "start|clock", Help: "count windows from each run's start (default), or from round times",
			Set: func(text string) error {
				word, err := cli.OneOf("start", "clock")(text)
				a.Cut.AlignClock = word == "clock"
				return err
			}},
		{Long: "by", Arg: "LIST", Help: "print a row for each name, step, client or status, or pool the runs by a label", Set: o.setBy},
		{Long: "merge", Help: "pool all runs", Set: cli.Switch(&a.Merge)},
		{Long: "where", Arg: "KEY=VALUE", Help: "keep only this name, step, client, status, run or label value (repeatable)", Set: a.Where},
		{Long: "phase", Arg: "LIST", Help: "show and count load, warmup, run, background or all (default: show all, count run)",
			Set: appended(&a.Phases, cli.List(phases))},
		{Long: "from", Arg: "TIME", Help: "skip transactions that ended before TIME, which counts from the run's start or is in RFC 3339",
			Set: cli.Parsed(&a.From, input.ParseMoment)},
		{Long: "to", Arg: "TIME", Help: "skip transactions that ended at or after TIME", Set: cli.Parsed(&a.To, input.ParseMoment)},
	}}
}

func (o *options) outputGroup() cli.Group {
	formats := cli.OneOf(output.Table, output.JSON, output.CSV, output.TSV, output.Stream, output.HLog, output.Prometheus, output.Markdown, output.JUnit)
	return cli.Group{Title: "Output options", Options: []cli.Option{
		{Long: "format", Arg: "table|json|csv|tsv|stream|hlog|prometheus|markdown|junit", Help: "what to write (default: by the extension of -o, or table)",
			Set: cli.Parsed(&o.format, formats)},
		{Long: "output", Short: 'o', Arg: "FILE", Help: "write to FILE, compressed if it ends in .zst or .gz", Set: cli.Text(&o.path)},
		{Long: "percentiles", Arg: "LIST", Help: "the latency percentiles (default: 50,90,99,99.9)",
			Set: cli.Parsed(&o.analysis.Percentiles, cli.List(parsePercentile))},
		{Long: "histogram", Help: "add a latency histogram to the totals", Set: cli.Switch(&o.histogram)},
		{Long: "slowest", Arg: "NUM", Help: "list the slowest transactions", Set: cli.Parsed(&o.analysis.Slowest, cli.IntIn(1, maxSlowest))},
		{Long: "metric", Arg: "LIST", Help: "add these probe readings to the windows of -i, as in wal_bytes_total,active_sessions",
			Set: appended(&o.metrics, cli.List(readings.ParseMetric))},
		{Long: "listen", Arg: "ADDRESS", Help: "serve /metrics to Prometheus while reading; a bare port is on loopback",
			Set: cli.Parsed(&o.listen, exporter.ParseAddress)},
		{Long: "quiet", Short: 'q', Help: "print nothing unless a gate fails or is inconclusive, or the input is incomplete", Set: cli.Switch(&o.quiet)},
	}}
}

func (o *options) gateGroup() cli.Group {
	return cli.Group{Title: "Gate and comparison options", Options: []cli.Option{
		{Long: "assert", Arg: "CONDITION", Help: "exit with 3 unless every total meets this, as in 'p99<20ms' (repeatable)",
			Set: appended(&o.asserts, cli.List(stats.ParseRunCondition))},
		{Long: "assert-window", Arg: "CONDITION", Help: "exit with 3 unless every window of -i meets this, each as it ends",
			Set: appended(&o.windowAsserts, cli.List(stats.ParseCondition))},
		{Long: "compare", Arg: "LABEL[=BASE]", Help: "compare each value of a label with the first, or with BASE, round by round", Set: o.setCompared},
		{Long: "trend", Help: "order each configuration's runs by time, and find where a figure changed its level", Set: cli.Switch(&o.trend)},
		{Long: "baseline", Arg: "FILE", Help: "compare with the runs in this file, or in those matching a quoted pattern (repeatable)",
			Set: appended(&o.baseline, expandPattern)},
		{Long: "max-regression", Arg: "LIST", Help: "exit with 3 if a figure got significantly worse by more than its limit, as in 'p99=10%,tps=5%,failed=1%'",
			Set: appended(&o.limits, cli.List(result.ParseRunLimit))},
		{Long: "tolerance", Arg: "PERCENT", Help: "a change within this counts as none (default: 2%)", Set: cli.Parsed(&o.tolerance, result.ParseTolerance)},
		{Long: "accept", Arg: "RUN", Help: "with --trend, accept the level that begins at this run as the new normal (repeatable)",
			Set: appended(&o.accepted, func(id string) ([]string, error) { return []string{id}, nil })},
		{Long: "different-work", Help: "judge the speed even if the sides differ in their rows or data", Set: cli.Switch(&o.differentWork)},
		{Long: "strict", Help: "exit with 3 also if --max-regression is inconclusive", Set: cli.Switch(&o.strict)},
		{Long: "ignore-label", Arg: "LIST", Help: "ignore these labels or settings when matching repeats and baselines",
			Set: appended(&o.analysis.IgnoredLabels, cli.List(parseWord))},
	}}
}

func parseInterval(text string) (time.Duration, error) {
	interval, err := cli.ParsePositiveDuration(text)
	if err == nil && (interval < time.Millisecond || interval%time.Microsecond != 0) {
		return 0, errors.New("want at least 1ms, in whole microseconds")
	}
	return interval, err
}

func parsePercentile(text string) (stats.Figure, error) {
	figure, err := stats.ParseFigure("p" + strings.TrimPrefix(strings.ToLower(text), "p"))
	if err != nil {
		return figure, errors.New("want numbers from 0 to 100, such as 50,99,99.99")
	}
	return figure, nil
}

func (o *options) setCompared(text string) (err error) {
	o.compared, o.base, err = result.ParseCompared(text)
	return err
}

func parseWord(text string) (string, error) {
	if text == "" {
		return "", errors.New("want names separated by commas")
	}
	return text, nil
}

// expandPattern lets one --baseline name many files, which the shell's own
// expansion would turn into operands.
func expandPattern(pattern string) ([]string, error) {
	if _, err := os.Stat(pattern); err != nil {
		if matches, _ := filepath.Glob(pattern); len(matches) > 0 {
			return matches, nil
		}
	}
	return []string{pattern}, nil
}

func (o *options) setBy(list string) error {
	keys, err := cli.List(parseWord)(list)
	by := &o.analysis.Cut.By
	parts := map[string]*bool{"name": &by.Name, "step": &by.Step, "client": &by.Client, "status": &by.Status}
	for _, key := range keys {
		if part, isPart := parts[key]; isPart {
			*part = true
		} else if !slices.Contains(o.analysis.ByLabels, key) {
			o.analysis.ByLabels = append(o.analysis.ByLabels, key)
		}
	}
	return err
}

// answers reports whether comparisons or trends take the place of totals.
func (o *options) answers() bool { return len(o.baseline) > 0 || o.compared != "" || o.trend }

// hasRowsForWindows reports whether the format can show windows. A sheet of
// comparisons has other columns, so it cannot.
func (o *options) hasRowsForWindows() bool {
	switch o.format {
	case output.Table, output.JSON:
		return true
	case output.CSV, output.TSV, output.HLog:
		return !o.answers()
	default:
		return false
	}
}

func (o *options) hasGates() bool { return len(o.asserts)+len(o.windowAsserts)+len(o.limits) > 0 }

// judgedFigures returns the names of the figures that gates and verdicts test.
func (o *options) judgedFigures() (names []string) {
	for _, condition := range slices.Concat(o.asserts, o.windowAsserts) {
		names = append(names, condition.Figure())
	}
	for _, limit := range o.limits {
		names = append(names, limit.Figure)
	}
	if o.answers() {
		names = append(names, result.VerdictFigures()...)
	}
	return names
}

// resolve fills in the defaults that depend on other options, and refuses
// options that do not go together.
func (o *options) resolve(files []string) error {
	a := &o.analysis
	if o.path == "-" {
		o.path = ""
	}
	if err := o.checkExtension(); err != nil {
		return err
	}
	o.format = cmp.Or(o.format, formatOf(o.path))
	a.Cut.By.Step = a.Cut.By.Step || a.BySteps()
	o.ownPercentiles = a.Percentiles != nil
	if !o.ownPercentiles {
		a.Percentiles = collect.DefaultPercentiles()
	}
	a.Percentiles = inOrder(a.Percentiles)

	for _, name := range o.judgedFigures() {
		figure, _ := stats.ParseFigure(name) // the gates' parsers have checked it
		a.Judged = append(a.Judged, figure)
	}

	// A time of day may be meant to pick runs. One that is too short for --from must not escape the gate.
	a.KeepOutside = len(o.limits) > 0 && a.From.IsRelative()
	return o.checkCombinations(files)
}

func formatOf(path string) output.Format {
	plain := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".zst"), ".gz")
	return cmp.Or(map[string]output.Format{
		".json": output.JSON, ".jsonl": output.JSON, ".csv": output.CSV, ".tsv": output.TSV,
		".log": output.Stream, ".hlog": output.HLog, ".prom": output.Prometheus, ".md": output.Markdown, ".xml": output.JUnit,
	}[filepath.Ext(plain)], output.Table)
}
