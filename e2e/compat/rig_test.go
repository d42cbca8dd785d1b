package compat

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// schema is what every case finds in its database: the standard tables at scale
// 1, though without accounts, and a function that fails on demand.
const schema = `
	drop schema if exists public, own cascade;
	create schema public;
	create table pgbench_branches as select 1 as bid, 0::bigint as bbalance;
	create table pgbench_tellers (tid int, tbalance int);
	create table pgbench_accounts (aid int, abalance int);
	create table pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp);
	create function fail(wanted boolean, code text = '40001') returns int language plpgsql as $$
	begin
		if wanted then raise 'failing on purpose' using errcode = code; end if;
		return 0;
	end $$;`

// Many cases only wait for the clock, so more of them run at once than there are cores.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	m.Run()
}

// A rig holds the two programs and the database that most cases share.
type rig struct {
	pgbench, link string
	db            *pgtest.DB
}

func newRig(t *testing.T) *rig {
	r := &rig{
		pgbench: pgtest.Program(t, pgtest.Latest, "pgbench"),
		link:    filepath.Join(t.TempDir(), "pgbench"),
		db:      pgtest.Shared(t, pgtest.Latest).NewDB(t),
	}
	harness.Tool(t, "bench-init") // -i looks for it beside bench-run
	pgtest.Must(t, os.Symlink(harness.Tool(t, "bench-run"), r.link))
	r.db.Exec(schema)
	return r
}

func (r *rig) compareAll(t *testing.T, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r.compare(t, c)
		})
	}
}

func (r *rig) compare(t *testing.T, c testCase) {
	db := r.db
	if c.setup != "" {
		db = db.Server.NewDB(t)
	}
	theirs := observe(t, r.pgbench, db, c)
	if c.generated && theirs.Status == 128+int(syscall.SIGABRT) {
		t.Skip("pgbench corrupted its heap, as a few of the seeds beyond the default ones make it do")
	}
	if c.status != anyStatus {
		theirs.WantStatus(c.status)
	}
	if !theirs.prints(c.want) {
		t.Fatalf("pgbench does not print %q\n%s", c.want, theirs)
	}
	drivers := []string{"native"}
	if len(theirs.connections) > 1 && !c.timed && !c.generated {
		drivers = append(drivers, "portable")
	}
	for _, driver := range drivers {
		c.env = append(slices.Clip(c.env), "BENCHPIPE_IO="+driver)
		if c.check(t, theirs, observe(t, r.link, db, c)); t.Failed() {
			t.Fatalf("on the %s driver, with arguments %.60q and the script:\n%.600s", driver, c.args, c.files[mainScript])
		}
	}
}

func (c testCase) check(t *testing.T, theirs, ours observation) {
	if c.differs != "" {
		if !ours.prints(c.differs) || theirs.prints(c.differs) {
			t.Errorf("only bench-run should print %q\n%s\n%s", c.differs, theirs, ours)
		}
		return
	}
	want, got := theirs.masked(c), ours.masked(c)
	for i, aspect := range want {
		if difference := firstDifference(aspect.lines, got[i].lines); difference != "" {
			t.Errorf("%s differs %s", aspect.name, difference)
		}
	}
}

// An observation is everything that one run of one tool left behind.
type observation struct {
	harness.Result
	port        int
	logs        map[string]string // by file name
	connections [][]string        // the messages sent on each
}

func (o observation) prints(text string) bool { return strings.Contains(o.Stdout+o.Stderr, text) }

func observe(t *testing.T, program string, db *pgtest.DB, c testCase) observation {
	if c.setup != "" {
		db.Server.DB(t, db.Name).Exec(schema + c.setup)
	}
	dir := t.TempDir()
	for name, content := range c.files {
		pgtest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	port := db.Server.Port
	if c.pool != "" {
		port = startPgBouncer(t, db, c.pool)
	}
	proxy := startProxy(t, port, c.cut)
	result := harness.Command(t, program, c.args...).Argv0(filepath.Base(program)).Dir(dir).Stdin(c.files["-"]).Env(db.Env()...).
		Env("PGPORT="+strconv.Itoa(proxy.port), "PGSSLMODE=disable", "PGGSSENCMODE=disable", "LC_ALL=C", "PGBENCH_RANDOM_SEED=42").
		Env(c.env...).Run()
	return observation{result, proxy.port, readNewFiles(t, dir, c.files), proxy.finish()}
}

func readNewFiles(t *testing.T, dir string, old map[string]string) map[string]string {
	entries, err := os.ReadDir(dir)
	pgtest.Must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if _, given := old[entry.Name()]; !given {
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			pgtest.Must(t, err)
			files[entry.Name()] = string(content)
		}
	}
	return files
}

// firstDifference shows where two lists part, or is empty if they are equal.
func firstDifference(theirs, ours []string) string {
	same := 0
	for same < len(theirs) && same < len(ours) && theirs[same] == ours[same] {
		same++
	}
	if same == len(theirs) && same == len(ours) {
		return ""
	}
	const context = 3
	excerpt := func(lines []string) []string { return lines[same:min(same+context, len(lines))] }
	return fmt.Sprintf("at line %d\n  pgbench: %.300q\nbench-run: %.300q", same+1, excerpt(theirs), excerpt(ours))
}
