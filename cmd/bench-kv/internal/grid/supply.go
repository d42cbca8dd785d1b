package grid

import (
	"errors"
	"runtime"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// supplyStore leaves r.store ready for a task's measurement.
func (r *Runner) supplyStore(t *task) error {
	c, ctx := r.Plan.config, r.Producer.Context()
	if !c.SeedOnce || r.store == nil || r.store.key != t.store {
		if err := r.replaceStore(*t); err != nil {
			return err
		}
	}
	s := r.store
	if t.original != nil {
		t.warnings = differences(*t, s.setup.Settings)
	}
	cold := c.Cold && s.folder != ""
	if cold {
		if err := s.await(ctx, s.reopen); err != nil {
			return r.unable("open", *t, err)
		}
	}
	// Otherwise the phase before has settled it. Opening can leave work to do.
	if c.Settle && (cold || c.Keep || t.original != nil) {
		r.Progress.wait("settling", t.Configuration)
		if settled, err := s.settle(ctx, c.SettleLimit); err != nil {
			return r.unable("settle", *t, err)
		} else if !settled {
			t.warnings = append(t.warnings, unsettledWarning)
		}
	}
	if cold { // again, for what opening has read or written
		if err := datadir.Evict(s.folder); err != nil {
			return r.unable("evict", *t, err)
		}
	}
	t.beganInDebt = engine.Busy(s.Store)
	return nil
}

// replaceStore loads a new store, or copies one that has been loaded.
func (r *Runner) replaceStore(t task) error {
	if err := r.closeStore(); err != nil {
		return err
	}
	original := t.original
	if kept, isKept := r.kept[t.store]; isKept {
		original = &kept
	}
	if err := r.open(t, original); err != nil || original != nil || !t.workload.HasLoad {
		return err
	}
	loading, err := r.runPhase(t, stream.PhaseLoad, r.loadThreads(t))
	runtime.GC() // the measurement does not pay for the load's garbage
	if err != nil || !r.Plan.config.Keep || r.store.folder == "" {
		return err
	}
	rate := r.store.loadRate
	kept, err := r.keep(t, &loading.Header)
	if err != nil {
		return r.unable("keep", t, err)
	}
	r.kept[t.store], r.results.Kept = kept, append(r.results.Kept, kept.Path)
	if err = r.open(t, &kept); err == nil {
		r.store.loadRate = rate
	}
	return err
}

func (r *Runner) open(t task, original *datadir.Kept) error {
	s, err := r.openStore(t, original)
	if err != nil {
		return r.unable("open", t, err)
	}
	r.store = s
	if versioner, ok := s.Store.(engine.Versioner); ok && r.results.Versions != nil {
		r.results.Versions[t.backend.Driver.Name] = versioner.Version()
	}
	return nil
}

func (r *Runner) unable(verb string, t task, err error) error {
	if errors.Is(err, errStopped) {
		return err
	}
	status := cli.ExitIncomplete
	if len(r.results.Measurements) == 0 && verb == "open" {
		status = cli.ExitUsage
	}
	return cli.Errorf(status, "could not %s a %s store: %w", verb, t.Engine, err)
}

func (r *Runner) loadThreads(t task) int {
	switch c := r.Plan.config; {
	case c.SeedThreads > 0:
		return c.SeedThreads
	case c.SeedOnce || c.Keep:
		return slices.Max(c.Threads)
	}
	return t.Threads
}

func (r *Runner) closeStore() error {
	if r.store == nil {
		return nil
	}
	s := r.store
	r.store = nil
	err := await(r.Producer.Context(), s.discard)
	if err != nil && r.Producer.Context().Err() == nil {
		return cli.Errorf(cli.ExitIncomplete, "could not close the %s store: %w", s.key.backend, err)
	}
	return nil
}
