package captured

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/warning"
)

// rateLabel tells apart runs whose rates differ and were not printed.
const rateLabel = "approx_rate"

// likeness is equal in runs that printed the same about what they measured.
func (r *Printout) likeness() string {
	h := &r.Header
	return fmt.Sprintf("%q %q %q %q", h.Tool, h.Labels, h.Settings, h.Versions)
}

// numberRepeats labels the runs of one file that are alike as repeats.
func numberRepeats(runs []*outline) {
	alike := map[string][]*outline{}
	for _, run := range runs {
		if !run.LacksHeader {
			key := run.likeness()
			alike[key] = append(alike[key], run)
		}
	}
	for _, repeats := range alike {
		if len(repeats) == 1 {
			continue
		}
		for i, run := range repeats {
			run.Header.Labels["repeat"] = strconv.Itoa(i + 1)
		}
	}
}

// A Rate is the range, in transactions a second, in which an unknown rate lies.
type Rate struct{ Low, Estimate, High float64 }

func (r Rate) overlaps(other Rate) bool { return r.Low <= other.High && other.Low <= r.High }

// looseness is the lower, the better the rate is known.
func (r Rate) looseness() float64 { return (r.High - r.Low) / r.Estimate }

// String returns the estimate with as few digits as the range allows, since
// people choose round rates.
func (r Rate) String() string {
	const maxDigits = 6
	var rounded float64
	for digits := 1; digits <= maxDigits; digits++ {
		rounded, _ = strconv.ParseFloat(strconv.FormatFloat(r.Estimate, 'g', digits, 64), 64)
		if r.Low <= rounded && rounded <= r.High {
			break
		}
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// labelRates sets runs apart that are alike but for the rate at which they were
// paced. It looks across files, whose runs would be pooled too.
func labelRates(files []*file) []warning.Warning {
	alike := map[string][]*Printout{}
	for _, f := range files {
		for _, run := range f.runs {
			if run.OfferedRate != nil {
				key := run.likeness()
				alike[key] = append(alike[key], run.Printout)
			}
		}
	}
	anyDiffer := false
	for _, runs := range alike {
		groups := groupByRate(runs)
		if len(groups) == 1 {
			continue
		}
		anyDiffer = true
		for _, group := range groups {
			for _, run := range group {
				run.Header.Labels[rateLabel] = group[0].OfferedRate.String()
			}
		}
	}
	if !anyDiffer {
		return nil
	}
	return []warning.Warning{warning.New(warning.DifferentRates, "",
		"captured runs were paced at different rates, which they do not print; the label %s is worked out from their counts", rateLabel)}
}

// groupByRate returns the runs that may have had the same rate. Each group goes
// by its first run, whose rate is known best, so that a short run with a wide
// range cannot link two rates.
func groupByRate(runs []*Printout) [][]*Printout {
	slices.SortStableFunc(runs, func(a, b *Printout) int {
		return cmp.Compare(a.OfferedRate.looseness(), b.OfferedRate.looseness())
	})
	var groups [][]*Printout
	for _, run := range runs {
		i := slices.IndexFunc(groups, func(group []*Printout) bool { return group[0].OfferedRate.overlaps(*run.OfferedRate) })
		if i < 0 {
			groups = append(groups, []*Printout{run})
		} else {
			groups[i] = append(groups[i], run)
		}
	}
	return groups
}
