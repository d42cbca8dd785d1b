package order

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// Two workers that take jobs at the same moment may be logged in either order.
// If they swap their jobs, each then waits for the row that the other has locked.
// A queue gives out its lowest key first, and a worker soon names the job that it
// got. That tells which came first.

// A take is a query that locks the next free row of a queue, with SKIP LOCKED.
type take struct {
	table *table
	// job is the key that its transaction went on to use, if hasJob.
	job    int64
	hasJob bool
}

// followTake takes the session's next query, and returns its take or nil.
func (h *hinter) followTake(query *trace.Event) *take {
	var next *take
	for _, access := range query.Accesses {
		t := h.catalog.tables[access.Table]
		if t == nil || len(t.Key) != 1 || !isInteger(t.Key[0].Type) || access.Mode == trace.Insert {
			continue
		}
		rows := rowsOf(t.Key, access.Keys, false)
		switch {
		case rows.any && access.Mode == trace.Lock && hasWord(query.SQL, false, "skip"):
			next = &take{table: t}
		case !rows.any && h.taking != nil && h.taking.table == t:
			h.taking.job = slices.Min(rows.keys)
			h.taking.hasJob = true
			h.taking = nil
		}
	}
	if next != nil {
		h.taking = next
	}
	if query.Ends {
		h.taking = nil
	}
	return next
}

// tookEarlier returns the index of the pending take that came before the first
// step, which is one too, or 0 if there is none.
func tookEarlier(pending []*Step) int {
	const mostSteps = 256
	first := pending[0]
	best := 0
	for i, rival := range pending[:min(len(pending), mostSteps)] {
		if rival.take == nil || rival.take.table != first.take.table || !rival.take.hasJob || rival.Start > first.End+clockStep {
			continue
		}
		isOwn := rival.Lane == first.Lane
		if leader := pending[best].take; !isOwn && (!leader.hasJob || rival.take.job < leader.job) {
			best = i
		}
	}
	return best
}
