// Package pebble is the engine for CockroachDB's Pebble.
package pebble

import (
	"github.com/cockroachdb/pebble"
	"github.com/cockroachdb/pebble/bloom"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebblecommon"
)

func init() {
	engine.Register(engine.Driver{Name: "pebble", Summary: "CockroachDB's LSM tree, in Go", Persistent: true, Immutable: ".sst", Configure: configure})
}

type config struct {
	pebblecommon.Settings
	options pebble.Options
	level   pebble.LevelOptions
}

func configure(tuning engine.Tuning, section []engine.Option) (engine.Setup, error) {
	compressions := map[string]pebble.Compression{
		engine.CompressionNone:   pebble.NoCompression,
		engine.CompressionSnappy: pebble.SnappyCompression,
		engine.CompressionZstd:   pebble.ZstdCompression,
	}
	c := &config{options: pebble.Options{FormatMajorVersion: pebble.FormatNewest}}
	o, level := c.options.EnsureDefaults(), &c.level
	*level = o.Levels[0]
	level.Compression = compressions[tuning.Compression]
	setup, err := c.Configure(tuning, section, pebblecommon.Options{
		MemTableSize: &o.MemTableSize, TargetFileSize: &level.TargetFileSize, LBaseMaxBytes: &o.LBaseMaxBytes,
		BlockSize: &level.BlockSize, BlockRestartInterval: &level.BlockRestartInterval,
		BytesPerSync: &o.BytesPerSync, WALBytesPerSync: &o.WALBytesPerSync, MaxOpenFiles: &o.MaxOpenFiles,
		L0CompactionThreshold: &o.L0CompactionThreshold, L0CompactionFileThreshold: &o.L0CompactionFileThreshold,
		L0StopWritesThreshold: &o.L0StopWritesThreshold, MemTableStopWritesThreshold: &o.MemTableStopWritesThreshold,
		DisableWAL: &o.DisableWAL, DisableAutomaticCompactions: &o.DisableAutomaticCompactions,
	}, engine.Fields{"compression": engine.Choice(&level.Compression, compressions)})
	if err != nil {
		return setup, err
	}
	setup.Open = c.open
	return setup, o.Validate()
}

func (c *config) open(host engine.Host) (engine.Store, error) {
	options := c.options.Clone()
	room := pebblecommon.NewMemtableRoom(options.MemTableSize, options.MemTableStopWritesThreshold)
	options.Cache = pebble.NewCache(c.CacheSize + room.Size)
	defer options.Cache.Unref()
	if c.L6Filters { // a seek uses filters only for a prefix, so the whole key is made one
		comparer := *pebble.DefaultComparer
		comparer.Split = func(key []byte) int { return len(key) }
		options.Comparer = &comparer
	}
	options.MaxConcurrentCompactions = func() int { return c.Compactions }
	// By default Pebble starts a second compaction only once it is a gigabyte behind.
	options.Experimental.CompactionDebtConcurrency = 1
	listener := &pebblecommon.Listener{Host: host}
	options.Logger, options.EventListener = listener, &pebble.EventListener{
		BackgroundError: host.Failed,
		WriteStallBegin: func(stall pebble.WriteStallBeginInfo) { listener.StallBegins(stall.Reason) },
		WriteStallEnd:   listener.StallEnds,
		WALCreated:      func(pebble.WALCreateInfo) { room.Vacate() },
		FlushEnd:        func(pebble.FlushInfo) { room.Review() },
	}

	level := c.level
	level.IndexBlockSize = level.BlockSize
	if c.BloomBits > 0 {
		level.FilterPolicy = bloom.FilterPolicy(c.BloomBits)
	}
	options.Levels = []pebble.LevelOptions{level} // deeper levels inherit it
	options.FlushSplitBytes = 2 * level.TargetFileSize

	db, err := pebble.Open(host.Dir, options)
	if err != nil {
		return nil, err
	}
	room.Keep(options.Cache.Reserve, func() uint64 {
		memtables := db.Metrics().MemTable
		return memtables.Size + memtables.ZombieSize
	})
	return newStore(db, room, c.Settings), nil
}
