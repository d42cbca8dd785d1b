package pgtest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/e2e/internal/filelock"
)

// Version is a major version of PostgreSQL.
type Version int

const (
	// Any stands for whichever version is installed, or Latest if none is.
	Any Version = 0
	// Oldest is the oldest version that the tools are tested against.
	Oldest Version = 15
	// Latest is the version whose pgbench is the reference for comparisons.
	Latest Version = 18
)

func (v Version) String() string {
	if v == Any {
		return "PostgreSQL"
	}
	return "PostgreSQL " + strconv.Itoa(int(v))
}

// completeMarker tells a finished installation from an interrupted one.
const completeMarker = ".complete"

// BinDir returns the folder that holds postgres, pgbench and psql of a version.
// If there is none it installs one, announcing that on stderr.
func BinDir(v Version) (string, error) {
	if dir, ok := find(v); ok {
		return dir, nil
	}
	if err := install(v); err != nil {
		return "", fmt.Errorf("%v is not installed and could not be: %w\n"+
			"Install it, or micromamba, or set PG_BIN to the folder that holds its initdb", v, err)
	}
	if dir, ok := find(v); ok {
		return dir, nil
	}
	return "", fmt.Errorf("%v was installed but cannot be found: set PG_BIN to the folder that holds its initdb", v)
}

func find(v Version) (string, bool) {
	for _, dir := range candidates() {
		if got, ok := versionIn(dir); ok && (v == Any || got == v) {
			return dir, true
		}
	}
	return "", false
}

// candidates lists the folders that may hold a server, best first.
func candidates() []string {
	dirs := filepath.SplitList(os.Getenv("PG_BIN"))
	if initdb, err := exec.LookPath("initdb"); err == nil {
		if target, err := filepath.EvalSymlinks(initdb); err == nil {
			dirs = append(dirs, filepath.Dir(target))
		}
	}
	if cache, err := cacheDir(); err == nil {
		for _, marker := range newestFirst(filepath.Join(cache, "postgresql-*", completeMarker)) {
			dirs = append(dirs, filepath.Join(filepath.Dir(marker), "bin"))
		}
	}
	if out, err := exec.Command("pg_config", "--bindir").Output(); err == nil {
		dirs = append(dirs, strings.TrimSpace(string(out)))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",
		"/usr/pgsql-*/bin",
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
	} {
		dirs = append(dirs, newestFirst(pattern)...)
	}
	return dirs
}

func newestFirst(pattern string) []string {
	paths, _ := filepath.Glob(pattern) // fails only on a malformed pattern
	slices.Reverse(paths)
	return paths
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// versionIn asks as the user who would run the server, which rules out
// installations that only root can reach.
func versionIn(dir string) (Version, bool) {
	if _, err := os.Stat(filepath.Join(dir, "pgbench")); err != nil {
		return 0, false
	}
	out, err := unprivileged(filepath.Join(dir, "postgres"), "--version").Output()
	match := versionPattern.FindSubmatch(out)
	if err != nil || match == nil {
		return 0, false
	}
	major, err := strconv.Atoi(string(match[1]))
	return Version(major), err == nil
}

func cacheDir() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/cache/benchpipe", nil // root's home is closed to the server's user
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "benchpipe"), err
}

func install(v Version) error {
	cache, err := cacheDir()
	if err != nil {
		return err
	}
	unlock, err := filelock.Lock(filepath.Join(cache, "install.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if _, ok := find(v); ok {
		return nil // another process was installing it
	}
	switch {
	case onPath("micromamba"):
		return installFromCondaForge(cmp.Or(v, Latest), cache)
	case runtime.GOOS == "darwin" && onPath("brew"):
		return announceAndRun("brew", "install", fmt.Sprintf("postgresql@%d", cmp.Or(v, Latest)))
	case onPath("apt-get"):
		return installWithApt(v)
	}
	return errors.New("none of micromamba, brew and apt-get is on PATH")
}

func installFromCondaForge(v Version, cache string) error {
	prefix := filepath.Join(cache, fmt.Sprintf("postgresql-%d", v))
	return installPackages(prefix, fmt.Sprintf("postgresql=%d", v))
}

// installPackages makes a prefix anew, with packages from conda-forge.
func installPackages(prefix string, packages ...string) error {
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	create := []string{"micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if err := announceAndRun(append(create, packages...)...); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(prefix, completeMarker), nil, 0o644)
}

func installWithApt(v Version) error {
	name := "postgresql"
	if v != Any {
		name = fmt.Sprintf("postgresql-%d", v)
	}
	var sudo []string
	if os.Geteuid() != 0 {
		sudo = []string{"sudo"}
	}
	if err := announceAndRun(append(sudo, "apt-get", "update")...); err != nil {
		return err
	}
	return announceAndRun(append(sudo, "apt-get", "install", "--yes", "--no-install-recommends", name)...)
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func announceAndRun(argv ...string) error {
	line := strings.Join(argv, " ")
	fmt.Fprintln(os.Stderr, "Installing PostgreSQL for throwaway servers:", line)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", line, err)
	}
	return nil
}
