package all_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/all"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/null"
)

// eachEngine runs test on every engine of this build that stores anything.
func eachEngine(t *testing.T, test func(*testing.T, engine.Driver)) {
	t.Helper()
	for _, driver := range engine.Drivers() {
		if driver.Missing() == nil && driver.Name != null.Name {
			t.Run(driver.Name, func(t *testing.T) { test(t, driver) })
		}
	}
}

// smallTuning makes even a short test flush and compact.
func smallTuning(compression string) engine.Tuning {
	return engine.Tuning{CacheSize: 1 << 20, MemtableSize: 256 << 10, Compression: compression}
}

func open(t *testing.T, driver engine.Driver, tuning engine.Tuning, options ...engine.Option) engine.Store {
	t.Helper()
	setup, err := driver.Configure(tuning, options)
	if err != nil {
		t.Fatal(err)
	}
	store, err := setup.Open(engine.Host{
		Dir:     t.TempDir(),
		Stalled: func(string, time.Duration) {},
		Failed:  func(err error) { t.Errorf("background failure: %v", err) },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
	return store
}

// A checker applies random operations to a store and to a map, and compares.
// It keeps to the keys that start with its prefix.
type checker struct {
	store  engine.Store
	prefix string
	random *rand.Rand
	model  map[string]string
}

func (c *checker) key() []byte {
	const alphabet = "\x00\x01az\x7f\x80\xff" // few enough to collide, and prefixes of each other
	key := []byte(c.prefix)
	for range 1 + c.random.IntN(3) {
		key = append(key, alphabet[c.random.IntN(len(alphabet))])
	}
	return key
}

func (c *checker) value() []byte {
	sizes := []int{0, 1, 20, 100, 700, 5000}
	value := make([]byte, sizes[c.random.IntN(len(sizes))])
	for i := range value {
		value[i] = byte(16 + c.random.IntN(16)) // compressible, or engines would store it plain
	}
	return value
}

func (c *checker) run(steps int) error {
	operations := []func() error{c.put, c.put, c.get, c.get, c.del, c.scan, c.putAll, c.deleteAll}
	for step := range steps {
		if err := operations[c.random.IntN(len(operations))](); err != nil {
			return fmt.Errorf("step %d: %w", step, err)
		}
	}
	return c.compareRange([]byte(c.prefix), []byte(c.prefix+"\xff\xff\xff\xff"), len(c.model)+1)
}

func (c *checker) put() error {
	key, value := c.key(), c.value()
	c.model[string(key)] = string(value)
	defer clear(key) // the store must have made its own copies
	defer clear(value)
	return c.store.Put(key, value)
}

func (c *checker) get() error {
	key := c.key()
	want, present := c.model[string(key)]
	got, found, err := c.store.Get(key, append(make([]byte, 0, 128), "kept"...))
	if err == nil && (found != present || string(got) != "kept"+want) {
		return fmt.Errorf("Get(%q) = %d bytes, %t; want %d bytes, %t", key, len(got)-len("kept"), found, len(want), present)
	}
	return err
}

func (c *checker) del() error {
	key := c.key()
	_, present := c.model[string(key)]
	delete(c.model, string(key))
	existed, err := c.store.Delete(key)
	if err == nil && present && !existed {
		return fmt.Errorf("Delete(%q) calls a present key absent", key)
	}
	return err
}

func (c *checker) putAll() error {
	pairs := make([]engine.Pair, c.random.IntN(15))
	for i := range pairs {
		pairs[i] = engine.Pair{Key: c.key(), Value: c.value()}
		c.model[string(pairs[i].Key)] = string(pairs[i].Value)
	}
	return engine.PutAll(c.store, pairs)
}

func (c *checker) deleteAll() error {
	keys := make([][]byte, c.random.IntN(6))
	before := len(c.model)
	for i := range keys {
		keys[i] = c.key()
		delete(c.model, string(keys[i]))
	}
	count, err := engine.DeleteAll(c.store, keys)
	if present := before - len(c.model); err == nil && count != present && count != len(keys) {
		return fmt.Errorf("DeleteAll counts %d of %d keys, of which %d were present", count, len(keys), present)
	}
	return err
}

func (c *checker) scan() error {
	lo, hi := c.key(), c.key()
	if bytes.Compare(lo, hi) >= 0 {
		lo = []byte(c.prefix)
	}
	return c.compareRange(lo, hi, 1+c.random.IntN(40))
}

// compareRange reads a range in both directions.
func (c *checker) compareRange(lo, hi []byte, limit int) error {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(c.model)), func(key string) bool { return key < string(lo) || key >= string(hi) })
	if err := c.compareRows(c.store.Range, lo, hi, limit, keys); err != nil {
		return fmt.Errorf("Range: %w", err)
	}
	slices.Reverse(keys)
	if err := c.compareRows(c.store.ReverseRange, lo, hi, limit, keys); err != nil {
		return fmt.Errorf("ReverseRange: %w", err)
	}
	return nil
}

func (c *checker) compareRows(scan func(lo, hi []byte, visit func(key, value []byte) bool) error, lo, hi []byte, limit int, keys []string) error {
	want := keys[:min(limit, len(keys))]
	var got []string
	err := scan(lo, hi, func(key, value []byte) bool {
		got = append(got, string(key))
		if string(value) != c.model[string(key)] {
			got = append(got, "with a wrong value")
		}
		return len(got) < limit
	})
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("from %q to %q, up to %d rows are %q, want %q", lo, hi, limit, got, want)
	}
	return err
}

func check(store engine.Store, prefix string, seed uint64, steps int) error {
	c := &checker{store: store, prefix: prefix, random: rand.New(rand.NewPCG(seed, 0)), model: map[string]string{}}
	return c.run(steps)
}

func TestAgreesWithModel(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		for seed, compression := range []string{engine.CompressionNone, engine.CompressionSnappy, engine.CompressionZstd} {
			if err := check(open(t, driver, smallTuning(compression)), "", uint64(seed), 1500); err != nil {
				t.Errorf("seed %d, compression %s: %v", seed, compression, err)
			}
		}
	})
}

func TestAgreesWithModelWhenSyncing(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		tuning := smallTuning(engine.CompressionSnappy)
		tuning.Sync = true
		if err := check(open(t, driver, tuning), "", 7, 50); err != nil {
			t.Error(err)
		}
	})
}

func TestAgreesWithModelConcurrently(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		store := open(t, driver, smallTuning(engine.CompressionSnappy))
		var threads sync.WaitGroup
		for thread := range uint64(4) {
			threads.Go(func() {
				if err := check(store, fmt.Sprint(thread), thread, 600); err != nil {
					t.Errorf("thread %d: %v", thread, err)
				}
			})
		}
		threads.Go(func() { watchOrder(t, store) })
		threads.Wait()
	})
}

// watchOrder reads across all the keys that other threads are writing.
func watchOrder(t *testing.T, store engine.Store) {
	for range 30 {
		previous := ""
		err := store.Range(nil, []byte("\xff"), func(key, _ []byte) bool {
			if string(key) <= previous {
				t.Errorf("key %q follows %q", key, previous)
			}
			previous = string(key)
			return true
		})
		if err != nil {
			t.Error(err)
		}
		if reporter, ok := store.(engine.Reporter); ok && len(reporter.Stats()) == 0 {
			t.Error("no statistics")
		}
	}
}

func TestVisitorMayReadAndPanic(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		store := open(t, driver, smallTuning(engine.CompressionNone)) // its Close fails on a leaked iterator
		if err := store.Put([]byte("k"), []byte("v")); err != nil {
			t.Fatal(err)
		}
		defer func() {
			if got := recover(); got != "v true <nil>" {
				t.Errorf("the read inside Range gave %v", got)
			}
		}()
		_ = store.Range([]byte("a"), []byte("z"), func(key, _ []byte) bool {
			value, found, err := store.Get(key, nil)
			panic(fmt.Sprintf("%s %t %v", value, found, err))
		})
	})
}

func TestBatchLargerThanMemtable(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		store := open(t, driver, smallTuning(engine.CompressionNone))
		pairs := make([]engine.Pair, 64)
		for i := range pairs {
			size := 16 << 10
			if i%16 == 0 {
				size = 512 << 10
			}
			pairs[i] = engine.Pair{Key: []byte{'k', byte(i)}, Value: bytes.Repeat([]byte{byte(i)}, size)}
		}
		if err := engine.PutAll(store, pairs); err != nil {
			t.Fatal(err)
		}
		for _, pair := range pairs {
			if value, _, err := store.Get(pair.Key, nil); err != nil || !bytes.Equal(value, pair.Value) {
				t.Errorf("Get(%q) = %d bytes, %v; want %d bytes", pair.Key, len(value), err, len(pair.Value))
			}
		}
	})
}

func TestEmptyKeyIsStoredOrRefused(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		store := open(t, driver, smallTuning(engine.CompressionNone))
		putErr := store.Put(nil, []byte("v"))
		if _, found, err := store.Get(nil, nil); (err == nil) != (putErr == nil) || found != (putErr == nil) {
			t.Errorf("after Put gave %v, Get gives %t, %v", putErr, found, err)
		}
	})
}
