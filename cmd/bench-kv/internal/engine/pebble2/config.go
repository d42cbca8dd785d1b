// Package pebble2 is the engine for version 2 of CockroachDB's Pebble.
package pebble2

import (
	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebblecommon"
)

func init() {
	engine.Register(engine.Driver{Name: "pebble2", Summary: "version 2 of Pebble", Persistent: true, Immutable: ".sst", Configure: configure})
}

type config struct {
	pebblecommon.Settings
	options     pebble.Options
	compression *sstable.CompressionProfile
	columnar    bool
}

func configure(tuning engine.Tuning, section []engine.Option) (engine.Setup, error) {
	compressions := map[string]*sstable.CompressionProfile{
		engine.CompressionNone:   sstable.NoCompression,
		engine.CompressionSnappy: sstable.SnappyCompression,
		engine.CompressionZstd:   sstable.ZstdCompression,
		"minlz":                  sstable.MinLZCompression,
	}
	c := &config{options: pebble.Options{FormatMajorVersion: pebble.FormatNewest}, compression: compressions[tuning.Compression], columnar: true}
	o, level := &c.options, &c.options.Levels[0]
	o.EnsureDefaults()
	setup, err := c.Configure(tuning, section, pebblecommon.Options{
		MemTableSize: &o.MemTableSize, TargetFileSize: &o.TargetFileSizes[0], LBaseMaxBytes: &o.LBaseMaxBytes,
		BlockSize: &level.BlockSize, BlockRestartInterval: &level.BlockRestartInterval,
		BytesPerSync: &o.BytesPerSync, WALBytesPerSync: &o.WALBytesPerSync, MaxOpenFiles: &o.MaxOpenFiles,
		L0CompactionThreshold: &o.L0CompactionThreshold, L0CompactionFileThreshold: &o.L0CompactionFileThreshold,
		L0StopWritesThreshold: &o.L0StopWritesThreshold, MemTableStopWritesThreshold: &o.MemTableStopWritesThreshold,
		DisableWAL: &o.DisableWAL, DisableAutomaticCompactions: &o.DisableAutomaticCompactions,
	}, engine.Fields{"compression": engine.Choice(&c.compression, compressions), "columnar_blocks": engine.Bool(&c.columnar)})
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
	options.CompactionConcurrencyRange = func() (lower, upper int) { return c.Compactions, c.Compactions }
	options.Experimental.EnableColumnarBlocks = func() bool { return c.columnar }
	listener := &pebblecommon.Listener{Host: host}
	options.Logger, options.EventListener = listener, &pebble.EventListener{
		BackgroundError: host.Failed,
		WriteStallBegin: func(stall pebble.WriteStallBeginInfo) { listener.StallBegins(stall.Reason) },
		DataCorruption:  func(corruption pebble.DataCorruptionInfo) { host.Failed(corruption.Details) },
		WriteStallEnd:   listener.StallEnds,
		WALCreated:      func(pebble.WALCreateInfo) { room.Vacate() },
		FlushEnd:        func(pebble.FlushInfo) { room.Review() },
	}

	options.FS = guardedLogs{vfs.Default, listener}
	options.WithFSDefaults()

	level := &options.Levels[0]
	level.IndexBlockSize, level.Compression = level.BlockSize, func() *sstable.CompressionProfile { return c.compression }
	if c.BloomBits > 0 {
		level.FilterPolicy = bloom.FilterPolicy(c.BloomBits)
	}
	// Open derives the deeper levels, and how flushes are split, from the first level.
	clear(options.Levels[1:])
	clear(options.TargetFileSizes[1:])
	options.FlushSplitBytes = 0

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
