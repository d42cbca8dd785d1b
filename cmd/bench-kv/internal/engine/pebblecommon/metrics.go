package pebblecommon

import (
	"fmt"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

// Metrics are the readings that every version has, under whatever names.
type Metrics struct {
	BlockCacheBytes        int64
	BlockCacheHits         int64
	BlockCacheMisses       int64
	TableCacheHits         int64
	TableCacheMisses       int64
	BloomRejections        int64
	BloomPasses            int64
	Compactions            int64
	RunningCompactions     int64
	CompactionDebtBytes    uint64
	CompactionTime         time.Duration
	CompactionReadBytes    uint64
	CompactionWrittenBytes uint64
	Flushes                int64
	RunningFlushes         int64
	FlushWrittenBytes      uint64
	Memtables              int64
	MemtableBytes          uint64
	ReadAmplification      int
	Level0Sublevels        int
	Tombstones             uint64
	ObsoleteTables         int64
	ObsoleteTableBytes     uint64
	WALBytes               uint64
	WALWrittenBytes        uint64
	Levels                 []Level
}

// A Level is the tables of one level of the tree.
type Level struct {
	Files int64
	Bytes int64
}

// Busy implements engine.Settler. It cannot go by Pebble's estimate of its debt,
// which counts tables that are too few to be compacted.
func (s *Store[W]) Busy() bool {
	m := s.Metrics()
	return m.RunningFlushes+m.RunningCompactions+m.ObsoleteTables > 0
}

// Debt implements engine.Settler. Pebble splits a flush into many tables, which
// together make one sublevel.
func (s *Store[W]) Debt() engine.Debt {
	m := s.Metrics()
	return engine.Debt{Bytes: int64(m.CompactionDebtBytes), Level0: m.Level0Sublevels}
}

// Version returns the release of Pebble that is linked in.
func (s *Store[W]) Version() string { return engine.ModuleVersion(s.Module) }

// Stats returns the metrics under the names that the stream gives them.
func (s *Store[W]) Stats() map[string]float64 {
	m := s.Metrics()
	stats := map[string]float64{
		"block_cache_bytes":              float64(m.BlockCacheBytes),
		engine.CacheHits:                 float64(m.BlockCacheHits),
		engine.CacheMisses:               float64(m.BlockCacheMisses),
		"table_cache_hits_total":         float64(m.TableCacheHits),
		"table_cache_misses_total":       float64(m.TableCacheMisses),
		"bloom_rejections_total":         float64(m.BloomRejections),
		"bloom_passes_total":             float64(m.BloomPasses),
		"compactions_total":              float64(m.Compactions),
		"running_compactions":            float64(m.RunningCompactions),
		"compaction_debt_bytes":          float64(m.CompactionDebtBytes),
		"compaction_seconds_total":       m.CompactionTime.Seconds(),
		"compaction_read_bytes_total":    float64(m.CompactionReadBytes),
		"compaction_written_bytes_total": float64(m.CompactionWrittenBytes),
		"flushes_total":                  float64(m.Flushes),
		"flush_written_bytes_total":      float64(m.FlushWrittenBytes),
		"memtables":                      float64(m.Memtables),
		"memtable_bytes":                 float64(m.MemtableBytes),
		"read_amplification":             float64(m.ReadAmplification),
		"tombstones":                     float64(m.Tombstones),
		"obsolete_table_bytes":           float64(m.ObsoleteTableBytes),
		"wal_bytes":                      float64(m.WALBytes),
		"wal_written_bytes_total":        float64(m.WALWrittenBytes),
	}
	for number, level := range m.Levels {
		stats[fmt.Sprintf("level_files:%d", number)] = float64(level.Files)
		stats[fmt.Sprintf("level_bytes:%d", number)] = float64(level.Bytes)
	}
	return stats
}
