package answer

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// mostFiles is how many files are taken for the sides of a comparison, unasked.
const mostFiles = 4

// compare makes the comparisons that were asked for or, if that is plain, that
// the input is about.
func (b *builder) compare() error {
	options := b.options
	switch {
	case options.Baseline != nil:
		compared := result.Compare(options.Baseline, b.judged, b.comparisonCriteria())
		b.addComparisons(compared, options.Baseline, b.judged)
		b.Unmatched = compared.Unmatched
	case options.Compared != "":
		if _, err := result.LabelValues(b.judged, options.Compared, options.Base); err != nil {
			return err
		}
		if !b.comparesSearches() {
			b.Unmatched = b.compareLabel(options.Compared)
		}
	case options.Trend != TrendAlways || options.WithRuns:
		b.compareUnasked()
	}
	return nil
}

// comparesSearches reports whether the sides that were asked for are capacity
// searches. Their trials pair up only by chance, and many overload the system
// on purpose, so a verdict on such a pair would mislead.
func (b *builder) comparesSearches() bool {
	if b.options.Compared == "" || b.options.Compared == study.TrialLabel {
		return false
	}
	isNoTrial := func(run *result.Run) bool { return run.Labels[study.TrialLabel] == "" }
	hasVerdict := func(run *result.Run) bool { return run.Trial() != nil }
	return !slices.ContainsFunc(b.judged, isNoTrial) && slices.ContainsFunc(b.judged, hasVerdict)
}

func (b *builder) comparisonCriteria() result.Criteria {
	criteria := b.options.Criteria
	criteria.Limits = b.options.Limits
	percentiles := b.options.Percentiles
	if percentiles == nil && len(b.judged) > 0 {
		percentiles = Percentiles(b.judged[0].Total())
	}
	criteria.Figures = slices.Concat(
		[]string{figure.TPS, figure.Mean}, percentiles, []string{figure.Failed, figure.Skipped},
		b.wholeRunFigures(), b.limitedFigures(), criteria.Figures)
	return criteria
}

func (b *builder) compareLabel(label string) (unmatched []string) {
	compared := result.CompareLabel(b.judged, label, b.options.Base, b.comparisonCriteria())
	for _, c := range compared.List {
		base, other := c.Values()
		b.Comparisons = append(b.Comparisons, &Comparison{
			Comparison: c,
			BaseName:   study.Labels{label: base}.String(),
			OtherName:  study.Labels{label: other}.String(),
		})
	}
	return compared.Unmatched
}

func (b *builder) compareUnasked() {
	if len(b.judged) < 2 {
		return
	}
	label, others := b.plainLabel()
	if design := result.DesignOf(b.judged); design != nil {
		if _, err := result.LabelValues(b.judged, design.Compare, ""); err == nil {
			label = design.Compare
		}
	}
	if label != "" {
		b.compareLabel(label)
	} else if b.Study.Groups[0].Configurations[0].Shown[study.FileLabel] != "" {
		b.compareFiles()
	}
	if len(b.Comparisons) == 0 {
		b.otherLabels = others
	}
}

// plainLabel returns the label that an experiment is plainly about, if any, and
// the others that it may be. Labels that say how hard it drove, or what, are not.
func (b *builder) plainLabel() (label string, others []string) {
	hasRounds := slices.ContainsFunc(b.judged, func(run *result.Run) bool { return run.Labels[study.RepeatLabel] != "" })
	if len(b.judged) > 2 && !hasRounds {
		return "", nil
	}
	excluded := []string{study.RepeatLabel, study.WorkloadLabel, study.ClientsLabel, study.ThreadsLabel, study.RateLabel, study.NameLabel, "client", "status"}
	excluded = append(excluded, b.options.Criteria.Ignore...)
	if slices.ContainsFunc(b.judged, (*result.Run).IsReplay) {
		excluded = append(excluded, result.SpeedLabel)
	}
	for _, g := range b.Study.Groups {
		excluded = append(excluded, g.SweptLabel())
	}
	values := map[string]map[string]bool{}
	for _, run := range b.judged {
		for name, value := range study.Labels(run.Labels).Without(excluded...) {
			if values[name] == nil {
				values[name] = map[string]bool{}
			}
			values[name][value] = true
		}
	}
	maps.DeleteFunc(values, func(_ string, seen map[string]bool) bool { return len(seen) < 2 })
	candidates := slices.Sorted(maps.Keys(values))
	for i, name := range candidates {
		if len(candidates) == 1 || name == study.TargetLabel || name == study.EngineLabel {
			return name, slices.Delete(candidates, i, i+1)
		}
	}
	return "", candidates
}

// compareFiles takes the file that was named first for the baseline of the others.
func (b *builder) compareFiles() {
	sides := result.Partition(b.judged, func(run *result.Run) string { return run.File })
	if len(sides) > mostFiles {
		return
	}
	slices.SortStableFunc(sides, func(x, y []*result.Run) int {
		return slices.Index(b.options.Files, x[0].File) - slices.Index(b.options.Files, y[0].File)
	})
	for _, side := range sides[1:] {
		b.addComparisons(result.Compare(sides[0], side, b.comparisonCriteria()), sides[0], side)
	}
}

// addComparisons names the sides of comparisons by their files.
func (b *builder) addComparisons(compared *result.Comparisons, baseline, current []*result.Run) {
	base := nameOfFile(baseline, "the baseline")
	other := nameOfFile(current, "the new runs")
	if filepath.Base(base) != filepath.Base(other) {
		base = filepath.Base(base)
		other = filepath.Base(other)
	}
	for _, c := range compared.List {
		b.Comparisons = append(b.Comparisons, &Comparison{Comparison: c, BaseName: base, OtherName: other})
	}
}

// nameOfFile returns the name of the one file that holds runs, or else a fallback.
func nameOfFile(runs []*result.Run, fallback string) string {
	files := study.Distinct(runs, func(run *result.Run) string { return study.InputName(run.File) })
	if len(files) != 1 {
		return fallback
	}
	return files[0]
}
