//go:build tidesdb

// Everything in TidesDB happens in a transaction. These run one for a single
// key in one call, so that a verb crosses from Go into C only once.

#include <stdlib.h>

#include <tidesdb/db.h>
#include <tidesdb/tidesdb_version.h>

#define NO_EXPIRY ((time_t)-1)

typedef struct {
  tidesdb_t *db;
  tidesdb_column_family_t *family;
  tidesdb_isolation_level_t isolation;
} handle_t;

// stage adds a put to a transaction or, if value is NULL, a delete.
static inline int stage(const handle_t *handle, tidesdb_txn_t *txn, const uint8_t *key, size_t key_size,
                        const uint8_t *value, size_t value_size) {
  if (value == NULL) return tidesdb_txn_delete(txn, handle->family, key, key_size);
  return tidesdb_txn_put(txn, handle->family, key, key_size, value, value_size, NO_EXPIRY);
}

// finish commits a transaction if status is good, and frees it.
static inline int finish(tidesdb_txn_t *txn, int status) {
  if (status == TDB_SUCCESS) status = tidesdb_txn_commit(txn);
  tidesdb_txn_free(txn);
  return status;
}

static inline int write_key(const handle_t *handle, const uint8_t *key, size_t key_size, const uint8_t *value,
                            size_t value_size) {
  tidesdb_txn_t *txn;
  int status = tidesdb_txn_begin_with_isolation(handle->db, handle->isolation, &txn);
  if (status != TDB_SUCCESS) return status;
  return finish(txn, stage(handle, txn, key, key_size, value, value_size));
}

typedef struct {
  int status;
  uint8_t *key, *value;
  size_t key_size, value_size;
} row_t;

// get_key returns a value that the caller frees.
static inline row_t get_key(const handle_t *handle, const uint8_t *key, size_t key_size) {
  row_t row = {0};
  tidesdb_txn_t *txn;
  row.status = tidesdb_txn_begin_with_isolation(handle->db, handle->isolation, &txn);
  if (row.status != TDB_SUCCESS) return row;
  row.status = tidesdb_txn_get(txn, handle->family, key, key_size, &row.value, &row.value_size);
  tidesdb_txn_free(txn);
  return row;
}

// row_after returns the borrowed row at which a move with this status ended.
static inline row_t row_after(tidesdb_iter_t *rows, int status) {
  row_t row = {.status = status};
  if (status == TDB_SUCCESS && !tidesdb_iter_valid(rows)) row.status = TDB_ERR_NOT_FOUND;
  if (row.status != TDB_SUCCESS) return row;
  row.status = tidesdb_iter_key_value(rows, &row.key, &row.key_size, &row.value, &row.value_size);
  return row;
}

static inline row_t first_row(tidesdb_iter_t *rows, const uint8_t *lo, size_t lo_size) {
  return row_after(rows, lo_size == 0 ? tidesdb_iter_seek_to_first(rows) : tidesdb_iter_seek(rows, lo, lo_size));
}

static inline row_t next_row(tidesdb_iter_t *rows) { return row_after(rows, tidesdb_iter_next(rows)); }
