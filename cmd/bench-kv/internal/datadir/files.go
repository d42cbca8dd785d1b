package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// eachFile visits the regular files under a folder, by their names within it.
// An engine may be at work, so those that are gone by then are passed over.
func eachFile(folder string, visit func(name string, info fs.FileInfo) error) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				err = visit(name, info)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// Usage returns the bytes of data in a folder's files. Neither the holes of a
// sparse file count, nor space that is reserved but not yet written.
func Usage(folder string) (total int64) {
	_ = eachFile(folder, func(name string, _ fs.FileInfo) error { // the engine made them, so they can be listed
		total += dataSize(filepath.Join(folder, name))
		return nil
	})
	return total
}

func dataSize(path string) (size int64) {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	all, _ := extents(file) // What could be listed is the best estimate.
	for _, data := range all {
		size += data.length
	}
	return size
}

// An extent is a stretch of a file that holds data, and is no hole.
type extent struct{ start, length int64 }

// extents lists those of a file, and moves its offset.
func extents(file *os.File) (all []extent, err error) {
	for end := int64(0); ; {
		start, err := file.Seek(end, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) { // There is no more data.
			return all, nil
		}
		if err == nil {
			end, err = file.Seek(start, unix.SEEK_HOLE)
		}
		if err != nil {
			return all, err
		}
		all = append(all, extent{start: start, length: end - start})
	}
}

// Sync writes a folder's dirty pages to the disk.
func Sync(folder string) error { return eachOpenFile(folder, (*os.File).Sync) }

func eachOpenFile(folder string, do func(*os.File) error) error {
	return eachFile(folder, func(name string, _ fs.FileInfo) error {
		file, err := os.Open(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		defer file.Close()
		return do(file)
	})
}
