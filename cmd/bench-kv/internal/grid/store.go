package grid

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A store is an open engine store, with the accounts that are kept of it.
type store struct {
	engine.Store
	key    storeKey
	folder string                 // "" if it is in memory
	admit  func(size int64) error // nil if it is in memory
	passes int                    // the warm-ups and runs that it has had
	seed   int                    // of its load
	uses   map[int]int            // by seed: the measurements that it has had

	// healthy ends, with the cause, when the engine fails in the background.
	healthy context.Context
	// wedged means that a thread may still be inside, or that the engine has
	// failed. Such a store cannot be closed safely.
	wedged bool
	// readers are the calls of metrics that are in progress. A probe that gives
	// up leaves one behind.
	readers sync.WaitGroup

	userBytes     int64 // of keys and values, written by workloads
	writtenAtOpen int64

	lock      sync.Mutex
	run       *load.Run // in progress, or nil
	stalls    int       // during that run
	lastStall time.Time
}

func (r *Runner) openStore(t task) (s *store, err error) {
	s = &store{key: t.store, seed: t.seed, uses: map[int]int{}, writtenAtOpen: r.engineWrites()}
	if t.driver.Persistent {
		if s.folder, err = r.Dir.NewFolder(t.Engine); err != nil {
			return nil, err
		}
		const memtablesInFlight = 10 // in memory and in the tree's first level
		s.admit = datadir.NewGuard(s.folder, memtablesInFlight*r.Setups[t.Engine].MemtableSize).Admit
		if err := s.admit(0); err != nil {
			return nil, err
		}
	}
	var fail context.CancelCauseFunc
	s.healthy, fail = context.WithCancelCause(context.Background())
	host := engine.Host{Dir: s.folder, Stalled: s.stalled, Failed: fail}
	// An engine that reports a failure may never return.
	if s.Store, err = Interruptible(s.healthy, func() (engine.Store, error) { return r.Setups[t.Engine].Open(host) }); err != nil {
		return nil, err
	}
	return s, nil
}

// engineWrites returns the bytes that this process has sent to disks, but for
// its own outputs. The kernel's count, unlike the engines' own, means the same
// for all of them. It stays 0 where there is none.
func (r *Runner) engineWrites() int64 {
	counters, err := (&process.Process{Pid: int32(os.Getpid())}).IOCounters()
	if err != nil || counters.DiskWriteBytes == 0 {
		return 0
	}
	written := int64(counters.DiskWriteBytes)
	for _, file := range r.Outputs {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && !datadir.InMemory(file) {
			written -= info.Size()
		}
	}
	return written
}

// footprint returns the bytes on disk and, if it is known, the write
// amplification since the store was opened.
func (r *Runner) footprint(s *store) map[string]float64 {
	if s.folder == "" {
		return nil
	}
	metrics := map[string]float64{"disk_bytes": float64(datadir.Usage(s.folder))}
	if written := r.engineWrites() - s.writtenAtOpen; written > 0 && s.userBytes > 0 && r.Dir.OnDisk() {
		metrics["write_amplification"] = float64(written) / float64(s.userBytes)
	}
	return metrics
}

// metrics returns what is sampled of the store during a run.
func (s *store) metrics() map[string]float64 {
	var metrics map[string]float64
	if reporter, ok := s.Store.(engine.Reporter); ok {
		metrics = reporter.Stats()
	}
	if s.folder != "" {
		if metrics == nil {
			metrics = map[string]float64{}
		}
		metrics["disk_bytes"] = float64(datadir.Usage(s.folder))
	}
	return metrics
}

// attach directs the engine's events to a run or, with nil, to none. It returns
// the number of stalls in the run before.
func (s *store) attach(run *load.Run) (stalls int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	stalls, s.run, s.stalls = s.stalls, run, 0
	return stalls
}

func (s *store) stalled(reason string, length time.Duration) {
	// Short stalls can come by the thousand. They are all counted, but not all marked.
	const apart = 100 * time.Millisecond
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.run == nil {
		return
	}
	if s.stalls++; time.Since(s.lastStall) >= apart {
		s.lastStall = time.Now()
		s.run.Event(stream.EventWriteStall, reason, length)
	}
}

// discard closes the store, removes its files, and returns its memory, so that
// the next one starts as this one did.
func (s *store) discard() error {
	if s.wedged {
		return nil // its files go with the data directory
	}
	err := await(s.healthy, func() error {
		s.readers.Wait()
		defer func() { s.Store = nil }()
		return s.Close()
	})
	if s.folder != "" {
		err = errors.Join(err, os.RemoveAll(s.folder))
	}
	debug.FreeOSMemory()
	return err
}
