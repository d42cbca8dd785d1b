package pebble2

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebblecommon"
)

// guardedLogs reports a failure of the write-ahead log before Pebble 2 sees it,
// because that would end the process, with no report and the store left behind.
type guardedLogs struct {
	vfs.FS
	listener *pebblecommon.Listener
}

func (g guardedLogs) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := g.FS.Create(name, category)
	return g.guard(name, file, err)
}

func (g guardedLogs) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := g.FS.ReuseForWrite(old, name, category)
	return g.guard(name, file, err)
}

func (g guardedLogs) guard(name string, file vfs.File, err error) (vfs.File, error) {
	if !strings.HasSuffix(name, ".log") {
		return file, err
	}
	log := guardedLog{file, g.listener}
	return log, log.check(err)
}

type guardedLog struct {
	vfs.File
	listener *pebblecommon.Listener
}

// check does not return an error.
func (l guardedLog) check(err error) error {
	if err != nil {
		l.listener.Fatalf("%v", err)
	}
	return nil
}

func (l guardedLog) Write(data []byte) (int, error) {
	n, err := l.File.Write(data)
	return n, l.check(err)
}

func (l guardedLog) SyncTo(length int64) (bool, error) {
	full, err := l.File.SyncTo(length)
	return full, l.check(err)
}

func (l guardedLog) Sync() error     { return l.check(l.File.Sync()) }
func (l guardedLog) SyncData() error { return l.check(l.File.SyncData()) }
func (l guardedLog) Close() error    { return l.check(l.File.Close()) }
