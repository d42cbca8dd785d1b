package result

import (
	"math"
	"slices"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// FewestEarlier is how many results it takes to know a history's spread.
const FewestEarlier = 4

// A Departure sets the newest result of a history against the level before it.
// A new level shows only on its third result, and this shows the first two.
type Departure struct {
	// Change leads from the level's median to the newest value. Its Low and High
	// are the range in which the level's own results fall. It is not Measured
	// if there are fewer than FewestEarlier results before the newest.
	Change
	Run     *Run // the first of the newest point; nil if that lacks the figure
	Earlier int  // the results of that level, or all earlier ones if they are too few
	// Streak counts the newest results in a row that lie outside the range, on
	// the same side. It is 0 if the newest lies inside.
	Streak int
	First  *Run // the first of the streak
}

// Departure returns that of one figure.
func (h *History) Departure(name string) Departure { return h.departure(name, len(h.Points)-1) }

// departure sets the point at an index against the level before it.
func (h *History) departure(name string, index int) Departure {
	const (
		falseAlarms = 0.005 // on each side
		longLevel   = 8     // from this length on, a level's noise is its own
	)
	newest := h.trend(name, h.Points[index:index+1])
	before := h.trend(name, h.Points[:index])
	d := Departure{Change: Change{Figure: name}, Earlier: len(before.Values)}
	if newest.Values == nil {
		return d
	}
	d.Run = newest.Points[0].Runs[0]
	accepted := h.acceptedIn(&before)
	if h.accepted != nil && accepted == len(before.Values) { // It is a level of its own.
		d.Change = newest.change(newest.Values[0], newest.Values[0])
		return d
	}
	if len(before.Values) < FewestEarlier {
		return d
	}

	from := max(before.Levels[len(before.Levels)-1].From, accepted)
	level := stats.Median(before.Values[from:])
	d.Earlier = len(before.Values) - from
	_, noise := before.cleaned()
	freedom := 0.8 * float64(len(before.Values)-1)
	if d.Earlier >= longLevel {
		noise = max(morestats.StdDev(withoutOutliers(before.scaled()[from:], noise)), noise/2)
		freedom = float64(d.Earlier - 1)
	}
	margin := tQuantile(freedom, 1-falseAlarms) * noise * math.Sqrt(1+1/float64(d.Earlier))

	d.Change = before.change(level, newest.Values[0])
	d.Low = d.percentOf(-margin)
	d.High = d.percentOf(margin)
	direction := math.Copysign(1, d.New-d.Old)
	points := slices.Concat(before.Points, newest.Points)
	for i, value := range slices.Backward(slices.Concat(before.Values, newest.Values)) {
		if direction*(before.scale(value)-before.scale(level)) <= margin {
			break
		}
		d.Streak++
		d.First = points[i].Runs[0]
	}
	return d
}

// Judge applies a limit on the departure's figure. It fails if the newest
// result is both beyond the limit and outside the spread of the level.
func (d Departure) Judge(limit Limit) Judgement {
	switch {
	case d.Run == nil:
		return Unjudged
	case !d.Measured:
		return Uncertain
	case !limit.exceededBy(d.Worsening()):
		return Passed
	case d.Streak > 0:
		return Failed
	}
	return Uncertain
}

// Current returns the histories that go on. One that ended before another's
// last two points is retired.
func Current(histories []*History) []*History {
	var retiredBefore int64
	for _, h := range histories {
		if n := len(h.Points); n > 2 {
			retiredBefore = max(retiredBefore, h.Points[n-3].Runs[0].StartMicros)
		}
	}
	return slices.DeleteFunc(slices.Clone(histories), func(h *History) bool { return h.Newest().Runs[0].StartMicros < retiredBefore })
}
