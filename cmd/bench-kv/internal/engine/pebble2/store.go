package pebble2

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebblecommon"
)

func newStore(db *pebble.DB, room *pebblecommon.MemtableRoom, settings pebblecommon.Settings) engine.Store {
	return &pebblecommon.Store[pebble.WriteOptions]{
		Module:   "github.com/cockroachdb/pebble/v2",
		DB:       db,
		Write:    &pebble.WriteOptions{Sync: settings.Sync},
		NotFound: pebble.ErrNotFound,
		NewBatch: func() pebblecommon.Batch[pebble.WriteOptions] { return db.NewBatch() },
		NewIter: func(lo, hi []byte, l6Filters bool) (pebblecommon.Iterator, error) {
			return db.NewIter(&pebble.IterOptions{LowerBound: lo, UpperBound: hi, UseL6Filters: l6Filters})
		},
		Metrics:   func() pebblecommon.Metrics { return commonMetrics(db.Metrics()) },
		Room:      room,
		L6Filters: settings.L6Filters,
	}
}

func commonMetrics(m *pebble.Metrics) pebblecommon.Metrics {
	levels := m.Total()
	common := pebblecommon.Metrics{
		BlockCacheBytes:        m.BlockCache.Size,
		BlockCacheHits:         m.BlockCache.Hits,
		BlockCacheMisses:       m.BlockCache.Misses,
		TableCacheHits:         m.FileCache.Hits,
		TableCacheMisses:       m.FileCache.Misses,
		BloomRejections:        m.Filter.Hits,
		BloomPasses:            m.Filter.Misses,
		Compactions:            m.Compact.Count,
		RunningCompactions:     m.Compact.NumInProgress,
		CompactionDebtBytes:    m.Compact.EstimatedDebt,
		CompactionTime:         m.Compact.Duration,
		CompactionReadBytes:    levels.TableBytesRead,
		CompactionWrittenBytes: levels.TableBytesCompacted,
		Flushes:                m.Flush.Count,
		RunningFlushes:         m.Flush.NumInProgress,
		FlushWrittenBytes:      m.Levels[0].TableBytesFlushed,
		Memtables:              m.MemTable.Count,
		MemtableBytes:          m.MemTable.Size,
		ReadAmplification:      m.ReadAmp(),
		Level0Sublevels:        int(m.Levels[0].Sublevels),
		Tombstones:             m.Keys.TombstoneCount,
		ObsoleteTables:         m.Table.ObsoleteCount,
		ObsoleteTableBytes:     m.Table.ObsoleteSize,
		WALBytes:               m.WAL.Size,
		WALWrittenBytes:        m.WAL.BytesWritten,
	}
	for _, level := range m.Levels {
		common.Levels = append(common.Levels, pebblecommon.Level{Files: level.TablesCount, Bytes: level.TablesSize})
	}
	return common
}
