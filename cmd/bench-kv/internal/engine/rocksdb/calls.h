//go:build rocksdb

// Each verb as one call, because crossing from Go into C costs as much as a
// tenth of a lookup. Only the long-stable part of RocksDB's C API is used.

#include <stdlib.h>
#include <string.h>

#include <rocksdb/c.h>

#include "blocks.h"

static inline char *put_key(rocksdb_t *db, const rocksdb_writeoptions_t *options, const char *key, size_t key_size,
                            const char *value, size_t value_size) {
  char *err = NULL;
  begin_write();
  rocksdb_put(db, options, key, key_size, value, value_size, &err);
  return err;
}

static inline char *delete_key(rocksdb_t *db, const rocksdb_writeoptions_t *options, const char *key, size_t key_size) {
  char *err = NULL;
  begin_write();
  rocksdb_delete(db, options, key, key_size, &err);
  return err;
}

static inline char *commit_batch(rocksdb_t *db, const rocksdb_writeoptions_t *options, rocksdb_writebatch_t *batch) {
  char *err = NULL;
  begin_write();
  rocksdb_write(db, options, batch, &err);
  rocksdb_writebatch_destroy(batch);
  return err;
}

typedef struct {
  char *err;
  int found;
  size_t size;
  // Set only if the value did not fit into the buffer. The caller destroys pin.
  const char *value;
  rocksdb_pinnableslice_t *pin;
} lookup_t;

static inline lookup_t get_key(rocksdb_t *db, const rocksdb_readoptions_t *options, const char *key, size_t key_size,
                               char *buffer, size_t room) {
  lookup_t result = {0};
  begin_read();
  rocksdb_pinnableslice_t *pin = rocksdb_get_pinned(db, options, key, key_size, &result.err);
  publish_blocks();
  if (pin == NULL) return result;
  result.found = 1;
  const char *value = rocksdb_pinnableslice_value(pin, &result.size);
  if (result.size > room) {
    result.value = value;
    result.pin = pin;
    return result;
  }
  if (result.size > 0) memcpy(buffer, value, result.size);
  rocksdb_pinnableslice_destroy(pin);
  return result;
}

// A cursor's key is NULL when it has no row. It owns its bounds, which RocksDB
// keeps pointers to. Without the one that it moves towards, a short range would
// walk over all the tombstones beyond it.
typedef struct {
  rocksdb_readoptions_t *options;
  rocksdb_iterator_t *rows;
  int reverse;
  const char *key, *value;
  size_t key_size, value_size;
  char bounds[];  // hi, and then lo if it is in reverse
} cursor_t;

static inline void read_row(cursor_t *cursor) {
  publish_blocks();
  cursor->key = NULL;
  if (!rocksdb_iter_valid(cursor->rows)) return;
  cursor->key = rocksdb_iter_key(cursor->rows, &cursor->key_size);
  cursor->value = rocksdb_iter_value(cursor->rows, &cursor->value_size);
}

static inline cursor_t *open_cursor(rocksdb_t *db, const char *lo, size_t lo_size, const char *hi, size_t hi_size,
                                    int reverse) {
  cursor_t *cursor = malloc(sizeof(cursor_t) + hi_size + lo_size);
  if (cursor == NULL) return NULL;
  cursor->reverse = reverse;
  cursor->options = rocksdb_readoptions_create();
  memcpy(cursor->bounds, hi, hi_size);
  rocksdb_readoptions_set_iterate_upper_bound(cursor->options, cursor->bounds, hi_size);
  if (reverse && lo_size > 0) {
    memcpy(cursor->bounds + hi_size, lo, lo_size);
    rocksdb_readoptions_set_iterate_lower_bound(cursor->options, cursor->bounds + hi_size, lo_size);
  }
  // A range may cross prefixes, should the user configure a prefix extractor.
  rocksdb_readoptions_set_total_order_seek(cursor->options, 1);
  begin_read();
  cursor->rows = rocksdb_create_iterator(db, cursor->options);
  if (reverse) {
    rocksdb_iter_seek_to_last(cursor->rows);
  } else {
    rocksdb_iter_seek(cursor->rows, lo, lo_size);
  }
  read_row(cursor);
  return cursor;
}

static inline void advance_cursor(cursor_t *cursor) {
  begin_read();
  if (cursor->reverse) {
    rocksdb_iter_prev(cursor->rows);
  } else {
    rocksdb_iter_next(cursor->rows);
  }
  read_row(cursor);
}

static inline char *close_cursor(cursor_t *cursor) {
  char *err = NULL;
  rocksdb_iter_get_error(cursor->rows, &err);
  rocksdb_iter_destroy(cursor->rows);
  rocksdb_readoptions_destroy(cursor->options);
  free(cursor);
  return err;
}
