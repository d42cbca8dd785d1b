//go:build rocksdb

package rocksdb

/*
#cgo LDFLAGS: -lrocksdb
#cgo noescape put_key
#cgo noescape get_key
#cgo nocallback put_key
#cgo nocallback get_key
#include "calls.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"unsafe"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

type store struct {
	db    *C.rocksdb_t
	read  *C.rocksdb_readoptions_t
	write *C.rocksdb_writeoptions_t
	host  engine.Host

	leveled      bool // as in config
	blocksAtOpen C.blocks_t
}

// options parses the configuration anew, so that each store has its own cache.
func (c *config) options() (*C.rocksdb_options_t, error) {
	options := C.rocksdb_options_create()
	for _, option := range c.native {
		text := C.CString(option.Key + "=" + option.Value)
		next := C.rocksdb_options_create()
		var message *C.char
		C.rocksdb_get_options_from_string(options, text, next, &message)
		C.free(unsafe.Pointer(text))
		C.rocksdb_options_destroy(options)
		options = next
		if err := takeError(message); err != nil {
			C.rocksdb_options_destroy(options)
			return nil, option.Reject(err)
		}
	}
	return options, nil
}

// check reports whether RocksDB understands the configuration.
func (c *config) check() error {
	options, err := c.options()
	if err == nil {
		C.rocksdb_options_destroy(options)
	}
	return err
}

func (c *config) open(host engine.Host) (engine.Store, error) {
	options, err := c.options()
	if err != nil {
		return nil, err
	}
	defer C.rocksdb_options_destroy(options)
	C.rocksdb_options_set_create_if_missing(options, 1)
	dir := C.CString(host.Dir)
	defer C.free(unsafe.Pointer(dir))
	var message *C.char
	db := C.rocksdb_open(options, dir, &message)
	if err := takeError(message); err != nil {
		return nil, err
	}
	s := &store{db: db, read: C.rocksdb_readoptions_create(), write: C.rocksdb_writeoptions_create(), host: host,
		leveled: c.leveled, blocksAtOpen: C.count_blocks()}
	if c.sync {
		C.rocksdb_writeoptions_set_sync(s.write, 1)
	}
	if c.disableWAL {
		C.rocksdb_writeoptions_disable_WAL(s.write, 1)
	}
	return s, nil
}

// takeError frees the message, which is all that the C API tells of a status.
func takeError(message *C.char) error {
	if message == nil {
		return nil
	}
	defer C.rocksdb_free(unsafe.Pointer(message))
	text := C.GoString(message)
	for _, status := range []string{"Resource busy", "Operation timed out", "Operation failed. Try again"} {
		if strings.HasPrefix(text, status) {
			return fmt.Errorf("%w: %s", engine.ErrTransient, text)
		}
	}
	return errors.New(text)
}

func chars(data []byte) *C.char { return (*C.char)(unsafe.Pointer(unsafe.SliceData(data))) }
func size(data []byte) C.size_t { return C.size_t(len(data)) }

func borrow(data *C.char, size C.size_t) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(data)), size)
}

func (s *store) Put(key, value []byte) error {
	return takeError(C.put_key(s.db, s.write, chars(key), size(key), chars(value), size(value)))
}

func (s *store) Get(key, buffer []byte) ([]byte, bool, error) {
	room := buffer[len(buffer):cap(buffer)]
	result := C.get_key(s.db, s.read, chars(key), size(key), chars(room), size(room))
	if result.pin != nil {
		defer C.rocksdb_pinnableslice_destroy(result.pin)
		return append(buffer, borrow(result.value, result.size)...), true, nil
	}
	return buffer[:len(buffer)+int(result.size)], result.found != 0, takeError(result.err)
}

func (s *store) Delete(key []byte) (bool, error) {
	return true, takeError(C.delete_key(s.db, s.write, chars(key), size(key)))
}

func (s *store) Range(lo, hi []byte, visit func(key, value []byte) bool) error {
	const forward = 0
	return visitRows(C.open_cursor(s.db, chars(lo), size(lo), chars(hi), size(hi), forward), visit)
}

func (s *store) ReverseRange(lo, hi []byte, visit func(key, value []byte) bool) error {
	const reverse = 1
	return visitRows(C.open_cursor(s.db, chars(lo), size(lo), chars(hi), size(hi), reverse), visit)
}

// visitRows follows a cursor that has just been opened, and closes it.
func visitRows(cursor *C.cursor_t, visit func(key, value []byte) bool) (err error) {
	if cursor == nil {
		return syscall.ENOMEM
	}
	defer func() { err = takeError(C.close_cursor(cursor)) }()
	for cursor.key != nil && visit(borrow(cursor.key, cursor.key_size), borrow(cursor.value, cursor.value_size)) {
		C.advance_cursor(cursor)
	}
	return nil
}

func (s *store) PutBatch(pairs []engine.Pair) error {
	batch := C.rocksdb_writebatch_create()
	for _, pair := range pairs {
		C.rocksdb_writebatch_put(batch, chars(pair.Key), size(pair.Key), chars(pair.Value), size(pair.Value))
	}
	return takeError(C.commit_batch(s.db, s.write, batch))
}

func (s *store) DeleteBatch(keys [][]byte) error {
	batch := C.rocksdb_writebatch_create()
	for _, key := range keys {
		C.rocksdb_writebatch_delete(batch, chars(key), size(key))
	}
	return takeError(C.commit_batch(s.db, s.write, batch))
}

func (s *store) Flush() error {
	options := C.rocksdb_flushoptions_create() // by default it waits
	defer C.rocksdb_flushoptions_destroy(options)
	var message *C.char
	C.rocksdb_flush(s.db, options, &message)
	return takeError(message)
}

// cacheCounts returns the blocks that reads found in the cache, and those that
// they had to fetch.
func (s *store) cacheCounts() (hits, misses float64) {
	blocks := C.count_blocks()
	return float64(blocks.hits - s.blocksAtOpen.hits), float64(blocks.misses - s.blocksAtOpen.misses)
}

func (s *store) Close() error {
	C.rocksdb_close(s.db)
	C.rocksdb_readoptions_destroy(s.read)
	C.rocksdb_writeoptions_destroy(s.write)
	return nil
}

// property returns "" if this version of RocksDB does not have it.
func (s *store) property(name string) string {
	key := C.CString("rocksdb." + name)
	defer C.free(unsafe.Pointer(key))
	value := C.rocksdb_property_value(s.db, key)
	defer C.rocksdb_free(unsafe.Pointer(value))
	return C.GoString(value)
}
