package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// repeated writes the log of so many transactions. In the statements, # is the transaction's number from 1.
func repeated(times int, statements ...string) string {
	var all []string
	for i := range times {
		for _, sql := range slices.Concat([]string{"begin"}, statements, []string{"commit"}) {
			all = append(all, strings.ReplaceAll(sql, "#", fmt.Sprint(i+1)))
		}
	}
	return queries(all...)
}

func (o outcome) scriptHas(parts ...string) outcome {
	o.t.Helper()
	script := o.script()
	for _, part := range parts {
		if !strings.Contains(script, part) {
			o.t.Errorf("want %s in\n%s", part, script)
		}
	}
	wantInert(o)
	return o
}

func TestAReturnedIDReachesItsChildren(t *testing.T) {
	const order = "insert into orders (who) values (7) returning id"
	capture(t, repeated(2, order, "insert into lines (order_id, product_id) values (90#, 5)", "update orders set total = 3 where id = 90#")).
		scriptHas(`returning id \aset orders_1_`, "values (:'orders_1_id', :'product_id_1')", "where id = :'orders_1_id'")
	capture(t, repeated(2, `insert into "Order" (who) values (7) returning *`, `insert into l ("orderId") values (90#)`, `insert into l ("orderId") values (90#)`)).
		scriptHas(`("orderId") values (:'order_1_id')`)
	// Without names, only many rising values show it.
	capture(t, repeated(9, order, "insert into lines values (90#, 5)")).scriptHas("values (:'orders_1_id', :'column2_1')")

	batches := queries("begin", order, "insert into lines (order_id, n) values (901, 1)", "commit", "begin", order, "insert into lines (order_id, n) values (902, 1), (902, 2)", "commit")
	capture(t, batches).scriptHas("SELECT :'orders_1_id', n FROM json_populate_recordset")

	for _, other := range [][]string{
		{order, "insert into lines (order_id) values (5)"},
		{order, "update customers set n = 1 where id = 90#"},
		{order, "insert into lines (customer_id, quantity) values (90#, #)", "select 1 from customers"},
		{"select 1 from lines where order_id = 90#", order, "insert into lines (order_id) values (90#)"},
		{"insert into orders (who) values (7), (8) returning id", "insert into lines (order_id) values (90#)"},
	} {
		if script := capture(t, repeated(9, other...)).script(); strings.Contains(script, `\aset`) {
			t.Errorf("a link that the log does not show:\n%s", script)
		}
	}
}

func TestALockedRowReachesLaterStatements(t *testing.T) {
	capture(t, repeated(2, "select j.id as k, j.order_id from jobs j limit 1 for update skip locked", "update orders set done = true where id = 7#", "delete from jobs where id in (#)")).
		scriptHas("skip locked \\aset jobs_1_\n\\if :ROW_COUNT > 0\nupdate", "where id = :'jobs_1_order_id'", "in (:'jobs_1_k');\n\\endif\ncommit")
	capture(t, repeated(2, "select * from parts where id = # for update", "update parts set n = 5 where id = #")).
		hasSQL("begin", "select * from parts where id = :'id_1' for update", "update parts set n = :'n_1' where id = :'id_1'", "commit")
}

func TestAVersionFollowsItsRow(t *testing.T) {
	for sql, want := range map[string]string{
		"update p set lock_version = 1 where p.id = # and p.lock_version = 0": "set lock_version = (p.lock_version + 1) where p.id = :'id_1' and p.lock_version = p.lock_version",
		"update p set version = version + 1 where id = # and version = #":     "set version = version + 1 where id = :'id_1' and version = version",
		"update p set status = 1 where id = # and status = 0":                 "set status = :'status_1' where id = :'id_1' and status = :'status_2'",
		"update p set version = 5 where id = # and version = 0":               "and version = :'version_2'",
		"update p set version = 1 where version = 0":                          "where version = :'version_2'",
	} {
		capture(t, repeated(2, sql)).scriptHas(want)
	}
}

func TestWhichInsertedValuesMayBeKeys(t *testing.T) {
	for value, want := range map[string]string{
		"#":                                      "_greatest + sequence()",
		"'0000000#-0000-4000-8000-000000000000'": "substr(uuidv4()",
		"'0000000#-0000-7000-8000-000000000000'": "uuidv7()",
		"'2030-01-0# 09:00:00+00'":               "now()",
		"'user#@example.com'":                    ":prefix_1 || random_string(",
	} {
		o := capture(t, repeated(2, "select 1 from t where k = "+value, "insert into t (k) values ("+value+")")).scriptHas(want, "k = :'fresh_k_1'", "values (:'fresh_k_1')")
		if strings.Contains(o.script(), "example") {
			t.Errorf("the script holds a logged value:\n%s", o.script())
		}
	}
	for _, other := range [][]string{
		{"insert into t (k) values (1)"},
		{"insert into t (k) values ('a note #')"},
		{"insert into t (k) values (#.5)"},
		{"insert into t (user_id) values (#)", "select 1 from users"},
		{"delete from t where k = #", "insert into t (k) values (#)"},
		{"insert into t (k) values (#) on conflict (k) do update set n = 1"},
	} {
		if script := capture(t, repeated(2, other...)).script(); strings.Contains(script, "fresh") {
			t.Errorf("no key:\n%s", script)
		}
	}
}

func TestVariablesAreNamedForTheirColumns(t *testing.T) {
	log := entries(timedExecute+"select 1 from t where a = $1 order by id asc limit $2 offset $3", bound+"$1 = 'x', $2 = '10', $3 = '20'")
	capture(t, log).hasSQL("select 1 from t where a = :'a_1' order by id asc limit :'limit_1' offset :'offset_1'")
	capture(t, queries("insert into t (a, b, c) values (lower('x'), 5, 6)")).scriptHas(":'b_1', :'c_1')")
}

func TestEachTransactionKeepsItsSearchPath(t *testing.T) {
	const work = "select a from t"
	log := queries("set search_path to a, 'B'", work, "begin", "set search_path = undone", "rollback", work, "reset search_path", work,
		"select set_config('search_path', 'c', false)", work, "begin", work, "set schema 'd'", work, "commit")
	o := capture(t, log).says(0, "changes its search_path midway").
		has("data/select-t.csv", "row,search_path_1\n1,\"a, \"\"B\"\"\"\n2,\"a, \"\"B\"\"\"\n3,\n4,c\n")
	wantInert(o)
	if script := capture(t, queries("set search_path = a", work, work)).script(); strings.Contains(script, "search_path") {
		t.Errorf("one path needs no command:\n%s", script)
	}
}

func TestTransactionsUnderASessionsRoleAreLeftOut(t *testing.T) {
	const theirs, own = "select secret from t", "select a from t"
	log := queries("set role web", theirs, "reset all", theirs, "reset role", own, "set session authorization web", "set role none", theirs, "discard all", own,
		"select set_config('role', 'web', false)", theirs, "set role none", "begin", "set role web", "rollback", own)
	capture(t, log).says(0, "4 22.2% 22.2% left out: ran under a role").hasSQL(own)
}
