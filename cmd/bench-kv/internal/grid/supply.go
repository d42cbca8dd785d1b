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
	c := r.Plan.config
	// A search keeps its store, since a fresh one flatters an engine.
	mayReuse := c.SeedOnce || t.Trial > 1
	isNew := !mayReuse || r.store == nil || r.store.key != t.store
	if isNew {
		if err := r.replaceStore(*t); err != nil {
			return err
		}
	}
	s := r.store
	if t.original != nil {
		t.warnings = differences(*t, s.setup.Settings)
	}
	// A fresh store is restarted too, so that it starts as a copy does. Under
	// --no-settle that would flush it.
	isCopy := s.Store == nil
	if s.folder != "" && (c.Cold || isCopy || isNew && c.Settle) {
		if err := r.restartStore(t); err != nil {
			return err
		}
	}
	t.beganInDebt = engine.Busy(s.Store)
	return nil
}

// restartStore gives the store's caches the state in which every measurement begins.
func (r *Runner) restartStore(t *task) error {
	c := r.Plan.config
	ctx := r.Producer.Context()
	s := r.store
	r.Progress.wait("opening the store", t.Configuration)
	if err := s.await(ctx, func() error { return s.restart(c.Cold) }); err != nil {
		return r.unable("open", *t, err)
	}
	r.noteVersion(*t)
	if c.Settle { // Opening can leave work to do.
		r.Progress.wait("settling", t.Configuration)
		_, settled, err := s.settle(ctx, c.SettleLimit)
		if err != nil {
			return r.unable("settle", *t, err)
		}
		if !settled {
			t.warnings = append(t.warnings, unsettledWarning)
		}
	}
	if c.Cold { // Opening has read and written files again.
		if err := datadir.Evict(s.folder); err != nil {
			return r.unable("evict", *t, err)
		}
	}
	return nil
}

// replaceStore loads a new store, or copies one that has been loaded. It leaves
// a copy closed.
func (r *Runner) replaceStore(t task) error {
	if err := r.closeStore(); err != nil {
		return err
	}
	if kept, isKept := r.kept[t.store]; isKept {
		return r.create(t, &kept)
	}
	if t.original != nil {
		return r.create(t, t.original)
	}
	if err := r.open(t, nil); err != nil || !t.workload.HasLoad {
		return err
	}
	loading, err := r.runPhase(t, stream.PhaseLoad, r.loadThreads(t))
	runtime.GC() // The measurement does not pay for the load's garbage.
	if err != nil || !r.Plan.config.Keep || r.store.folder == "" {
		return err
	}

	loadRate := r.store.loadRate
	kept, err := r.keep(t, &loading.Header)
	if err != nil {
		return r.unable("keep", t, err)
	}
	r.kept[t.store] = kept
	r.results.Kept = append(r.results.Kept, kept.Path)
	if err := r.create(t, &kept); err != nil {
		return err
	}
	r.store.loadRate = loadRate
	return nil
}

// create makes r.store an empty store, or a copy of the original if there is one.
func (r *Runner) create(t task, original *datadir.Kept) error {
	s, err := r.createStore(t, original)
	if err != nil {
		return r.unable("open", t, err)
	}
	r.store = s
	return nil
}

// open is create, and then opens the store.
func (r *Runner) open(t task, original *datadir.Kept) error {
	if err := r.create(t, original); err != nil {
		return err
	}
	if err := r.store.await(r.Producer.Context(), r.store.open); err != nil {
		return r.unable("open", t, err)
	}
	r.noteVersion(t)
	return nil
}

// noteVersion records the version of the engine whose store is open.
func (r *Runner) noteVersion(t task) {
	if versioner, ok := r.store.Store.(engine.Versioner); ok && r.results.Versions != nil {
		r.results.Versions[t.backend.Driver.Name] = versioner.Version()
	}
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
