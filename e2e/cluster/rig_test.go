//go:build cluster && linux

package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const isolated = "BENCHPIPE_CLUSTER_ISOLATED"

// TestMain starts the tests again in namespaces of their own. Slurm listens on
// every address and here asks for no credentials, so there must be none but
// loopback; and no daemon can outlive the tests.
func TestMain(m *testing.M) {
	if os.Getenv(isolated) != "" {
		os.Exit(m.Run())
	}
	args := []string{"unshare", "--net", "--uts", "--pid", "--mount-proc", "--fork", "--kill-child"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-current-user", "--keep-caps")
	}
	// The resolver ignores IPv4 unless there is an address besides 127.0.0.1. The
	// shell stays, as the process that reaps orphans.
	const script = `PATH=$PATH:/usr/sbin; ip link set lo up; ip address add 127.0.0.2/8 dev lo; hostname localhost; "$@"; exit`
	unshare, err := exec.LookPath(args[0])
	if err == nil {
		err = syscall.Exec(unshare, append(append(args, "sh", "-ec", script, "sh"), os.Args...), append(os.Environ(), isolated+"=1"))
	}
	fmt.Fprintln(os.Stderr, "could not isolate the tests:", err)
	os.Exit(1)
}

// daemon runs a command until the test ends, and shows its output if that fails.
func daemon(t *testing.T, name string, command *harness.Cmd) {
	t.Helper()
	process := command.Timeout(10 * time.Minute).Start()
	t.Cleanup(func() {
		if output := process.Stdout() + process.Stderr(); t.Failed() {
			t.Logf("%s:\n%s", name, output[max(len(output)-3000, 0):])
		}
	})
}

// eventually repeats a command until it prints exactly what is wanted.
func eventually(t *testing.T, want string, command func() *harness.Cmd) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(250 * time.Millisecond) {
		result := command().Run()
		if strings.TrimSpace(result.Stdout) == want {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("still not %q:\n%v", want, result)
		}
	}
}

// loaded returns a database with pgbench's tables, on a server that wants a password.
func loaded(t *testing.T) *pgtest.DB {
	t.Helper()
	db := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, SCRAM: true}).NewDB(t)
	harness.Command(t, "bench-init", "-q").Env(db.Env()...).MustRun()
	return db
}

// A total is bench-agg's summary of one run.
type total struct {
	Type, Run string
	OK        int64
}

// totals merges logs, which must be complete.
func totals(t *testing.T, logs ...string) []total {
	t.Helper()
	output := harness.Command(t, "bench-agg", append(logs, "--format=json")...).MustRun().Stdout
	return harness.JSONRows[total](t, output, "total")
}

// wantServersCount requires so many runs, which add up to the rows of a table.
func wantServersCount(t *testing.T, db *pgtest.DB, table string, runs int, merged []total) {
	t.Helper()
	var sum int64
	for _, run := range merged {
		sum += run.OK
	}
	rows := db.Int("select count(*) from " + table)
	if len(merged) != runs || sum != rows || rows == 0 {
		t.Fatalf("want %d runs with the server's %d transactions, got %+v", runs, rows, merged)
	}
	t.Logf("the shards and the server both count %d transactions", rows)
}
