package result

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A Limit is how much worse a figure may get: in percent of its old value or,
// for failures and skips, in percentage points of all transactions.
type Limit struct {
	Figure  string
	Percent float64
}

// ParseRunLimit reads a limit such as "p99=10%". Its figure may also be a metric.
// See [figure.Qualify] for what the caller must then check.
func ParseRunLimit(text string) (Limit, error) {
	name, share, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "=")
	number, isPercentage := strings.CutSuffix(share, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if !isPercentage || err != nil || !(percent >= 0) || math.IsInf(percent, 0) {
		return Limit{}, errors.New("want figures with percentages, such as p99=10%,tps=5%")
	}
	entry, err := figure.ParseComparable(figure.Qualify(name))
	if err != nil {
		return Limit{}, err
	}
	return Limit{Figure: entry.Name, Percent: percent}, nil
}

func (l Limit) String() string {
	return fmt.Sprintf("%s=%g%%", strings.TrimPrefix(l.Figure, figure.Metric("").Name), l.Percent)
}

func (l Limit) exceededBy(worsening float64) bool { return worsening > l.Percent+1e-9 }

// A Judgement is what a limit makes of one comparison or history.
type Judgement int

// The judgements.
const (
	Passed Judgement = iota
	Failed
	// Uncertain means that the data allow a failure, and do not show one.
	Uncertain
	// Unjudged means that the data could show neither.
	Unjudged
)

// A Ruling is what became of one gate. Each list holds messages, and the gate
// has passed if all are empty.
type Ruling struct {
	Gate         string
	Failures     []string
	Obstacles    []string // to judging it at all
	Inconclusive []string // the data allow a failure, and do not show one
}

// Judge applies one of a gate's limits, whose figure must have been compared.
// The limit fails for a change that is both significant and beyond it. It is
// uncertain if the change's interval reaches beyond it.
func (c *Comparison) Judge(limit Limit, all []Limit) Judgement {
	change, _ := c.GatedChange(limit.Figure)
	significant := change.Significant
	isAtLeast := change.AtLeast || c.TimeoutsHide(limit.Figure)
	switch {
	case limit.Figure == c.leadingFigure(): // The gate and the verdict must agree on it.
		significant = significant && c.Verdict == Worse
	case c.Method != UTest:
		// The other limits share the chance of a false alarm. With the rank test they
		// cannot: with four runs a side, nothing would ever be significant.
		tests := 0
		for _, other := range all {
			if !figure.Of(other.Figure).Share {
				tests++
			}
		}
		significant = significant && change.P*float64(tests) <= alpha
	}
	switch {
	case c.Verdict == Invalid:
		return Failed
	case change.Undecidable != "":
		return Unjudged
	case significant && limit.exceededBy(change.Worsening()):
		return Failed
	case isAtLeast && c.Verdict == Worse: // What timed out may take any time.
		return Failed
	case isAtLeast, c.PutOffWork && !change.IsShare():
		return Uncertain
	case limit.exceededBy(max(change.worsening(change.Low), change.worsening(change.High))):
		return Uncertain
	}
	return Passed
}
