//go:build rocksdb

package rocksdb

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func init() { register(configure) }

type config struct {
	sync, disableWAL bool
	// leveled means that a compaction that RocksDB calls pending will be run.
	leveled bool
	// native go to RocksDB's option-string parser, in order.
	native []engine.Option
}

func configure(tuning engine.Tuning, options []engine.Option) (engine.Setup, error) {
	c := &config{sync: tuning.Sync, native: defaults(tuning)}
	// These two are write options, which have no string form in RocksDB.
	fields := engine.Fields{"sync": engine.Bool(&c.sync), "disable_wal": engine.Bool(&c.disableWAL)}
	for _, option := range options {
		var err error
		if _, ours := fields[strings.ToLower(option.Key)]; ours {
			err = fields.Apply([]engine.Option{option})
		} else {
			err = c.addNative(option)
		}
		if err != nil {
			return engine.Setup{}, err
		}
	}
	if c.sync && c.disableWAL {
		return engine.Setup{}, errors.New("sync needs the write-ahead log, which disable_wal turns off")
	}
	settings := fields.Values()
	for _, option := range c.native {
		flatten(settings, option.Key, option.Value)
	}
	memtable, _ := engine.ParseSize(settings["write_buffer_size"]) // addNative has checked it
	// A cache that is described in braces has its size among its own keys.
	const cacheKey = "block_based_table_factory.block_cache"
	cacheSettings := map[string]string{}
	flatten(cacheSettings, cacheKey, settings[cacheKey])
	cache, err := engine.ParseSize(cmp.Or(cacheSettings[cacheKey+".capacity"], cacheSettings[cacheKey]))
	if err != nil {
		cache = tuning.CacheSize
	}
	on := func(key string) bool { return settings[key] == "true" || settings[key] == "1" }
	c.leveled = !on("disable_auto_compactions") && cmp.Or(settings["compaction_style"], levelStyle) == levelStyle
	caveats := map[string]string{"compactions": "a second compaction starts only once the first has fallen behind"}
	if !c.sync && !c.disableWAL && !on("manual_wal_flush") {
		caveats["writes"] = "a write reaches the kernel by a system call, and survives a crash of the process; manual_wal_flush=true buffers it as Pebble does"
	}
	if !on("block_based_table_factory.cache_index_and_filter_blocks") {
		caveats["cache"] = "indexes and Bloom filters are held outside the block cache"
	}
	return engine.Setup{Settings: settings, MemtableSize: memtable, CacheSize: cache, Caveats: caveats, Open: c.open}, c.check()
}

const levelStyle = "kCompactionStyleLevel"

func defaults(tuning engine.Tuning) []engine.Option {
	compression := map[string]string{
		engine.CompressionNone:   "kNoCompression",
		engine.CompressionSnappy: "kSnappyCompression",
		engine.CompressionZstd:   "kZSTD",
	}[tuning.Compression]
	table := fmt.Sprintf("{block_cache=%s;filter_policy=bloomfilter:%d:false}", engine.FormatSize(tuning.CacheSize), engine.BloomBitsPerKey)
	const origin = "the defaults"
	return []engine.Option{
		{Origin: origin, Key: "write_buffer_size", Value: engine.FormatSize(tuning.MemtableSize)},
		{Origin: origin, Key: "compression", Value: compression},
		{Origin: origin, Key: "block_based_table_factory", Value: table},
		{Origin: origin, Key: "max_background_jobs", Value: strconv.Itoa(engine.CompactionThreads + 1)}, // one flushes
	}
}

var (
	// numeric finds the values that start with a digit, also inside braces.
	numeric = regexp.MustCompile(`(^|=)\s*(\d[^;}]*)`)
	decimal = regexp.MustCompile(`^\d+(\.\d+)?$`)
)

// addNative checks numbers before RocksDB sees them, because its parser reads
// "1.5G" and "1e9" as 1, and ignores whatever else trails the digits.
func (c *config) addNative(option engine.Option) error {
	if option.Key == "wal_dir" || option.Key == "db_log_dir" {
		return option.Reject(errors.New("all of a store's files stay in its own folder under --data-dir"))
	}
	if option.Key == "write_buffer_size" {
		if _, err := engine.ParseSize(option.Value); err != nil {
			return option.Reject(err)
		}
	}
	var failure error
	value := numeric.ReplaceAllStringFunc(option.Value, func(found string) string {
		parts := numeric.FindStringSubmatch(found)
		number := strings.TrimSpace(parts[2])
		if decimal.MatchString(number) || strings.Contains(number, ":") {
			return found
		}
		size, err := engine.ParseSize(number)
		if err != nil {
			failure = option.Reject(err)
		}
		return parts[1] + engine.FormatSize(size)
	})
	option.Value = value
	c.native = append(c.native, option)
	return failure
}

// flatten records an option, and one in braces as its parts, so that the
// defaults that it leaves alone stay in the record.
func flatten(settings map[string]string, key, value string) {
	inner, braced := strings.CutPrefix(value, "{")
	if !braced {
		settings[key] = value
		return
	}
	inner = strings.TrimSuffix(inner, "}") + ";"
	depth, start := 0, 0
	for i, letter := range inner {
		switch {
		case letter == '{':
			depth++
		case letter == '}':
			depth--
		case letter == ';' && depth == 0:
			if part, partValue, ok := strings.Cut(inner[start:i], "="); ok {
				settings[key+"."+strings.TrimSpace(part)] = strings.TrimSpace(partValue)
			}
			start = i + 1
		}
	}
}
