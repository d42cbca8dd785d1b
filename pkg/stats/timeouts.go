package stats

import (
	"fmt"
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The latencies of a Summary are those of its successes, so they lack the very
// transactions that were so slow that they timed out. Nobody knows how long
// those would have taken, and so every limit counts them as slower than itself.

// IsUnbounded reports whether a figure has no upper bound once some timeouts
// count beside so many successes. A percentile has one unless it falls among them.
func IsUnbounded(name string, ok, timeouts int64) bool {
	if timeouts == 0 {
		return false
	}
	if p, isPercentile := figure.Rank(name); isPercentile {
		return max(nearestRank(p, ok+timeouts), 1) > ok
	}
	switch name {
	case figure.Mean, figure.Stddev, figure.Max, figure.Geomean:
		return true
	case figure.Min:
		return ok == 0
	}
	return false
}

// Timeouts returns how many of the summary's transactions timed out. A timeout
// that the server enforces has the status of an error or of a lost connection, so
// the caller gives the number of those in the whole run. Of a part of the run, the
// result is then the most that it can have had.
func (s *Summary) Timeouts(byServer int64) int64 {
	return s.Counts[stream.Timeout] + min(s.Counts[stream.Error]+s.Counts[stream.Connection], byServer)
}

// PercentileWithTimeouts returns a percentile of the successes and so many
// timeouts, which rank last. If it falls among those, the result is the least
// that it can be. The summary's latencies must have percentiles.
func (s *Summary) PercentileWithTimeouts(p float64, timeouts int64) time.Duration {
	return s.Latency.atRank(min(nearestRank(p, s.OK()+timeouts), s.OK()))
}

// CountsTimeouts reports whether the summary has timeouts that bear on the condition.
func (c Condition) CountsTimeouts(s *Summary, byServer int64) bool {
	timeouts := s.Timeouts(byServer)
	_, isPercentile := c.figure.Percentile()
	return IsUnbounded(c.figure.Name, s.OK(), timeouts) || timeouts > 0 && isPercentile && s.Latency.HasPercentiles()
}

// CheckWithTimeouts is Check, but counts each timeout as slower than any limit.
// byServer is as for [Summary.Timeouts].
func (c Condition) CheckWithTimeouts(s *Summary, elapsed time.Duration, byServer int64) (holds bool, finding string) {
	if !c.CountsTimeouts(s, byServer) {
		return c.Check(s, elapsed)
	}
	timeouts := s.Timeouts(byServer)
	all := s.OK() + timeouts
	if IsUnbounded(c.figure.Name, s.OK(), timeouts) {
		return c.compare(math.Inf(1)), fmt.Sprintf("%s is beyond any limit, since %d of %d timed out", c.figure.Name, timeouts, all)
	}
	p, _ := c.figure.Percentile()
	holds, finding = c.Judge(float64(s.PercentileWithTimeouts(p, timeouts)), true)
	return holds, fmt.Sprintf("%s, counting %d of %d that timed out as the slowest", finding, timeouts, all)
}
