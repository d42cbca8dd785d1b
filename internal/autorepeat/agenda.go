package autorepeat

import (
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Agenda returns what a generator's progress line needs to know of a plan. The
// referee is nil for a fixed number of rounds. each is the length of a run, or 0
// if that is not known. The incidental labels are as for New.
func Agenda[C any](p plan.Plan[C], referee *Referee, each, warmup time.Duration, incidental ...string) load.Agenda {
	if referee != nil {
		return load.Agenda{Deadline: referee.start.Add(referee.budget()), Estimate: referee.estimate}
	}
	agenda := load.Agenda{Runs: p.Size(), Each: each}
	if each > 0 && p.Warmup == plan.WarmEach {
		agenda.Each += warmup
		agenda.WarmsEach = true
	}
	var labels []map[string]string
	for _, configuration := range p.Configurations {
		labels = append(labels, configuration.Labels)
	}
	// Where it is not plain what is being compared, there is no estimate.
	if label, err := new(Options).chooseLabel(labels, incidental); err == nil && p.Rounds > 1 {
		onlooker := &Referee{design: stream.Design{Compare: label}, configurations: len(labels)}
		agenda.Observe = onlooker.lookOn
		agenda.Estimate = onlooker.estimate
	}
	return agenda
}

// lookOn takes a run of an experiment that the referee does not end.
func (r *Referee) lookOn(measured *load.Result) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.runs = append(r.runs, runOf(measured))
	if len(r.runs)%r.configurations == 0 && r.isLookDue() {
		r.look()
	}
}

// estimate returns the leading change of the first comparison that is still open,
// or else of the first. It is nil until there are two rounds, and for an invalid one.
func (r *Referee) estimate() *result.Change {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.comparisons == nil || len(r.comparisons.List) == 0 {
		return nil
	}
	list := r.comparisons.List
	open := list[max(slices.IndexFunc(list, func(c *result.Comparison) bool { return c.Verdict == result.Inconclusive }), 0)]
	leading := open.Leading()
	if open.Method != result.Paired || open.Verdict == result.Invalid || leading.Undecidable != "" {
		return nil
	}
	return &leading
}
