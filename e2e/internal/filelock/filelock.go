// Package filelock lets test processes take turns at work that only one of
// them needs to do, such as building a tool or installing a server.
package filelock

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Lock waits for an exclusive lock on the file at path, which it creates along
// with its folder. The lock ends with unlock or with the process.
func Lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() }
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		unlock()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return unlock, nil
}
