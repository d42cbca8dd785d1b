package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteFileIsAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "report"), filepath.Join(dir, "latest")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}
	large := strings.Repeat("new", 10000)
	for _, c := range []struct {
		failure error
		want    string
	}{{errors.New("no more"), "old"}, {nil, large}} {
		err := WriteFile(link, func(w io.Writer) error {
			_, err := io.WriteString(w, large)
			return errors.Join(err, c.failure)
		})
		content, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		info, _ := os.Stat(path)
		if !errors.Is(err, c.failure) || string(content) != c.want || len(entries) != 2 || info.Mode().Perm() != 0o600 {
			t.Errorf("failure %v: got %v, %d bytes, %d files, mode %v", c.failure, err, len(content), len(entries), info.Mode())
		}
	}
}

func TestWriteFileNamesThePathThatWasAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "report")
	err := WriteFile(path, func(io.Writer) error { return nil })
	if want := "could not write " + path + ": no such file or directory"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
