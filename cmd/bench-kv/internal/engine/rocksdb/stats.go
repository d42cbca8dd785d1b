//go:build rocksdb

package rocksdb

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

var versionLine = regexp.MustCompile(`rocksdb_version=(\S+)`)

// Version reads the store's options file, because the C API has no version.
func (s *store) Version() string {
	dir := os.DirFS(s.host.Dir)
	names, _ := fs.Glob(dir, "OPTIONS-*") // the pattern is well formed
	for _, name := range names {
		if options, err := fs.ReadFile(dir, name); err == nil {
			if match := versionLine.FindSubmatch(options); match != nil {
				return string(match[1])
			}
		}
	}
	return "unknown"
}

func (s *store) Busy() bool {
	some := func(property string) bool { return s.property(property) != "0" }
	return some("mem-table-flush-pending") || some("num-running-flushes") || s.leveled && some("compaction-pending") || some("num-running-compactions")
}

// Debt is 0 where this version of RocksDB does not have the property.
func (s *store) Debt() engine.Debt {
	pending, _ := strconv.ParseInt(s.property("estimate-pending-compaction-bytes"), 10, 64)
	tables, _ := strconv.Atoi(s.property("num-files-at-level0"))
	return engine.Debt{Bytes: pending, Level0: tables}
}

// Stats reads properties, which unlike RocksDB's statistics cost nothing while
// nobody asks. The C API has no stall listener, so stalls are noticed here.
func (s *store) Stats() map[string]float64 {
	properties := map[string]string{
		"block_cache_bytes":              "block-cache-usage",
		"block_cache_capacity_bytes":     "block-cache-capacity",
		"block_cache_pinned_bytes":       "block-cache-pinned-usage",
		"compaction_debt_bytes":          "estimate-pending-compaction-bytes",
		"running_compactions":            "num-running-compactions",
		"running_flushes":                "num-running-flushes",
		"memtable_bytes":                 "cur-size-all-mem-tables",
		"memtable_entries":               "num-entries-active-mem-table",
		"memtable_tombstones":            "num-deletes-active-mem-table",
		"immutable_memtables":            "num-immutable-mem-table",
		"live_keys":                      "estimate-num-keys",
		"live_bytes":                     "estimate-live-data-size",
		"table_bytes":                    "total-sst-files-size",
		"table_reader_bytes":             "estimate-table-readers-mem",
		"background_errors_total":        "background-errors",
		"writes_stopped":                 "is-write-stopped",
		"delayed_write_bytes_per_second": "actual-delayed-write-rate",
	}
	const levels = 7
	for level := range levels {
		properties[fmt.Sprintf("level_files:%d", level)] = fmt.Sprintf("num-files-at-level%d", level)
	}
	stats := map[string]float64{}
	for name, property := range properties {
		if value, err := strconv.ParseFloat(s.property(property), 64); err == nil {
			stats[name] = value
		}
	}
	stats[engine.CacheHits], stats[engine.CacheMisses] = s.cacheCounts()
	if stats["writes_stopped"] > 0 {
		s.host.Stalled("writes are stopped", 0)
	} else if stats["delayed_write_bytes_per_second"] > 0 {
		s.host.Stalled("writes are delayed", 0)
	}
	return stats
}
