package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/pkg/input"
)

// checkCombinations refuses options that do not go together.
func (o *options) checkCombinations(files []string) error {
	a := &o.analysis
	compares := o.answers()
	sliced := !a.WholeRuns() || a.Merge || len(a.ByLabels) > 0 || a.Cut.By != input.Split{} || a.Cut.AlignClock
	listing := o.histogram || a.Slowest > 0
	hasBaseline := len(o.baseline) > 0
	hasLabel := o.compared != ""
	asksTwoQuestions := hasBaseline && hasLabel || o.trend && (hasBaseline || hasLabel)
	showsMetrics := o.hasRowsForWindows() && o.format != output.HLog
	showsAnswers := !slices.Contains([]output.Format{output.Stream, output.HLog, output.Prometheus}, o.format)
	readsStdin := len(files) == 0 || slices.Contains(files, "-")
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{a.Cut.Interval == 0 && len(o.windowAsserts) > 0, "--assert-window needs -i, the length of the windows"},
		{a.Cut.Interval == 0 && a.Cut.AlignClock, "--align needs -i, the length of the windows"},
		{a.Cut.Interval == 0 && len(o.metrics) > 0, "--metric needs -i, the length of the windows"},
		{len(o.metrics) > 0 && !showsMetrics, "--metric needs a format with a row for each window: table, json or, without a comparison, csv or tsv"},
		{a.To.NotAfter(a.From), "--to must be later than --from"},
		{!compares && len(o.limits) > 0, "--max-regression needs --baseline, --compare or --trend"},
		{!compares && o.tolerance > 0, "--tolerance needs --baseline, --compare or --trend"},
		{len(o.accepted) > 0 && !o.trend, "--accept needs --trend"},
		{!compares && o.differentWork, "--different-work needs --baseline, --compare or --trend"},
		{o.strict && len(o.limits) == 0, "--strict needs --max-regression"},
		{asksTwoQuestions, "give only one of --baseline, --compare and --trend"},
		{o.trend && (a.Merge || len(a.ByLabels) > 0), "--trend needs each run on its own: name the labels that may differ with --ignore-label"},
		{o.format == output.JUnit && !o.hasGates(), "--format junit has a case for each gate, so it needs --assert, --assert-window or --max-regression"},
		{compares && !showsAnswers, "a comparison or trend can be written only as table, json, csv, tsv, markdown or junit"},
		{compares && listing, "--histogram and --slowest do not go with --baseline, --compare or --trend"},
		{listing && o.format != output.Table && o.format != output.JSON, "--histogram and --slowest need --format table or json"},
		{sliced && o.format == output.Stream, "--format stream keeps runs whole: it takes only -i, --phase, and --where on labels"},
		{slices.Contains(o.baseline, "-") && readsStdin, "the baseline and the new runs cannot both come from standard input"},
	} {
		if rule.broken {
			return errors.New(rule.message)
		}
	}
	return nil
}

// checkExtension refuses a name that promises what the file would not hold.
func (o *options) checkExtension() error {
	switch extension := strings.ToLower(filepath.Ext(o.path)); extension {
	case ".html", ".htm", ".svg", ".png", ".pdf":
		return errors.New("bench-agg writes no pages or pictures: give the same files and this -o to bench-plot")
	case ".xlsx", ".xls", ".ods":
		return fmt.Errorf("bench-agg writes no %s files: write a .csv, which spreadsheets open", extension)
	case ".xz", ".bz2", ".lz4", ".zip":
		return fmt.Errorf("bench-agg writes no %s files: it compresses as .zst or .gz", extension)
	}
	return nil
}
