package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// traced returns the trace's header and its queries.
func (o outcome) traced() (trace.Header, []*trace.Event) {
	o.t.Helper()
	reader, err := trace.OpenFolder(o.says(0).dir)
	if err != nil {
		o.t.Fatal(err)
	}
	defer reader.Close()
	var all []*trace.Event
	for {
		event, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return reader.Header, all
		}
		if err != nil {
			o.t.Fatal(err)
		}
		if event.Kind == trace.Query {
			all = append(all, event)
		}
	}
}

// hasTrace compares the trace's transactions, each with semicolons between its queries.
func (o outcome) hasTrace(want ...string) outcome {
	o.t.Helper()
	var got []string
	_, all := o.traced()
	for _, q := range all {
		if q.Begins != nil {
			got = append(got, q.SQL)
		} else {
			got[len(got)-1] += "; " + q.SQL
		}
	}
	if !slices.Equal(got, want) {
		o.t.Errorf("the trace has\n%q\nwant\n%q\n%s", got, want, o.said)
	}
	return o
}

func TestTheTraceHasValuesProtocolsTimesAndNames(t *testing.T) {
	o := capture(t, interleaved())
	header, all := o.traced()
	var got []string
	for _, q := range all {
		line := fmt.Sprintf("%d %v-%v %s %s %.6s failed=%t", q.Session, q.Start, q.End, q.Protocol, q.Name, q.SQL, q.Failed)
		if q.Begins != nil {
			line += fmt.Sprintf(" %s %s", header.Shapes[q.Begins.Shape], q.Begins.Outcome)
		}
		got = append(got, line)
	}
	want := []string{
		"1 0s-0s simple  SET se failed=false set committed",
		"1 1s-2s simple  begin failed=false update-t committed",
		"1 5.995s-9s prepared S_1 update failed=false",
		"2 8s-10s simple  select failed=true select aborted",
		"1 12s-12s simple  commit failed=false",
		"2 16s-16s simple  begin failed=false transaction rolled_back",
		"2 16s-16s simple  ROLLBA failed=false",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got\n%s", strings.Join(got, "\n"))
	}
	if values := all[2].Values; len(values) != 2 || *values[0] != "it's,\n$2 = \\" || values[1] != nil {
		t.Errorf("the values are %v", values)
	}
	if header.Duration != 16*time.Second || header.Began.Format(time.TimeOnly) != "09:00:00" || !slices.Equal(header.Searched, []trace.Table{{Name: "t"}}) {
		t.Errorf("the header is %+v", header)
	}
	if info, err := os.Stat(filepath.Join(o.dir, trace.File)); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info.Mode(), err)
	}
}

func TestTheTraceKeepsWhatTheMixCannot(t *testing.T) {
	all := []string{
		"declare c cursor with hold for select 1", "fetch 2 from c", "close c", "create temp table x (a int)", "select pg_advisory_lock(1)",
		"create function pg_temp.f(int) returns int as $$ begin if $1 > 0 then return 1; end if; end $$ language plpgsql",
		"create function g(int) returns int begin atomic select $1; end", "prepare p as select $1", "execute p(1)", "deallocate p",
		"select set_config('role', 'web', true)", "set role web", "update users set password = 'digest'", "alter table t add b int", "grant select on t to web",
		"vacuum t", "do $$ begin perform 1; end $$", "explain select 1", "listen a", "copy t to stdout", "select * from pg_catalog.pg_replication_slots",
		"create trigger a after insert on t for each row execute function f()", "select 'alter system' from role",
	}
	o := capture(t, queries(slices.Clone(all)...)).hasTrace(all...)
	wantInert(o)
}

func TestNothingInTheTraceReachesOutside(t *testing.T) {
	for _, sql := range []string{
		"alter system set fsync = off", "/* x */ ALTER ROLE a PASSWORD 'sesame'", "create user a", "drop owned by a", "reassign owned by a to b", "grant a to b",
		"grant connect on database d to a", "create database d", "alter database d set work_mem = 1", "comment on role a is 'x'", "drop tablespace s",
		"create subscription s connection 'x' publication p", "create server s foreign data wrapper w", "create foreign table f () server s", "import foreign schema a",
		"copy t to program 'x'", "copy (select 1 from stdin) to '/tmp/x'", "copy t (a) from '/tmp/x'", "copy t from stdin", "load 'x'", "checkpoint",
		"select pg_terminate_backend(5)", `select pg_catalog."pg_cancel_backend"(5)`, "select (pid).pg_terminate_backend from a", "select lo_export(1, 'x')",
		"select * from dblink('x', 'y') as t (a int)", "create extension dblink", "select cron.schedule('a', 'b')", "select pg_read_file('x')",
		"select 1; alter system reset all", "explain analyze select pg_reload_conf()", "declare c cursor for select pg_promote()", "prepare p as select dblink_exec($1)",
		"do $$ begin perform 1; create role a; end $$", "do 'begin copy t to ''/tmp/x''; end'", "do $$ begin execute 'alter ' || 'role a'; end $$", "do language plperlu $$ 1 $$",
		"create function f() returns int as 'lib', 'f' language c", "create function f() returns bool begin atomic select 1; select pg_reload_conf(); end",
		"create or replace function f() returns bool as $$ select pg_cancel_backend(1) $$ language sql", "select query_to_xml('select 1', true, true, '')",
		"update pg_authid set rolsuper = true", "delete from pg_catalog.pg_database", "commit prepared 'a'", `select U&"pg_reload_con\0066"()`,
		"insert into c values ('postgres://a:sesame@h/d')", "select crypt('sesame', 'x')", "set client_encoding = 'LATIN1'",
	} {
		o := capture(t, queries(sql, "select 1")).hasTrace("select 1").says(0, "traced 1 of 2")
		if header, _ := o.traced(); header.LeftOutPercent() != 50 || strings.Contains(o.said, "sesame") {
			t.Errorf("%s: %+v\n%s", sql, header, o.said)
		}
	}
	capture(t, queries("begin", "update t set a = b", "select pg_cancel_backend(1)", "commit")).hasTrace("begin; update t set a = b; commit")
	capture(t, queries("begin", "truncate t", "copy t from stdin", "commit", "select 1")).hasTrace("select 1").
		says(0, "1 COPY t its rows are not in the log", "1 TRUNCATE t in a transaction with")
	capture(t, queries("begin", "update t set a = b", "prepare transaction 'a'", "select 1")).hasTrace("select 1")
}

func TestAReadOnlyTrace(t *testing.T) {
	log := queries("begin read write", "select f()", "commit", "set default_transaction_read_only = off", "reset transaction_read_only", "create table t ()",
		"begin", "set work_mem = 100", "delete from t", "commit", "prepare p as insert into t values ($1)", "execute p(1)", "do $$ begin end $$",
		"declare c cursor for select set_config('transaction_read_only', 'off', true)", "select 1")
	o := capture(t, log, "--read-only").hasTrace("BEGIN READ ONLY; select f(); commit", "set work_mem = 100", "prepare p as insert into t values ($1)", "select 1")
	if header, _ := o.traced(); !header.ReadOnly || header.Searched != nil {
		t.Errorf("the header is %+v", header)
	}
}

func TestAFailureWithoutValuesGetsAStandIn(t *testing.T) {
	log := entries(timedQuery+"begin", "1 ERROR:  duplicate key", "1 STATEMENT:  insert into t (a) values ($1)", timedQuery+"rollback",
		timedQuery+"begin", "1 ERROR:  could not serialize", "1 STATEMENT:  update t set a = $1", timedQuery+"commit",
		"1 ERROR:  division by zero", "1 STATEMENT:  select a / 0")
	capture(t, log).hasTrace("begin; WITH attempt AS (insert into t (a) values ($1)\nRETURNING 1) SELECT count(*) / 0 FROM attempt; rollback",
		"begin; SELECT 1 / 0; commit", "select a / 0").says(0, "traced 5 of 7")
}

func TestAFailureGetsTheValuesThatWereBound(t *testing.T) {
	const insert = "insert into t (a) values ($1)"
	log := entries("1 LOG:  duration: 0.1 ms  bind S_1/C_2: "+insert, bound+"$1 = 'x'", "1 ERROR:  duplicate key", "1 STATEMENT:  "+insert)
	if _, all := capture(t, log).hasTrace(insert).traced(); !all[0].Failed || all[0].Name != "S_1" || *all[0].Values[0] != "x" {
		t.Errorf("got %+v", all[0])
	}
}

func TestTheTraceHasWholeTransactions(t *testing.T) {
	capture(t, queries("delete from t", "rollback", "select 1")).hasTrace("select 1")
	capture(t, queries("begin", "commit and chain", "rollback")).hasTrace("begin; commit and chain; rollback")
	failure := []string{"1 ERROR:  no", "1 STATEMENT:  begin; select f(); commit"}
	capture(t, entries(slices.Concat(failure, []string{timedQuery + "rollback"}, failure, []string{timedQuery + "select 1"})...)).
		hasTrace("begin; select f(); commit; rollback", "begin; select f(); commit", "select 1")
	capture(t, queries("set work_mem = 1", "discard all", "set search_path = a", "prepare p as select 1", "select 1", "execute p"), "--from=2030-01-31 09:00:05").
		hasTrace("discard all", "set search_path = a", "prepare p as select 1", "execute p")
	capture(t, entries(`1 WARNING:  nonstandard use of \\ in a string literal`, timedQuery+`select '\\'`)).hasTrace("SET standard_conforming_strings = off", `select '\\'`)
}

func TestAHugeTransactionIsLeftOutWhole(t *testing.T) {
	large := "select '" + strings.Repeat("x", 1<<20) + "'"
	log := slices.Concat([]string{"begin"}, slices.Repeat([]string{large}, 18), []string{"commit", "select 1"})
	capture(t, queries(log...)).hasTrace("select 1").says(0, "traced 1 of 21", "too large to hold")
}

func TestTheTraceIsOfOneDatabase(t *testing.T) {
	log := entries("1 me@postgres LOG:  statement: delete from t", "2 me@shop LOG:  statement: select 1", "2 me@shop LOG:  statement: select 2")
	header, all := capture(t, log).hasTrace("select 1", "select 2").says(0, "ran in another database").traced()
	if all[0].Start != 0 || header.Duration != time.Second || header.Sessions != 1 || header.Searched != nil {
		t.Errorf("the header is %+v", header)
	}
	capture(t, log, "--database=postgres").hasTrace("delete from t")
}

func TestWholeSecondsAreSpread(t *testing.T) {
	log := strings.Repeat("2030-01-31 09:00:00 UTC [1] LOG:  statement: select 1\n", 4)
	if _, all := capture(t, log).traced(); all[1].Start != 250*time.Millisecond || all[3].Start != 750*time.Millisecond {
		t.Errorf("the queries start at %v and %v", all[1].Start, all[3].Start)
	}
}

// withTransactionIDs writes one session's log. Each entry begins with its transaction's number.
func withTransactionIDs(all ...string) (log, prefix string) {
	for i, entry := range all {
		all[i] = "1 3/" + strings.Replace(entry, " ", " LOG:  duration: 0.1 ms  ", 1)
	}
	return entries(all...), "--prefix=%m [%p] %v "
}

func TestPipelinedStatementsStayOneTransaction(t *testing.T) {
	const first, second = "update t set a = b", "delete from u"
	log, prefix := withTransactionIDs("7 execute s: "+first, "7 execute r: "+second, "8 execute s: "+first, "8 execute r: "+second)
	want := "BEGIN; " + first + "; " + second + "; COMMIT"
	capture(t, log, prefix).hasSQL("BEGIN", first, second, "COMMIT").hasTrace(want, want)
	log, prefix = withTransactionIDs("7 execute s: "+first, "8 execute s: "+first)
	capture(t, log, prefix).hasSQL(first).hasTrace(first, first)
}

func TestALogSampledByTransactionGivesOnlyAMix(t *testing.T) {
	wantAbsent := func(o outcome) {
		t.Helper()
		_, err := trace.OpenFolder(o.says(0, "There is no trace", "scripts/select.sql").dir)
		if !errors.As(err, new(*trace.AbsentError)) || !strings.Contains(err.Error(), "log_transaction_sample_rate") {
			t.Errorf("got %v", err)
		}
	}
	wantAbsent(capture(t, entries(`9 LOG:  parameter "log_transaction_sample_rate" changed to "0.1"`, timedQuery+"select 1")))
	var sampled []string
	for i := range 10 {
		sampled = append(sampled, fmt.Sprint(1+3*i, " execute s: select 1"))
	}
	log, prefix := withTransactionIDs(sampled...)
	wantAbsent(capture(t, log, prefix))
}

func TestAccesses(t *testing.T) {
	for sql, want := range map[string]string{
		`update "s"."T" set a = 1, b = b + 1 where ("T".id = 5 and v in (1, 2) and c > 3)`:            "update T keys[{id [5]} {v [1 2]}] set[{a [1]} {b []}] 0",
		"delete from t where id = 1 or id = 2":                                                        "delete t keys[] set[] 0",
		"delete from t where id = 1 + n and k = any('{1,2}'::int[])":                                  "delete t keys[{k [1 2]}] set[] 0",
		"insert into t (id, a, b, c) values (default, 1, null, 'x'::text), (default, 1, 2, 'y')":      "insert t keys[{a [1 1]} {c [x y]}] set[{b []}] 2",
		"insert into t (k) values (1) on conflict (k) do update set n = 2":                            "insert t keys[{k [1]}] set[] 1, update t keys[] set[{n [2]}] 0",
		"insert into t (k) select k from u where id = 3":                                              "insert t keys[] set[{k []}] 0, read u keys[{id [3]}] set[] 0",
		"select 1 from t a join u on a.k = u.k, v where a.id = 1 and n = 2 for update":                "lock t keys[{id [1]}] set[] 0, lock v keys[] set[] 0, lock u keys[] set[] 0",
		"with d as (delete from t where id = 1 returning *) select extract(year from at), f() from d": "delete t keys[{id [1]}] set[] 0, read d keys[] set[] 0, opaque",
		"select nextval('s.q'), pg_advisory_lock(1, 2)":                                               "sequence q keys[] set[] 0, advisory pg_advisory_lock keys[{key [1,2]}] set[] 0, opaque",
		"truncate a, b":             "whole a keys[] set[] 0, whole b keys[] set[] 0",
		"create index i on t (a)":   "whole t keys[] set[] 0",
		"drop index i":              "whole  keys[] set[] 0",
		"create temp table t (a b)": "",
	} {
		_, all := capture(t, queries(sql)).traced()
		var got []string
		for _, a := range all[0].Accesses {
			got = append(got, fmt.Sprintf("%s %s keys%v set%v %d", a.Mode, a.Table, a.Keys, a.Set, a.Rows))
		}
		if all[0].Opaque {
			got = append(got, "opaque")
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s:\n got %s\nwant %s", sql, strings.Join(got, ", "), want)
		}
	}
}

func TestParametersThatNeedAType(t *testing.T) {
	log := entries(timedExecute+"select * from f($1, $2) as result", bound+"$1 = NULL, $2 = '1'",
		timedExecute+"select now() - $1, $2 is null, $3 is null or a = $3", bound+"$1 = '3 days', $2 = 'x', $3 = '1'")
	if _, all := capture(t, log).traced(); !slices.Equal(all[0].Types, []uint32{2278, 0}) || !slices.Equal(all[1].Types, []uint32{1186, 25, 0}) {
		t.Errorf("got %v and %v", all[0].Types, all[1].Types)
	}
}
