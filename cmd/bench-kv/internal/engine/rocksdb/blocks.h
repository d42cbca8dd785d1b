//go:build rocksdb

// Counts the cache's hits and misses. RocksDB's statistics would time every
// call, and the C API cannot turn that off. But each thread can count its blocks
// in a context that only it may read, so it copies them to a tally.

#include <stdlib.h>

#include <rocksdb/c.h>

typedef struct {
  uint64_t hits, misses;
} blocks_t;

// A tally outlives its thread, and has a cache line to itself.
typedef struct tally {
  blocks_t blocks;
  rocksdb_perfcontext_t *context;
  struct tally *next;
  char padding[96];
} tally_t;

static tally_t *tallies;
static __thread tally_t *own_tally;

// The context counts every comparison of keys too, which takes a tenth of a
// write's time, so only reads have it on. Each call says so anew, since a
// goroutine changes threads.
static inline void begin_read(void) { rocksdb_set_perf_level(rocksdb_enable_count); }
static inline void begin_write(void) { rocksdb_set_perf_level(rocksdb_disable); }

static inline void publish_blocks(void) {
  tally_t *tally = own_tally;
  if (tally == NULL) {
    if ((tally = own_tally = calloc(1, sizeof(tally_t))) == NULL) return;
    tally->context = rocksdb_perfcontext_create();
    while (!__atomic_compare_exchange_n(&tallies, &tally->next, tally, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) continue;
  }
  __atomic_store_n(&tally->blocks.hits, rocksdb_perfcontext_metric(tally->context, rocksdb_block_cache_hit_count), __ATOMIC_RELAXED);
  __atomic_store_n(&tally->blocks.misses, rocksdb_perfcontext_metric(tally->context, rocksdb_block_read_count), __ATOMIC_RELAXED);
}

// count_blocks adds up all threads that the process has had.
static inline blocks_t count_blocks(void) {
  blocks_t sum = {0};
  for (tally_t *tally = __atomic_load_n(&tallies, __ATOMIC_ACQUIRE); tally != NULL; tally = tally->next) {
    sum.hits += __atomic_load_n(&tally->blocks.hits, __ATOMIC_RELAXED);
    sum.misses += __atomic_load_n(&tally->blocks.misses, __ATOMIC_RELAXED);
  }
  return sum;
}
