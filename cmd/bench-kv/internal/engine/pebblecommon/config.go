package pebblecommon

import (
	"errors"
	"maps"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

// Options point to the fields of these names in one version's options.
type Options struct {
	MemTableSize                                                     *uint64
	TargetFileSize, LBaseMaxBytes                                    *int64
	BlockSize, BlockRestartInterval, BytesPerSync, WALBytesPerSync   *int
	L0CompactionThreshold, L0CompactionFileThreshold                 *int
	L0StopWritesThreshold, MemTableStopWritesThreshold, MaxOpenFiles *int
	DisableWAL, DisableAutomaticCompactions                          *bool
}

// Settings are those that Pebble has no plain field for.
type Settings struct {
	Sync, L6Filters        bool
	CacheSize              int64
	BloomBits, Compactions int
}

// Configure applies the tuning and then the section, to the settings and to a
// version's options. It adds the keys that all versions have to that version's
// own, and returns a setup that lacks only Open.
func (s *Settings) Configure(tuning engine.Tuning, section []engine.Option, o Options, own engine.Fields) (engine.Setup, error) {
	limitSpareHeap() // before any store opens, so that all of a grid meet the same allocator
	*s = Settings{Sync: tuning.Sync, CacheSize: tuning.CacheSize, BloomBits: engine.BloomBitsPerKey, Compactions: engine.CompactionThreads}
	*o.MemTableSize = uint64(tuning.MemtableSize)
	fields := engine.Fields{
		"sync":                            engine.Bool(&s.Sync),
		"cache_size":                      engine.Size(&s.CacheSize, 0, engine.MaxSize),
		"mem_table_size":                  engine.Size(o.MemTableSize, 64<<10, 3<<30),
		"bloom_bits_per_key":              engine.Count(&s.BloomBits, 0),
		"use_l6_filters":                  engine.Bool(&s.L6Filters),
		"max_concurrent_compactions":      engine.Count(&s.Compactions, 1),
		"block_size":                      engine.Size(o.BlockSize, 256, 1<<30),
		"block_restart_interval":          engine.Count(o.BlockRestartInterval, 1),
		"target_file_size":                engine.Size(o.TargetFileSize, 4<<10, 1<<40),
		"bytes_per_sync":                  engine.Size(o.BytesPerSync, 1, 1<<30),
		"wal_bytes_per_sync":              engine.Size(o.WALBytesPerSync, 0, 1<<30),
		"disable_wal":                     engine.Bool(o.DisableWAL),
		"disable_automatic_compactions":   engine.Bool(o.DisableAutomaticCompactions),
		"l0_compaction_threshold":         engine.Count(o.L0CompactionThreshold, 1),
		"l0_compaction_file_threshold":    engine.Count(o.L0CompactionFileThreshold, 1),
		"l0_stop_writes_threshold":        engine.Count(o.L0StopWritesThreshold, 1),
		"lbase_max_bytes":                 engine.Size(o.LBaseMaxBytes, 1, engine.MaxSize),
		"max_open_files":                  engine.Count(o.MaxOpenFiles, 1),
		"mem_table_stop_writes_threshold": engine.Count(o.MemTableStopWritesThreshold, 2),
	}
	maps.Copy(fields, own)
	if err := fields.Apply(section); err != nil {
		return engine.Setup{}, err
	}
	if s.Sync && *o.DisableWAL {
		return engine.Setup{}, errors.New("sync needs the write-ahead log, which disable_wal turns off")
	}
	return engine.Setup{Settings: fields.Values(), MemtableSize: int64(*o.MemTableSize), CacheSize: s.CacheSize, Caveats: s.caveats(!*o.DisableWAL)}, nil
}

func (s *Settings) caveats(logs bool) map[string]string {
	caveats := map[string]string{"cache": "indexes and Bloom filters share the block cache, and they and compactions count in its hit rate"}
	if logs {
		caveats["space"] = "old logs are kept for reuse, and count on disk"
	}
	if logs && !s.Sync {
		caveats["writes"] = "a write returns before it reaches the kernel, so a crash of the process can lose it"
	}
	if s.BloomBits > 0 && !s.L6Filters {
		caveats["filter"] = "get skips the last level's Bloom filter, so an absent key costs a block; use_l6_filters=true reads through an iterator, which does not"
	}
	return caveats
}
