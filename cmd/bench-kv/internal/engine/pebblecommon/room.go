package pebblecommon

import (
	"sync"
	"time"
)

// A MemtableRoom is a part of Pebble's cache that blocks may not use.
//
// Pebble charges its memtables to the block cache, and they start at 256 KiB
// and double. So the cache is made larger by the most that they can take, and
// what they do not take is reserved, which leaves the same for blocks as on the
// other engines.
type MemtableRoom struct {
	Size int64

	lock    sync.Mutex
	release func() // ends the reservation; nil without one

	changed, closing chan struct{}
	keeping          sync.WaitGroup
}

// NewMemtableRoom returns the room for Pebble's options of these names.
func NewMemtableRoom(memTableSize uint64, stopWritesThreshold int) *MemtableRoom {
	const spare = 2 // one that waits for reuse, and one that a reader still holds
	return &MemtableRoom{Size: int64(memTableSize) * int64(stopWritesThreshold+spare), changed: make(chan struct{}, 1), closing: make(chan struct{})}
}

// Keep reserves, until Close, the room that the memtables have not taken.
func (r *MemtableRoom) Keep(reserve func(size int) (release func()), taken func() uint64) {
	// A change is announced before it is made, and some are not announced at all.
	const delay, interval = 5 * time.Millisecond, time.Second
	adjust := func() { r.replace(reserve, r.Size-int64(taken())) }
	adjust()
	r.keeping.Go(func() {
		for {
			select {
			case <-r.closing:
				return
			case <-r.changed:
				time.Sleep(delay)
			case <-time.After(interval):
			}
			adjust()
		}
	})
}

func (r *MemtableRoom) replace(reserve func(int) func(), size int64) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.release != nil {
		r.release()
	}
	if r.release = nil; size > 0 {
		r.release = reserve(int(size))
	}
}

// Vacate frees the room for a moment, so that a new memtable evicts no blocks.
// Pebble creates a log just before one.
func (r *MemtableRoom) Vacate() {
	r.replace(nil, 0)
	r.Review()
}

// Review has the reservation adjusted soon. It may be called under Pebble's locks.
func (r *MemtableRoom) Review() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// Close must be called before the store is closed.
func (r *MemtableRoom) Close() {
	close(r.closing)
	r.keeping.Wait()
	r.replace(nil, 0)
}
