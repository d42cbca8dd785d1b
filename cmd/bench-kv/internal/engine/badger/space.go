package badger

import (
	"fmt"
	"sync/atomic"
	"syscall"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

// A spaceGuard refuses writes before the disk is full. Badger writes through
// memory-mapped sparse files, so there a full disk is not an error but a
// SIGBUS that kills the process.
type spaceGuard struct {
	dir string
	// backlog is how much flushes and compactions may have yet to write.
	backlog int64
	written atomic.Int64
}

// admit accounts for a write, and looks at the disk once for each megabyte.
func (g *spaceGuard) admit(size int) error {
	const (
		interval    = 1 << 20
		perEntryMax = 32 // header, timestamp and checksum
	)
	cost := int64(size) + perEntryMax
	written := g.written.Add(cost)
	if written/interval == (written-cost)/interval {
		return nil
	}
	return g.check(cost + min(2*written, g.backlog))
}

func (g *spaceGuard) check(needed int64) error {
	const margin = 4 << 20
	var filesystem syscall.Statfs_t
	if err := syscall.Statfs(g.dir, &filesystem); err != nil {
		return err
	}
	if free := filesystem.Bavail * uint64(filesystem.Bsize); free < uint64(needed+margin) {
		return fmt.Errorf("%w: only %s free", syscall.ENOSPC, engine.FormatSize(int64(free)))
	}
	return nil
}
