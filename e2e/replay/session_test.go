package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func requirePgBouncer(t *testing.T) string { return harness.Require(t, "pgbouncer", "pgbouncer") }

// The log is of four sessions of a Django shop, and the counts are the server's for that run.
func TestARecordedApplicationWritesWhatItDid(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	harness.Command(t, pgtest.Program(t, pgtest.Latest, "psql"), "-Xq", "-v", "ON_ERROR_STOP=1", "-f", "testdata/django.sql").Env(db.Env()...).MustRun()
	db.WaitFor("select count(*) = 1 from pg_stat_activity where datname = current_database() and backend_type = 'client backend'")
	db.Exec("select pg_stat_reset()")
	got, run := replayFaithfully(t, db, capture(t, "testdata/django.log.zst"))
	if got.Unmatched != 0 {
		t.Errorf("writes matched no row: %s", run)
	}
	db.WaitFor("select count(*) = 1 from pg_stat_activity where datname = current_database() and backend_type = 'client backend'")
	wantRows(t, db, "select relname, n_tup_ins, n_tup_upd, n_tup_del from pg_stat_user_tables order by relname collate \"C\"", strings.Join([]string{
		"shop_cart|528|0|323",
		"shop_cartitem|782|0|642",
		"shop_customer|142|204|0",
		"shop_job|323|0|301",
		"shop_order|386|301|0",
		"shop_orderline|642|0|0",
		"shop_product|0|742|0",
		"shop_shipment|301|0|0",
	}, "\n"))
}

func TestACursorAndASignUp(t *testing.T) {
	t.Parallel()
	db := newDB(t, `create table history as select g id, g % 50 who from generate_series(1, 200) g;
		create table posts (id int primary key, title text);
		create table users (id bigserial primary key, email text, password_digest text)`)
	_, run := replayFaithfully(t, db, capture(t, "testdata/cursor-and-sign-up.log"))
	run.WantStderr("number of statements: 10 ")
	wantRows(t, db, "select count(*) from users", "2")
	if strings.Contains(run.Stdout, "example.com") || strings.Contains(run.Stdout, "invented") {
		t.Errorf("the stream has the log's values:\n%s", run.Stdout)
	}
}

func TestARoleForOneTransaction(t *testing.T) {
	t.Parallel()
	db := newDB(t, `create table t (id int primary key, note text);
		do $$ begin create role web_anon; exception when duplicate_object then null; end $$;
		grant select on t to web_anon`)
	_, run := replayFaithfully(t, db, capture(t, "testdata/local-role.log"))
	run.WantStderr("number of statements: 8 ")
}

func TestEachSessionHasAConnectionOfItsOwn(t *testing.T) {
	t.Parallel()
	const sessions = 12
	db := newDB(t, "create table seen (pid int)")
	var log serverLog
	for session := 1; session <= sessions; session++ {
		log.run(session, "create temp table scratch (n int)", "insert into seen values (pg_backend_pid())")
		log.line(session, "LOG:  disconnection: session time: 0:00:00.010 user=app database=shop host=[local]")
	}
	replayFaithfully(t, db, log.capture(t))
	wantRows(t, db, "select count(distinct pid) from seen", fmt.Sprint(sessions))
}

func TestPreparedStatementsKeepTheirNames(t *testing.T) {
	t.Parallel()
	db := newDB(t, "create table seen (what text)")
	var log serverLog
	execute := func(sql, parameters string) {
		log.wait(time.Millisecond)
		log.line(1, "LOG:  duration: 0.100 ms  execute a1: "+sql)
		log.line(1, "DETAIL:  parameters: "+parameters)
	}
	const insert = "insert into seen select coalesce($1, 'null') || name from pg_prepared_statements"
	execute(insert, "$1 = 'it''s '")
	log.run(1, "DEALLOCATE a1", "DEALLOCATE a2")
	execute(insert, "$1 = NULL")
	log.run(1, "DISCARD ALL", "copy seen to stdout")
	execute(insert, "$1 = 'again '")
	execute("insert into seen values ($1)", "$1 = 'other'")
	replayFaithfully(t, db, log.capture(t))
	wantRows(t, db, "select what from seen", "it's a1\nnulla1\nagain a1\nother")
}

func TestTimesAndSpeeds(t *testing.T) {
	t.Parallel()
	db := newDB(t, shopSchema)
	var log serverLog
	log.run(1, "begin", "update stock set n = 0 where id = 1")
	log.wait(time.Second)
	log.run(1, "commit")
	run := replayCommand(t, db, log.capture(t), "--speed", "1,4,max").MustRun()
	least := map[string]float64{"1": 1, "4": 0.25, "max": 0}
	totals := totalsOf(t, run)
	for _, got := range totals {
		pause, isKnown := least[got.Labels["speed"]]
		if !isKnown || got.Secs < pause || got.OK != 1 {
			t.Errorf("%+v", got)
		}
		if got.Labels["speed"] == "1" && got.Latency["max"] >= 1000*got.Secs-1 {
			t.Errorf("the latency of %g ms has the application's pause in it", got.Latency["max"])
		}
	}
	if len(totals) != len(least) {
		t.Errorf("%d runs", len(totals))
	}
	wantRows(t, db, "select n from stock where id = 1", "10") // Each run had a copy.
}

func TestLatencyCountsFromTheDueTime(t *testing.T) {
	t.Parallel()
	var log serverLog
	log.run(1, "select pg_sleep(0.3)", "select 1")
	run := replayCommand(t, newDB(t, ""), log.capture(t), "--in-place").MustRun()
	if got := totalsOf(t, run)[0]; got.Latency["min"] < 290 || got.Lag["max"] < 290 {
		t.Errorf("the second statement's wait is missing: %+v", got)
	}
}

func TestEndingEarly(t *testing.T) {
	t.Parallel()
	db := newDB(t, shopSchema)
	var log serverLog
	log.run(1, "update stock set n = 1 where id = 1")
	log.wait(time.Hour)
	log.run(1, "update stock set n = 2 where id = 1")
	log.run(2, "update stock set n = 3 where id = 1")
	folder := log.capture(t)

	run := replayCommand(t, db, folder, "--in-place", "-T", "1").MustRun()
	if got := totalsOf(t, run)[0]; got.OK != 1 || got.Secs < 1 {
		t.Errorf("%+v", got)
	}
	process := replayCommand(t, db, folder, "--in-place").Start()
	process.WaitForStdout("\tok\t")
	process.Signal(syscall.SIGINT)
	process.Wait().WantStatus(2).WantStdout(`"status":"interrupted"`)
}

func TestAReadOnlyTraceWritesNothing(t *testing.T) {
	t.Parallel()
	db := newDB(t, "create table audit (n int); create function touch() returns int language sql as 'insert into audit values (1) returning 1'")
	var log serverLog
	log.run(1, "select touch()", "reset all", "select touch()", "insert into audit values (2)", "select 1")
	replayCommand(t, db, log.capture(t, "--read-only"), "--in-place").Run().WantStatus(3).WantStderr("read-only")
	wantRows(t, db, "select count(*) from audit", "0")
}

func TestWritingToAForeignTableIsRefused(t *testing.T) {
	t.Parallel()
	db := newDB(t, `create foreign data wrapper nowhere; create server far foreign data wrapper nowhere;
		create schema remote; create foreign table remote.near (n int) server far;
		create table near (n int);
		create foreign table away (n int) server far;
		create view window_on as select * from away;
		create table parted (n int) partition by list (n); create foreign table part partition of parted default server far;
		create table tree (n int) partition by list (n); create table branch partition of tree default partition by list (n);
		create foreign table leaf partition of branch default server far;
		create table recent (n int); create foreign table archived () inherits (recent) server far;
		create function send() returns void language plpgsql as 'begin insert into away values (1); end'`)
	for sql, table := range map[string]string{
		"insert into away values (1)":   "public.away",
		"delete from remote.near":       "remote.near",
		"update window_on set n = 1":    "public.away",
		"insert into parted values (1)": "public.part",
		"insert into branch values (1)": "public.leaf",
		"delete from recent":            "public.archived",
		"select send()":                 "public.away",
		"truncate away":                 "public.away",
	} {
		var log serverLog
		log.run(1, "insert into near values (1)", sql)
		replayCommand(t, db, log.capture(t), "--in-place").Run().WantStatus(1).WantStderr("foreign table " + table)
	}
	wantRows(t, db, "select count(*) from near", "0")

	var log serverLog
	log.run(1, "insert into near values (1)", "insert into recent values (1)")
	replayFaithfully(t, db, log.capture(t))
}

// The bodies are never run, so the extensions that they call need not exist.
func TestSettingOffAFunctionThatReachesOutsideIsRefused(t *testing.T) {
	t.Parallel()
	db := newDB(t, `create table mirrored (n int); create table plain (n int, copy int, dblink_count int);
		create function mirror() returns trigger language plpgsql as $$ begin perform dblink_exec('peer', 'select 1'); return new; end $$;
		create trigger mirror after insert on mirrored for each row execute function mirror();
		create function schedule() returns int language plpgsql as $$ begin return cron.schedule('1 * * * *', 'select 1'); end $$;
		create function wrap() returns int language sql as 'select schedule()';
		create view wrapped as select wrap();
		create function export() returns void language plpgsql as $$ begin execute format('copy plain to %L', 'plain.csv'); end $$;
		create function harmless() returns void language sql as $$
			update plain set copy = dblink_count where 'dblink(' similar to 'x' -- dblink_exec(
		$$`)
	for sql, message := range map[string]string{
		"insert into mirrored values (1)":      "mirror, which uses dblink_exec",
		"select wrap()":                        "schedule, which uses cron.schedule",
		"select * from wrapped":                "schedule, which uses cron.schedule",
		"do $$ begin perform export(); end $$": "export, which uses COPY",
	} {
		var log serverLog
		log.run(1, "insert into plain values (1)", sql)
		replayCommand(t, db, log.capture(t), "--in-place").Run().WantStatus(1).WantStderr("the function " + message)
	}
	wantRows(t, db, "select count(*) from plain", "0")

	var log serverLog
	log.run(1, "insert into plain values (1)", "select harmless()", "select * from mirrored")
	replayFaithfully(t, db, log.capture(t))
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	db := newDB(t, "")
	var log serverLog
	log.run(1, "select 1", "select 2")
	folder := log.capture(t)
	for args, message := range map[string]string{
		"-c 1":                            "the log gives the sessions",
		"--warmup 1":                      "--warmup cannot be used with --replay",
		"--speed 0":                       `or "max"`,
		"--speed 2,2":                     "given twice",
		"--speed max --find-rate p99<1ms": "chooses its own speeds",
		"--in-place --find-rate p99<1ms":  "as it was when the log began",
	} {
		replayCommand(t, db, folder, strings.Fields(args)...).Run().WantStatus(1).WantStderr(message)
	}
	harness.Command(t, "bench-run", "--speed", "2").Run().WantStatus(1).WantStderr("--speed needs --replay")
	replayCommand(t, db, t.TempDir()).Run().WantStatus(1).WantStderr("has no trace to replay")

	file := filepath.Join(folder, "trace.jsonl.zst")
	whole, err := os.ReadFile(file)
	pgtest.Must(t, err)
	pgtest.Must(t, os.WriteFile(file, whole[:len(whole)-8], 0o600))
	replayCommand(t, db, folder).Run().WantStatus(1).WantStderr("is damaged")
}
