//go:build tidesdb

package tidesdb

/*
#cgo LDFLAGS: -ltidesdb
#include "calls.h"
*/
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

type store struct {
	handle *C.handle_t
	path   *C.char
	host   engine.Host
}

func (c *config) open(host engine.Host) (engine.Store, error) {
	s := &store{handle: &C.handle_t{isolation: c.family.default_isolation_level}, path: C.CString(host.Dir), host: host}
	dbConfig, familyConfig := c.db, c.family
	dbConfig.db_path = s.path
	if err := s.check(C.tidesdb_open(&dbConfig, &s.handle.db)); err != nil {
		C.free(unsafe.Pointer(s.path))
		return nil, err
	}
	name := C.CString("bench")
	defer C.free(unsafe.Pointer(name))
	// A store that is opened again has its family, with the settings that it was made with.
	var status C.int
	if family := C.tidesdb_get_column_family(s.handle.db, name); family != nil {
		const persist = 1
		status = C.tidesdb_cf_update_runtime_config(family, &familyConfig, persist)
	} else {
		status = C.tidesdb_create_column_family(s.handle.db, name, &familyConfig)
	}
	if err := s.check(status); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.handle.family = C.tidesdb_get_column_family(s.handle.db, name)
	return s, nil
}

// check turns a status into an error.
func (s *store) check(status C.int) error {
	switch status {
	case C.TDB_SUCCESS:
		return nil
	case C.TDB_ERR_BUSY:
		s.host.Stalled("the engine is at capacity", 0)
		return fmt.Errorf("%w: the engine is at capacity", engine.ErrTransient)
	case C.TDB_ERR_CONFLICT:
		return fmt.Errorf("%w: the transaction conflicts with another", engine.ErrTransient)
	case C.TDB_ERR_IO:
		return errors.New("input/output error; is the disk full?")
	case C.TDB_ERR_MEMORY, C.TDB_ERR_MEMORY_LIMIT:
		return errors.New("out of memory, or over max_memory_usage")
	case C.TDB_ERR_INVALID_ARGS:
		return errors.New("invalid argument, such as an empty key")
	case C.TDB_ERR_CORRUPTION:
		return errors.New("the data is corrupt")
	case C.TDB_ERR_TOO_LARGE:
		return errors.New("the key or value is too large")
	}
	return fmt.Errorf("TidesDB error %d", status)
}

func pointer(data []byte) *C.uint8_t { return (*C.uint8_t)(unsafe.SliceData(data)) }
func length(data []byte) C.size_t    { return C.size_t(len(data)) }

func borrow(data *C.uint8_t, size C.size_t) []byte { return unsafe.Slice((*byte)(data), size) }

// TidesDB 9.3 accepts an empty value, but may then read the key as absent, with
// its old value, or not at all. So a value that consists of nothing but filler,
// as the empty one does, is stored with one more.
const filler = "\x1a"

func onlyFiller(value []byte) bool { return len(bytes.TrimLeft(value, filler)) == 0 }

func encode(value []byte) []byte {
	if onlyFiller(value) {
		return append(slices.Clip(value), filler...)
	}
	return value
}

func decode(stored []byte) []byte {
	if onlyFiller(stored) {
		return bytes.TrimSuffix(stored, []byte(filler))
	}
	return stored
}

func (s *store) Put(key, value []byte) error {
	value = encode(value)
	return s.check(C.write_key(s.handle, pointer(key), length(key), pointer(value), length(value)))
}

func (s *store) Delete(key []byte) (bool, error) {
	return true, s.check(C.write_key(s.handle, pointer(key), length(key), nil, 0))
}

func (s *store) Get(key, buffer []byte) ([]byte, bool, error) {
	row := C.get_key(s.handle, pointer(key), length(key))
	if row.status == C.TDB_ERR_NOT_FOUND {
		return buffer, false, nil
	} else if err := s.check(row.status); err != nil {
		return buffer, false, err
	}
	defer C.tidesdb_free(unsafe.Pointer(row.value))
	return append(buffer, decode(borrow(row.value, row.value_size))...), true, nil
}

func (s *store) begin() (txn *C.tidesdb_txn_t, err error) {
	err = s.check(C.tidesdb_txn_begin_with_isolation(s.handle.db, s.handle.isolation, &txn))
	return txn, err
}

func (s *store) Range(lo, hi []byte, visit func(key, value []byte) bool) error {
	txn, err := s.begin()
	if err != nil {
		return err
	}
	defer C.tidesdb_txn_free(txn)
	var rows *C.tidesdb_iter_t
	if err := s.check(C.tidesdb_iter_new(txn, s.handle.family, &rows)); err != nil {
		return err
	}
	defer C.tidesdb_iter_free(rows)
	for row := C.first_row(rows, pointer(lo), length(lo)); row.status != C.TDB_ERR_NOT_FOUND; row = C.next_row(rows) {
		if err := s.check(row.status); err != nil {
			return err
		}
		if key := borrow(row.key, row.key_size); bytes.Compare(key, hi) >= 0 || !visit(key, decode(borrow(row.value, row.value_size))) {
			break
		}
	}
	return nil
}

// ReverseRange reads forward, because the backward seek of TidesDB 9.3.9 gives
// wrong rows and can crash. One pass finds where each chunk of rows begins, and
// the chunks are then read from the last to the first, which bounds the memory.
func (s *store) ReverseRange(lo, hi []byte, visit func(key, value []byte) bool) error {
	const chunkRows = 128
	var starts [][]byte
	count := 0
	err := s.Range(lo, hi, func(key, _ []byte) bool {
		if count%chunkRows == 0 {
			starts = append(starts, bytes.Clone(key))
		}
		count++
		return true
	})
	if err != nil {
		return err
	}
	end := hi
	for _, start := range slices.Backward(starts) {
		var chunk []engine.Pair
		err := s.Range(start, end, func(key, value []byte) bool {
			chunk = append(chunk, engine.Pair{Key: bytes.Clone(key), Value: bytes.Clone(value)})
			return true
		})
		if err != nil {
			return err
		}
		for _, row := range slices.Backward(chunk) {
			if !visit(row.Key, row.Value) {
				return nil
			}
		}
		end = start
	}
	return nil
}

// write commits count changes in one transaction.
func (s *store) write(count int, stage func(txn *C.tidesdb_txn_t, i int) C.int) error {
	txn, err := s.begin()
	if err != nil {
		return err
	}
	status := C.int(C.TDB_SUCCESS)
	for i := 0; i < count && status == C.TDB_SUCCESS; i++ {
		status = stage(txn, i)
	}
	return s.check(C.finish(txn, status))
}

func (s *store) PutBatch(pairs []engine.Pair) error {
	return s.write(len(pairs), func(txn *C.tidesdb_txn_t, i int) C.int {
		key, value := pairs[i].Key, encode(pairs[i].Value)
		return C.stage(s.handle, txn, pointer(key), length(key), pointer(value), length(value))
	})
}

func (s *store) DeleteBatch(keys [][]byte) error {
	return s.write(len(keys), func(txn *C.tidesdb_txn_t, i int) C.int {
		return C.stage(s.handle, txn, pointer(keys[i]), length(keys[i]), nil, 0)
	})
}

func (s *store) Flush() error { return s.check(C.tidesdb_flush_memtable(s.handle.family)) }

func (s *store) Busy() bool {
	return C.tidesdb_is_flushing(s.handle.family) != 0 || C.tidesdb_is_compacting(s.handle.family) != 0
}

// Debt counts the memtables that wait for their flush, as TidesDB calls those
// its level 0. It has no estimate of the bytes.
func (s *store) Debt() engine.Debt { return engine.Debt{Level0: int(s.Stats()["immutable_memtables"])} }

func (s *store) Close() error {
	defer C.free(unsafe.Pointer(s.path))
	return s.check(C.tidesdb_close(s.handle.db))
}

func (*store) Version() string { return C.TIDESDB_VERSION }

func (s *store) Stats() map[string]float64 {
	var db C.tidesdb_db_stats_t
	var cache C.tidesdb_cache_stats_t
	if C.tidesdb_get_db_stats(s.handle.db, &db) != C.TDB_SUCCESS || C.tidesdb_get_cache_stats(s.handle.db, &cache) != C.TDB_SUCCESS {
		return nil
	}
	return map[string]float64{
		"block_cache_bytes":              float64(cache.total_bytes),
		"block_cache_hits_total":         float64(cache.hits),
		"block_cache_misses_total":       float64(cache.misses),
		"memtable_bytes":                 float64(db.total_memtable_bytes),
		"immutable_memtables":            float64(db.total_immutable_count),
		"memory_pressure_level":          float64(db.memory_pressure_level),
		"transaction_bytes":              float64(db.txn_memory_bytes),
		"tables":                         float64(db.total_sstable_count),
		"open_tables":                    float64(db.num_open_sstables),
		"table_bytes":                    float64(db.total_data_size_bytes),
		"queued_flushes":                 float64(db.flush_queue_size),
		"queued_compactions":             float64(db.compaction_queue_size),
		"flushes_total":                  float64(db.flush_count),
		"compactions_total":              float64(db.compaction_count),
		"wal_written_bytes_total":        float64(db.wal_bytes_written + db.uwal_bytes_written),
		"flush_written_bytes_total":      float64(db.flush_bytes_written),
		"compaction_written_bytes_total": float64(db.compaction_bytes_written),
		"compaction_read_bytes_total":    float64(db.compaction_bytes_read),
	}
}
