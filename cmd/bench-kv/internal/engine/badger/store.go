package badger

import (
	"bytes"
	"errors"
	"expvar"
	"fmt"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

type store struct {
	db         *badger.DB
	atOpen     map[string]float64 // the process-wide counters
	closing    chan struct{}
	collecting sync.WaitGroup
}

func open(options badger.Options, host engine.Host) (engine.Store, error) {
	s := &store{atOpen: counters(), closing: make(chan struct{})}
	var err error
	if s.db, err = badger.Open(options); err != nil {
		return nil, err
	}
	s.collecting.Go(func() { s.collectValueLog(host.Failed) })
	return s, nil
}

// collectValueLog does the garbage collection that Badger leaves to its user,
// and that the other engines pay for in their compactions.
func (s *store) collectValueLog(failed func(error)) {
	const interval, discardRatio = 10 * time.Second, 0.5
	for {
		select {
		case <-s.closing:
			return
		case <-time.After(interval):
		}
		if err := s.db.RunValueLogGC(discardRatio); err != nil && !errors.Is(err, badger.ErrNoRewrite) {
			failed(err)
		}
	}
}

// write commits count changes together, or in as few transactions as Badger's
// cap on their size allows.
func (s *store) write(count int, change func(txn *badger.Txn, i int) error) error {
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
	txn := s.db.NewTransaction(false)
	defer txn.Discard()
	// Badger has no upper bound, but the bounds' common prefix keeps a short
	// range from walking over all the tombstones behind it. Prefetching would
	// start a goroutine for each of 100 values.
	rows := txn.NewIterator(badger.IteratorOptions{Prefix: commonPrefix(lo, hi), PrefetchValues: false})
	defer rows.Close()
	more := true
	for rows.Seek(lo); rows.Valid() && bytes.Compare(rows.Item().Key(), hi) < 0; rows.Next() {
		err := rows.Item().Value(func(value []byte) error {
			more = visit(rows.Item().Key(), value)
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

func (s *store) Stats() map[string]float64 {
	stats := counters()
	for name, before := range s.atOpen {
		stats[name] -= before
	}
	cache := s.db.BlockCacheMetrics()
	stats["block_cache_hits_total"] = float64(cache.Hits())
	stats["block_cache_misses_total"] = float64(cache.Misses())
	stats["block_cache_bytes"] = float64(cache.CostAdded()) - float64(cache.CostEvicted())
	for _, level := range s.db.Levels() {
		stats[fmt.Sprintf("level_files:%d", level.Level)] = float64(level.NumTables)
		stats[fmt.Sprintf("level_bytes:%d", level.Level)] = float64(level.Size)
	}
	return stats
}

// counters reads what Badger counts for all of a process's stores together.
func counters() map[string]float64 {
	values := map[string]float64{}
	for name, variable := range map[string]string{
		"flush_written_bytes_total":      "write_bytes_l0",
		"compaction_written_bytes_total": "write_bytes_compaction",
		"value_log_written_bytes_total":  "write_bytes_vlog",
		"value_log_read_bytes_total":     "read_bytes_vlog",
		"tree_read_bytes_total":          "read_bytes_lsm",
		"memtable_gets_total":            "get_num_memtable",
		"table_gets_total":               "get_num_lsm",
		"bloom_rejections_total":         "hit_num_lsm_bloom_filter",
		"iterators_total":                "iterator_num_user",
	} {
		values[name] = sum(expvar.Get("badger_" + variable))
	}
	return values
}

func sum(variable expvar.Var) (total float64) {
	switch variable := variable.(type) {
	case *expvar.Int:
		total = float64(variable.Value())
	case *expvar.Map:
		variable.Do(func(part expvar.KeyValue) { total += sum(part.Value) })
	}
	return total
}
