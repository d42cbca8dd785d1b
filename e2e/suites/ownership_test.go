package suites

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// newSuite writes a suite with the given sections of the manifest, and other files by their names.
func newSuite(t *testing.T, name, sections string, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	for _, folder := range []string{"rows", "scripts"} {
		pgtest.Must(t, os.MkdirAll(filepath.Join(dir, folder), 0o700))
	}
	write(t, dir, "suite.ini", "[suite]\nformat = 1\n"+sections)
	for file, text := range files {
		write(t, dir, file, text)
	}
	return dir
}

func shop(t *testing.T, schema string) string {
	t.Helper()
	return newSuite(t, "shop", "[table orders]\nrows = 3", map[string]string{"schema.sql": schema, "rows/orders.txt": "id = :row"})
}

const ordersSQL = "create table orders (id int primary key);\n"

func TestAStrangersTableIsNeitherDroppedNorEmptied(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	load := "bench-init --suite " + shop(t, ordersSQL)
	db.Exec("create table orders (id int); insert into orders values (42)")
	for _, steps := range []string{"", " -I d", " -I g", " -I g -j 2"} {
		tool(t, db, load+steps).Run().WantStatus(1).WantStderr("no mark of suite shop: table public.orders", "--replace")
	}
	want(t, db, "select id from orders", "42")

	tool(t, db, load+" -I g --replace").MustRun()
	tool(t, db, load).Run().WantStatus(1) // Filling a table does not make it ours.
	tool(t, db, load+" --replace").MustRun()
	tool(t, db, load).MustRun()

	db.Exec("alter table orders rename to kept; alter index orders_pkey rename to kept_pkey")
	tool(t, db, load).MustRun()
	want(t, db, "select count(*) from kept", "3")

	store := newSuite(t, "store", "[table orders]\n[table lines]", map[string]string{"schema.sql": ordersSQL + "create table lines ()"})
	tool(t, db, "bench-init --suite "+store).Run().WantStatus(1).WantStderr("table public.orders (of suite shop)")
}

func TestOnlyTheSchemaInWhichTheSuiteCreatesIsTouched(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	db.Exec("create schema a; create schema b; create table public.orders as select 42 as id")
	load := func(path, dir, options string) harness.Result {
		return tool(t, db, "bench-init --suite "+dir+options).Env("PGOPTIONS=-c search_path=" + path).Run()
	}
	plain := shop(t, "create type mood as enum ('up');"+ordersSQL)
	load("a,public", plain, " -I g --replace").WantStatus(1).WantStderr("does not exist")
	load("a,public", shop(t, "drop table if exists orders;"+ordersSQL), " --replace").WantStatus(1).WantStderr("table public.orders", "Remove that DROP")
	load("a,public", plain, " --replace").WantStatus(0)
	load("b,a,public", plain, "").WantStatus(0)
	load("b,a,public", plain, " -I d").WantStatus(0)
	ownPath := shop(t, "create schema c; set search_path = c, public;"+ordersSQL)
	load("public", ownPath, "").WantStatus(0)
	load("public", ownPath, " -j 2").WantStatus(0)
	write(t, ownPath, "indexes.sql", "create index by_id on orders (id)")
	load("public", ownPath, " -I p").WantStatus(0)
	want(t, db, "select schemaname from pg_indexes where indexname = 'by_id'", "c")
	want(t, db, "select (select id from public.orders), (select count(*) from a.orders), to_regtype('b.mood'), (select count(*) from c.orders)", "42|3|NULL|3")
}

func TestAFailedSchemaChangesNothing(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	tool(t, db, "bench-init --suite "+shop(t, ordersSQL)).MustRun()
	tool(t, db, "bench-init --suite "+shop(t, "begin;"+ordersSQL+"commit; create tabel lines ()")).Run().
		WantStatus(1).WantStderr("schema.sql:2", "Nothing was dropped or created")
	want(t, db, "select count(*) from orders", "3")
}

func TestWhatStrangersBuiltOnOurTablesSurvives(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	load := "bench-init --suite " + shop(t, `create table orders (id int primary key) partition by range (id);
		create table low partition of orders for values from (1) to (10);
		create or replace function twice(n int, m int[] default array[1, 2]) returns int language sql as 'select 2 * n'`)
	db.Exec("create function twice(n int, m int[]) returns int language sql as 'select 0'")
	for _, steps := range []string{"", " -I t"} {
		tool(t, db, load+steps).Run().WantStatus(1).WantStderr("function public.twice(integer,integer[])")
	}
	db.Exec("drop function twice; create function twice(n text, m int[]) returns text language sql as 'select n || n'")
	tool(t, db, load).MustRun()
	db.Exec("create view four as select twice(2)")
	for _, c := range []struct{ create, steps, message, drop string }{
		{"create view mine as table orders", " --replace", "view mine depends on table orders", "drop view mine"},
		{"create table mine (id int references orders)", " --replace", "on table mine depends on table orders", ""},
		{"insert into mine values (1)", " -I g --replace", "foreign key of table public.mine", "drop table mine"},
		{"create table mine partition of orders default", "", "table public.mine", ""},
		{"insert into orders values (99)", " -I g", "table public.mine", "drop table mine"},
	} {
		db.Exec(c.create)
		tool(t, db, load+c.steps).Run().WantStatus(1).WantStderr(c.message)
		want(t, db, "select count(*) from low", "3")
		if c.drop != "" {
			db.Exec(c.drop)
		}
	}
	tool(t, db, load).MustRun()
	want(t, db, "select twice('a', null), (table four)", "aa|4")
}

// application has most kinds of object, with dependencies in both directions.
const application = `
create schema app;
create extension citext;
create type app.mood as enum ('up', 'down');
create type app.pair as (a int, b app.mood);
create type app.span as range (subtype = float8);
create domain app.positive as int check (value > 0);
create collation app.plain (locale = 'C');
create text search configuration app.words (copy = simple);
create sequence app.tickets;
create table app.kinds (id int primary key, name text collate app.plain);
create function app.first_kind() returns int language sql begin atomic select min(id) from app.kinds; end;
create table orders (id serial primary key, mood app.mood, n app.positive, kind int default app.first_kind(), mail citext);
create table app.lines (id int generated always as identity, "order" int references orders) partition by hash (id);
create table app.lines_0 partition of app.lines for values with (modulus 1, remainder 0);
create index on app.lines ("order");
create statistics app.both on id, n from orders;
create function app.touch() returns trigger language plpgsql as $$ begin new.n := 1; return new; end $$;
create trigger touch before insert on orders for each row execute function app.touch();
create function app.busy() returns boolean language sql begin atomic select count(*) > 9 from orders; end;
create policy calm on orders using (not app.busy());
create procedure app.rest(inout n int default 1) language sql as 'select 1';
create aggregate app.total(int) (sfunc = int4pl, stype = int);
create function app.same(app.pair, app.pair) returns boolean language sql as 'select true';
create operator app.=== (function = app.same, leftarg = app.pair, rightarg = app.pair);
create view app.moods as select mood from orders;
create materialized view app.counts as select count(*) from app.moods;
comment on table orders is 'what people buy';`

func TestADumpLoadsAgainAndAgain(t *testing.T) {
	t.Parallel()
	source := newDB(t)
	tool(t, source, "bench-init --suite "+shop(t, application)).MustRun()
	dump := harness.Command(t, pgtest.Program(t, pgtest.Latest, "pg_dump"), "--schema-only").Env(source.Env()...).MustRun().WantStdout(`\restrict`).Stdout
	dir := shop(t, dump)
	write(t, dir, "after-load.sql", "create view recent as table orders")
	write(t, dir, "indexes.sql", "create index on orders (mood); create view newest as table recent; comment on table orders is 'what is bought'")

	db := newDB(t)
	for _, options := range []string{"", " -j 2"} {
		tool(t, db, "bench-init --suite "+dir+options).MustRun()
	}
	want(t, db, `select count(*), split_part(obj_description('orders'::regclass), E'\n', 1) from newest`, "3|what is bought")
	tool(t, db, "bench-init -I d --suite "+dir).MustRun()
	want(t, db, "select to_regnamespace('app'), count(*) from pg_class where relnamespace = 'public'::regnamespace", "NULL|0")

	byHand := newDB(t) // This is also how a release without marks left the database.
	byHand.Exec(application)
	byHand.Exec("drop policy calm on orders; drop operator app.=== (app.pair, app.pair); drop text search configuration app.words; alter table app.kinds drop name; drop collation app.plain")
	tool(t, byHand, "bench-init --suite "+dir).Run().WantStatus(1).WantStderr("type app.mood")
	tool(t, byHand, "bench-init --replace --suite "+dir).MustRun()
}

func TestSmallDumps(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Oldest).NewDB(t)
	for name, rows := range map[string]string{"dump-restrict": "0", "second-load": "0", "seed-rows": "3"} {
		for _, options := range []string{"", " -j 2", " -I g"} {
			tool(t, db, "bench-init --suite testdata/"+name+options).MustRun()
			want(t, db, "select count(*) from kinds", rows)
		}
	}
}

func TestGeneratedRowsJoinThoseOfTheSchema(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	load := "bench-init -j 2 --suite " + shop(t, ordersSQL+"insert into orders values (100)")
	tool(t, db, load).MustRun()
	tool(t, db, load+" -I g").Run().WantStatus(1).WantStderr("would lose rows that schema.sql inserted", "from step d")
	want(t, db, "select sum(id) from orders", "106")
}

func TestAnotherSessionsNewTableIsNotMarked(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	other := db.Connect()
	pgtest.Must(t, other.Exec(t.Context(), "select pg_advisory_lock(1)").Close())
	dir := shop(t, ordersSQL+`select pg_advisory_xact_lock(1);
		do $$ begin create table nested (); exception when others then raise; end $$`)
	load := tool(t, db, "bench-init --suite "+dir).Start()
	db.WaitFor("select count(*) = 1 from pg_stat_activity where datname = current_database() and wait_event = 'advisory'")
	pgtest.Must(t, other.Exec(t.Context(), "create table mine ()").Close())
	pgtest.Must(t, other.Close(t.Context()))
	load.Wait().WantStatus(0)
	tool(t, db, "bench-init -I d --suite "+dir).MustRun()
	want(t, db, "select to_regclass('mine'), to_regclass('nested')", "mine|NULL")
}
