package datadir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRemoveTakesOnlyItsOwn(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "-a 'dir' $x")
	mine, err := Create(parent)
	must(t, err)
	other, err := Create(parent)
	must(t, err)
	folder, err := mine.NewFolder("pebble")
	must(t, err)
	must(t, os.Symlink(parent, filepath.Join(folder, "link")))

	must(t, mine.Remove())
	if left, _ := os.ReadDir(parent); len(left) != 1 || left[0].Name() != filepath.Base(other.path) {
		t.Errorf("%v is left, want only %s", left, other.path)
	}
	must(t, other.Remove())
}

func TestUsageLeavesOutHoles(t *testing.T) {
	const data, hole = 1 << 20, 1 << 30
	folder := filepath.Join(t.TempDir(), "nested")
	must(t, os.Mkdir(folder, 0o700))
	path := filepath.Join(folder, "sparse")
	must(t, os.WriteFile(path, []byte(strings.Repeat("x", data)), 0o600))
	must(t, os.Truncate(path, hole))
	if got := Usage(filepath.Dir(folder)); got < data || got > 4*data {
		t.Errorf("got %d bytes, want about %d", got, data)
	}
}

func TestCopyKeepsHoles(t *testing.T) {
	const size = 8 << 20
	kept := Kept{Path: t.TempDir(), Note: Note{Files: map[string]int64{"sparse": size}}}
	file, err := os.Create(filepath.Join(kept.Path, "sparse"))
	must(t, err)
	for _, at := range []int64{1 << 20, 3 << 20} {
		_, err := file.WriteAt([]byte("data"), at)
		must(t, err)
	}
	must(t, file.Truncate(size))
	must(t, file.Close())

	folder := t.TempDir()
	must(t, kept.CopyTo(folder, ""))
	must(t, Warm(folder, size))
	if got, want := Usage(folder), Usage(kept.Path); got != want {
		t.Errorf("the copy takes %d bytes, and the original %d", got, want)
	}
	original, err := os.ReadFile(file.Name())
	must(t, err)
	if duplicate, err := os.ReadFile(filepath.Join(folder, "sparse")); string(duplicate) != string(original) {
		t.Errorf("the copy differs, and has %d bytes: %v", len(duplicate), err)
	}
}

func TestGuardLeavesRoomForBackgroundWork(t *testing.T) {
	const beyondAnyDisk = 1 << 56
	must(t, NewGuard(t.TempDir(), beyondAnyDisk).Admit(1<<20))
	for backlog, refused := range map[int64]bool{1 << 20: false, beyondAnyDisk: true} {
		guard := NewGuard(t.TempDir(), backlog)
		guard.written.Store(beyondAnyDisk)
		if err := guard.Admit(1); (err != nil) != refused {
			t.Errorf("with a backlog of %d: got %v", backlog, err)
		}
	}
}
