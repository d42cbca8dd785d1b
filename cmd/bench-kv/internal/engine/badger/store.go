package badger

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dgraph-io/badger/v4"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

type store struct {
	db         *badger.DB
	failed     func(error)
	closing    chan struct{}
	collecting sync.WaitGroup
	unflushed  atomic.Bool

	// lock keeps Stats from db while Flush replaces it.
	lock sync.Mutex
	// offsets turn counters into those of this store: some are of the whole
	// process, and others start again with each db.
	offsets map[string]float64
}

func open(options badger.Options, host engine.Host) (engine.Store, error) {
	s := &store{failed: host.Failed, offsets: map[string]float64{}}
	for name, before := range processCounters() {
		s.offsets[name] = -before
	}
	return s, s.start(options)
}

func (s *store) start(options badger.Options) error {
	db, err := badger.Open(options)
	if err == nil {
		s.db, s.closing = db, make(chan struct{})
		s.collecting.Go(s.collectValueLog)
	}
	return err
}

// Flush opens the store anew, because Badger flushes on demand only as it closes.
func (s *store) Flush() error {
	if !s.unflushed.Swap(false) {
		return nil
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	cache := s.db.BlockCacheMetrics()
	s.offsets[engine.CacheHits] += float64(cache.Hits())
	s.offsets[engine.CacheMisses] += float64(cache.Misses())
	if err := s.Close(); err != nil {
		return err
	}
	return s.start(s.db.Opts())
}

func (s *store) Busy() bool {
	// A memtable has a log until it is flushed, and a level is compacted once
	// its adjusted score reaches 1.
	logs, _ := fs.Glob(os.DirFS(s.db.Opts().Dir), "*.mem") // the pattern is well formed
	return len(logs) > 1 || slices.ContainsFunc(s.db.Levels(), func(level badger.LevelInfo) bool { return level.Adjusted >= 1 }) ||
		variable("compaction_current_num_lsm") > 0
}

// Debt counts what the levels above the last hold beyond their targets, since
// Badger has no estimate of its own.
func (s *store) Debt() engine.Debt {
	s.lock.Lock()
	defer s.lock.Unlock()
	levels := s.db.Levels()
	debt := engine.Debt{Level0: levels[0].NumTables}
	for _, level := range levels[1 : len(levels)-1] {
		debt.Bytes += max(level.Size-level.TargetSize, 0)
	}
	return debt
}

// collectValueLog does the garbage collection that Badger leaves to its user,
// and that the other engines pay for in their compactions.
func (s *store) collectValueLog() {
	const interval, discardRatio = 10 * time.Second, 0.5
	for {
		select {
		case <-s.closing:
			return
		case <-time.After(interval):
		}
		if err := s.db.RunValueLogGC(discardRatio); err != nil && !errors.Is(err, badger.ErrNoRewrite) {
			s.failed(err)
		}
	}
}

// write commits count changes together, or in as few transactions as Badger's
// cap on their size allows.
func (s *store) write(count int, change func(txn *badger.Txn, i int) error) error {
	if !s.unflushed.Load() { // only a load, as threads share it
		s.unflushed.Store(true)
	}
	for done := 0; done < count; {
		first := done
		err := s.db.Update(func(txn *badger.Txn) error {
			for ; done < count; done++ {
				if err := change(txn, done); errors.Is(err, badger.ErrTxnTooBig) && done > first {
					break
				} else if err != nil {
					return err
				}
			}
			return nil
		})
		if errors.Is(err, badger.ErrBlockedWrites) {
			return fmt.Errorf("%w: %w", engine.ErrTransient, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *store) PutBatch(pairs []engine.Pair) error {
	return s.write(len(pairs), func(txn *badger.Txn, i int) error { return txn.Set(pairs[i].Key, pairs[i].Value) })
}

func (s *store) DeleteBatch(keys [][]byte) error {
	return s.write(len(keys), func(txn *badger.Txn, i int) error { return txn.Delete(keys[i]) })
}

func (s *store) Put(key, value []byte) error {
	return s.PutBatch([]engine.Pair{{Key: key, Value: value}})
}

func (s *store) Delete(key []byte) (bool, error) { return true, s.DeleteBatch([][]byte{key}) }

func (s *store) Get(key, buffer []byte) ([]byte, bool, error) {
	txn := s.db.NewTransaction(false)
	defer txn.Discard()
	item, err := txn.Get(key)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return buffer, false, nil
	} else if err != nil {
		return buffer, false, err
	}
	err = item.Value(func(value []byte) error {
		buffer = append(buffer, value...)
		return nil
	})
	return buffer, true, err
}

func (s *store) Range(lo, hi []byte, visit func(key, value []byte) bool) error {
	return s.scan(lo, hi, false, visit)
}

func (s *store) ReverseRange(lo, hi []byte, visit func(key, value []byte) bool) error {
	return s.scan(lo, hi, true, visit)
}

func (s *store) scan(lo, hi []byte, reverse bool, visit func(key, value []byte) bool) error {
	txn := s.db.NewTransaction(false)
	defer txn.Discard()
	// Badger has no bounds, but the bounds' common prefix keeps a short range from
	// walking over all the tombstones behind it. Prefetching would start a
	// goroutine for each of 100 values.
	rows := txn.NewIterator(badger.IteratorOptions{Prefix: commonPrefix(lo, hi), PrefetchValues: false, Reverse: reverse})
	defer rows.Close()
	if reverse {
		rows.Seek(hi)
		if rows.Valid() && bytes.Equal(rows.Item().Key(), hi) {
			rows.Next()
		}
	} else {
		rows.Seek(lo)
	}
	more := true
	for ; rows.Valid(); rows.Next() {
		key := rows.Item().Key()
		if reverse && bytes.Compare(key, lo) < 0 || !reverse && bytes.Compare(key, hi) >= 0 {
			return nil
		}
		err := rows.Item().Value(func(value []byte) error {
			more = visit(key, value)
			return nil
		})
		if err != nil || !more {
			return err
		}
	}
	return nil
}

func commonPrefix(a, b []byte) []byte {
	length := 0
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return a[:length]
}

func (s *store) Close() error {
	close(s.closing)
	s.collecting.Wait()
	return s.db.Close()
}

func (*store) Version() string { return engine.ModuleVersion("github.com/dgraph-io/badger/v4") }
