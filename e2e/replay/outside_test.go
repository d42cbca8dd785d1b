package replay

import (
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// None of this code is ever run. So dblink_exec is a stand-in, and the languages
// borrow the handler of PL/pgSQL.
const hiddenCodeSchema = `
create function dblink_exec(text) returns int language sql immutable as 'select 1';
create language plpython3u handler plpgsql_call_handler;
create language plperlu handler plpgsql_call_handler;
create foreign data wrapper nowhere; create server far foreign data wrapper nowhere;
create foreign table away (n int) server far;
create function tell(int) returns int language plpgsql immutable as 'begin return dblink_exec(null); end';
create function send() returns int language sql as 'insert into away values (1) returning 1';
create function fire() returns trigger language plpgsql as 'begin perform send(); return null; end';
create function nothing() returns trigger language plpgsql as 'begin return new; end';

create table plain (n int default abs(1) check (n > 0));
create table ruled (n int); create rule mirror as on insert to ruled do also select dblink_exec('x');
create table relayed (n int); create rule relay as on insert to relayed do also update away set n = 1;
create table defaulted (n int, m int default tell(1));
create table sent (n int, m int default send());
create table computed (n int, m int generated always as (tell(n)) stored);
create table checked (n int constraint told check (dblink_exec('x') > n));
create table indexed (n int); create index on indexed (tell(n));
create table keyed (n int) partition by list (tell(n));
create table guarded (n int); create policy own on guarded using (dblink_exec('x') = n);
create table watched (n int);
create trigger watch before insert on watched for each row when (tell(new.n) > 0) execute function nothing();
create view linked as select dblink_exec('x');
create materialized view kept as select dblink_exec('x') with no data;
create function renew() returns void language sql as 'refresh materialized view kept';
create table parent (id int primary key); create table child (id int references parent on update cascade);
create trigger fire after update or truncate on child execute function fire();
create table elder (n int); create table heir () inherits (elder);
create trigger fire after delete on heir for each row execute function fire();
create function step(int, int) returns int language sql as 'select tell($2)';
create aggregate total(int) (sfunc = step, stype = int);
create function padded(n int default tell(1)) returns int language sql as 'select n';
create function renamed() returns bool language internal as 'pg_reload_conf';
create table namesake (n int); create function namesake() returns int language sql as 'select tell(1)';
create function via_namesake() returns int language sql as 'select namesake()';

create function py_link() returns void language plpython3u as $$
	# It's quoted by Python's rules.
	plpy.execute("select dblink_exec('x')")$$;
create function py_write() returns void language plpython3u as $$plpy.cursor("insert into \"away\" values (1)")$$;
create function py_copy() returns void language plpython3u as $$plpy.execute("COPY plain TO '/x'")$$;
create function py_post() returns void language plpython3u as $$import json, requests$$;
create function py_sum() returns void language plpython3u as $$import copy; requests = 1 # to count them
	from urllib.parse import urlparse
	plpy.execute("select * from requests")$$;
create function pl_link() returns void language plperlu as $$spi_exec_query('select dblink_exec($1)');$$;
create function pl_get() returns void language plperlu as $$use LWP::Simple;$$;
create function announce() returns event_trigger language plpgsql as 'begin perform dblink_exec(null); end';
`

func wantRefusal(t *testing.T, db *pgtest.DB, sql, message string) {
	t.Helper()
	var log serverLog
	log.run(1, sql)
	replayCommand(t, db, log.capture(t), "--in-place").Run().WantStatus(1).WantStderr(message)
}

func TestCodeThatNoStatementNamesIsFollowed(t *testing.T) {
	t.Parallel()
	const (
		tell = "the function tell, which uses dblink_exec"
		away = "the foreign table public.away"
	)
	db := newDB(t, hiddenCodeSchema)
	for sql, message := range map[string]string{
		"insert into ruled values (1)":     "the rule mirror on ruled, which uses dblink_exec",
		"insert into relayed values (1)":   away,
		"insert into defaulted values (1)": tell,
		"insert into sent values (1)":      away,
		"update computed set n = 1":        tell,
		"insert into checked values (1)":   "the constraint told on checked",
		"insert into indexed values (1)":   tell,
		"insert into keyed values (1)":     tell,
		"select * from guarded":            "the policy own on guarded",
		"insert into watched values (1)":   tell,
		"select * from linked":             "the view linked",
		"refresh materialized view kept":   "the view kept",
		"select renew()":                   "the view kept",
		"update parent set id = 2":         away,
		"truncate parent cascade":          away,
		"delete from elder":                away,
		"select total(n) from plain":       tell,
		"select padded()":                  tell,
		"select renamed()":                 "renamed, which uses pg_reload_conf",
		"select via_namesake()":            tell,
		"select py_link()":                 "py_link, which uses dblink_exec",
		"select py_write()":                away,
		"select py_copy()":                 "py_copy, which uses COPY",
		"select py_post()":                 "py_post, which uses requests",
		"select pl_link()":                 "pl_link, which uses dblink_exec",
		"select pl_get()":                  "pl_get, which uses LWP::Simple",

		"create function later() returns int language sql as 'select send()'": away,
	} {
		wantRefusal(t, db, sql, message)
	}

	db.Exec("create event trigger announce on ddl_command_end execute function announce()")
	wantRefusal(t, db, "create table more (n int)", "the function announce")

	var log serverLog
	log.run(1, "insert into plain values (1)", "select * from ruled, relayed, checked", "delete from defaulted",
		"insert into parent values (1)", "insert into elder values (1)")
	log.fail(1, "select py_sum()", "it is not PL/pgSQL")
	replayFaithfully(t, db, log.capture(t))
}

func TestCodeThatAnyStatementMaySetOffIsRefused(t *testing.T) {
	t.Parallel()
	const tell = `create type word as (n int);
		create function tell(int) returns word language plpgsql as 'begin perform dblink_exec(null); end';`
	db := newDB(t, tell)
	for _, c := range []struct{ create, drop string }{
		{"create domain told as int check (tell(value) is not null)", "drop domain told"},
		{"create operator @@@ (rightarg = int, function = tell)", "drop operator @@@ (none, int)"},
		{"create cast (int as word) with function tell", "drop cast (int as word)"},
	} {
		db.Exec(c.create)
		wantRefusal(t, db, "select 1", "the function tell")
		db.Exec(c.drop)
	}
}
