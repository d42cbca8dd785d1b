package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"os"
)

// tarOf archives the given folders, and then the files under root with a prefix
// to their names. It keeps no owner and no time, so equal files give equal bytes.
func tarOf(root, prefix string, mode int64, folders ...tar.Header) ([]byte, error) {
	var archive bytes.Buffer
	w, files := tar.NewWriter(&archive), os.DirFS(root)
	for _, folder := range folders {
		if err := w.WriteHeader(&folder); err != nil {
			return nil, err
		}
	}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		if err := w.WriteHeader(&tar.Header{Name: prefix + name, Mode: mode, Size: int64(len(content))}); err != nil {
			return err
		}
		_, err = w.Write(content)
		return err
	})
	err = errors.Join(err, w.Close())
	return archive.Bytes(), err
}
