// usage: bare-kv WORKLOAD ITEMS
//
// The least that a Lua harness over RocksDB can do: C Lua calls the C API, with
// bench-kv's settings. It reads the clock around each verb, but keeps no
// histogram, times no unit, and returns no value to the script.

#include <err.h>
#include <lauxlib.h>
#include <lualib.h>
#include <rocksdb/c.h>
#include <stdlib.h>
#include <time.h>

static const char settings[] = "create_if_missing=true;max_background_jobs=3;write_buffer_size=64M;"
                               "block_based_table_factory={block_cache=256M;filter_policy=bloomfilter:10:false}";

static rocksdb_t *db;
static rocksdb_readoptions_t *reading;
static rocksdb_writeoptions_t *writing;
static char *failure, noise[1 << 20];
static double in_verbs;

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static int get(lua_State *L) {
  size_t key_size;
  const char *key = luaL_checklstring(L, 1, &key_size);
  double start = now();
  rocksdb_pinnableslice_t *value = rocksdb_get_pinned(db, reading, key, key_size, &failure);
  if (value == NULL) errx(1, "no value for %s", key);
  rocksdb_pinnableslice_destroy(value);
  in_verbs += now() - start;
  return 0;
}

static int put(lua_State *L) {
  size_t key_size, value_size;
  const char *key = luaL_checklstring(L, 1, &key_size), *value = luaL_checklstring(L, 2, &value_size);
  double start = now();
  rocksdb_put(db, writing, key, key_size, value, value_size, &failure);
  in_verbs += now() - start;
  return 0;
}

static int value(lua_State *L) {
  static size_t cursor;
  size_t size = luaL_checkinteger(L, 1);
  cursor = (cursor + size) % (sizeof noise - size);
  lua_pushlstring(L, noise + cursor, size);
  return 1;
}

// call runs a function of the workload, which is at 1 on the stack, with ctx, at 2.
static void call(lua_State *L, const char *function, long times) {
  if (lua_getfield(L, 1, function) == LUA_TNIL) times = 0;
  while (times-- > 0) {
    lua_pushvalue(L, -1);
    lua_pushvalue(L, 2);
    lua_call(L, 1, 0);
  }
  if (failure != NULL) errx(1, "%s", failure);
}

int main(int argc, char **argv) {
  if (argc != 3) errx(1, "usage: bare-kv WORKLOAD ITEMS");
  long items = atol(argv[2]);
  for (size_t i = 0; i < sizeof noise; i++) noise[i] = random();

  rocksdb_options_t *options = rocksdb_options_create();
  rocksdb_get_options_from_string(rocksdb_options_create(), settings, options, &failure);
  db = rocksdb_open(options, "db", &failure);
  if (failure != NULL) errx(1, "%s", failure);
  reading = rocksdb_readoptions_create();
  writing = rocksdb_writeoptions_create();

  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  lua_register(L, "get", get);
  lua_register(L, "put", put);
  lua_register(L, "value", value);
  if (luaL_dostring(L, "kv, gen = {get = get, put = put}, {value = value}") || luaL_dofile(L, argv[1])) errx(1, "%s", lua_tostring(L, -1));
  lua_newtable(L);
  lua_pushinteger(L, items);
  lua_setfield(L, 2, "items");

  call(L, "load", 1);
  in_verbs = 0;
  double start = now();
  call(L, "run", items);
  printf("%.1f ops/sec\n%.1f verbs/sec\n", items / (now() - start), items / in_verbs);
  rocksdb_close(db);
}
