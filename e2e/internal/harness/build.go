// Package harness builds the tools and runs them, and other programs, as a
// user's shell would:
//
//	result := harness.Command(t, "bench-agg", "-i", "5").Stdin(log).Run()
//	harness.Shell(t, "bench-run -T 2 | bench-agg").Env(db.Env()...).MustRun()
//
// Commands see no PG* variables but those they are given, and are killed, with
// their children, at their time-out or the end of the test.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/filelock"
)

// Tools returns the names of all the tools.
func Tools() []string {
	return []string{"bench-init", "bench-run", "bench-kv", "bench-agg", "bench-plot", "bench-capture"}
}

// Root returns the top folder of the repository.
func Root() string { return root() }

// root asks the go command, because a test that is built with -trimpath does
// not know where its source is.
var root = sync.OnceValue(func() string {
	workFile, err := exec.Command("go", "env", "GOWORK").Output()
	if err != nil {
		panic(fmt.Sprintf("find the repository's go.work: %v", err))
	}
	return filepath.Dir(strings.TrimSpace(string(workFile)))
})

// Engines returns the optional engines that bench-kv is built with: the words
// of $ENGINES, as in make test ENGINES=rocksdb.
func Engines() []string { return strings.Fields(os.Getenv("ENGINES")) }

// BinDir returns the folder that Tool builds into.
func BinDir() string {
	return filepath.Join(Root(), "bin", strings.Join(append([]string{".test"}, Engines()...), "-"))
}

// builds holds a func() error for the path of each binary that has been asked for.
var builds sync.Map

// Tool returns the path of a tool built from the current source. Test packages
// share the binary: the first to ask builds it, and the others find it up to date.
// It is built without its profile, so that the tools share their compiled packages.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return built(t, BinDir(), name)
}

// RaceTool is like Tool, for a binary with the race detector.
func RaceTool(t testing.TB, name string) string {
	t.Helper()
	return built(t, BinDir()+"-race", name, "BUILDFLAGS=-race", "CGO=1")
}

func built(t testing.TB, dir, name string, variables ...string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	once, _ := builds.LoadOrStore(path, sync.OnceValue(func() error { return build(dir, name, variables) }))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return path
}

func build(dir, name string, variables []string) error {
	unlock, err := filelock.Lock(filepath.Join(dir, "."+name+".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	args := append([]string{"-C", Root(), "BIN=" + dir, "PGO=off", "ENGINES=" + strings.Join(Engines(), " "), name}, variables...)
	if out, err := exec.Command("make", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", name, err, out)
	}
	return nil
}

// Require returns the path of a program that the test cannot do without, and
// otherwise fails it with the name of the Debian package to install.
func Require(t testing.TB, program, debianPackage string) string {
	t.Helper()
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("this test needs %s on PATH (Debian package %s)", program, debianPackage)
	return ""
}

// WriteFile writes content to a file of that name in a new temporary folder and
// returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
