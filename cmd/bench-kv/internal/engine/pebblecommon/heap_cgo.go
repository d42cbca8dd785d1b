//go:build cgo && linux

package pebblecommon

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void limit_spare(int size) {
  mallopt(M_MMAP_THRESHOLD, size);
  mallopt(M_TRIM_THRESHOLD, size);
}
#else
static void limit_spare(int size) {}
#endif
*/
import "C"

// limitSpareHeap keeps a closed store's memory from counting in later runs.
// With cgo, Pebble takes its memtables from malloc. On seeing such large blocks
// freed, glibc would let each thread's arena keep 64 MiB, which not even
// malloc_trim returns. The limit is what glibc arrives at under RocksDB.
func limitSpareHeap() { C.limit_spare(2 << 20) }
