//go:build cluster && linux

package cluster

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// A bundle is the image as a container runtime is given it.
type bundle struct {
	root    string
	Process struct {
		Args, Env []string
		Cwd       string
	}
}

// unpack has umoci read the image as an OCI layout, verifying its digests.
func unpack(t *testing.T) *bundle {
	t.Helper()
	dir := t.TempDir()
	harness.Shell(t, `mkdir layout; tar -xf "$1" -C layout
		umoci unpack --rootless --image "layout:$(umoci list --layout layout)" bundle`, os.Getenv("IMAGE")).Dir(dir).MustRun()
	b := &bundle{root: filepath.Join(dir, "bundle", "rootfs")}
	config, err := os.ReadFile(filepath.Join(dir, "bundle", "config.json"))
	pgtest.Must(t, err)
	pgtest.Must(t, json.Unmarshal(config, b))
	// Every runtime supplies this device.
	null := filepath.Join(b.root, os.DevNull)
	pgtest.Must(t, errors.Join(os.Mkdir(filepath.Dir(null), 0o755), os.WriteFile(null, nil, 0o644)))
	pgtest.Must(t, syscall.Mount(os.DevNull, null, "", syscall.MS_BIND, ""))
	t.Cleanup(func() { pgtest.Must(t, syscall.Unmount(null, 0)) })
	return b
}

// command runs a program as the image's user, who sees only its files and its environment.
func (b *bundle) command(t *testing.T, env, args []string) *harness.Cmd {
	t.Helper()
	const user = 65534
	confine := []string{"/usr/bin/unshare", "--root", b.root, "--wd", b.Process.Cwd}
	if os.Geteuid() == 0 {
		confine = append(confine, "--setuid", strconv.Itoa(user), "--setgid", strconv.Itoa(user))
	}
	return harness.Command(t, "env", slices.Concat([]string{"-i"}, b.Process.Env, env, confine, args)...)
}

func TestImageHoldsEveryToolAndNeedsNothingElse(t *testing.T) {
	harness.Shell(t, `skopeo copy --insecure-policy "docker-archive:$1" oci:copy; skopeo inspect --config oci:copy`, os.Getenv("IMAGE")).
		Dir(t.TempDir()).MustRun().WantStdout(`"User": "65534:65534"`, `"os": "linux"`)
	image := unpack(t)
	for _, notice := range []string{"go/LICENSE", "github.com/jackc/pgx/v5/LICENSE", "github.com/cockroachdb/pebble/LICENSE"} {
		_, err := os.Stat(filepath.Join(image.root, "usr/share/doc/benchpipe/licenses", notice))
		pgtest.Must(t, err)
	}
	for _, tool := range harness.Tools() {
		image.command(t, nil, []string{tool, "--version"}).MustRun().WantStdout(tool)
	}
	image.command(t, nil, []string{"bench-kv", "--backend=pebble", "--data-dir=.", "--ops=100", "--users=10", "--items=10", "mixed"}).MustRun().WantStdout("#end")
	if left, err := os.ReadDir(filepath.Join(image.root, image.Process.Cwd)); err != nil || len(left) > 0 {
		t.Errorf("bench-kv left %v behind: %v", left, err)
	}
}
