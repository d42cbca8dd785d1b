package all_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func option(key, value string) engine.Option {
	return engine.Option{Key: key, Value: value, Origin: "my.cnf:7"}
}

func TestTuningReachesEveryEngine(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		setup, err := driver.Configure(engine.Tuning{CacheSize: 13 << 20, MemtableSize: 17 << 20, Compression: engine.CompressionZstd}, nil)
		if err != nil {
			t.Fatal(err)
		}
		isLSM := driver.Persistent && driver.Name != "bbolt"
		if isLSM && setup.MemtableSize != 17<<20 {
			t.Errorf("the memtable holds %d bytes, want 17 MiB", setup.MemtableSize)
		}
		values := strings.ToLower(strings.Join(slices.Collect(maps.Values(setup.Settings)), " "))
		for _, want := range []string{"13m", "17m", "zstd"} {
			if strings.Contains(values, want) != isLSM {
				t.Errorf("%s in the settings %v: want %t", want, setup.Settings, isLSM)
			}
		}
	})
}

func TestSectionOverridesTuning(t *testing.T) {
	type override struct{ key, value, setting, want string }
	overrides := map[string][]override{
		"pebble":  {{"Cache_Size", "8MiB", "cache_size", "8M"}, {"sync", "on", "sync", "true"}},
		"pebble2": {{"compression", "MinLZ", "compression", "minlz"}, {"target_file_size", "8M", "target_file_size", "8M"}},
		"bbolt":   {{"sync", "on", "sync", "true"}, {"freelist_type", "Hashmap", "freelist_type", "hashmap"}},
		"badger":  {{"mem_table_size", "1.5MB", "mem_table_size", "1536K"}, {"compression", "NONE", "compression", "none"}},
		"rocksdb": {
			{"write_buffer_size", "1.5G", "write_buffer_size", "1536M"},
			{"block_based_table_factory", "{block_cache=64MiB;filter_policy=bloomfilter:10:false}", "block_based_table_factory.block_cache", "64M"},
			{"block_based_table_factory", "{block_size=16K}", "block_based_table_factory.block_cache", "256M"},
		},
		"tidesdb": {{"compression_algorithm", "2", "compression", "lz4"}, {"isolation", "snapshot", "isolation", "snapshot"}},
	}
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		for _, o := range overrides[driver.Name] {
			setup, err := driver.Configure(engine.DefaultTuning(), []engine.Option{option(o.key, o.value)})
			if got := setup.Settings[o.setting]; err != nil || got != o.want {
				t.Errorf("%s = %s: %s is %q, %v; want %q", o.key, o.value, o.setting, got, err, o.want)
			}
			if driver.Name != "rocksdb" {
				continue
			}
			// RocksDB's own parser decides what a partial override keeps.
			stats := open(t, driver, engine.DefaultTuning(), option(o.key, o.value)).(engine.Reporter).Stats()
			if got, want := engine.FormatSize(int64(stats["block_cache_capacity_bytes"])), setup.Settings["block_based_table_factory.block_cache"]; got != want {
				t.Errorf("%s = %s: the cache holds %s, but the settings say %s", o.key, o.value, got, want)
			}
		}
	})
}

func TestBadOptionIsRefusedWithItsOrigin(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		for _, bad := range []engine.Option{
			option("no_such_key", "1"), option("compression", "gzip9"),
			option("write_buffer_size", "64 apples"), option("mem_table_size", "-1"), option("wal_dir", "/elsewhere"),
			option("write_buffer_size", "1.5"), option("max_bytes_for_level_base", "1e9"),
		} {
			_, err := driver.Configure(engine.DefaultTuning(), []engine.Option{bad})
			if want := "my.cnf:7: " + bad.Key; err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s = %s: got %v, want an error with %q", bad.Key, bad.Value, err, want)
			}
		}
	})
}
