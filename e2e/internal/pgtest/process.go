package pgtest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// nobody is the user and group that servers run as under root, which
// PostgreSQL refuses to be.
const nobody = 65534

// Environ returns the environment without its PG* variables, so that a child
// process cannot be steered to a server that the user already has.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "PG") && !strings.HasPrefix(entry, "PG_BIN=")
	})
}

// FreePort returns a loopback TCP port that nothing listens on at the moment.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(Host)})
	if err != nil {
		return 0, err
	}
	return int(netip.MustParseAddrPort(listener.Addr().String()).Port()), listener.Close()
}

// unprivileged prepares a command that runs as the servers' user and out of
// reach of the terminal's Ctrl-C.
func unprivileged(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = "/"
	cmd.Env = append(Environ(), "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: OrdinaryUser()}
	return cmd
}

// OrdinaryUser returns the credentials that keep a child process from being
// root: nobody's under root, and otherwise nil, which leaves them as they are.
func OrdinaryUser() *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	return &syscall.Credential{Uid: nobody, Gid: nobody}
}

// handOver makes the servers' user the owner of a file.
func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

// A sandbox is a temporary folder with a watchdog: a process that waits for its
// standard input to close, then stops the server in the folder and removes it.
// The kernel closes that pipe when we die, so even SIGKILL leaves nothing behind.
type sandbox struct {
	dir      string
	watchdog *exec.Cmd
	leash    io.Closer
}

const watchdogScript = `trap '' HUP INT TERM
read -r _
"$1" stop --mode=immediate --pgdata="$2/data"
for try in 1 2 3 4 5; do rm -rf "$2" && exit; sleep 1; done
exit 1`

func newSandbox(binDir string) (*sandbox, error) {
	// Not TMPDIR: it may be closed to the servers' user or too long for a socket.
	dir, err := os.MkdirTemp(cmp.Or(os.Getenv("BENCHPIPE_PG_DIR"), "/tmp"), "benchpipe-pg-")
	if err != nil {
		return nil, err
	}
	box := &sandbox{dir: dir}
	if err := box.watch(filepath.Join(binDir, "pg_ctl")); err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return box, nil
}

func (b *sandbox) watch(pgCtl string) (err error) {
	if err := handOver(b.dir); err != nil {
		return err
	}
	b.watchdog = unprivileged("/bin/sh", "-c", watchdogScript, "watchdog", pgCtl, b.dir)
	if b.leash, err = b.watchdog.StdinPipe(); err != nil {
		return err
	}
	return b.watchdog.Start()
}

func (b *sandbox) path(name string) string { return filepath.Join(b.dir, name) }

func (b *sandbox) writeFile(name string, content []byte) error {
	if err := os.WriteFile(b.path(name), content, 0o600); err != nil {
		return err
	}
	return handOver(b.path(name))
}

func (b *sandbox) remove() error {
	if err := errors.Join(b.leash.Close(), b.watchdog.Wait()); err != nil {
		return fmt.Errorf("remove %s: %w", b.dir, err)
	}
	return nil
}
