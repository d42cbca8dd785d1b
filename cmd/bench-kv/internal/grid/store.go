package grid

import (
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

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

	// These count the bytes of keys and values.
	userBytes   int64 // that workloads have written
	loadedBytes int64 // the part of those that its load wrote
	liveBytes   int64 // that it holds now; 0 if they have not been counted

	loadRate float64 // in operations a second, until a measurement has reported it
}

// createStore returns an empty store or, given one that was kept, a copy of it.
// It is not open yet.
func (r *Runner) createStore(t task, original *datadir.Kept) (s *store, err error) {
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
		s.seed = original.Seed
		s.userBytes = original.WrittenBytes
		s.loadedBytes = original.WrittenBytes
		s.liveBytes = original.LiveBytes
		if err := s.await(r.Producer.Context(), func() error { return original.CopyTo(s.folder, t.backend.Driver.Immutable) }); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// noteWrites adds what a phase has written, which outdates the count of the data.
func (s *store) noteWrites(size int64) {
	s.userBytes += size
	if size > 0 {
		s.liveBytes = 0
	}
}

func (s *store) open() (err error) {
	s.Store, err = s.setup.Open(engine.Host{Dir: s.folder, Stalled: s.mark, Failed: s.fail})
	return err
}

func (s *store) close() error {
	if s.Store == nil {
		return nil
	}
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

// settle waits until the engine is idle and its writes are on the disk, and
// returns how long that took. It reports false if the limit ran out first.
func (s *store) settle(ctx context.Context, limit time.Duration) (took time.Duration, settled bool, err error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	start := time.Now()
	var idleSince time.Time
	var syncing time.Duration
	err = s.await(ctx, func() (err error) {
		if idleSince, err = engine.Settle(limited, s.Store); err != nil || s.folder == "" {
			return err
		}
		syncStart := time.Now()
		err = datadir.Sync(s.folder)
		syncing = time.Since(syncStart)
		return err
	})
	if err != nil || idleSince.IsZero() {
		return 0, false, err
	}
	return idleSince.Sub(start) + syncing, true, nil
}

// restart opens the store anew, with nothing in the engine's caches, and with
// its files either in the page cache or out of it. It has to be closed for that,
// since the kernel keeps the pages that are mapped.
func (s *store) restart(cold bool) error {
	if err := s.close(); err != nil {
		return err
	}
	if err := resetPageCache(s.folder, cold); err != nil {
		return err
	}
	return s.open()
}

func resetPageCache(folder string, cold bool) error {
	if cold {
		return datadir.Evict(folder)
	}
	// Without /proc, as in a bare chroot, the memory is unknown and all is read.
	limit := int64(math.MaxInt64)
	if memory, err := mem.VirtualMemory(); err == nil {
		// More would push out what was read first, and leave the engine no room.
		limit = int64(memory.Total / 2)
	}
	return datadir.Warm(folder, limit)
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
