package result

import (
	"math"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A QueryTime is how the calls of one query of a query set ended in one run.
type QueryTime struct {
	Finished int64
	TimedOut int64
	Failed   int64 // for any other reason
	// Millis is the mean over the calls that finished or timed out. One that timed
	// out counts with the timeout, so the true mean is then greater.
	Millis float64
}

// IsTimed reports whether Millis is known.
func (q QueryTime) IsTimed() bool { return q.Finished+q.TimedOut > 0 }

// AddQueries gives the run of a query set the time of each query, from the
// summaries by name. Its total, if it has one, gains their geometric mean, unless
// a query has no time. Other runs are left as they are.
func (r *Run) AddQueries(byName map[string]*stats.Summary) {
	if r.QuerySet == nil {
		return
	}
	r.Queries = map[string]QueryTime{}
	for name, summary := range byName {
		if summary.Total() > 0 {
			r.Queries[name] = newQueryTime(summary, r.QuerySet)
		}
	}
	if total := r.Parts[input.Key{}]; total != nil && len(r.Queries) > 0 {
		if geomean, isKnown := r.geomeanOf(queryNames(r)); isKnown {
			total[figure.Geomean] = geomean
		}
	}
}

func newQueryTime(summary *stats.Summary, set *stream.QuerySet) QueryTime {
	const shortestMillis = 1e-6 // 0 has no logarithm
	q := QueryTime{Finished: summary.OK(), TimedOut: summary.Counts[stream.Timeout]}
	q.Failed = summary.Failed() - q.TimedOut
	if q.IsTimed() {
		// A query may still finish while the request to cancel it is on its way.
		timeoutNanos := max(1e3*float64(set.TimeoutMicros), float64(summary.Latency.Max()))
		nanos := summary.Latency.Sum() + float64(q.TimedOut)*timeoutNanos
		q.Millis = max(nanos/float64(q.Finished+q.TimedOut)/1e6, shortestMillis)
	}
	return q
}

// AnyQueryTimedOut reports whether the run's geometric mean is only a lower bound.
func (r *Run) AnyQueryTimedOut() bool {
	for _, query := range r.Queries {
		if query.TimedOut > 0 {
			return true
		}
	}
	return false
}

// geomeanOf returns the geometric mean of some queries' times, if all have one.
func (r *Run) geomeanOf(names []string) (millis float64, isKnown bool) {
	var sum float64
	for _, name := range names {
		if !r.Queries[name].IsTimed() {
			return 0, false
		}
		sum += math.Log(r.Queries[name].Millis)
	}
	return math.Exp(sum / float64(len(names))), true
}
