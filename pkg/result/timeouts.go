package result

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// TimeoutsHide reports whether a figure of a part may truly be any amount greater
// than it looks, because it lacks the transactions that timed out.
func (r *Run) TimeoutsHide(part input.Key, name string) bool {
	return stats.IsUnbounded(name, int64(r.Parts[part][figure.OK]), r.Timeouts[part])
}

// TimeoutsHide reports whether that is so for any run of the new side.
func (c *Comparison) TimeoutsHide(name string) bool {
	return slices.ContainsFunc(c.New.Counted(), func(run *Run) bool { return run.TimeoutsHide(c.Part, name) })
}
