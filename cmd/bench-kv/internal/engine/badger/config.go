// Package badger is the engine for Dgraph's Badger.
package badger

import (
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4"
	badgeroptions "github.com/dgraph-io/badger/v4/options"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func init() {
	// No file is immutable: Badger truncates a table before it removes it.
	engine.Register(engine.Driver{Name: "badger", Summary: "Dgraph's LSM tree with a value log, in Go", Persistent: true, Configure: configure})
}

func configure(tuning engine.Tuning, options []engine.Option) (engine.Setup, error) {
	compressions := map[string]badgeroptions.CompressionType{
		engine.CompressionNone:   badgeroptions.None,
		engine.CompressionSnappy: badgeroptions.Snappy,
		engine.CompressionZstd:   badgeroptions.ZSTD,
	}
	c := badger.DefaultOptions("")
	c.SyncWrites = tuning.Sync
	c.BlockCacheSize = tuning.CacheSize
	c.MemTableSize = tuning.MemtableSize
	c.Compression = compressions[tuning.Compression]
	c.BloomFalsePositive = engine.BloomFalseRate
	c.NumCompactors = engine.CompactionThreads
	c.DetectConflicts = false // no transaction here both reads and writes

	fields := engine.Fields{
		"sync_writes":                 engine.Bool(&c.SyncWrites),
		"block_cache_size":            engine.Size(&c.BlockCacheSize, 0, engine.MaxSize),
		"mem_table_size":              engine.Size(&c.MemTableSize, 64<<10, 2<<30),
		"compression":                 engine.Choice(&c.Compression, compressions),
		"zstd_compression_level":      engine.Count(&c.ZSTDCompressionLevel, 1),
		"bloom_false_positive":        engine.Fraction(&c.BloomFalsePositive),
		"num_compactors":              engine.Count(&c.NumCompactors, 2),
		"block_size":                  engine.Size(&c.BlockSize, 256, 1<<30),
		"index_cache_size":            engine.Size(&c.IndexCacheSize, 0, engine.MaxSize),
		"base_table_size":             engine.Size(&c.BaseTableSize, 4<<10, 1<<30),
		"base_level_size":             engine.Size(&c.BaseLevelSize, 4<<10, engine.MaxSize),
		"level_size_multiplier":       engine.Count(&c.LevelSizeMultiplier, 2),
		"num_memtables":               engine.Count(&c.NumMemtables, 1),
		"num_level_zero_tables":       engine.Count(&c.NumLevelZeroTables, 1),
		"num_level_zero_tables_stall": engine.Count(&c.NumLevelZeroTablesStall, 2),
		"value_threshold":             engine.Size(&c.ValueThreshold, 0, 1<<20),
		"value_log_file_size":         engine.Size(&c.ValueLogFileSize, 1<<20, 2<<30-1),
		"detect_conflicts":            engine.Bool(&c.DetectConflicts),
	}
	if err := fields.Apply(options); err != nil {
		return engine.Setup{}, err
	}
	// A value that is kept in the tree has to fit into a transaction, which
	// Badger caps at 15% of the memtable.
	c.ValueThreshold = min(c.ValueThreshold, c.MemTableSize/10)
	switch {
	case c.BlockCacheSize == 0 && c.Compression != badgeroptions.None:
		return engine.Setup{}, errors.New("compression needs a block cache; give it a size, or set compression to none")
	case c.NumLevelZeroTablesStall <= c.NumLevelZeroTables:
		return engine.Setup{}, errors.New("num_level_zero_tables_stall must be above num_level_zero_tables")
	}
	return engine.Setup{
		Settings:     fields.Values(),
		MemtableSize: c.MemTableSize,
		CacheSize:    c.BlockCacheSize,
		Caveats:      caveats(c),
		Open: func(host engine.Host) (engine.Store, error) {
			return open(c.WithDir(host.Dir).WithValueDir(host.Dir).WithLogger(logger{host.Failed}), host)
		},
	}, nil
}

func caveats(c badger.Options) map[string]string {
	caveats := map[string]string{"memory": "its files are mapped, so their cached pages count in its memory"}
	if !c.SyncWrites {
		caveats["writes"] = "a write reaches the kernel through a mapped log, without a system call, and survives a crash of the process"
	}
	if c.IndexCacheSize == 0 {
		caveats["cache"] = "indexes and Bloom filters are held outside the block cache"
	}
	return caveats
}

// logger keeps Badger quiet, and passes on the failures that it only logs.
type logger struct{ failed func(error) }

func (l logger) Errorf(format string, args ...any) { l.failed(fmt.Errorf(format, args...)) }
func (logger) Warningf(string, ...any)             {}
func (logger) Infof(string, ...any)                {}
func (logger) Debugf(string, ...any)               {}
