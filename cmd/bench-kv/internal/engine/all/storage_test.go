package all_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

const rows, rowSize = 4000, 1000

func rowKey(row int) []byte { return fmt.Appendf(nil, "k%08d", row) }

// fill writes the even rows, in a scattered order, and settles the store.
func fill(t *testing.T, store engine.Store) {
	t.Helper()
	random, pairs := rand.NewChaCha8([32]byte{}), []engine.Pair(nil)
	for i := range rows {
		pair := engine.Pair{Key: rowKey(2 * (i * 1237 % rows)), Value: make([]byte, rowSize)}
		_, _ = random.Read(pair.Value) // it never fails
		if pairs = append(pairs, pair); len(pairs) == 20 {
			if err := engine.PutAll(store, pairs); err != nil {
				t.Fatal(err)
			}
			pairs = nil
		}
	}
	if idleSince, err := engine.Settle(t.Context(), store); idleSince.IsZero() || err != nil || engine.Busy(store) {
		t.Fatalf("idle since %v: %v", idleSince, err)
	}
}

// lookUp reads the even rows, which exist, or the odd ones.
func lookUp(t *testing.T, store engine.Store, parity int) {
	t.Helper()
	for i := range rows {
		value, found, err := store.Get(rowKey(2*i+parity), nil)
		if err != nil || found != (parity == 0) || found && len(value) != rowSize {
			t.Fatalf("row %d: %d bytes, %t, %v", 2*i+parity, len(value), found, err)
		}
	}
}

func TestStoreOpensAgainWithItsData(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		if !driver.Persistent {
			return
		}
		setup, err := driver.Configure(smallTuning(engine.CompressionNone), nil)
		if err != nil {
			t.Fatal(err)
		}
		host := engine.Host{Dir: t.TempDir(), Stalled: func(string, time.Duration) {}, Failed: func(err error) { t.Error(err) }}
		for _, first := range []bool{true, false} {
			store, err := setup.Open(host)
			if err == nil && first {
				err = store.Put([]byte("k"), []byte("v"))
			}
			if err != nil {
				t.Fatal(err)
			}
			if value, _, err := store.Get([]byte("k"), nil); string(value) != "v" {
				t.Errorf("got %q, %v", value, err)
			}
			if err := store.Close(); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestCacheHoldsWhatWasAskedFor(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		const cacheSize = 1 << 20
		if driver.Name == "tidesdb" {
			t.Skip("TidesDB keeps values of this size outside its cache, and exceeds so small a capacity with others")
		}
		store := open(t, driver, engine.Tuning{CacheSize: cacheSize, MemtableSize: 16 << 20, Compression: engine.CompressionSnappy})
		reporter, ok := store.(engine.Reporter)
		if !ok {
			return
		} else if _, caches := reporter.Stats()["block_cache_bytes"]; !caches {
			return
		}
		fill(t, store)
		var stats map[string]float64
		fits := func() bool {
			return stats["block_cache_bytes"] > 0.5*cacheSize && stats["block_cache_bytes"] < 1.2*cacheSize
		}
		for deadline := time.Now().Add(30 * time.Second); !fits() && time.Now().Before(deadline); { // caches are adjusted in the background
			lookUp(t, store, 0)
			stats = reporter.Stats()
		}
		// A block holds about four rows, and they are read in order.
		if !fits() || stats[engine.CacheHits] == 0 || stats[engine.CacheMisses] < rows/8 {
			t.Errorf("the cache holds %.0f bytes, after %.0f hits and %.0f misses", stats["block_cache_bytes"], stats[engine.CacheHits], stats[engine.CacheMisses])
		}
	})
}

func TestBloomFiguresCountEachAnswerOnce(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]engine.Option{
		"badger":  nil,
		"pebble":  {option("use_l6_filters", "true"), option("l0_compaction_threshold", "1")},
		"pebble2": {option("use_l6_filters", "true"), option("l0_compaction_threshold", "1")},
	} {
		driver, _ := engine.Lookup(name)
		store := open(t, driver, engine.DefaultTuning(), options...)
		fill(t, store)
		lookUp(t, store, 1)
		stats := store.(engine.Reporter).Stats()
		if name != "badger" && stats["level_files:0"] > 0 {
			t.Errorf("Pebble's rows are not in the last level: %v", stats)
		}
		if rejections := stats["bloom_rejections_total"]; rejections < 0.9*rows || rejections+stats["bloom_passes_total"] > rows {
			t.Errorf("%s: %d absent keys gave %.0f rejections and %.0f passes", name, rows, rejections, stats["bloom_passes_total"])
		}
		lookUp(t, store, 0)
	}
}
