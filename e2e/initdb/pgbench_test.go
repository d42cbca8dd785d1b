// Package initdb tests bench-init against real servers and the real pgbench.
package initdb

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func benchInit(t *testing.T, db *pgtest.DB, args string) *harness.Cmd {
	t.Helper()
	return harness.Command(t, "bench-init", strings.Fields(args)...).Env(db.Env()...)
}

func pgbench(t *testing.T, db *pgtest.DB, args string) *harness.Cmd {
	t.Helper()
	return harness.Command(t, pgtest.Program(t, pgtest.Latest, "pgbench"), strings.Fields("-i "+args)...).Env(db.Env()...)
}

var dumpNoise = regexp.MustCompile(`(?m)^(--|\\).*\n|^\n`)

// contents describes a database: its schema, a digest of the rows in each table
// and partition, and which tables have statistics.
func contents(t *testing.T, db *pgtest.DB) string {
	t.Helper()
	dump := harness.Command(t, pgtest.Program(t, pgtest.Latest, "pg_dump"), "--schema-only").Env(db.Env()...).MustRun().Stdout
	parts := []string{dumpNoise.ReplaceAllString(dump, "")}
	for _, table := range []string{"accounts", "branches", "tellers", "history"} {
		parts = append(parts, db.Text(fmt.Sprintf(
			"select tableoid::regclass::text, count(*), sum(hashtextextended(t::text, 0)) from pgbench_%s t group by 1 order by 1", table)))
	}
	parts = append(parts, db.Text("select distinct tablename from pg_stats where schemaname = 'public' order by 1"))
	return strings.Join(parts, "\n")
}

func wantSame(t *testing.T, got, want string) {
	t.Helper()
	if difference := diff.Diff("reference", []byte(want), "bench-init", []byte(got)); difference != nil {
		t.Errorf("%s", difference)
	}
}

func newServer(t *testing.T, version pgtest.Version) *pgtest.Server {
	t.Helper()
	// Autovacuum would add statistics at a time of its own choosing.
	return pgtest.New(t, pgtest.Options{Version: version, Settings: map[string]string{"autovacuum": "off"}})
}

func TestSameDatabaseAsPgbench(t *testing.T) {
	t.Parallel()
	const tablespace = `odd"Space`
	servers := map[pgtest.Version]*pgtest.Server{pgtest.Latest: newServer(t, pgtest.Latest), pgtest.Oldest: newServer(t, pgtest.Oldest)}
	dir, err := servers[pgtest.Latest].MkdirOwned("space")
	pgtest.Must(t, err)
	servers[pgtest.Latest].DB(t, "postgres").Exec(`create tablespace "odd""Space" location '` + dir + `'`)

	for _, test := range []struct {
		version pgtest.Version
		args    string
		extras  []string // each is one run of ours
	}{
		{pgtest.Latest, "-s 2", []string{"", "-j 3"}},
		{pgtest.Latest, "--partitions 3 -F 90 --tablespace " + tablespace + " --index-tablespace " + tablespace, []string{"", "-j 2"}},
		{pgtest.Latest, "--partitions 5 --partition-method hash --foreign-keys", []string{"", "-j 2"}},
		{pgtest.Latest, "--partitions 130 --partition-method hash -I dtg", []string{"-j 2"}},
		{pgtest.Latest, "-I dtGvp -n --unlogged-tables", []string{"", "-j 4"}},
		{pgtest.Latest, "-I dtG --partitions 3", []string{"-j 2"}},
		{pgtest.Latest, "--unlogged-tables --partitions=4 --foreign-keys", []string{""}},
		{pgtest.Latest, "-I dtpfg --partitions 2", []string{"-j 2"}},
		{pgtest.Oldest, "", []string{""}},
		{pgtest.Oldest, "--partitions 3 --partition-method hash", []string{"-j 2"}},
	} {
		t.Run(fmt.Sprint(test.version, " ", test.args), func(t *testing.T) {
			t.Parallel()
			db := servers[test.version].NewDB(t)
			pgbench(t, db, test.args).MustRun()
			want := contents(t, db)
			for _, extra := range test.extras {
				db := servers[test.version].NewDB(t)
				benchInit(t, db, test.args+" "+extra).MustRun()
				wantSame(t, contents(t, db), want)
			}
		})
	}
}

func TestFillsTablesThatTheUserMade(t *testing.T) {
	t.Parallel()
	const schema = `
		create table pgbench_history(tid int, bid int, aid int, delta int, mtime timestamp, filler char(22));
		create table pgbench_tellers(tid bigint, bid smallint, tbalance numeric, filler text);
		create table pgbench_accounts(aid bigint not null, bid int, abalance bigint, filler text) partition by range (aid);
		create table "Few" partition of pgbench_accounts for values from (1) to (10);
		create table rest partition of pgbench_accounts default;
		create table pgbench_branches(bid int, bbalance int, filler char(88)) partition by hash (bid);
		create table only_branches partition of pgbench_branches for values with (modulus 1, remainder 0);
		insert into pgbench_history(tid) values (1)`
	server := newServer(t, pgtest.Latest)
	template := server.NewDB(t)
	template.Exec(schema)
	theirs := template.Clone(t)
	pgbench(t, theirs, "-I gvp").MustRun()
	want := contents(t, theirs)
	for _, args := range []string{"-I gvp", "-I gvp -j 2"} {
		ours := template.Clone(t)
		benchInit(t, ours, args).MustRun()
		wantSame(t, contents(t, ours), want)
	}
}

var seconds = regexp.MustCompile(`\d+\.\d\d s`)

func TestSpeaksAsPgbenchUnderItsName(t *testing.T) {
	t.Parallel()
	server := pgtest.Shared(t, pgtest.Latest)
	for _, test := range []struct {
		args   []string
		status int
	}{
		{[]string{"-s2", "--partitions=2", "-I", "d t g", "--debug"}, 0},
		{[]string{"-I", "dtvp", "--foreign-keys"}, 0},
		{[]string{"-s", "0"}, 1},
		{[]string{"-s", "1.5"}, 1},
		{[]string{"-s", "99999999999999999999"}, 1},
		{[]string{"-F", "9"}, 1},
		{[]string{"--partitions=-1"}, 1},
		{[]string{"--partition-method=list"}, 1},
		{[]string{"--partition-method=HASH"}, 1},
		{[]string{"-I", "dx"}, 1},
		{[]string{"-I", ""}, 1},
		{[]string{"-c2"}, 1},
		{[]string{"-j2"}, 1},
		{[]string{"-S"}, 1},
		{[]string{"--max-tries=2"}, 1},
		{[]string{"--dry-run"}, 1},
		{[]string{"a", "b"}, 1},
		{[]string{"-d", "a", "b"}, 1},
	} {
		args := slices.Concat([]string{"-i"}, test.args)
		output := func(program string) string {
			db := server.DB(t, "postgres")
			if test.status == 0 {
				db = server.NewDB(t)
			}
			result := harness.Command(t, program, args...).Argv0("pgbench").Env(db.Env()...).Run().WantStatus(test.status)
			return seconds.ReplaceAllString(result.Stdout+result.Stderr, "N s")
		}
		wantSame(t, output("bench-init"), output(pgtest.Program(t, pgtest.Latest, "pgbench")))
	}
}
