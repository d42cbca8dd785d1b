package result

import (
	"errors"
	"fmt"
	"math"
	"slices"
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

// ParseLimit reads a limit such as "p99=10%".
func ParseLimit(text string) (Limit, error) {
	name, share, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "=")
	number, isPercentage := strings.CutSuffix(share, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if !isPercentage || err != nil || !(percent >= 0) || math.IsInf(percent, 0) {
		return Limit{}, errors.New("want figures with percentages, such as p99=10%,tps=5%")
	}
	entry, err := figure.ParseComparable(name)
	if err != nil {
		return Limit{}, err
	}
	return Limit{entry.Name, percent}, nil
}

func (l Limit) String() string { return fmt.Sprintf("%s=%g%%", l.Figure, l.Percent) }

// A Ruling is what became of one gate. Each list holds messages, and the gate
// has passed if all are empty.
type Ruling struct {
	Gate         string
	Failures     []string
	Obstacles    []string // to judging it at all
	Inconclusive []string // the data allow a failure, and do not show one
}

func (l Limit) ruling() Ruling { return Ruling{Gate: "--max-regression " + l.String()} }

func (r *Ruling) say(list *[]string, what string, subject fmt.Stringer, finding string) {
	*list = append(*list, fmt.Sprintf("%s %s for %s: %s", r.Gate, what, subject, finding))
}

// Judge rules on each limit. It fails for a change that is both significant and
// beyond it, and is inconclusive if the change's interval reaches beyond it. The
// figures of the limits must be among those that were compared.
func (all *Comparisons) Judge(limits []Limit) []Ruling {
	// Paired runs share the chance of a false alarm among the limits. The rank
	// test cannot: with four runs a side, nothing would ever be significant.
	tests := len(slices.DeleteFunc(slices.Clone(limits), func(l Limit) bool { return Change{Figure: l.Figure}.IsShare() }))
	rulings := make([]Ruling, len(limits))
	for i, limit := range limits {
		r := limit.ruling()
		if len(all.List)+len(all.Unmatched) == 0 {
			r.Obstacles = append(r.Obstacles, "--max-regression cannot be judged: there is no run to compare")
		}
		for _, message := range all.Unmatched {
			r.Obstacles = append(r.Obstacles, "--max-regression cannot be judged: "+message+"; --ignore-label and --where change what is matched")
		}
		for _, c := range all.List {
			change := c.Change(limit.Figure)
			finding := fmt.Sprintf("%s (%s to %s)", change.movement(), change.Format(change.Low), change.Format(change.High))
			switch significant := change.Significant && (c.Method != Paired || change.P*float64(tests) <= alpha); {
			case change.Undecidable != "":
				r.say(&r.Obstacles, "cannot be judged", c, change.Undecidable)
			case significant && limit.exceededBy(change.Worsening()):
				r.say(&r.Failures, "failed", c, finding)
			case limit.exceededBy(max(change.worsening(change.Low), change.worsening(change.High))):
				r.say(&r.Inconclusive, "is inconclusive", c, finding+"; make more repeats")
			}
		}
		rulings[i] = r
	}
	return rulings
}

func (l Limit) exceededBy(worsening float64) bool { return worsening > l.Percent+1e-9 }

// movement says from what to what a figure went.
func (c Change) movement() string {
	var unit, of string
	if c.IsShare() {
		unit, of = "%", " of all transactions"
	} else if IsDuration(c.Figure) {
		unit = "ms"
	}
	return fmt.Sprintf("%s went from %.6g%s to %.6g%[3]s%[5]s, %s", c.Figure, c.Old, unit, c.New, of, c.Format(c.Percent))
}
