package result

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// MaxPoints is the most points of a History. The time to find levels grows faster than their number.
const MaxPoints = 20_000

// A History is one part of one configuration over time. Its settings may change.
type History struct {
	*Configuration
	Part input.Key
	// Points are in order of time. Each holds the repeats of one invocation,
	// which share that night's luck and so count once.
	Points    []*Configuration
	Trends    []Trend
	tolerance float64
	accepted  *Configuration // the newest point that was accepted as the start of a level, or nil
}

// A Trend is one figure of a History.
type Trend struct {
	Figure string
	Points []*Configuration // those that have the figure
	Values []float64        // their medians; percentages, for a share
	Levels []Level
}

// A Level is a stretch in which a figure only scattered.
type Level struct {
	From, To int // it holds Values[From:To]
	Median   float64
}

// A LevelChange is the beginning of a new level. Its Change has no interval.
type LevelChange struct {
	Change
	First       *Run // of the new level
	Differences []Difference
}

// Histories orders the complete runs of each configuration by time, and finds
// the levels of the figures. Runs with the same labels are one history, unless
// their settings keep alternating.
func Histories(runs []*Run, criteria Criteria) ([]*History, error) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool { return !run.Complete() })
	slices.SortStableFunc(runs, byStart)
	var all []*History
	for _, namesakes := range Partition(runs, func(run *Run) string { return labelKey(run.Phase, labelsOf(run, criteria.Ignore)) }) {
		for _, c := range splitAlternating(namesakes, criteria.Ignore) {
			points := invocations(c.Runs)
			if len(points) > MaxPoints {
				return nil, fmt.Errorf("%s has a history of %d points, and the limit is %d", c.Describe(input.Key{}), len(points), MaxPoints)
			}
			for _, part := range criteria.partsOf(c) {
				h := &History{Configuration: c, Part: part, Points: points, tolerance: cmp.Or(criteria.Tolerance, DefaultTolerance)}
				h.accept(criteria.Accepted)
				for _, name := range slices.Concat(VerdictFigures(), criteria.Figures) {
					if trend := h.trend(name, points); trend.Values != nil && h.Trend(name) == nil {
						h.Trends = append(h.Trends, trend)
					}
				}
				all = append(all, h)
			}
		}
	}
	return all, nil
}

// splitAlternating tells two benchmarks that take turns from one whose setting
// was changed, and perhaps changed back.
func splitAlternating(runs []*Run, ignore []string) (all []*Configuration) {
	facts := map[*Run]map[string]string{}
	switches := map[string]int{}           // how often each setting changed
	values := map[string]map[string]bool{} // that each of those had
	for i, run := range runs {
		facts[run] = decisiveSettings(run, ignore)
		before := facts[runs[max(i-1, 0)]]
		for _, name := range differingKeys(before, facts[run]) {
			switches[name]++
			if values[name] == nil {
				values[name] = map[string]bool{valueOf(before, name): true}
			}
			values[name][valueOf(facts[run], name)] = true
		}
	}
	least := len(invocations(runs)) / 4
	maps.DeleteFunc(switches, func(name string, n int) bool { return n < max(2*len(values[name]), least) })
	telling := func(run *Run) map[string]string {
		settings := map[string]string{}
		for name := range switches {
			settings[name] = valueOf(facts[run], name)
		}
		return settings
	}
	for _, alike := range Partition(runs, func(run *Run) string { return fmt.Sprintf("%q", telling(run)) }) {
		all = append(all, &Configuration{Phase: alike[0].Phase, Labels: labelsOf(alike[0], ignore), Settings: telling(alike[0]), Runs: alike})
	}
	return all
}

// invocations starts a new point wherever the repeats' numbers stop rising.
func invocations(runs []*Run) (points []*Configuration) {
	previous := 0
	for _, run := range runs {
		round, _ := strconv.Atoi(run.Labels[RepeatLabel])
		if round <= previous || previous == 0 {
			points = append(points, new(Configuration))
		}
		point := points[len(points)-1]
		point.Runs = append(point.Runs, run)
		previous = round
	}
	if len(points) == 1 && slices.Contains(runs[0].Unrecorded, stream.FieldHistogram) {
		points = nil // captured output that one file has collected, night after night
		for _, run := range runs {
			points = append(points, &Configuration{Runs: []*Run{run}})
		}
	}
	return points
}

func (h *History) String() string { return h.Describe(h.Part) }

// Newest returns the last point.
func (h *History) Newest() *Configuration { return h.Points[len(h.Points)-1] }

// Trend returns that of a figure, or nil if no point has it.
func (h *History) Trend(name string) *Trend {
	if i := slices.IndexFunc(h.Trends, func(t Trend) bool { return t.Figure == name }); i >= 0 {
		return &h.Trends[i]
	}
	return nil
}

// trend follows a figure over some of the history's points, and finds its levels.
func (h *History) trend(name string, points []*Configuration) Trend {
	t := Trend{Figure: name}
	for _, point := range points {
		// A metric may be negative, and then has no change in percent.
		if values := valuesOf(name, point.figures(h.Part)); len(values) > 0 && slices.Min(values) >= 0 {
			t.Points = append(t.Points, point)
			t.Values = append(t.Values, stats.Median(values))
		}
	}
	if t.Values == nil {
		return t
	}
	starts := []int{0}
	if len(t.Values) >= FewestPoints {
		starts = t.starts()
	}
	ends := append(slices.Clone(starts[1:]), len(t.Values))
	for i, from := range starts {
		to := ends[i]
		// A level that is hardly different goes on with the one before it.
		if last := len(t.Levels) - 1; last >= 0 {
			step := t.change(t.Levels[last].Median, stats.Median(t.Values[from:to]))
			if math.Abs(step.Percent) <= h.Negligible(name) {
				from = t.Levels[last].From
				t.Levels = t.Levels[:last]
			}
		}
		t.Levels = append(t.Levels, Level{From: from, To: to, Median: stats.Median(t.Values[from:to])})
	}
	return t
}

// Negligible returns the greatest change in a figure that does not count. It is
// the tolerance, but two points more of failures are no small thing.
func (h *History) Negligible(name string) float64 {
	if figure.Of(name).Share {
		return h.tolerance / 20
	}
	return h.tolerance
}

func (t *Trend) scale(value float64) float64 { return Change{Figure: t.Figure}.scale(max(value, 1e-9)) }

// scaled returns the values on their scale.
func (t *Trend) scaled() []float64 {
	values := make([]float64, len(t.Values))
	for i, value := range t.Values {
		values[i] = t.scale(value)
	}
	return values
}

// leastNoise returns the noise that is assumed of values which show less.
func (t *Trend) leastNoise() float64 {
	if figure.Of(t.Figure).Share {
		return 0.02 // points
	}
	return 0.002 // of the value: a histogram resolves no less
}

// cleaned returns the values on their scale without outliers, and their noise.
func (t *Trend) cleaned() (values []float64, noise float64) {
	values = t.scaled()
	values = withoutOutliers(values, noiseOf(values, t.leastNoise()))
	return values, noiseOf(values, t.leastNoise())
}

// starts returns where each level begins, from 0.
func (t *Trend) starts() []int {
	values, noise := t.cleaned()
	starts := withoutSwells(values, levelStarts(values, noise), t.leastNoise())
	return placeStarts(t.scaled(), starts, noise)
}

func (t *Trend) change(before, after float64) Change {
	c := Change{Figure: t.Figure, Measured: true, Old: before, New: after}
	if before != after {
		c.Percent = min(c.between(before, after), math.MaxFloat32)
		c.FromZero = before == 0 && !c.IsShare()
	}
	return c
}

// Changes returns the changes of level in all figures, in order of time.
func (h *History) Changes() (changes []LevelChange) {
	for _, t := range h.Trends {
		for i := 1; i < len(t.Levels); i++ {
			at := t.Levels[i].From
			differences := Differences(t.Points[at-1].Runs, t.Points[at].Runs)
			for _, near := range Differences(t.Points[at-1-misplacement].Runs, t.Points[at+misplacement].Runs) {
				if near.Category != "note" && !slices.ContainsFunc(differences, func(d Difference) bool { return d.Name == near.Name }) {
					differences = append(differences, near)
				}
			}
			changes = append(changes, LevelChange{t.change(t.Levels[i-1].Median, t.Levels[i].Median), t.Points[at].Runs[0], differences})
		}
	}
	slices.SortStableFunc(changes, func(a, b LevelChange) int { return cmp.Compare(a.First.StartMicros, b.First.StartMicros) })
	return changes
}
