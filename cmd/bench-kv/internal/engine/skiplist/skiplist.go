// Package skiplist is an in-memory engine: a skip list whose readers take no
// lock and whose writers take turns.
package skiplist

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func init() {
	engine.Register(engine.Driver{
		Name:      "skiplist",
		Summary:   "a skip list in memory",
		Configure: engine.Untunable(newList),
	})
}

// maxHeight suffices for 4^16 keys: each level has a quarter of the one below.
const maxHeight = 16

// A node that has been unlinked keeps its own links, so that a reader who is
// standing on it finds the way back into the list.
type node struct {
	key   []byte
	value atomic.Pointer[[]byte]
	next  []atomic.Pointer[node]
}

type list struct {
	head node

	writing    sync.Mutex
	heights    *rand.PCG
	keys, size int
}

func newList() engine.Store {
	return &list{head: node{next: make([]atomic.Pointer[node], maxHeight)}, heights: rand.NewPCG(1, 1)}
}

// seek returns the first node at or after key. If before is not nil, it gets
// the last node ahead of key on each level.
func (l *list) seek(key []byte, before *[maxHeight]*node) *node {
	var next *node
	at := &l.head
	for level := maxHeight - 1; level >= 0; level-- {
		tooFar := next // already compared, one level up
		for next = at.next[level].Load(); next != nil && next != tooFar && bytes.Compare(next.key, key) < 0; next = at.next[level].Load() {
			at = next
		}
		if before != nil {
			before[level] = at
		}
	}
	return next
}

func (n *node) holds(key []byte) bool { return n != nil && bytes.Equal(n.key, key) }

func (l *list) Put(key, value []byte) error {
	stored := bytes.Clone(value)
	l.writing.Lock()
	defer l.writing.Unlock()
	var before [maxHeight]*node
	if old := l.seek(key, &before); old.holds(key) {
		l.size += len(stored) - len(*old.value.Swap(&stored))
		return nil
	}
	height := min(1+bits.TrailingZeros64(l.heights.Uint64())/2, maxHeight)
	added := &node{key: bytes.Clone(key), next: make([]atomic.Pointer[node], height)}
	added.value.Store(&stored)
	for level := range height {
		added.next[level].Store(before[level].next[level].Load())
		before[level].next[level].Store(added)
	}
	l.keys++
	l.size += len(key) + len(stored)
	return nil
}

func (l *list) Get(key, buffer []byte) ([]byte, bool, error) {
	if found := l.seek(key, nil); found.holds(key) {
		return append(buffer, *found.value.Load()...), true, nil
	}
	return buffer, false, nil
}

func (l *list) Delete(key []byte) (bool, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	var before [maxHeight]*node
	old := l.seek(key, &before)
	if !old.holds(key) {
		return false, nil
	}
	for level := len(old.next) - 1; level >= 0; level-- {
		before[level].next[level].Store(old.next[level].Load())
	}
	l.keys--
	l.size -= len(key) + len(*old.value.Load())
	return true, nil
}

func (l *list) Range(lo, hi []byte, visit func(key, value []byte) bool) error {
	row := l.seek(lo, nil)
	for row != nil && bytes.Compare(row.key, hi) < 0 && visit(row.key, *row.value.Load()) {
		row = row.next[0].Load()
	}
	return nil
}

// ReverseRange searches anew for each row, since the list links only forward.
func (l *list) ReverseRange(lo, hi []byte, visit func(key, value []byte) bool) error {
	var before [maxHeight]*node
	for bound := hi; ; {
		l.seek(bound, &before)
		row := before[0]
		if row == &l.head || bytes.Compare(row.key, lo) < 0 || !visit(row.key, *row.value.Load()) {
			return nil
		}
		bound = row.key
	}
}

func (l *list) Stats() map[string]float64 {
	l.writing.Lock()
	defer l.writing.Unlock()
	return map[string]float64{"live_keys": float64(l.keys), "live_bytes": float64(l.size)}
}

func (*list) Close() error { return nil }
