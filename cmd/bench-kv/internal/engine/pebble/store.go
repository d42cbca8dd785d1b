package pebble

import (
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebbles"
)

type store struct {
	db        *pebble.DB
	write     *pebble.WriteOptions
	room      *pebbles.MemtableRoom
	l6Filters bool
}

func (s *store) Put(key, value []byte) error { return s.db.Set(key, value, s.write) }

func (s *store) Get(key, buffer []byte) ([]byte, bool, error) {
	if s.l6Filters {
		return s.seek(key, buffer)
	}
	value, borrowed, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return buffer, false, nil
	} else if err != nil {
		return buffer, false, err
	}
	buffer = append(buffer, value...)
	return buffer, true, borrowed.Close()
}

// seek is Get through an iterator, which alone can use the last level's filters.
func (s *store) seek(key, buffer []byte) ([]byte, bool, error) {
	rows, err := s.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
	if err != nil {
		return buffer, false, err
	}
	found := rows.SeekPrefixGE(key)
	if found {
		var value []byte
		value, err = rows.ValueAndErr()
		buffer = append(buffer, value...)
	}
	return buffer, found, errors.Join(err, rows.Close())
}

func (s *store) Delete(key []byte) (bool, error) { return true, s.db.Delete(key, s.write) }

func (s *store) Range(lo, hi []byte, visit func(key, value []byte) bool) (err error) {
	rows, err := s.db.NewIter(&pebble.IterOptions{LowerBound: lo, UpperBound: hi})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.First(); rows.Valid(); rows.Next() {
		value, err := rows.ValueAndErr()
		if err != nil || !visit(rows.Key(), value) {
			return err
		}
	}
	return nil
}

func (s *store) PutBatch(pairs []engine.Pair) error {
	batch := s.db.NewBatch()
	for _, pair := range pairs {
		if err := batch.Set(pair.Key, pair.Value, nil); err != nil {
			return err
		}
	}
	return errors.Join(batch.Commit(s.write), batch.Close())
}

func (s *store) DeleteBatch(keys [][]byte) error {
	batch := s.db.NewBatch()
	for _, key := range keys {
		if err := batch.Delete(key, nil); err != nil {
			return err
		}
	}
	return errors.Join(batch.Commit(s.write), batch.Close())
}

func (s *store) Flush() error { return s.db.Flush() }

// Busy cannot go by Pebble's estimate of its debt, which counts tables that
// are too few to be compacted.
func (s *store) Busy() bool {
	m := s.db.Metrics()
	return m.Flush.NumInProgress+m.Compact.NumInProgress+m.Table.ObsoleteCount > 0
}

func (s *store) Close() error {
	s.room.Close()
	return s.db.Close()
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
