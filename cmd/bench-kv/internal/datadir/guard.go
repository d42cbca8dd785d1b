package datadir

import (
	"fmt"
	"sync/atomic"
	"syscall"
)

// A Guard stops the writes to a store shortly before its disk is full, which
// engines do not all survive: Badger writes through mapped files and gets a
// SIGBUS, and Debian's build of RocksDB fails an assertion.
type Guard struct {
	folder  string
	backlog int64
	written atomic.Int64
}

// NewGuard returns the guard of a store's folder. backlog is the most that the
// engine's flushes and compactions are taken to have left to write.
func NewGuard(folder string, backlog int64) *Guard { return &Guard{folder: folder, backlog: backlog} }

// Admit accounts for size more bytes, and returns an error if the disk has no
// room for them and for the background work that they cause.
func (g *Guard) Admit(size int64) error {
	const margin = 4 << 20
	var filesystem syscall.Statfs_t
	if err := syscall.Statfs(g.folder, &filesystem); err != nil {
		return err
	}
	needed := size + min(2*g.written.Add(size), g.backlog) + margin
	free := filesystem.Bavail * uint64(filesystem.Bsize)
	if free < uint64(needed) && filesystem.Blocks > 0 { // a filesystem without a set size has no blocks
		return fmt.Errorf("the disk under --data-dir is nearly full: %d MiB are free, and the engine may need %d", free>>20, needed>>20)
	}
	return nil
}
