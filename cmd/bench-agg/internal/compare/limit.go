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
// its limit, and one for each thing that keeps the data from deciding a limit.
func (r *Result) Judge(limits []Limit) (regressions, obstacles []string) {
	if len(limits) == 0 {
		return nil, nil
	}
	if len(r.Comparisons)+len(r.Unmatched) == 0 {
		obstacles = append(obstacles, "--max-regression cannot be judged: there is no run to compare")
	}
	for _, message := range r.Unmatched {
		obstacles = append(obstacles, "--max-regression cannot be judged: "+message+"; --ignore-label and --where change what is matched")
	}
	for _, c := range r.Comparisons {
		for _, limit := range limits {
			change := c.Changes[slices.IndexFunc(c.Changes, func(change Change) bool { return change.Figure.String() == limit.Figure.String() })]
			if change.Undecidable != "" {
				obstacles = append(obstacles, fmt.Sprintf("--max-regression %s cannot be judged for %s: %s", limit, c, change.Undecidable))
			} else if finding := limit.check(change); finding != "" {
				regressions = append(regressions, fmt.Sprintf("--max-regression %s failed for %s: %s", limit, c, finding))
			}
		}
	}
	return regressions, obstacles
}

func (l Limit) check(change Change) string {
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
