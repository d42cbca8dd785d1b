package pebble

import (
	"fmt"

	"github.com/cockroachdb/pebble"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebbles"
)

type store struct {
	pebbles.Store[pebble.WriteOptions]
	db *pebble.DB
}

func newStore(db *pebble.DB, room *pebbles.MemtableRoom, settings pebbles.Settings) *store {
	return &store{db: db, Store: pebbles.Store[pebble.WriteOptions]{
		DB: db, Write: &pebble.WriteOptions{Sync: settings.Sync}, NotFound: pebble.ErrNotFound, Room: room, L6Filters: settings.L6Filters,
		NewBatch: func() pebbles.Batch[pebble.WriteOptions] { return db.NewBatch() },
		NewIter: func(lo, hi []byte, l6Filters bool) (pebbles.Iterator, error) {
			return db.NewIter(&pebble.IterOptions{LowerBound: lo, UpperBound: hi, UseL6Filters: l6Filters})
		},
	}}
}

// Busy cannot go by Pebble's estimate of its debt, which counts tables that
// are too few to be compacted.
func (s *store) Busy() bool {
	m := s.db.Metrics()
	return m.Flush.NumInProgress+m.Compact.NumInProgress+m.Table.ObsoleteCount > 0
}

func (*store) Version() string { return engine.ModuleVersion("github.com/cockroachdb/pebble") }

func (s *store) Stats() map[string]float64 {
	m := s.db.Metrics()
	levels := m.Total()
	stats := map[string]float64{
		"block_cache_bytes":              float64(m.BlockCache.Size),
		engine.CacheHits:                 float64(m.BlockCache.Hits),
		engine.CacheMisses:               float64(m.BlockCache.Misses),
		"table_cache_hits_total":         float64(m.TableCache.Hits),
		"table_cache_misses_total":       float64(m.TableCache.Misses),
		"bloom_rejections_total":         float64(m.Filter.Hits),
		"bloom_passes_total":             float64(m.Filter.Misses),
		"compactions_total":              float64(m.Compact.Count),
		"running_compactions":            float64(m.Compact.NumInProgress),
		"compaction_debt_bytes":          float64(m.Compact.EstimatedDebt),
		"compaction_seconds_total":       m.Compact.Duration.Seconds(),
		"compaction_read_bytes_total":    float64(levels.BytesRead),
		"compaction_written_bytes_total": float64(levels.BytesCompacted),
		"flushes_total":                  float64(m.Flush.Count),
		"flush_written_bytes_total":      float64(m.Levels[0].BytesFlushed),
		"memtables":                      float64(m.MemTable.Count),
		"memtable_bytes":                 float64(m.MemTable.Size),
		"read_amplification":             float64(m.ReadAmp()),
		"tombstones":                     float64(m.Keys.TombstoneCount),
		"obsolete_table_bytes":           float64(m.Table.ObsoleteSize),
		"wal_bytes":                      float64(m.WAL.Size),
		"wal_written_bytes_total":        float64(m.WAL.BytesWritten),
	}
	for number, level := range m.Levels {
		stats[fmt.Sprintf("level_files:%d", number)] = float64(level.NumFiles)
		stats[fmt.Sprintf("level_bytes:%d", number)] = float64(level.Size)
	}
	return stats
}
