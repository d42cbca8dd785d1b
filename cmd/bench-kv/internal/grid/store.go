package grid

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A store is an open engine store, with the accounts that are kept of it.
type store struct {
	engine.Store
	stalls
	key    storeKey
	setup  engine.Setup
	folder string                 // "" if it is in memory
	admit  func(size int64) error // nil if it is in memory
	passes int                    // the warm-ups and runs that it has had
	seed   int                    // of its load
	uses   map[int]int            // by seed: the measurements that it has had

	// healthy ends, with the cause, when the engine fails in the background.
	healthy context.Context
	fail    context.CancelCauseFunc
	// unusable means that a thread may still be inside, or that the engine has
	// failed. Such a store cannot be closed safely.
	unusable bool
	// readers are the calls of metrics that are in progress. A probe that gives
	// up leaves one behind.
	readers sync.WaitGroup

	userBytes int64   // of keys and values, written by workloads
	liveBytes int64   // of those that it holds now; 0 if they have not been counted
	loadRate  float64 // in operations a second, until a measurement has reported it
}

// openStore opens an empty store or, given one that was kept, a copy of it.
func (r *Runner) openStore(t task, original *datadir.Kept) (s *store, err error) {
	s = &store{key: t.store, setup: r.setup(t), seed: t.seed, uses: map[int]int{}}
	s.healthy, s.fail = context.WithCancelCause(context.Background())
	if t.backend.Driver.Persistent {
		if s.folder, err = r.Dir.NewFolder(t.backend.Driver.Name); err != nil {
			return nil, err
		}
		const memtablesInFlight = 10 // in memory and in the tree's first level
		s.admit = datadir.NewGuard(s.folder, memtablesInFlight*s.setup.MemtableSize).Admit
		if err := s.admit(0); err != nil {
			return nil, err
		}
	}
	if original != nil {
		s.seed, s.userBytes, s.liveBytes = original.Seed, original.WrittenBytes, original.LiveBytes
		if err := s.await(r.Producer.Context(), func() error { return original.CopyTo(s.folder, t.backend.Driver.Immutable) }); err != nil {
			return nil, err
		}
	}
	return s, s.await(r.Producer.Context(), s.open)
}

func (s *store) open() (err error) {
	s.Store, err = s.setup.Open(engine.Host{Dir: s.folder, Stalled: s.mark, Failed: s.fail})
	return err
}

func (s *store) close() error {
	s.readers.Wait()
	defer func() { s.Store = nil }()
	return s.Close()
}

// await does work on the store. It gives the store up if that fails, or if ctx
// or the engine does first: an engine that reports a failure may never return.
func (s *store) await(ctx context.Context, work func() error) error {
	if ctx.Err() != nil {
		s.unusable = true
		return errStopped
	}
	either, cancel := context.WithCancelCause(s.healthy)
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { cancel(errStopped) })()
	err := await(either, work)
	s.unusable = s.unusable || err != nil
	return err
}

// settle reports false if the store is still busy after the limit.
func (s *store) settle(ctx context.Context, limit time.Duration) (bool, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var settled bool
	if err := s.await(ctx, func() (err error) {
		idleSince, err := engine.Settle(limited, s.Store)
		if settled = !idleSince.IsZero(); err != nil || s.folder == "" {
			return err
		}
		return datadir.Sync(s.folder)
	}); err != nil {
		return false, err
	}
	return settled, nil
}

// reopen empties the engine's caches, and drops its files from the kernel's.
// That takes closing it, since the kernel keeps the pages that are mapped.
func (s *store) reopen() error {
	if err := s.close(); err != nil {
		return err
	} else if err := datadir.Evict(s.folder); err != nil {
		return err
	}
	return s.open()
}

// metrics returns what is sampled of the store during a run.
func (s *store) metrics() map[string]float64 {
	metrics := s.stats()
	if s.folder != "" {
		if metrics == nil {
			metrics = map[string]float64{}
		}
		metrics[figure.DiskBytes] = float64(datadir.Usage(s.folder))
	}
	return metrics
}

func (s *store) stats() map[string]float64 {
	if reporter, ok := s.Store.(engine.Reporter); ok {
		return reporter.Stats()
	}
	return nil
}

// discard closes the store, removes its files, and returns its memory, so that
// the next one starts as this one did.
func (s *store) discard() error {
	if s.unusable {
		return nil // its files go with the data directory
	}
	err := await(s.healthy, s.close)
	if s.folder != "" {
		err = errors.Join(err, os.RemoveAll(s.folder))
	}
	runtime.GC() // pools keep their contents through one collection
	debug.FreeOSMemory()
	trimCHeap()
	return err
}
