package result

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// misplacement is the number of points by which a level's start may be off.
const misplacement = 2

// A Regression is a level that is worse than a limit allows, and has been
// neither mended nor accepted. Its Change leads from the last good level to it.
type Regression struct {
	Change
	First   *Run // of the current level; accepting it ends the regression
	Results int  // since the last good level
	// IsYoung means that those results are not yet sure enough to be a level.
	IsYoung bool
}

// accept notes the newest point that has a run with one of the ids.
func (h *History) accept(ids []string) {
	for _, point := range h.Points {
		if slices.ContainsFunc(point.Runs, func(run *Run) bool { return slices.Contains(ids, run.ID) }) {
			h.accepted = point
		}
	}
}

// acceptedIn returns the index of a trend's first value that is not older than
// the accepted point. It is 0 if none was accepted.
func (h *History) acceptedIn(t *Trend) int {
	if h.accepted == nil {
		return 0
	}
	older := h.Points[:slices.Index(h.Points, h.accepted)]
	index := 0
	for _, point := range older {
		if index < len(t.Points) && t.Points[index] == point {
			index++
		}
	}
	return index
}

// Regression returns the one that stands against a limit, or nil. Without it, a
// gate would pass as soon as bad results were many enough to be the new level.
func (h *History) Regression(limit Limit) *Regression {
	t := h.Trend(limit.Figure)
	if t == nil {
		return nil
	}
	levels := t.levelsFrom(h.acceptedIn(t))
	if len(levels) == 0 {
		return nil
	}
	good := levels[0]
	for _, level := range levels[1:] {
		if !limit.exceededBy(t.change(good.Median, level.Median).Worsening()) {
			good = level
		}
	}
	current := levels[len(levels)-1]
	if current == good {
		return h.youngRegression(t, limit, max(current.From, h.acceptedIn(t)))
	}
	// A mended regression passes at once. A night that was only lucky does not.
	newest := h.Departure(limit.Figure)
	hasRecovered := newest.Streak > 0 && newest.Worsening() < 0
	if hasRecovered && !limit.exceededBy(t.change(good.Median, newest.New).Worsening()) {
		return nil
	}
	return &Regression{
		Change:  t.change(good.Median, current.Median),
		First:   t.Points[current.From].Runs[0],
		Results: len(t.Values) - good.To,
	}
}

// youngRegression returns one that is not yet sure enough to be a level: the gate
// failed on a recent result, and all since then have been beyond the limit too.
// The current level begins at an index.
func (h *History) youngRegression(t *Trend, limit Limit, from int) *Regression {
	const mostYoung = 10 // results; so many that are all worse have long been a level
	level := stats.Median(t.Values[from:])
	last := len(t.Values) - 1
	first := last + 1
	for first > max(from, last-mostYoung) && limit.exceededBy(t.change(level, t.Values[first-1]).Worsening()) {
		first--
	}
	for i := first; i < last; i++ {
		if d := h.departure(t.Figure, slices.Index(h.Points, t.Points[i])); d.Judge(limit) == Failed {
			return &Regression{Change: t.change(d.Old, stats.Median(t.Values[i:])), First: d.First, Results: len(t.Values) - i, IsYoung: true}
		}
	}
	return nil
}

// levelsFrom returns the level of the value at an index, and those after it. As
// results are added, a level's start may move a little, and it may differ between
// figures. So a value just before a level counts for it if it has set out for it.
func (t *Trend) levelsFrom(index int) []Level {
	const setOut = 0.25 // of the way
	i := slices.IndexFunc(t.Levels, func(level Level) bool { return index < level.To })
	if i < 0 {
		return nil
	}
	if own := t.Levels[i]; i+1 < len(t.Levels) && own.To-index <= misplacement {
		if (t.Values[index]-own.Median)/(t.Levels[i+1].Median-own.Median) >= setOut {
			i++
		}
	}
	return t.Levels[i:]
}
