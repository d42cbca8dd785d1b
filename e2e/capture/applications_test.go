package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const noFailure = "\nnumber of failed transactions: 0 (" // in total, and not only of one script

// An application is a database in which mixes run.
type application struct {
	t  *testing.T
	db *pgtest.DB
}

func (a application) suite(log string) string {
	suite, result := captureSample(a.t, filepath.Join("apps", log))
	result.WantStatus(0)
	return suite
}

// suiteOf captures a session's statements.
func (a application) suiteOf(statements ...string) string {
	var log strings.Builder
	for _, sql := range statements {
		fmt.Fprintf(&log, "2030-01-31 09:00:00.000 UTC [7] LOG:  duration: 0.1 ms  statement: %s\n", sql)
	}
	suite := filepath.Join(a.t.TempDir(), "suite")
	harness.Command(a.t, "bench-capture", "-o", suite).Stdin(log.String()).MustRun()
	return suite
}

func (a application) run(suite string, options ...string) harness.Result {
	return harness.Command(a.t, "bench-run", append([]string{"--suite", suite, "--stream=none"}, options...)...).Env(a.db.Env()...).Run()
}

// runInAllModes runs 30 transactions in each mode, with one seed, and requires that none fails.
func (a application) runInAllModes(suite string) {
	a.t.Helper()
	for _, mode := range []string{"simple", "extended", "prepared"} {
		a.run(suite, "-M", mode, "-c2", "-t15", "--random-seed=1").WantStatus(0).WantStdout(noFailure)
		// The server counts a session's inserts when it has ended, and the next run's keys depend on that count.
		a.db.Exec(`do $$ begin
			while exists (select from pg_stat_activity where datname = current_database() and application_name = 'bench-run') loop
				perform pg_sleep(0.01), pg_stat_clear_snapshot();
			end loop; end $$`)
	}
}

func (a application) want(query, want string) {
	a.t.Helper()
	if got := a.db.Text(query); got != want {
		a.t.Errorf("%s: got %s, want %s", query, got, want)
	}
}

// applications runs mixes whose statements depend on each other.
func applications(t *testing.T, db *pgtest.DB) {
	schema, err := os.ReadFile(filepath.Join("testdata", "apps", "schema.sql"))
	pgtest.Must(t, err)
	db.Exec(string(schema))
	a := application{t: t, db: db}

	a.run(a.suite("returning-child.log"), "-c2", "-t50").WantStatus(0).WantStdout(noFailure)
	a.want("select count(distinct order_id) || ' of ' || count(*) from lines join orders on id = order_id", "100 of 100")

	a.run(a.suite("version-check.log"), "-c4", "-t25").WantStatus(0)
	a.want("select sum(lock_version - 1) from posts", "100")

	db.Exec(`create table removed (id bigint); insert into jobs (id, run_at) select g, '2000-01-01' from generate_series(1001, 1200) g;
		create rule noted as on delete to jobs do also insert into removed values (old.id)`)
	a.run(a.suite("queue.log"), "-c2", "-t50").WantStatus(0).WantStdout(noFailure)
	a.want("select count(*) + (select count(*) from jobs where id < 1000) || ' ' || (min(id) > 1000) from removed", "100 true")

	db.Exec("insert into orders (ref) values ('r1'), ('r2')")
	suite := a.suite("failure-hides-index.log")
	a.runInAllModes(suite)
	a.want(`select bool_and(ref ~ '^r\d+$' and who in (41, 42))::text from orders where ref not in ('r1', 'r2')`, "true")
	result := harness.Command(t, "bench-run", "--suite", suite, "--random-seed=2", "-t20", "--repeat=3", "--vary", "@index=with,without",
		"--before-each", `psql -qc "drop index if exists history_who" && if [ "$BENCH_index" = with ]; then psql -qc "create index history_who on history (who)"; fi`).
		Env(db.Env()...).MustRun()
	harness.Command(t, "bench-agg", "--compare", "index").Stdin(result.Stdout).Run().WantStdout("worse")
}

// freshKeys inserts keys of each form, alone, in loops and in batches.
func freshKeys(t *testing.T, db *pgtest.DB) {
	db.Exec(`create table people (id int primary key); insert into people select generate_series(1, 9);
		create table carts (id uuid primary key, code varchar(9) unique, mail text, number text unique, owner int references people, at timestamptz unique, n int);
		create unique index on carts (lower(mail));
		create table items (id int primary key, cart_id uuid references carts, tag text);
		create table notes (k bigint primary key, about uuid references carts);
		create table tags (id serial primary key, n int); create table marks (tag int references tags, n int)`)
	a := application{t: t, db: db}
	var log []string
	for i := 1; i <= 9; i++ {
		for _, sql := range []string{
			"begin",
			"insert into carts (id, code, mail, number, owner, at, n) values (@, 'C-A#', 'kim#&example.com', '#', #, '2030-01-0# 09:00:00', #)",
			"insert into items (id, cart_id, tag) values (1#, @, 'a')" + strings.Repeat(", (2#, @, 'b')", i%2),
			"insert into notes values (1#, @)", "insert into notes values (2#, @)",
			"insert into tags (n) values (0) returning id",
			"insert into marks values (50#, 0)" + strings.Repeat(", (50#, 0)", i%2),
			"commit",
		} {
			log = append(log, strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprintf("'0000000%d-0000-4000-8000-000000000000'", i), "&", "@").Replace(sql))
		}
	}
	a.runInAllModes(a.suiteOf(log...))
	a.want(`select count(*) from carts where code ~ '^C-A\d{6}$' and mail ~ '^kim\d+@example.com$' and n = owner and id::text ~ '^.{14}4'`, "90")
	a.want("select count(distinct cart_id) || ' ' || (select count(distinct about) from notes) || ' ' || (select count(distinct tag) from marks) from items", "90 90 90")
}

// unfaithfulMixes runs mixes that cannot do what their logs did.
func unfaithfulMixes(t *testing.T, db *pgtest.DB) {
	db.Exec("create table t (id int primary key, state text); insert into t values (1, 'paid'), (2, 'paid')")
	a := application{t: t, db: db}
	failing := a.suiteOf("insert into t (id) values (1)", "select 1")
	a.run(failing, "-t100").WantStatus(3).WantStderr("script insert-t failed all", "--replay "+failing)

	// A server's timeouts are not held against a script, even beside another's errors.
	db.Exec("create view slow as select 1 as n from pg_sleep(5)")
	timesOut := a.suiteOf("insert into t (id) values (1)", "select n from slow")
	outcome := a.run(timesOut, "-t20", "--random-seed=1", "--vary=statement_timeout=50ms").WantStatus(3)
	if !strings.Contains(outcome.Stderr, "script insert-t failed all") || strings.Contains(outcome.Stderr, "script select-slow failed") {
		t.Errorf("want only the insert to be blamed:\n%s", outcome.Stderr)
	}

	// These inserts succeed until the keys are used up, or for every other value.
	db.Exec("create table few (id serial check (id <= 8), n int); create table some_fail (id serial check (id % 2 = 0), n int)")
	nearlyAlways := a.suiteOf("insert into few (n) values (1)", "insert into few (n) values (1)")
	a.run(nearlyAlways, "-t50").WantStatus(3).WantStderr("script insert-few failed 42 of 50 times", "--replay "+nearlyAlways)
	often := a.suiteOf("insert into some_fail (n) values (1)", "insert into some_fail (n) values (1)")
	a.run(often, "-t50").WantStatus(0).WantStderr("50.0% of the mix's transactions", "--replay "+often)

	const pay = "update t set state = 'paid' where state = 'new' and id = "
	idle := a.suiteOf(pay+"1", pay+"2")
	a.run(idle, "-t20").WantStatus(3).WantStderr("20 of the 20 updates", "--replay")
	search := a.run(idle, "-T1", "--find-rate", "p99<1s").WantStatus(3).WantStderr("--replay")
	if said := search.Stdout + search.Stderr; strings.Contains(said, "confirmed") || strings.Contains(said, "trial 2") {
		t.Errorf("the search went on:\n%s", search)
	}
	const touch = "update t set state = state where id = 1"
	a.run(a.suiteOf(pay+"1", touch, touch, touch), "-t200").WantStatus(0)
}

// searchPaths runs transactions whose sessions meant different tables by one name.
func searchPaths(t *testing.T, db *pgtest.DB) {
	db.Exec(`create schema a; create schema "B"; create table a.t (v text); create table "B".t (v text); create table t (v text)`)
	a := application{t: t, db: db}
	a.runInAllModes(a.suiteOf("set search_path = a", "insert into t values ('of a')", `set search_path to "B", a`, "insert into t values ('of b')",
		"reset search_path", "insert into t values ('of none')"))
	for table, want := range map[string]string{"a.t": "of a", `"B".t`: "of b", "public.t": "of none"} {
		a.want("select string_agg(distinct v, ',') from "+table, want)
	}
}
