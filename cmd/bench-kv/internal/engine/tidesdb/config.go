//go:build tidesdb

package tidesdb

// #include <tidesdb/db.h>
import "C"

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func init() { register(configure) }

type config struct {
	db     C.tidesdb_config_t
	family C.tidesdb_column_family_config_t
}

// The names of each enumeration, in the order of their numbers in C.
var (
	compressions = []string{engine.CompressionNone, engine.CompressionSnappy, "lz4", engine.CompressionZstd, "lz4_fast"}
	syncModes    = []string{"none", "full", "interval"}
	isolations   = []string{"read_uncommitted", "read_committed", "repeatable_read", "snapshot", "serializable"}
	logLevels    = []string{"debug", "info", "warn", "error", "fatal"}
)

func configure(tuning engine.Tuning, options []engine.Option) (engine.Setup, error) {
	c := &config{db: C.tidesdb_default_config(), family: C.tidesdb_default_column_family_config()}
	c.db.log_level = C.TDB_LOG_NONE
	c.db.block_cache_size = C.size_t(tuning.CacheSize)
	c.db.num_compaction_threads = engine.CompactionThreads
	c.db.unified_memtable_write_buffer_size = C.size_t(tuning.MemtableSize)
	c.family.write_buffer_size = C.size_t(tuning.MemtableSize)
	c.family.compression_algorithm = C.compression_algorithm(slices.Index(compressions, tuning.Compression))
	c.family.bloom_fpr = engine.BloomFalseRate
	if tuning.Sync {
		c.family.sync_mode, c.db.unified_memtable_sync_mode = C.TDB_SYNC_FULL, C.TDB_SYNC_FULL
	}

	fields := c.databaseFields()
	maps.Copy(fields, c.familyFields())
	if err := fields.Apply(canonical(options)); err != nil {
		return engine.Setup{}, err
	}
	memtable := c.family.write_buffer_size
	if c.db.unified_memtable != 0 {
		memtable = c.db.unified_memtable_write_buffer_size
	}
	caveats := map[string]string{
		"reverse": "its own backward seek is faulty, so a reverse scan reads its whole range forward, and says nothing of its speed",
	}
	return engine.Setup{Settings: fields.Values(), Caveats: caveats, MemtableSize: int64(memtable), CacheSize: int64(c.db.block_cache_size), Open: c.open}, nil
}

// canonical lets an option be written as in C: under the full name of its
// field, or with the number of an enumeration's value.
func canonical(options []engine.Option) []engine.Option {
	shortKeys := map[string]string{"compression_algorithm": "compression", "default_isolation_level": "isolation"}
	enumerations := map[string][]string{
		"compression": compressions, "isolation": isolations, "log_level": logLevels,
		"sync_mode": syncModes, "unified_memtable_sync_mode": syncModes,
	}
	options = slices.Clone(options)
	for i := range options {
		option := &options[i]
		option.Key = strings.ToLower(option.Key)
		if short, ok := shortKeys[option.Key]; ok {
			option.Key = short
		}
		names := enumerations[option.Key]
		if number, err := strconv.Atoi(option.Value); err == nil && number >= 0 && number < len(names) {
			option.Value = names[number]
		}
	}
	return options
}

func numbered[T ~int32 | ~uint32](names []string) map[string]T {
	choices := map[string]T{}
	for number, name := range names {
		choices[name] = T(number)
	}
	return choices
}

func (c *config) databaseFields() engine.Fields {
	db := &c.db
	levels := numbered[C.tidesdb_log_level_t](logLevels)
	levels["none"] = C.TDB_LOG_NONE
	return engine.Fields{
		"num_flush_threads":                      engine.Count(&db.num_flush_threads, 0),
		"num_compaction_threads":                 engine.Count(&db.num_compaction_threads, 1),
		"max_concurrent_flushes":                 engine.Count(&db.max_concurrent_flushes, 0),
		"block_cache_size":                       engine.Size(&db.block_cache_size, 0, engine.MaxSize),
		"max_open_sstables":                      engine.Count(&db.max_open_sstables, 0),
		"max_memory_usage":                       engine.Size(&db.max_memory_usage, 0, engine.MaxSize),
		"log_level":                              engine.Choice(&db.log_level, levels),
		"log_to_file":                            engine.IntBool(&db.log_to_file),
		"log_truncation_at":                      engine.Size(&db.log_truncation_at, 0, engine.MaxSize),
		"finish_compactions_on_close":            engine.IntBool(&db.finish_compactions_on_close),
		"unified_memtable":                       engine.IntBool(&db.unified_memtable),
		"unified_memtable_write_buffer_size":     engine.Size(&db.unified_memtable_write_buffer_size, 0, engine.MaxSize),
		"unified_memtable_skip_list_max_level":   engine.Count(&db.unified_memtable_skip_list_max_level, 0),
		"unified_memtable_skip_list_probability": engine.Fraction(&db.unified_memtable_skip_list_probability),
		"unified_memtable_sync_mode":             engine.Choice(&db.unified_memtable_sync_mode, numbered[C.int](syncModes)),
		"unified_memtable_sync_interval_us":      engine.Count(&db.unified_memtable_sync_interval_us, 0),
	}
}

func (c *config) familyFields() engine.Fields {
	family := &c.family
	return engine.Fields{
		"write_buffer_size":             engine.Size(&family.write_buffer_size, 64<<10, engine.MaxSize),
		"compression":                   engine.Choice(&family.compression_algorithm, numbered[C.compression_algorithm](compressions)),
		"sync_mode":                     engine.Choice(&family.sync_mode, numbered[C.int](syncModes)),
		"sync_interval_us":              engine.Count(&family.sync_interval_us, 0),
		"isolation":                     engine.Choice(&family.default_isolation_level, numbered[C.tidesdb_isolation_level_t](isolations)),
		"enable_bloom_filter":           engine.IntBool(&family.enable_bloom_filter),
		"bloom_fpr":                     engine.Fraction(&family.bloom_fpr),
		"enable_block_indexes":          engine.IntBool(&family.enable_block_indexes),
		"index_sample_ratio":            engine.Count(&family.index_sample_ratio, 0),
		"block_index_prefix_len":        engine.Count(&family.block_index_prefix_len, 0),
		"level_size_ratio":              engine.Count(&family.level_size_ratio, 2),
		"min_levels":                    engine.Count(&family.min_levels, 1),
		"dividing_level_offset":         engine.Count(&family.dividing_level_offset, 0),
		"klog_value_threshold":          engine.Size(&family.klog_value_threshold, 0, engine.MaxSize),
		"skip_list_max_level":           engine.Count(&family.skip_list_max_level, 1),
		"skip_list_probability":         engine.Fraction(&family.skip_list_probability),
		"min_disk_space":                engine.Size(&family.min_disk_space, 0, engine.MaxSize),
		"l1_file_count_trigger":         engine.Count(&family.l1_file_count_trigger, 0),
		"l0_queue_stall_threshold":      engine.Count(&family.l0_queue_stall_threshold, 0),
		"tombstone_density_trigger":     engine.Fraction(&family.tombstone_density_trigger),
		"tombstone_density_min_entries": engine.Count(&family.tombstone_density_min_entries, 0),
		"use_btree":                     engine.IntBool(&family.use_btree),
	}
}
