package suites

import (
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func TestARunTakesItsDefaultsFromTheLoad(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	tool(t, db, "bench-init --suite sysbench -D tables=3 -D table_size=50").MustRun()
	tool(t, db, "bench-run -t 5 --suite sysbench").MustRun().WantStdout(`"define.tables":"3"`, `"define.table_size":"50"`)
	tool(t, db, "bench-run -t 5 -D tables=2 --suite sysbench").MustRun().WantStdout(`"define.tables":"2"`, `"define.table_size":"50"`)
	tool(t, db, "bench-init --suite sysbench -D table_size=20").MustRun()
	want(t, db, "select to_regclass('sbtest3')", "NULL")

	dir := newSuite(t, "seen", "[variables]\nsize = 1\nmost = 5\napi_key = none\n[table seen]\n[mix m]\nsee = 1", map[string]string{
		"schema.sql":      "create table seen (what text) -- of :size",
		"scripts/see.sql": "insert into seen values (concat_ws(' ', :scale, :size, :most))",
	})
	tool(t, db, "bench-init -s 7 -D api_key=hush --suite "+dir).MustRun()
	want(t, db, "select obj_description('seen'::regclass) ~ 'hush'", "f")
	write(t, dir, "suite.ini", "[suite]\nformat = 1\n[variables]\nsize = 2\nmost = 6\n[table seen]\n[mix m]\nsee = 1")
	for _, options := range []string{"", " -s 2", " --vary :size=3,4"} {
		tool(t, db, "bench-run -t 1 --suite "+dir+options).MustRun()
	}
	want(t, db, "select what from seen", "7 1 6\n2 1 6\n7 3 6\n7 4 6")
}

func TestAnUnfinishedLoadIsRefused(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	dir := newSuite(t, "shop", "[table orders]\nrows = 3\n[mix m]\ncount = 1", map[string]string{
		"schema.sql":        "create table orders (id int)",
		"rows/orders.txt":   "id = :row",
		"after-load.sql":    "select pg_advisory_xact_lock(1)",
		"indexes.sql":       "create index on orders (typo)",
		"scripts/count.sql": "select count(*) from orders",
	})
	load, run := "bench-init --suite "+dir, "bench-run -t 1 --suite "+dir
	blocker := db.Connect()
	pgtest.Must(t, blocker.Exec(t.Context(), "select pg_advisory_lock(1)").Close())
	loading := tool(t, db, load).Start()
	db.WaitFor("select count(*) = 1 from pg_stat_activity where datname = current_database() and wait_event = 'advisory'")
	loading.Signal(syscall.SIGKILL)
	loading.Wait()
	pgtest.Must(t, blocker.Close(t.Context()))
	tool(t, db, run).Run().WantStatus(1).WantStderr("began and did not finish", "-I gvp")

	tool(t, db, load+" -I gvp").Run().WantStatus(1)
	tool(t, db, run).Run().WantStatus(1).WantStderr("began and did not finish", "-I p")
	write(t, dir, "indexes.sql", "create index on orders (id)")
	tool(t, db, load+" -I p").MustRun()
	tool(t, db, run).MustRun()

	write(t, dir, "after-load.sql", "select 1 / 0")
	tool(t, db, load+" -I g").Run().WantStatus(1)
	tool(t, db, run).MustRun() // The earlier load is still whole.

	tool(t, db, load+" -I dt").MustRun()
	db.Exec("insert into orders values (1)")
	tool(t, db, run).MustRun()
}

func TestTextArrivesAsItWasMeant(t *testing.T) {
	t.Parallel()
	server := pgtest.Shared(t, pgtest.Latest)
	dir := newSuite(t, "names", "[table names]\nrows = 1\n[mix m]\nadd = 1", map[string]string{
		"schema.sql":      "SET client_encoding = 'UTF8'; create table names (name text)",
		"rows/names.txt":  "name = 'José'",
		"names.csv":       "name\nJosé",
		"scripts/add.sql": "\\dataset d ../names.csv\n\\pick d\ninsert into names values (:'name'), ('José'); select * from names;",
	})
	const stored = "select encode(textsend(name), 'hex') from names"
	for encoding, bytes := range map[string]string{"LATIN1": "4a6f73e9", "SQL_ASCII": "4a6f73c3a9"} {
		owner := server.NewDB(t)
		name := owner.Name + "_encoded"
		owner.Exec("create database " + name + " template template0 locale 'C' encoding " + encoding)
		db := server.DB(t, name)
		tool(t, db, "bench-init --suite "+dir).MustRun()
		tool(t, db, "bench-run -t 1 -M prepared --suite "+dir).MustRun()
		want(t, db, stored+" group by 1", bytes)

		db.Exec(`truncate names; insert into names values (convert_from('\xe9', 'SQL_ASCII'))`)
		tool(t, db, "bench-run -t 1 --suite "+dir).MustRun()
		for _, choice := range []string{"PGCLIENTENCODING=LATIN1", "PGOPTIONS=-c client_encoding=LATIN1"} {
			tool(t, db, "bench-init --suite "+dir+" -I g").Env(choice).MustRun()
			want(t, db, stored, "4a6f73c3a9")
		}
	}
}

func TestAVariableThatNothingSetsIsNotSentAsNull(t *testing.T) {
	t.Parallel()
	dir := newSuite(t, "typo", "[mix m]\nlook = 1", map[string]string{"scripts/look.sql": "\\set id 1\nselect :ID::int"})
	tool(t, newDB(t), "bench-run -t 1 -M prepared --suite "+dir).Run().WantStatus(1).WantStderr("look.sql:2: nothing sets :ID, so it would be sent as NULL")
}

func TestAnInterruptCancelsTheQueryOfADataSet(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	dir := newSuite(t, "slow", "[mix m]\nlook = 1", map[string]string{"scripts/look.sql": "select pg_sleep(600) \\dataset d\n\\pick d"})
	const sleeping = " from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"
	run := tool(t, db, "bench-run --suite "+dir).Start()
	db.WaitFor("select count(*) = 1" + sleeping)
	run.Signal(syscall.SIGINT)
	run.Wait().WantStatus(2).WantStderr("interrupted")
	db.WaitFor("select count(*) = 0" + sleeping)
}
