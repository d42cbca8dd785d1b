package grid

import (
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A trialWatch follows a trial of a capacity search, to tell whether its rate
// would last. An engine that puts off work meets an objective for a while at
// rates that its compactions cannot keep up with.
//
// A trial is judged by its thirds. The first is flattered by starting on a
// settled store, so the course of the other two shows where it is heading.
// The methods do nothing on nil.
type trialWatch struct {
	objective []stats.Condition
	thirds    [3]stats.Summary // of the transactions in whole seconds

	lock     sync.Mutex
	debts    []engine.Debt // at even intervals
	stopping chan struct{}
}

// watchTrial starts to follow the run that spec describes. It returns nil for an
// engine that has no compactions.
func watchTrial(s *store, objective []stats.Condition, spec *load.Spec) *trialWatch {
	settler, ok := s.Store.(engine.Settler)
	if !ok || s.setup.MemtableSize == 0 {
		return nil
	}
	w := &trialWatch{objective: objective, stopping: make(chan struct{})}
	duration := spec.Duration
	spec.OnSecond = func(end time.Duration, second *stats.Summary) {
		middle := end - time.Second/2
		w.thirds[min(3*middle/duration, 2)].Merge(second)
	}
	const readings = 300
	ticker := time.NewTicker(max(duration/readings, 10*time.Millisecond))
	s.readers.Go(func() {
		defer ticker.Stop()
		for {
			select {
			case <-w.stopping:
				return
			case <-ticker.C:
			}
			debt := settler.Debt()
			w.lock.Lock()
			w.debts = append(w.debts, debt)
			w.lock.Unlock()
		}
	})
	return w
}

// stop does not wait for a reading in progress, since an engine that has failed
// may never answer.
func (w *trialWatch) stop() {
	if w != nil {
		close(w.stopping)
	}
}

// outlook tells the search how long a trial must be to reach the steady state, and
// why this one's rate would not last. The store's accounts do not yet include the
// bytes that the trial has written.
func (w *trialWatch) outlook(r *load.Result, s *store, written int64) (outlook load.Outlook) {
	if w == nil || written == 0 {
		return outlook
	}
	memtable := s.setup.MemtableSize
	// Compaction reaches every level only once about as much has been written as was loaded.
	notYetRewritten := s.loadedBytes - (s.userBytes - s.loadedBytes)
	steadyBytes := max(enoughFlushes*memtable, notYetRewritten)
	outlook.SteadyCount = int64(math.Ceil(float64(steadyBytes) / float64(written) * float64(r.Total.OK())))

	// Until the first compactions have come and gone, level 0 grows at any rate.
	if written < enoughFlushes/2*memtable {
		return outlook
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	outlook.Faults = append(growingDebt(w.debts, memtable), w.lateMisses(r)...)
	return outlook
}

// growingDebt says what keeps growing in the readings of a trial.
func growingDebt(debts []engine.Debt, memtable int64) (faults []string) {
	// Compactions come in bursts, which move a third's mean by less than so many memtables.
	const slack = 2
	if means := meansOfThirds(debts, func(d engine.Debt) float64 { return float64(d.Bytes) }); keepsGrowing(means, slack*float64(memtable)) {
		faults = append(faults, fmt.Sprintf("compaction debt kept growing, from %s to %s", figure.Bytes.Format(means[0]), figure.Bytes.Format(means[2])))
	}
	if means := meansOfThirds(debts, func(d engine.Debt) float64 { return float64(d.Level0) }); keepsGrowing(means, slack) {
		faults = append(faults, fmt.Sprintf("level 0 kept growing, from %.1f to %.1f memtables", means[0], means[2]))
	}
	return faults
}

func meansOfThirds(debts []engine.Debt, value func(engine.Debt) float64) (means [3]float64) {
	for third := range means {
		part := debts[third*len(debts)/3 : (third+1)*len(debts)/3]
		for _, debt := range part {
			means[third] += value(debt) / float64(len(part))
		}
	}
	return means
}

// keepsGrowing reports whether the means rise by more than the slack and a
// quarter, and have not levelled off by the last third.
func keepsGrowing(means [3]float64, slack float64) bool {
	rise := means[2] - means[0]
	return rise > max(slack, means[0]/4) && means[2]-means[1] > rise/4
}

// lateMisses returns the limits on latency that the trial meets as a whole, but
// misses in one of its later thirds.
func (w *trialWatch) lateMisses(r *load.Result) (faults []string) {
	for _, condition := range w.objective {
		meetsAsAWhole, _ := condition.CheckWithTimeouts(&r.Total, r.Elapsed, 0)
		if !meetsAsAWhole || figure.Of(condition.Figure()).Unit != figure.Milliseconds {
			continue
		}
		for i, name := range []string{"middle", "last"} {
			third := &w.thirds[i+1]
			if third.OK()+third.Timeouts(0) == 0 { // The trial was too short to have a whole second in it.
				continue
			}
			if meets, finding := condition.CheckWithTimeouts(third, r.Elapsed/3, 0); !meets {
				faults = append(faults, finding+" in the "+name+" third")
				break
			}
		}
	}
	return faults
}
