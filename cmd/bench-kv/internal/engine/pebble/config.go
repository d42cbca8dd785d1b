// Package pebble is the engine for CockroachDB's Pebble.
package pebble

import (
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble"
	"github.com/cockroachdb/pebble/bloom"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebbles"
)

func init() {
	engine.Register(engine.Driver{Name: "pebble", Summary: "CockroachDB's LSM tree, in Go", Persistent: true, Immutable: ".sst", Configure: configure})
}

type config struct {
	options     pebble.Options
	level       pebble.LevelOptions
	sync        bool
	cacheSize   int64
	bloomBits   int
	compactions int
	l6Filters   bool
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
		"use_l6_filters":                  engine.Bool(&c.l6Filters),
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
	caveats := pebbles.Caveats(c.sync, !c.options.DisableWAL, c.bloomBits > 0 && !c.l6Filters)
	return engine.Setup{Settings: fields.Values(), MemtableSize: int64(c.options.MemTableSize), Caveats: caveats, Open: c.open}, c.options.Validate()
}

func (c *config) open(host engine.Host) (engine.Store, error) {
	options := c.options.Clone()
	room := pebbles.NewMemtableRoom(options.MemTableSize, options.MemTableStopWritesThreshold)
	options.Cache = pebble.NewCache(c.cacheSize + room.Size)
	defer options.Cache.Unref()
	if c.l6Filters { // a seek uses filters only for a prefix, so the whole key is made one
		comparer := *pebble.DefaultComparer
		comparer.Split = func(key []byte) int { return len(key) }
		options.Comparer = &comparer
	}
	options.MaxConcurrentCompactions = func() int { return c.compactions }
	options.Logger = logger{host.Failed}
	options.EventListener = listener(host)
	options.EventListener.WALCreated = func(pebble.WALCreateInfo) { room.Vacate() }
	options.EventListener.FlushEnd = func(pebble.FlushInfo) { room.Review() }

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
	room.Keep(options.Cache.Reserve, func() uint64 {
		memtables := db.Metrics().MemTable
		return memtables.Size + memtables.ZombieSize
	})
	// Without explicit write options Pebble syncs.
	return &store{db: db, write: &pebble.WriteOptions{Sync: c.sync}, room: room, l6Filters: c.l6Filters}, nil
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
