package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A Limit is how much worse a figure may get.
type Limit struct {
	Figure  stats.Figure
	Percent float64
}

// ParseLimit reads a limit such as "p99=10%".
func ParseLimit(text string) (Limit, error) {
	name, share, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "=")
	number, isPercentage := strings.CutSuffix(share, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if !isPercentage || err != nil || !(percent >= 0) || math.IsInf(percent, 0) {
		return Limit{}, errors.New("want figures with percentages, such as p99=10%,tps=5%")
	}
	figure, err := stats.ParseFigure(name)
	if _, isPercentile := figure.Percentile(); err != nil || !isPercentile && !figure.IsRate() && name != "mean" {
		return Limit{}, fmt.Errorf("%q cannot be compared: want tps, ops_per_sec, mean or a percentile such as p99", name)
	}
	return Limit{figure, percent}, nil
}

func (l Limit) String() string { return fmt.Sprintf("%s=%g%%", l.Figure, l.Percent) }

// Judge returns a message for each change that is both significant and beyond
// its limit, and for each limit that the data cannot decide.
func (r *Result) Judge(limits []Limit) []string {
	if len(limits) == 0 {
		return nil
	}
	var failures []string
	if len(r.Comparisons)+len(r.Unmatched) == 0 {
		failures = append(failures, "--max-regression failed: there is no run to judge")
	}
	for _, message := range r.Unmatched {
		failures = append(failures, "--max-regression failed: "+message+"; --ignore-label and --where change what is matched")
	}
	for _, c := range r.Comparisons {
		for _, limit := range limits {
			i := slices.IndexFunc(c.Changes, func(change Change) bool { return change.Figure.String() == limit.Figure.String() })
			if finding := limit.check(c.Changes[i]); finding != "" {
				failures = append(failures, fmt.Sprintf("--max-regression %s failed for %s: %s", limit, c, finding))
			}
		}
	}
	return failures
}

func (l Limit) check(change Change) string {
	if change.Undecidable != "" {
		return "it cannot be judged: " + change.Undecidable
	}
	worse, unit := change.Relative(), "ms"
	if l.Figure.IsRate() {
		worse, unit = -worse, ""
	}
	if !change.Significant || 100*worse <= l.Percent+1e-9 {
		return ""
	}
	return fmt.Sprintf("%s went from %.6g%s to %.6g%[3]s, %[5]s (%s to %s)",
		l.Figure, change.Old, unit, change.New, Percent(change.Relative()), Percent(change.Low), Percent(change.High))
}
