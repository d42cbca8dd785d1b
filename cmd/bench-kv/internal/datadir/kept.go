package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/text"
)

const (
	noteFile    = "bench-kv.json"
	noteVersion = 1
)

// A Note says how a kept store was made.
type Note struct {
	Version  int       `json:"v"`
	Made     time.Time `json:"made"`
	Engine   string    `json:"engine"`
	Backend  string    `json:"backend"` // the engine with its variant and varied options
	Workload string    `json:"workload"`
	Seed     int       `json:"seed"`
	// Context has the fields of ctx that may have decided what the load wrote.
	Context map[string]string `json:"context"`
	// Settings and Versions are those of the load's #run line.
	Settings map[string]string `json:"settings"`
	Versions map[string]string `json:"versions,omitempty"`
	// WrittenBytes are the keys and values that the load wrote, and LiveBytes
	// those that it left, if they were counted.
	WrittenBytes int64 `json:"written_bytes"`
	LiveBytes    int64 `json:"live_bytes,omitempty"`
	// Files has each file's size, by which a damaged store is told.
	Files map[string]int64 `json:"files"`
}

// A Kept is a loaded store that outlives bench-kv. No engine opens it again.
type Kept struct {
	Path string
	Note
}

var unfitForName = regexp.MustCompile(`[^\w.=-]+`)

// Keep moves a closed store into the data directory, under a name like the given one.
func (d *Dir) Keep(folder, name string, note Note) (Kept, error) {
	const longestName = 200
	note.Version, note.Made, note.Files = noteVersion, time.Now().UTC().Truncate(time.Second), map[string]int64{}
	err := eachFile(folder, func(file string, info fs.FileInfo) error {
		note.Files[filepath.ToSlash(file)] = info.Size()
		return nil
	})
	text, encodingErr := json.MarshalIndent(note, "", "  ")
	if err := errors.Join(err, encodingErr, os.WriteFile(filepath.Join(folder, noteFile), append(text, '\n'), 0o666)); err != nil {
		return Kept{}, err
	}
	name = strings.TrimLeft(unfitForName.ReplaceAllString(name, "-"), ".-")
	first := filepath.Join(filepath.Dir(d.path), name[:min(len(name), longestName)])
	for path, number := first, 2; ; path, number = fmt.Sprint(first, "-", number), number+1 {
		if _, err := os.Lstat(path); err == nil {
			continue
		} else if err := os.Rename(folder, path); !errors.Is(err, fs.ErrExist) {
			return Kept{path, note}, err
		}
	}
}

// FindKept returns the store that dir is, or else those that are directly in it.
func FindKept(dir string) (stores []Kept, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	} else if store, err := readKept(dir); !errors.Is(err, errNoNote) {
		return []Kept{store}, err
	}
	for _, entry := range entries {
		if store, err := readKept(filepath.Join(dir, entry.Name())); err == nil {
			stores = append(stores, store)
		} else if !errors.Is(err, errNoNote) {
			return nil, err
		}
	}
	if stores == nil {
		return nil, fmt.Errorf("%s holds no store that --keep has left: there is no %s in it or in its folders", dir, noteFile)
	}
	return stores, nil
}

var errNoNote = errors.New("no note")

func readKept(path string) (Kept, error) {
	const limit = 64 << 20
	file, err := os.Open(filepath.Join(path, noteFile))
	if err != nil {
		return Kept{}, errNoNote
	}
	defer file.Close()
	store := Kept{Path: path}
	switch err := json.NewDecoder(text.NewReader(io.LimitReader(file, limit))).Decode(&store.Note); {
	case store.Version > noteVersion:
		return store, fmt.Errorf("%s was written by a later bench-kv", file.Name())
	case err != nil:
		return store, fmt.Errorf("%s: %w", file.Name(), err)
	case store.Version < 1 || store.Engine == "" || len(store.Files) == 0:
		return store, fmt.Errorf("%s is not the note of a store", file.Name())
	}
	// An engine would take what is left of a store for a new one.
	for name, size := range store.Files {
		if info, err := os.Stat(filepath.Join(path, name)); !filepath.IsLocal(name) || err != nil || info.Size() != size {
			return store, fmt.Errorf("the store %s has changed since it was kept: %s is missing or has another size; load it again", path, name)
		}
	}
	return store, nil
}

// Paths returns every file of the store, its note too.
func (k Kept) Paths() []string {
	paths := []string{filepath.Join(k.Path, noteFile)}
	for name := range k.Files {
		paths = append(paths, filepath.Join(k.Path, name))
	}
	return paths
}

// Holds reports whether a path, which need not exist, is inside the store.
func (k Kept) Holds(path string) bool {
	store, err := os.Stat(k.Path)
	if err != nil || path == "" {
		return false
	}
	for _, dir := range []string{path, filepath.Dir(filepath.Clean(path))} {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, store) {
			return true
		}
	}
	return false
}

// CopyTo copies the store into an empty folder. Files with the extension
// immutable are linked, and the others cloned, where the filesystem can.
func (k Kept) CopyTo(folder, immutable string) error {
	for name := range k.Files {
		from, to := filepath.Join(k.Path, name), filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		} else if immutable != "" && filepath.Ext(name) == immutable && os.Link(from, to) == nil {
			continue
		} else if err := copyFile(from, to); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	duplicate, err := os.Create(to)
	if err != nil {
		return err
	}
	err = copyExtents(duplicate, original)
	// Unsynced, the copy would be written back during the run.
	return errors.Join(err, duplicate.Sync(), duplicate.Close())
}

// copyExtents copies a file without filling in its holes, which would count as
// space that the engine uses.
func copyExtents(duplicate, original *os.File) error {
	info, err := original.Stat()
	if err != nil {
		return err
	}
	all, err := extents(original)
	if err != nil {
		return err
	}
	for _, data := range all {
		for _, file := range []*os.File{original, duplicate} {
			if _, err := file.Seek(data.start, io.SeekStart); err != nil {
				return err
			}
		}
		// This goes by copy_file_range, which clones where it can.
		if _, err := io.CopyN(duplicate, original, data.length); err != nil {
			return err
		}
	}
	return duplicate.Truncate(info.Size())
}
