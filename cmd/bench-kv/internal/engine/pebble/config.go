// Package pebble is the engine for CockroachDB's Pebble.
package pebble

import (
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble"
	"github.com/cockroachdb/pebble/bloom"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func init() {
	engine.Register(engine.Driver{Name: "pebble", Summary: "CockroachDB's LSM tree, in Go", Persistent: true, Configure: configure})
}

type config struct {
	options     pebble.Options
	level       pebble.LevelOptions
	sync        bool
	cacheSize   int64
	bloomBits   int
	compactions int
}

func configure(tuning engine.Tuning, options []engine.Option) (engine.Setup, error) {
	compressions := map[string]pebble.Compression{
		engine.CompressionNone:   pebble.NoCompression,
		engine.CompressionSnappy: pebble.SnappyCompression,
		engine.CompressionZstd:   pebble.ZstdCompression,
	}
	c := &config{sync: tuning.Sync, cacheSize: tuning.CacheSize, bloomBits: engine.BloomBitsPerKey, compactions: engine.CompactionThreads}
	c.options.MemTableSize = uint64(tuning.MemtableSize)
	c.options.FormatMajorVersion = pebble.FormatNewest
	c.options.EnsureDefaults()
	c.level = c.options.Levels[0]
	c.level.Compression = compressions[tuning.Compression]

	fields := engine.Fields{
		"sync":                            engine.Bool(&c.sync),
		"cache_size":                      engine.Size(&c.cacheSize, 0, engine.MaxSize),
		"mem_table_size":                  engine.Size(&c.options.MemTableSize, 64<<10, 3<<30),
		"compression":                     engine.Choice(&c.level.Compression, compressions),
		"bloom_bits_per_key":              engine.Count(&c.bloomBits, 0),
		"max_concurrent_compactions":      engine.Count(&c.compactions, 1),
		"block_size":                      engine.Size(&c.level.BlockSize, 256, 1<<30),
		"block_restart_interval":          engine.Count(&c.level.BlockRestartInterval, 1),
		"target_file_size":                engine.Size(&c.level.TargetFileSize, 4<<10, 1<<40),
		"bytes_per_sync":                  engine.Size(&c.options.BytesPerSync, 1, 1<<30),
		"wal_bytes_per_sync":              engine.Size(&c.options.WALBytesPerSync, 0, 1<<30),
		"disable_wal":                     engine.Bool(&c.options.DisableWAL),
		"disable_automatic_compactions":   engine.Bool(&c.options.DisableAutomaticCompactions),
		"l0_compaction_threshold":         engine.Count(&c.options.L0CompactionThreshold, 1),
		"l0_compaction_file_threshold":    engine.Count(&c.options.L0CompactionFileThreshold, 1),
		"l0_stop_writes_threshold":        engine.Count(&c.options.L0StopWritesThreshold, 1),
		"lbase_max_bytes":                 engine.Size(&c.options.LBaseMaxBytes, 1, engine.MaxSize),
		"max_open_files":                  engine.Count(&c.options.MaxOpenFiles, 1),
		"mem_table_stop_writes_threshold": engine.Count(&c.options.MemTableStopWritesThreshold, 2),
	}
	if err := fields.Apply(options); err != nil {
		return engine.Setup{}, err
	}
	if c.sync && c.options.DisableWAL {
		return engine.Setup{}, errors.New("sync needs the write-ahead log, which disable_wal turns off")
	}
	return engine.Setup{Settings: fields.Values(), MemtableSize: int64(c.options.MemTableSize), Open: c.open}, c.options.Validate()
}

func (c *config) open(host engine.Host) (engine.Store, error) {
	options := c.options.Clone()
	// Pebble charges its memtables to the block cache. Making room for them
	// leaves cacheSize for blocks, as on the other engines.
	options.Cache = pebble.NewCache(c.cacheSize + int64(options.MemTableSize)*int64(options.MemTableStopWritesThreshold))
	defer options.Cache.Unref()
	options.MaxConcurrentCompactions = func() int { return c.compactions }
	options.Logger = logger{host.Failed}
	options.EventListener = listener(host)

	level := c.level
	level.IndexBlockSize = level.BlockSize
	if c.bloomBits > 0 {
		level.FilterPolicy = bloom.FilterPolicy(c.bloomBits)
	}
	options.Levels = []pebble.LevelOptions{level} // deeper levels inherit it
	options.FlushSplitBytes = 2 * level.TargetFileSize

	db, err := pebble.Open(host.Dir, options)
	if err != nil {
		return nil, err
	}
	// Without explicit write options Pebble syncs.
	return &store{db: db, write: &pebble.WriteOptions{Sync: c.sync}}, nil
}

func listener(host engine.Host) *pebble.EventListener {
	// Pebble holds its own lock around the two stall callbacks.
	var reason string
	var began time.Time
	return &pebble.EventListener{
		BackgroundError: host.Failed,
		WriteStallBegin: func(stall pebble.WriteStallBeginInfo) { reason, began = stall.Reason, time.Now() },
		WriteStallEnd:   func() { host.Stalled(reason, time.Since(began)) },
	}
}

// logger replaces the default one, which writes to stderr and can exit.
type logger struct{ failed func(error) }

func (logger) Infof(string, ...any) {}

// Fatalf must not return, because Pebble cannot go on.
func (l logger) Fatalf(format string, args ...any) {
	l.failed(fmt.Errorf(format, args...))
	select {}
}
