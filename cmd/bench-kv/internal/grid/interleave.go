package grid

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// interleave makes the measurements of a round in short turns. Each configuration
// has a store of its own, and all of those are open at once.
func (r *Runner) interleave(tasks []task) ([]*load.Result, error) {
	if !r.Plan.config.SeedOnce {
		// They all go before any is loaded, so that each round finds the same memory.
		if err := r.closeStores(); err != nil {
			return nil, err
		}
	}
	var phases []*phase
	for _, t := range tasks {
		p, err := r.readyForTurns(t)
		if err != nil {
			return nil, err
		}
		phases = append(phases, p)
	}

	var contenders []load.Contender
	for _, p := range phases {
		// The traffic and the memory of the process are those of all the stores.
		p.meter = &meter{stats: p.store.stats(), peakMemory: func() uint64 { return 0 }}
		p.spec.Finish = func(run *load.Run, result *load.Result) {
			r.Progress.begin(p.task.position)
			p.finish(run, result)
		}
		contenders = append(contenders, load.Contender{Spec: p.spec, Work: p.work})
	}
	results := r.interleaver.Run(contenders)
	var err error
	for i, p := range phases {
		p.store.uses[p.task.seed]++
		err = cmp.Or(err, p.conclude(results[i]))
	}
	return results, err
}

// readyForTurns gets a task's store, warms it up and sets it aside, still open.
func (r *Runner) readyForTurns(t task) (*phase, error) {
	r.Progress.begin(t.position)
	r.store = r.setAside[t.Configuration]
	defer func() {
		r.setAside[t.Configuration] = r.store
		r.store = nil
	}()
	if err := r.readyStore(&t); err != nil {
		return nil, err
	}
	return r.newPhase(t, stream.PhaseRun, t.Threads)
}

// closeStores closes the current store and those that were set aside.
func (r *Runner) closeStores() error {
	err := r.closeStore()
	for _, s := range slices.Collect(maps.Values(r.setAside)) {
		r.store = s
		err = errors.Join(err, r.closeStore())
	}
	clear(r.setAside)
	return err
}

// takesTurns reports whether the phase shares its time, and so the process, with
// others. What the kernel counts for the process is then not the phase's alone.
func (p *phase) takesTurns() bool { return p.interleaver != nil && p.kind == stream.PhaseRun }

// putsOffWork reports whether a phase may have left its engine work that was done
// outside its turns. An engine in memory puts nothing off.
func (p *phase) putsOffWork(writtenBytes int64) bool {
	return p.takesTurns() && p.store.folder != "" && (writtenBytes > 0 || p.task.beganInDebt)
}
