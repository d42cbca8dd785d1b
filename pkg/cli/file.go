package cli

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// WriteFile gives path the content that write produces: all of it or, after an
// error, none, leaving any earlier file as it was. A device or a named pipe
// cannot be replaced and is written in place.
func WriteFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return fill(file, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temporary := filepath.Join(filepath.Dir(path), ".benchpipe-"+rand.Text()+".tmp")
	file, err := unfinished.create(temporary)
	if err == nil {
		defer unfinished.remove(temporary)
		err = fill(file, write)
	}
	if err == nil && old != nil {
		err = os.Chmod(temporary, old.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == temporary {
		return fmt.Errorf("could not write %s: %w", path, failure.Err)
	}
	return err
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriter(file)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// unfinished belongs to the whole process, as does the exit that must clear it.
var unfinished = temporaries{paths: map[string]bool{}}

// temporaries are the files that WriteFile is filling.
type temporaries struct {
	lock  sync.Mutex
	paths map[string]bool
}

func (t *temporaries) create(path string) (*os.File, error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		t.paths[path] = true
	}
	return file, err
}

func (t *temporaries) remove(path string) {
	t.lock.Lock()
	defer t.lock.Unlock()
	_ = os.Remove(path) // it is gone if it was finished
	delete(t.paths, path)
}

// abandon removes them all and keeps the lock, so that there will be no more.
func (t *temporaries) abandon() {
	t.lock.Lock()
	for path := range t.paths {
		_ = os.Remove(path) // the process is ending, and may be unable to say more
	}
}
