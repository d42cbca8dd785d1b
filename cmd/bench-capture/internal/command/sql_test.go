package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhichConstantsAreValues(t *testing.T) {
	for _, test := range [][3]string{
		{"select a from t where id=17 and b = 'x' order by 1 limit 10", "SELECT a FROM t WHERE id = -5 AND b = E'y\\'' /* who */ ORDER BY 1 LIMIT 10",
			"select a from t where id=:'id_1' and b = :'b_1' order by 1 limit 10"},
		{"update t set n = n + 1, m = m+-70, due = due + 3", "update t set n = n + 1, m = m+9, due = due + 4",
			"update t set n = n + 1, m = m+ :m_1, due = due + :'due_1'::int"},
		{"select 1.5::numeric(10,2) from t where at > now() - interval '1 day' and n > 2.5", "select 7::numeric(10,2) from t where at > now() - interval '1 day' and n > 3",
			"select :'select_1'::numeric(10,2) from t where at > now() - interval '1 day' and n > :'n_1'::numeric"},
		{"select f(5000000000, date '2030-01-01', interval '2 h')", "select f(7, date '2030-01-01', interval '3 h')",
			"select f(:'f_1'::bigint, :'f_2'::date, :'date_1'::interval)"},
		{"select to_char(at, 'HH24:MI'), j->>'k', \"a:b\", v[1:n] from t", "", `select to_char(at,  E'HH24\x3aMI'), j->>'k',  U&"a\003ab", v[1: n] from t`},
		{"select coalesce(c, 'none'), count(*) from t where c <> 'none' group by coalesce(c, 'none')", "",
			"select coalesce(c, 'none'), count(*) from t where c <> :'c_1' group by coalesce(c, 'none')"},
		{"select concat('Dear ', name) from t", "", "select concat(:'concat_1'::text, name) from t"},
		{"select 1 from t where id in (1, 2)", "select 1 from t where id in (3, 4)", "select 1 from t where id in (:'id_1', :'id_2')"},
		{"select 1 from t where id not in (1)", "select 1 from t where id not in (3, 4)", "select 1 from t where id <> ALL(:'id_1')"},
		{"select unnest(array[1])", "select unnest(array[2,3])", "select unnest((:'unnest_1'::int[]))"},
		{"insert into t (a, b, c) values (1, null, now())", "insert into t (a, b, c) values (1, 'x', now())", "insert into t (a, b, c) values (:'a_1', :'b_1', now())"},
		{"insert into t (a, c) values (1, now())", "insert into t (a, c) values (1, now()), (3, now())",
			"insert into t (a, c) SELECT a, now() FROM json_populate_recordset(NULL::t, :'rows_1')"},
		{"insert into t values (1)", "insert into t values (2), (3)", "insert into t SELECT * FROM unnest(:'rows_1'::t[])"},
		{"select 1 from t where at in ('1'::time(3) with time zone)", "select 1 from t where at in ('2'::time(3) with time zone, '3'::time(3) with time zone)",
			"select 1 from t where at = ANY(:'at_1'::time(3) with time zone[])"},
		{"insert into t (a) values ('{1}'::int2[]::integer[])", "insert into t (a) values ('{2}'::int2[]::integer[]), (null)",
			"insert into t (a) SELECT a FROM json_populate_recordset(NULL::t, :'rows_1')"},
		{"select * from (values (1, 'a', '1'::date)) v", "select * from (values (2, null, '2'::date), (3, 'b', '3')) v",
			"select * from (SELECT * FROM unnest((:'column_1'::int[]), (:'column_2'::text[]), (:'column_3'::date[])) AS v (column1, column2, column3)) v"},
		{"update t set a = 1.0 where b = 1 and c = 2 and d = 0x1F", "update t set a = 2.5 where b = 5000000000 and c = 2.5 and d = 0x2F",
			"update t set a = :'a_1'::numeric where b = :'b_1'::bigint and c = :'c_1' and d = :'d_1'"},
		{"select c from part1 where k = 1", "select c from part22 where k = 2", `select c from :"part_1" where k = :'k_1'`},
		{"begin; set local app.tenant = 42; savepoint a1; commit", "begin; set local app.tenant = '43'; savepoint a2; commit",
			"begin;\nSELECT set_config('app.tenant', :'set_config_1', true);\nsavepoint s;\ncommit"},
		{"update t set a = 1; delete from u", "", "BEGIN;\nupdate t set a = :'a_1';\ndelete from u;\nCOMMIT"},
	} {
		if got := capture(t, queries(test[0], test[1])).sql(); got != test[2] {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[2])
		}
	}
}

func TestAParameterThatReadsAsAnIntervalIsOne(t *testing.T) {
	const execute = "1 LOG:  execute s: select now() - $1, n + $2"
	log := entries(execute, "1 DETAIL:  Parameters: $1 = '3 days', $2 = '3'", execute, "1 DETAIL:  Parameters: $1 = '-1 mons +00:00:04.5', $2 = '4'")
	if got := capture(t, log).sql(); got != "select now() - :'now_1'::interval, n + :'n_1'" {
		t.Errorf("got %s", got)
	}
}

func TestInsertedJSONKeepsItsKind(t *testing.T) {
	capture(t, queries("insert into t (j, s) values ('{}'::jsonb, '5')", "insert into t (j, s) values (null, ''), ('5'::jsonb, '{}')")).
		has("data/insert-t.csv", strings.ReplaceAll("row,rows_1\n1,\"[{'j':{},'s':'5'}]\"\n2,\"[{'j':null,'s':''},{'j':5,'s':'{}'}]\"\n", "'", `""`))
}

func TestAFewOneOffsAreLeftOut(t *testing.T) {
	log := append(slices.Repeat([]string{"select a from t"}, 99), "select version()")
	capture(t, queries(slices.Clone(log)...)).says(0, "captured 99 of 100", "1 1.0% 1.0% left out: shapes seen only once")
	capture(t, queries(log[1:]...)).says(0, "captured 99 of 99")
}

func TestLoopsOfAnyLengthMakeOneScript(t *testing.T) {
	var log []string
	for order := 1; order <= 3; order++ {
		log = append(log, "begin", fmt.Sprintf("insert into orders (id) values (%d)", 10*(order%2)))
		for line := range order {
			log = append(log, fmt.Sprintf("insert into lines (n) values (%d)", line))
		}
		log = append(log, fmt.Sprintf("update orders set done = true where id = %d", 10*(order%2)), "commit")
	}
	capture(t, queries(log...)).has("scripts/insert-orders.sql", `-- Seen 3 times.
\dataset insert_orders ../data/insert-orders.csv
\dataset insert_orders_loop1 ../data/insert-orders.loop1.csv
\pick insert_orders
begin;
insert into orders (id) values (:'id_1');
\for turn :first_1, :last_1
\pick insert_orders_loop1 :turn
insert into lines (n) values (:'n_1');
\endfor
update orders set done = :'done_1' where id = :'id_1';
commit;
`).has("data/insert-orders.csv", "row,id_1,first_1,last_1,done_1\n1,10,1,1,true\n2,0,2,3,true\n3,10,4,6,true\n").
		has("data/insert-orders.loop1.csv", "row,n_1\n1,0\n2,0\n3,1\n4,0\n5,1\n6,2\n")
}

func TestASampleKeepsHotKeysHot(t *testing.T) {
	log := make([]string, 4000)
	for i := range log {
		log[i] = fmt.Sprint("select 1 from t where k = ", i+1)
		if i >= 3000 {
			log[i] = "select 1 from t where k = 'hot'"
		}
	}
	o := capture(t, queries(log...), "--sample=400").says(0, "4000 100.0% 100.0% scripts/select-t.sql, with a sample of 400")
	if hot := strings.Count(o.files["data/select-t.csv"], "hot"); hot < 75 || hot > 125 {
		t.Errorf("the hot key is in %d rows of 400, want about 100", hot)
	}
}

func TestAScriptIsNamedForItsTable(t *testing.T) {
	for _, sql := range []string{
		"select id, now() from loans",
		"select now() from loans",
		"select distinct id from loans",
		"select extract(epoch from now() - due) from loans",
		"select substring(l.title from 2), trim(both 'x' from note) from loans l",
		"select due is distinct from returned from loans",
		"select count(*) from (select now() from loans) s",
	} {
		capture(t, queries(sql)).says(0, "scripts/select-loans.sql")
	}
}

func TestShapesBeyondTheLimitAreAccountedFor(t *testing.T) {
	log := []string{"select 1", "select 1"}
	for i := range 200 {
		log = append(log, fmt.Sprintf("select c%d from t", i))
	}
	capture(t, queries(log...)).says(0, "captured 129 of 202 statements", "scripts/select-t-127.sql", "73 36.1% 36.1% left out: shapes too rare")
}

func TestWhatIsUnsafeIsLeftOut(t *testing.T) {
	for reason, all := range map[string][]string{
		"DDL":         {"drop table t", "select * into copy from t", "begin; truncate t; commit"},
		"COPY":        {"copy t from program 'rm x'"},
		"maintenance": {"vacuum", "select pg_terminate_backend(5)"},
		"sets or holds a password or a role": {"alter role a password 'sesame'", "set role admin", "set session authorization a", "select set_config('role', 'a', false)",
			"update users set password = 'sesame'", "insert into c values ('postgres://a:sesame@h/d')", "set app.secret = 'sesame'"},
		"could not be read": {`select 1 \shell rm x`, "select 'open", "select (1"},
		"DO, EXPLAIN":       {"do $$ begin end $$"},
	} {
		for _, sql := range all {
			if o := capture(t, queries(sql), "--no-trace").says(1, "every statement was left out: "+reason); len(o.files) > 0 || strings.Contains(o.said, "sesame") {
				t.Errorf("%s: wrote %v, and said %s", sql, o.files, o.said)
			}
		}
	}
}

func TestReadOnly(t *testing.T) {
	log := queries("select 1 from t", "select 1 from t for update", "with d as (delete from t returning 1) select 1", "select nextval('s')", "begin", "select 2", "update t set a = a", "commit")
	o := capture(t, log, "--read-only").says(0, "captured 1 of 8", "left out: writes").has("session.sql", "")
	if !strings.Contains(o.files["suite.ini"], "read_only = true") {
		t.Errorf("the suite is not read-only:\n%s", o.files["suite.ini"])
	}
}

func TestNothingUndoesReadOnly(t *testing.T) {
	for _, sql := range []string{
		"set local transaction_read_only = off", "set transaction_read_only to off", `set local "Transaction_Read_Only" = 0`,
		"select set_config('transaction_read_only', 'off', true)", "select 1, pg_catalog.set_config('default_transaction_read_only', 'off', false)",
		"select set_config('transaction_' || 'read_only', 'off', true)", "select set_config(name, 'off', false) from t",
	} {
		capture(t, queries("begin", sql, "select f()", "commit"), "--read-only", "--no-trace").says(1, "every statement was left out: writes")
	}
	for _, sql := range []string{
		"set default_transaction_read_only = off", "set default_transaction_read_only = on", "reset transaction_read_only",
		"set session characteristics as transaction read write", "set session characteristics as transaction read only",
		"select set_config('default_transaction_read_only', 'off', false)",
	} {
		if got := capture(t, queries(sql, "select f()"), "--read-only").has("session.sql", "").sql(); got != "select f()" {
			t.Errorf("%s: got %s", sql, got)
		}
	}
	log := queries("begin isolation level serializable, read write", "set session transaction read write", "select f()", "commit")
	const want = "BEGIN ISOLATION LEVEL SERIALIZABLE , READ ONLY;\nSET SESSION TRANSACTION READ ONLY;\nselect f();\ncommit"
	if got := capture(t, log, "--read-only").sql(); got != want {
		t.Errorf("got %s", got)
	}
}
