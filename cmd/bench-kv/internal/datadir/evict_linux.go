package datadir

import (
	"os"

	"golang.org/x/sys/unix"
)

// CanEvict says whether Evict works on this system.
const CanEvict = true

func dropPages(file *os.File) error { return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) }

func disableReadAhead(file *os.File) error {
	return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_RANDOM)
}
