package replay

import (
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func wantReplay(t *testing.T, db *pgtest.DB, statements ...string) {
	t.Helper()
	var log serverLog
	log.run(1, statements...)
	replayFaithfully(t, db, log.capture(t))
}

// The function dblink_exec is a stand-in that does nothing.
const eventTriggerSchema = `
create function dblink_exec(text) returns int language sql as 'select 1';
create language plpython3u handler plpgsql_call_handler;
create function announce() returns event_trigger language plpgsql as 'begin perform dblink_exec(null); end';
create table reviews (comment text check (comment <> ''), security int, refresh bool);
create view v as select comment, case when refresh then comment else security::text end as shown from reviews;
create function tidy() returns trigger language plpgsql as $$
	declare comment text; begin comment := new.comment; execute 'select $1' using 'comment'; return new; end $$;
create trigger tidy before insert on reviews for each row execute function tidy();
create function one() returns int return 1;
create function two() returns int begin atomic select 2; end;

create function plain() returns void language plpgsql as 'begin if true then create temp view w as select 1; end if; end';
create function noted() returns void language sql as $$comment on view v is 'x'$$;
create function tagged() returns void language plpgsql as $$begin execute $q$create or replace view w as select 1$q$; end$$;
create function escaped() returns void language plpgsql as $$begin execute E'\ncreate view w as select 1'; end$$;
create function built(kind text) returns void language plpgsql as $$begin execute format('create %s w', kind); end$$;
create function py() returns void language plpython3u as $$plpy.execute("""-- Make it.
	create view w as select 1""")$$;
`

func TestOnlyDDLFiresEventTriggers(t *testing.T) {
	t.Parallel()
	const announce = "the function announce"
	db := newDB(t, eventTriggerSchema)
	db.Exec("create event trigger announce on ddl_command_end execute function announce()")
	wantReplay(t, db, "select * from v", "insert into reviews values ('good')", "select one(), two()")
	wantRefusal(t, db, "create temp table scratch (n int)", announce)
	wantRefusal(t, db, "select noted()", announce)

	db.Exec("alter event trigger announce disable")
	wantReplay(t, db, "create temp table scratch (n int)")
	wantRefusal(t, db, "do $$ begin alter event trigger announce enable; end $$", announce)

	db.Exec(`drop event trigger announce;
		create event trigger announce on ddl_command_end when tag in ('create view', 'select into') execute function announce()`)
	wantReplay(t, db, "create temp table scratch (view int)", "drop table scratch", "select noted()")
	for _, sql := range []string{
		"select plain()", "select tagged()", "select escaped()", "select built('view')", "select py()",
		"select 1; create temp view w as select 1",
		"select 1; do $$ begin create view w as select 1; end $$",
		"select * into copied from reviews",
		"do $$ begin create extension citext; end $$",
	} {
		wantRefusal(t, db, sql, announce)
	}
}

func TestNamingAFunctionInDDLIsNoCall(t *testing.T) {
	t.Parallel()
	db := newDB(t, `create schema net;
		create function net.http_get(url text) returns text language sql as 'select url';
		create function fetch_page() returns text language sql as 'select net.http_get(null)';
		create function secure() returns event_trigger language plpgsql as $$ begin
			if false then
				ALTER function net.http_get(url text) SECURITY DEFINER;
				REVOKE ALL ON FUNCTION net.http_get(url text) FROM PUBLIC;
				GRANT EXECUTE ON FUNCTION fetch_page(), net.http_get(url text) TO PUBLIC;
				execute 'drop function if exists net.http_get(text)';
			end if; end $$;
		create event trigger secure on ddl_command_end execute function secure();
		create function beside() returns void language plpgsql as $$ begin execute format('drop function f()', fetch_page()); end $$;
		create function joined() returns void language plpgsql as $$ begin perform from a join routine on routine.x = fetch_page(); end $$`)
	wantReplay(t, db, "create temp table scratch (n int)", "comment on function fetch_page() is 'x'")
	for _, sql := range []string{
		"select beside()",
		"select joined()",
		"alter function fetch_page() rename to other",
		"create trigger t after insert on scratch execute function fetch_page()",
	} {
		wantRefusal(t, db, sql, "fetch_page, which uses http_get")
	}
}

func TestAForeignNamesakeDoesNotBarALocalWrite(t *testing.T) {
	t.Parallel()
	db := newDB(t, `create foreign data wrapper nowhere; create server far foreign data wrapper nowhere;
		create schema remote; create schema s;
		create foreign table remote.lines (id int) server far;
		create foreign table remote.heir (id int) server far;
		create table orders (id int primary key);
		create table lines (id int references orders on update cascade on delete cascade);
		create table elder (id int); create table heir () inherits (elder);
		create view near_lines as select lines.id from lines;
		create function add_near() returns void language sql as 'insert into public.lines values (null)';

		create view far_lines as select * from remote.lines;
		create view farther as select * from far_lines;
		create table events (id int); create foreign table remote.events () inherits (events) server far;
		create table remote (id int);
		create function add_far() returns void language sql as 'insert into remote.lines values (1)';
		create function add_by_path() returns void language sql set search_path = remote as 'insert into lines values (1)';
		create function add_built() returns void language plpgsql as $$ begin execute format('delete from %s.lines', 'remote'); end $$;
		create table owners (id int primary key); create table pets (id int references owners on delete set null);
		create rule tell as on update to pets do also delete from remote.lines`)
	wantReplay(t, db, "insert into orders values (1)", "insert into near_lines values (1)", "update orders set id = 2",
		"delete from orders", "select add_near()", "delete from elder")
	for sql, table := range map[string]string{
		"delete from farther":  "remote.lines",
		"delete from events":   "remote.events",
		"select add_far()":     "remote.lines",
		"select add_by_path()": "remote.lines",
		"select add_built()":   "remote.lines",
		"delete from owners":   "remote.lines",
	} {
		wantRefusal(t, db, sql, "the foreign table "+table)
	}
}

// The function mirror is never run. It makes the check read the log.
func TestAnAuditedApplicationWithExtensionsReplays(t *testing.T) {
	t.Parallel()
	db := newDB(t, `create extension pgcrypto; create extension pg_trgm; create extension hstore; create extension citext;
		create extension ltree; create extension dblink; create extension postgres_fdw;
		create function mirror() returns text language plpgsql as 'begin return dblink_exec(null); end';
		create schema audit;
		create table audit.log (id bigserial primary key, action text, changes hstore, comment text);
		create function audit.record() returns trigger language plpgsql security definer set search_path = public as $$ begin
			execute format('insert into %I.log (action, changes) values ($1, $2)', 'audit') using tg_op, hstore(new) - hstore(old);
			return null; end $$;
		create table users (id serial primary key, email citext unique, digest text, path ltree, comment text);
		create index on users using gin (comment gin_trgm_ops); create index on users using gist (path);
		create trigger audit after insert or update or delete on users for each row execute function audit.record()`)
	wantReplay(t, db,
		"insert into users (email, digest, path, comment) values ('A@example.com', encode(digest('x', 'sha256'), 'hex'), 'a.b', 'good')",
		"update users set comment = replace(email, 'a', 'b') where email = 'a@example.com'",
		"create temp table found as select id from users where comment % 'good' or path <@ 'a'",
		"delete from users where id in (select id from found)")
	wantRows(t, db, "select action from audit.log order by id", "INSERT\nUPDATE\nDELETE")
	wantRefusal(t, db, "select mirror()", "mirror, which uses dblink_exec")
}
