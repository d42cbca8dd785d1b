package answer

import (
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/list"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// RunTitle names a run as the collector's warnings do.
func RunTitle(run *result.Run) string { return "run " + run.ID }

// warn gives the answer its warnings and notes.
func (b *builder) warn() {
	own := slices.Concat(b.repeatWarnings(), b.comparisonWarnings(), b.disturbanceWarnings(), b.acceptWarnings())
	var notes []warning.Warning
	for _, run := range b.Study.Runs {
		for _, w := range b.runWarnings(run) {
			w.Run = RunTitle(run)
			own = append(own, w)
		}
		for _, note := range run.Notes {
			notes = append(notes, warning.Warning{Run: RunTitle(run), Text: note})
		}
	}
	// An input that bench-agg wrote has these already, though only as texts.
	given := map[string]bool{}
	for _, w := range b.options.Warnings {
		given[w.String()] = true
	}
	own = slices.DeleteFunc(own, func(w warning.Warning) bool { return given[w.String()] })
	warnings := slices.Concat(b.options.Warnings, own)

	stale := b.staleRuns()
	isStale := func(w warning.Warning) bool { return stale[w.Run] }
	b.EachWarning = slices.DeleteFunc(warnings, isStale)
	b.Warnings = b.gather(b.EachWarning)
	b.Notes = b.gather(slices.DeleteFunc(notes, isStale))
}

// staleRuns returns the titles of the runs before a trend's newest. What was
// wrong with an old night has been said, and must not drown tonight's.
func (b *builder) staleRuns() map[string]bool {
	stale := map[string]bool{}
	if b.OfRuns {
		return stale
	}
	for _, run := range b.judged {
		stale[RunTitle(run)] = true
	}
	for _, t := range b.Trends {
		for _, run := range t.Newest().Runs {
			stale[RunTitle(run)] = false
		}
	}
	return stale
}

// gather says once what several runs share, and names the runs as was asked.
func (b *builder) gather(all []warning.Warning) []warning.Warning {
	if !b.options.NameRuns {
		return warning.Gather(all)
	}
	names := map[string]string{}
	for _, run := range b.runs {
		name := b.Study.RunName(run)
		if b.Study.ConfigurationOf(run) == nil {
			name = study.Join(", ", name, string(run.Phase))
		}
		names[RunTitle(run)] = name
	}
	named := slices.Clone(all)
	for i, w := range named {
		if name, isKnown := names[w.Run]; isKnown {
			named[i].Run = name
		}
	}
	return warning.Gather(named)
}

// runWarnings says why the figures of one run may mislead.
func (b *builder) runWarnings(run *result.Run) []warning.Warning {
	var warnings []warning.Warning
	if !study.IsMeasured(run) && !b.options.AnyPhase {
		warnings = append(warnings, warning.New(warning.NotMeasured, string(run.Phase), "the input holds no measured run; this is its %s phase", run.Phase))
	}
	if !run.Complete() && b.Study.ConfigurationOf(run).Counted()[0].Complete() {
		warnings = append(warnings, warning.New(warning.LeftOut, string(run.Outcome), "%s, and left out of the medians", run.Outcome))
	}
	if total := run.Total(); total.Count() > 0 && total[figure.OK] == 0 {
		warnings = append(warnings, warning.New(warning.NothingSucceeded, "", "no %s succeeded", study.WordsFor(run).Transaction))
	}
	return warnings
}

// repeatWarnings says where the repeat numbers of runs may mislead. The sides of
// a baseline and the nights of a trend are expected to differ, and to reuse them.
func (b *builder) repeatWarnings() []warning.Warning {
	if !b.OfRuns || b.options.Baseline != nil || b.options.Trend == TrendAlways {
		return nil
	}
	var warnings []warning.Warning
	add := func(w warning.Warning) {
		warnings = list.AppendNew(warnings, w)
	}
	for _, g := range b.Study.Groups {
		for _, c := range g.Configurations {
			if text := c.Warning(); text != "" {
				settings := strings.Join(slices.Sorted(maps.Keys(c.Settings)), ",")
				add(warning.Warning{Kind: warning.UnlikeRepeats, Subject: settings, Text: text})
			}
			if c.AllFiles != nil {
				add(warning.New(warning.ReusedRepeats, "", "files that each number their own repeats are summed up both together and file by file; "+
					"if they are a before and an after, go by each file's figures, or in bench-agg give the first with --baseline"))
			}
		}
	}
	return warnings
}

// comparisonWarnings says what the comparisons leave out, and what may bias them.
func (b *builder) comparisonWarnings() []warning.Warning {
	var warnings []warning.Warning
	if label := b.options.Compared; label != "" {
		unlabelled := 0
		for _, run := range b.judged {
			if _, has := run.Labels[label]; !has {
				unlabelled++
			}
		}
		if unlabelled > 0 {
			warnings = append(warnings, warning.New(warning.Unlabelled, label, "runs that are left out because they have no label %q: %d", label, unlabelled))
		}
	}
	if b.comparesSearches() {
		warnings = append(warnings, warning.New(warning.SearchesOnly, "",
			"the trials of capacity searches get no verdict; for one, run the sides at one rate or speed with --repeat"))
	}
	if slices.ContainsFunc(b.Comparisons, func(c *Comparison) bool { return c.OneAfterTheOther }) {
		warnings = append(warnings, warning.New(warning.NoTurns, "",
			"the sides did not take turns, so drift in the machine may look like a change; one bench-run with --target or --vary alternates them"))
	}
	if len(b.options.Limits) == 0 { // A gate gives them as obstacles.
		for _, text := range b.Unmatched {
			warnings = append(warnings, warning.Warning{Kind: warning.Unmatched, Text: text})
		}
	}
	return warnings
}
