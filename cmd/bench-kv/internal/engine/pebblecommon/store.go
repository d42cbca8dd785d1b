// Package pebblecommon is the engine for any major version of Pebble. It imports
// none of them: the packages pebble and pebble2 only map their version's options
// and metrics, whose Go types differ, to the ones here.
package pebblecommon

import (
	"errors"
	"io"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

// A Writer is a database or a batch of the version whose write options are W.
type Writer[W any] interface {
	Set(key, value []byte, options *W) error
	Delete(key []byte, options *W) error
	io.Closer
}

// A DB is a version's database.
type DB[W any] interface {
	Writer[W]
	Get(key []byte) ([]byte, io.Closer, error)
	Flush() error
}

// A Batch is a version's batch.
type Batch[W any] interface {
	Writer[W]
	Commit(options *W) error
}

// An Iterator is a version's iterator.
type Iterator interface {
	First() bool
	Next() bool
	Last() bool
	Prev() bool
	SeekPrefixGE(key []byte) bool
	Key() []byte
	ValueAndErr() ([]byte, error)
	io.Closer
}

// A Store is an engine.Store, Batcher and Settler on any version.
type Store[W any] struct {
	Module   string // the Go module of the version
	DB       DB[W]
	Write    *W // without explicit options Pebble syncs
	NotFound error
	NewBatch func() Batch[W]
	// NewIter has no bounds if they are nil.
	NewIter   func(lo, hi []byte, l6Filters bool) (Iterator, error)
	Metrics   func() Metrics
	Room      *MemtableRoom
	L6Filters bool
}

// Put implements engine.Store.
func (s *Store[W]) Put(key, value []byte) error { return s.DB.Set(key, value, s.Write) }

// Get implements engine.Store.
func (s *Store[W]) Get(key, buffer []byte) ([]byte, bool, error) {
	if s.L6Filters {
		return s.seek(key, buffer)
	}
	value, borrowed, err := s.DB.Get(key)
	if errors.Is(err, s.NotFound) {
		return buffer, false, nil
	} else if err != nil {
		return buffer, false, err
	}
	buffer = append(buffer, value...)
	return buffer, true, borrowed.Close()
}

// seek is Get through an iterator, which alone can use the last level's filters.
func (s *Store[W]) seek(key, buffer []byte) ([]byte, bool, error) {
	rows, err := s.NewIter(nil, nil, true)
	if err != nil {
		return buffer, false, err
	}
	found := rows.SeekPrefixGE(key)
	if found {
		var value []byte
		value, err = rows.ValueAndErr()
		buffer = append(buffer, value...)
	}
	return buffer, found, errors.Join(err, rows.Close())
}

// Delete implements engine.Store.
func (s *Store[W]) Delete(key []byte) (bool, error) { return true, s.DB.Delete(key, s.Write) }

// Range implements engine.Store.
func (s *Store[W]) Range(lo, hi []byte, visit func(key, value []byte) bool) (err error) {
	rows, err := s.bounded(lo, hi)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for more := rows.First(); more; more = rows.Next() {
		value, err := rows.ValueAndErr()
		if err != nil || !visit(rows.Key(), value) {
			return err
		}
	}
	return nil
}

// ReverseRange implements engine.Store.
func (s *Store[W]) ReverseRange(lo, hi []byte, visit func(key, value []byte) bool) (err error) {
	rows, err := s.bounded(lo, hi)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for more := rows.Last(); more; more = rows.Prev() {
		value, err := rows.ValueAndErr()
		if err != nil || !visit(rows.Key(), value) {
			return err
		}
	}
	return nil
}

// bounded returns an iterator over a range.
func (s *Store[W]) bounded(lo, hi []byte) (Iterator, error) {
	if len(lo) == 0 {
		lo = nil // the same range, but Pebble 2 checks its invariants by a bound's first byte
	}
	return s.NewIter(lo, hi, false)
}

// PutBatch implements engine.Batcher.
func (s *Store[W]) PutBatch(pairs []engine.Pair) error {
	batch := s.NewBatch()
	for _, pair := range pairs {
		if err := batch.Set(pair.Key, pair.Value, nil); err != nil {
			return err
		}
	}
	return errors.Join(batch.Commit(s.Write), batch.Close())
}

// DeleteBatch implements engine.Batcher.
func (s *Store[W]) DeleteBatch(keys [][]byte) error {
	batch := s.NewBatch()
	for _, key := range keys {
		if err := batch.Delete(key, nil); err != nil {
			return err
		}
	}
	return errors.Join(batch.Commit(s.Write), batch.Close())
}

// Flush implements engine.Settler.
func (s *Store[W]) Flush() error { return s.DB.Flush() }

// Close implements engine.Store.
func (s *Store[W]) Close() error {
	s.Room.Close()
	return s.DB.Close()
}
