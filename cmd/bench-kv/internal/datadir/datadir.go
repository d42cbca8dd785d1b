// Package datadir gives stores folders under the user's data directory, and
// sees to it that they are removed. All of them are inside one new folder, but
// for those that are kept, and nothing else is ever touched.
package datadir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/shirou/gopsutil/v4/disk"
)

// A Dir is this process's folder in the data directory.
type Dir struct {
	path     string
	janitor  *exec.Cmd
	lifeline io.Closer // the janitor's standard input
}

// Create makes a new folder in parent, and parent itself if need be. If more than
// that is missing, the path is taken for a mistake, which could fill the wrong disk.
func Create(parent string) (*Dir, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(parent, 0o777); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; check the path, and that its disk is mounted", filepath.Dir(parent))
	} else if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	d := &Dir{}
	if d.path, err = os.MkdirTemp(parent, "bench-kv-"); err != nil {
		return nil, err
	}
	// An image without a shell has to do without a janitor.
	if err := d.startJanitor(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, os.Remove(d.path))
	}
	return d, nil
}

// startJanitor starts a process that removes the folder once this one is gone,
// even if an engine crashed or memory ran out.
func (d *Dir) startJanitor() (err error) {
	const script = `trap '' HUP INT TERM; read -r line; command -p rm -rf -- "$1"`
	d.janitor = exec.Command("/bin/sh", "-c", script, "bench-kv-janitor", d.path)
	d.janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of a signal to our group
	if d.lifeline, err = d.janitor.StdinPipe(); err != nil {
		return err
	}
	return d.janitor.Start()
}

// NewFolder makes an empty folder for one store.
func (d *Dir) NewFolder(engine string) (string, error) { return os.MkdirTemp(d.path, engine+"-") }

// Remove removes the folder with all that is in it.
func (d *Dir) Remove() (err error) {
	// A store that could not be closed may add a file while the others go.
	const attempts = 5
	for range attempts {
		if err = os.RemoveAll(d.path); err == nil {
			break
		}
	}
	_ = d.lifeline.Close()
	_ = d.janitor.Wait() // it has nothing left to do, or never started
	return err
}

// Facts returns the data directory and, if they can be found, the filesystem
// and the device behind it.
func (d *Dir) Facts() map[string]string {
	facts := map[string]string{"data_dir": filepath.Dir(d.path)}
	path, err := filepath.EvalSymlinks(d.path)
	if err != nil {
		return facts
	}
	mounts, _ := disk.Partitions(true) // it may return some along with an error
	longest := 0
	for _, mount := range mounts {
		// Of mounts on one point, the later hides the earlier.
		if point := strings.TrimSuffix(mount.Mountpoint, "/") + "/"; strings.HasPrefix(path, point) && len(point) >= longest {
			longest, facts["filesystem"], facts["device"] = len(point), mount.Fstype, mount.Device
		}
	}
	return facts
}

// OnDisk reports false if the folder is on a RAM filesystem.
func (d *Dir) OnDisk() bool {
	folder, err := os.Open(d.path)
	if err != nil {
		return false
	}
	defer folder.Close()
	return !InMemory(folder)
}

// InMemory reports whether a file is on one of Linux's RAM filesystems.
func InMemory(file *os.File) bool {
	const tmpfs, ramfs = 0x01021994, 0x858458f6
	var filesystem syscall.Statfs_t
	err := syscall.Fstatfs(int(file.Fd()), &filesystem)
	return err == nil && (uint32(filesystem.Type) == tmpfs || uint32(filesystem.Type) == ramfs)
}
