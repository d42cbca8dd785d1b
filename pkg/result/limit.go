package result

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A Limit is how much worse a figure may get: in percent of its old value or,
// for failures and skips, in percentage points of all transactions.
type Limit struct {
	Figure  string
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
	if _, isPercentile := figure.Percentile(); err != nil || !isPercentile && !slices.Contains([]string{"tps", "ops_per_sec", "failed", "skipped", "mean"}, name) {
		return Limit{}, fmt.Errorf("%q cannot be compared: want tps, ops_per_sec, failed, skipped, mean or a percentile such as p99", name)
	}
	return Limit{figure.String(), percent}, nil
}

func (l Limit) String() string { return fmt.Sprintf("%s=%g%%", l.Figure, l.Percent) }

// Judge returns a message for each change that is both significant and beyond
// its limit, and one for each thing that keeps the data from deciding a limit.
// The figures of the limits must be among those that were compared.
func (all *Comparisons) Judge(limits []Limit) (regressions, obstacles []string) {
	if len(limits) == 0 {
		return nil, nil
	}
	if len(all.List)+len(all.Unmatched) == 0 {
		obstacles = append(obstacles, "--max-regression cannot be judged: there is no run to compare")
	}
	for _, message := range all.Unmatched {
		obstacles = append(obstacles, "--max-regression cannot be judged: "+message+"; --ignore-label and --where change what is matched")
	}
	for _, c := range all.List {
		for _, limit := range limits {
			change := c.Changes[slices.IndexFunc(c.Changes, func(change Change) bool { return change.Figure == limit.Figure })]
			if change.Undecidable != "" {
				obstacles = append(obstacles, fmt.Sprintf("--max-regression %s cannot be judged for %s: %s", limit, c, change.Undecidable))
			} else if finding := limit.check(change); finding != "" {
				regressions = append(regressions, fmt.Sprintf("--max-regression %s failed for %s: %s", limit, c, finding))
			}
		}
	}
	return regressions, obstacles
}

func (l Limit) check(c Change) string {
	if !c.Significant || c.Worsening() <= l.Percent+1e-9 {
		return ""
	}
	var unit, of string
	if c.IsShare() {
		unit, of = "%", " of all transactions"
	} else if IsDuration(c.Figure) {
		unit = "ms"
	}
	return fmt.Sprintf("%s went from %.6g%s to %.6g%[3]s%[5]s, %s (%s to %s)",
		c.Figure, c.Old, unit, c.New, of, c.Format(c.Percent()), c.Format(c.Low), c.Format(c.High))
}
