package result

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// ThroughputFigure returns the figure by which configurations are ranked in
// speed. It is sustained_tps if they put off work, and otherwise tps.
func ThroughputFigure(configurations ...*Configuration) string {
	if PutsOffWork(configurations...) {
		return figure.SustainedTPS
	}
	return figure.TPS
}

// PutsOffWork reports whether the stores of all runs were waited for, and any had
// work left. One that never settled has no sustained_tps, and must not win by its
// tps instead.
func PutsOffWork(configurations ...*Configuration) bool {
	anyLeftWork := false
	for _, run := range countedRuns(configurations) {
		total := run.Total()
		sustained, known := total[figure.SustainedTPS]
		switch {
		case known:
			// Without work left the two are equal, but for rounding.
			anyLeftWork = anyLeftWork || sustained < 0.9999*total[figure.TPS]
		case run.isWarnedOf(warning.FigureLeftOut, figure.SustainedTPS):
			anyLeftWork = true
		default:
			return false
		}
	}
	return anyLeftWork
}

// flattersPutOffWork reports whether a figure must not decide a verdict, because
// a side could look better in it by putting off more work. Percentiles may decide
// if no run has put off much.
func (c *Comparison) flattersPutOffWork(name string) bool {
	if c.leadingFigure() != figure.SustainedTPS {
		return false
	}
	if name == figure.TPS || name == figure.Mean {
		return true
	}
	return slices.ContainsFunc(slices.Concat(c.olds, c.news), func(run *Run) bool {
		return run.Total()[figure.SustainedTPS] < 0.9*run.Total()[figure.TPS]
	})
}

// DescribeResidence says, for the headline of a verdict or a ranking, that the
// stores' data was in memory. It returns "" if they read from the disk, or are no
// stores on disk.
func DescribeResidence(configurations ...*Configuration) string {
	var stores, inMemory, inPageCache int
	for _, run := range countedRuns(configurations) {
		switch {
		case run.isWarnedOf(warning.InMemory, ""):
			inMemory++
		case run.isWarnedOf(warning.InPageCache, ""):
			inPageCache++
		case !run.Total().Has(figure.DiskBytes):
			continue
		}
		stores++
	}
	switch {
	case inMemory+inPageCache == 0:
		return ""
	case inMemory == stores:
		return "all the data was in memory"
	case inMemory > 0:
		return "in some of the runs, all the data was in memory"
	case inPageCache == stores:
		return "the page cache served the reads, not the disk"
	}
	return "in some of the runs, the page cache served the reads"
}

func countedRuns(configurations []*Configuration) (runs []*Run) {
	for _, c := range configurations {
		runs = append(runs, c.Counted()...)
	}
	return runs
}

// isWarnedOf reports whether the run has a warning of a kind. An empty subject matches any.
func (r *Run) isWarnedOf(kind warning.Kind, subject string) bool {
	return slices.ContainsFunc(r.Warnings, func(w warning.Warning) bool {
		return w.Kind == kind && (subject == "" || w.Subject == subject)
	})
}
