package result

import (
	"maps"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// AddTimeouts notes the timeouts of a part that already has its figures.
// byServer is as for [stats.Summary.Timeouts].
func (r *Run) AddTimeouts(part input.Key, summary *stats.Summary, byServer int64) {
	timeouts := summary.Timeouts(byServer)
	if timeouts == 0 {
		return
	}
	if r.Timeouts == nil {
		r.Timeouts = map[input.Key]int64{}
		r.ranked = map[input.Key]Figures{}
	}
	r.Timeouts[part] = timeouts
	if r.QuerySet != nil || !summary.Latency.HasPercentiles() {
		return // A query set counts its timeouts into each query's time.
	}
	ranked := maps.Clone(r.Parts[part])
	for name := range ranked {
		if p, isPercentile := figure.Rank(name); isPercentile {
			ranked[name] = float64(summary.PercentileWithTimeouts(p, timeouts)) / float64(time.Millisecond)
		}
	}
	r.ranked[part] = ranked
}

// ranksTimeouts reports whether a figure of a part is a percentile that timeouts move in any of the runs.
func ranksTimeouts(runs []*Run, part input.Key, name string) bool {
	_, isPercentile := figure.Rank(name)
	return isPercentile && slices.ContainsFunc(runs, func(run *Run) bool { return run.ranked[part] != nil })
}

// withTimeoutsRanked returns copies of runs, in which the percentiles rank timeouts last.
func withTimeoutsRanked(runs []*Run) *Configuration {
	copies := &Configuration{}
	for _, run := range runs {
		copied := *run
		copied.Parts = maps.Clone(run.Parts)
		maps.Copy(copied.Parts, run.ranked)
		copies.Runs = append(copies.Runs, &copied)
	}
	return copies
}

// GatedChange returns the change that a limit on a figure judges. It is that of
// Change, except that a percentile ranks timeouts last, which isRanked reports.
func (c *Comparison) GatedChange(name string) (change Change, isRanked bool) {
	change = c.Change(name)
	if change.Undecidable != "" || !ranksTimeouts(slices.Concat(c.olds, c.news), c.Part, name) {
		return change, false
	}
	before := valuesOf(name, withTimeoutsRanked(c.olds).figures(c.Part))
	after := valuesOf(name, withTimeoutsRanked(c.news).figures(c.Part))
	return c.test(name, c.Part, before, after, alpha), true
}

// Gated returns the history that a limit on a figure judges, as GatedChange does for a comparison.
func (h *History) Gated(name string) (gated *History, isRanked bool) {
	if h.Trend(name) == nil || !ranksTimeouts(h.Runs, h.Part, name) {
		return h, false
	}
	gated = &History{Configuration: h.Configuration, Part: h.Part, tolerance: h.tolerance}
	for _, point := range h.Points {
		ranked := withTimeoutsRanked(point.Runs)
		gated.Points = append(gated.Points, ranked)
		if point == h.accepted {
			gated.accepted = ranked
		}
	}
	gated.Trends = []Trend{gated.trend(name, gated.Points)}
	return gated, true
}

// TimeoutsHide reports whether a figure of a part may truly be any amount greater
// than it looks, because it lacks the transactions that timed out.
func (r *Run) TimeoutsHide(part input.Key, name string) bool {
	return stats.IsUnbounded(name, int64(r.Parts[part][figure.OK]), r.Timeouts[part])
}

// TimeoutsHide reports whether that is so for any run of the new side.
func (c *Comparison) TimeoutsHide(name string) bool {
	return slices.ContainsFunc(c.New.Counted(), func(run *Run) bool { return run.TimeoutsHide(c.Part, name) })
}
