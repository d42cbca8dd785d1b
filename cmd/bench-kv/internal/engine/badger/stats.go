package badger

import (
	"expvar"
	"fmt"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func (s *store) Stats() map[string]float64 {
	s.lock.Lock()
	defer s.lock.Unlock()
	stats := processCounters()
	cache := s.db.BlockCacheMetrics()
	stats[engine.CacheHits] = float64(cache.Hits())
	stats[engine.CacheMisses] = float64(cache.Misses())
	for name, offset := range s.offsets {
		stats[name] += offset
	}
	stats["block_cache_bytes"] = float64(cache.CostAdded()) - float64(cache.CostEvicted())
	var inTables float64
	for _, level := range s.db.Levels() {
		stats[fmt.Sprintf("level_files:%d", level.Level)] = float64(level.NumTables)
		stats[fmt.Sprintf("level_bytes:%d", level.Level)] = float64(level.Size)
		inTables += float64(level.Size)
	}
	stats["table_bytes"] = inTables
	return stats
}

// processCounters reads what Badger counts for all of a process's stores
// together. It has no count of what flushes write.
func processCounters() map[string]float64 {
	// Beside a count for each level, this map has the totals of the filters' answers.
	const filters = "hit_num_lsm_bloom_filter"
	rejections := entry(filters, "DoesNotHave_HIT")
	return map[string]float64{
		"memtable_written_bytes_total":   variable("write_bytes_l0"), // despite its name
		"compaction_written_bytes_total": variable("write_bytes_compaction"),
		"value_log_written_bytes_total":  variable("write_bytes_vlog"),
		"value_log_read_bytes_total":     variable("read_bytes_vlog"),
		"tree_read_bytes_total":          variable("read_bytes_lsm"),
		"memtable_gets_total":            variable("get_num_memtable"),
		"table_gets_total":               variable("get_num_lsm"),
		"bloom_rejections_total":         rejections,
		"bloom_passes_total":             entry(filters, "DoesNotHave_ALL") - rejections,
		"iterators_total":                variable("iterator_num_user"),
	}
}

func variable(name string) float64 { return sum(expvar.Get("badger_" + name)) }

func entry(name, key string) float64 {
	if entries, ok := expvar.Get("badger_" + name).(*expvar.Map); ok {
		return sum(entries.Get(key))
	}
	return 0
}

func sum(variable expvar.Var) (total float64) {
	switch variable := variable.(type) {
	case *expvar.Int:
		total = float64(variable.Value())
	case *expvar.Map:
		variable.Do(func(part expvar.KeyValue) { total += sum(part.Value) })
	}
	return total
}
