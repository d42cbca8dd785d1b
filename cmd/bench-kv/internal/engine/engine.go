// Package engine is the contract between bench-kv and a sorted key-value
// engine, and the registry of the engines in this build.
//
// A Driver is a kind of engine. Configuring it gives a Setup, which opens any
// number of Stores. A Store is one database. A persistent one has, when its
// folder or a copy of it is opened again, all that it had when it was closed.
package engine

import (
	"errors"
	"time"
)

// A Store is safe for concurrent use. Keys are ordered by their raw bytes. The
// slices passed to its methods must not be changed, nor kept after the call.
type Store interface {
	Put(key, value []byte) error
	// Get appends the value to buffer. An absent key is not an error.
	Get(key, buffer []byte) (value []byte, found bool, err error)
	// Delete returns false only if the store knows, without an extra read,
	// that the key was absent.
	Delete(key []byte) (existed bool, err error)
	// Range visits, in order, the rows from lo up to but excluding hi, until
	// visit returns false. The caller sees to it that lo is below hi. The
	// slices given to visit are valid until it returns. It may read from the
	// store, and it may panic, so iterators are closed with defer.
	Range(lo, hi []byte, visit func(key, value []byte) bool) error
	// ReverseRange is Range from the last of those rows to the first.
	ReverseRange(lo, hi []byte, visit func(key, value []byte) bool) error
	Close() error
}

// A Pair is a key with its value.
type Pair struct{ Key, Value []byte }

// A Batcher is a Store that can write many keys at once.
type Batcher interface {
	PutBatch(pairs []Pair) error
	DeleteBatch(keys [][]byte) error
}

// A Versioner is a Store that knows the version of its library.
type Versioner interface {
	Version() string
}

// A Reporter is a Store with internal counters. Their names are snake_case,
// end in their unit, and then in "_total" if they are cumulative.
type Reporter interface {
	Stats() map[string]float64
}

// The counters of a Reporter that give the cache hit rate.
const (
	CacheHits   = "block_cache_hits_total"
	CacheMisses = "block_cache_misses_total"
)

// A Settler is a Store that puts off work, and does it in the background.
type Settler interface {
	// Flush writes the memtables to tables. No verb is in progress meanwhile.
	Flush() error
	// Busy reports whether a flush or a compaction is running or due. It must
	// turn false in the end if nothing more is written.
	Busy() bool
	// Debt returns the work that is waiting. It may be called during a run.
	Debt() Debt
}

// A Debt is the compaction work that a store has put off. Engines estimate it in
// their own ways, so only its course over time can be compared.
type Debt struct {
	Bytes int64 // that compactions have yet to rewrite
	// Level0 counts the flushed memtables that no compaction has merged yet.
	Level0 int
}

// ErrTransient marks, by being wrapped, an error after which the same call
// may succeed.
var ErrTransient = errors.New("transient")

// A Host is what a Store gets from bench-kv. Its functions may be called from
// any goroutine.
type Host struct {
	// Dir is the folder for the store's files, empty or as a closed store left
	// it; "" unless the driver is persistent.
	Dir string
	// Stalled reports that the engine has held writes back. The length is 0
	// if it is not known. This only explains stalls: bench-kv counts them
	// itself, in one way for all engines.
	Stalled func(reason string, length time.Duration)
	// Failed reports a fault in background work, and ends the benchmark.
	Failed func(error)
}

// PutAll writes pairs in one batch or, if the store has none, one by one.
func PutAll(store Store, pairs []Pair) error {
	if batcher, ok := store.(Batcher); ok {
		return batcher.PutBatch(pairs)
	}
	for _, pair := range pairs {
		if err := store.Put(pair.Key, pair.Value); err != nil {
			return err
		}
	}
	return nil
}

// DeleteAll deletes keys in one batch or, if the store has none, one by one.
// It returns how many of them Delete would have said existed.
func DeleteAll(store Store, keys [][]byte) (int, error) {
	if batcher, ok := store.(Batcher); ok {
		return len(keys), batcher.DeleteBatch(keys)
	}
	count := 0
	for _, key := range keys {
		existed, err := store.Delete(key)
		if err != nil {
			return count, err
		}
		if existed {
			count++
		}
	}
	return count, nil
}
