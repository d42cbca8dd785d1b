package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// These begin the entries of session 1.
const (
	timedQuery   = "1 LOG:  duration: 0.100 ms  statement: "
	timedExecute = "1 LOG:  duration: 0.100 ms  execute <unnamed>: "
	bound        = "1 DETAIL:  Parameters: "
)

func (o outcome) hasSQL(statements ...string) outcome {
	o.t.Helper()
	if got, want := o.sql(), strings.Join(statements, ";\n"); got != want {
		o.t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	return o
}

func TestSavepointsKeepTheirTargets(t *testing.T) {
	capture(t, queries("begin", "savepoint a", "savepoint b", "savepoint c", "rollback to B", `release "a"`, "commit")).
		hasSQL("begin", "savepoint s1", "savepoint s2", "savepoint s", "rollback to s2", "release s1", "commit")
	capture(t, queries("begin", "savepoint x1", "select a", "savepoint x2", "select b", "release x2", "select c", "release x1", "commit")).
		hasSQL("begin", "savepoint s", "select a", "savepoint s", "select b", "release s", "select c", "release s", "commit")
}

func TestAnErrorThatASavepointUndidKeepsItsTransaction(t *testing.T) {
	failure := []string{"1 ERROR:  duplicate key", "1 STATEMENT:  insert into t values (1)"}
	log := slices.Concat([]string{timedQuery + "begin", timedQuery + "savepoint a"}, failure, []string{timedQuery + "rollback to a", timedQuery + "select a", timedQuery + "commit"})
	want := []string{"begin", "savepoint s", "rollback to s", "select a", "commit"}
	capture(t, entries(log...)).says(0, "captured 5 of 6", "left out: failed, and undone by a savepoint").hasSQL(want...)

	onArrival := strings.ReplaceAll(entries(slices.Insert(slices.Clone(log), 2, timedQuery+"insert into t values (1)")...), "duration: 0.100 ms  ", "")
	capture(t, onArrival).says(0, "captured 5 of 6").hasSQL(want...)
	capture(t, entries(slices.Delete(log, 4, 6)...), "--no-trace").says(1, "every statement was left out: failed (4)")
}

func TestAnErrorAtSyncFailsTheQueryBefore(t *testing.T) {
	const insert = "insert into t values (1)"
	capture(t, entries(timedExecute+insert, "1 ERROR:  deferred constraint", timedExecute+"select a")).says(0, "1 50.0% 50.0% left out: failed").hasSQL("select a")
	capture(t, entries("1 LOG:  execute s: "+insert, "1 LOG:  duration: 0.1 ms", "1 ERROR:  deferred constraint"), "--no-trace").says(1, "left out: failed (1)")
	capture(t, entries(timedExecute+insert, "1 FATAL:  terminating connection due to idle-session timeout")).says(0, "captured 1 of 1")
}

func TestBlocksThatTheLogHasOnlyInPart(t *testing.T) {
	const write = timedQuery + "update t set a = b"
	const other = "2 LOG:  duration: 0.100 ms  statement: select a"
	for _, end := range []string{"commit", "rollback", "release a; commit"} {
		capture(t, entries(write, other, write, timedQuery+end)).says(0, "left out: began before the log").hasSQL("select a")
	}
	capture(t, entries(write, "1 WARNING:  there is no transaction in progress", timedQuery+"rollback")).hasSQL("update t set a = b")
	capture(t, entries("1 LOG:  statement: update t set a = b", "1 LOG:  statement: rollback", "1 WARNING:  there is no transaction in progress")).hasSQL("update t set a = b")
	capture(t, entries(timedQuery+"begin", write, "1 WARNING:  there is already a transaction in progress", timedQuery+"begin", timedQuery+"rollback")).
		hasSQL("begin", "update t set a = b", "begin", "rollback")
	capture(t, entries(timedQuery+"begin", timedQuery+"commit and chain", write, timedQuery+"rollback", other)).hasSQL("select a")
}

func TestOneQueryStaysOneTransaction(t *testing.T) {
	capture(t, queries("update t set a = b; begin", "rollback")).hasSQL("begin", "update t set a = b", "rollback")
	capture(t, queries("select pg_advisory_xact_lock(k) from t; select a")).hasSQL("BEGIN", "select pg_advisory_xact_lock(k) from t", "select a", "COMMIT")
}

func TestALogSampledByStatementIsRefused(t *testing.T) {
	capture(t, queries("begin", "begin", "commit", "commit", "select 1", "commit")).says(1, "log_statement_sample_rate")
	// A pool's needless ROLLBACK is no sign of it, even if warnings are not logged.
	capture(t, queries("begin", "commit", "rollback", "rollback", "rollback")).says(0)
}

func TestCutParameters(t *testing.T) {
	log := func(values ...string) string {
		var all []string
		for _, value := range values {
			all = append(all, timedExecute+"select a from t where b = $1", bound+"$1 = '"+value+"'")
		}
		return entries(all...)
	}
	capture(t, log("12345678...", "12345678", "123456é...", "1234567...")).says(0, "captured 1 of 4", "log with log_parameter_max_length=-1")
	capture(t, log("12345678...")).says(1, "cut by log_parameter_max_length")
	capture(t, log("wait...", "a longer value shows the first to be whole")).says(0, "captured 2 of 2")
}

func TestBackslashesAreReadAsTheServerDid(t *testing.T) {
	const update = `update t set a = 'x\\y'`
	const escaped, standard = `x\y`, `x\\y`
	const off = "set standard_conforming_strings = off"
	for _, test := range []struct{ log, want string }{
		{queries(update), standard},
		{queries(off, update), escaped},
		{queries(off, `update t set a = 'it\'s'`), "it's"},
		{queries("select set_config('standard_conforming_strings', 'off', false)", update), escaped},
		{queries(off, "reset all", update), standard},
		{queries("begin", off, "rollback", update), standard},
		{queries("begin", "set local standard_conforming_strings = off", "commit", update), standard},
		{entries(`1 WARNING:  nonstandard use of \\ in a string literal`, timedQuery+update), escaped},
		{entries("1 LOG:  statement: "+update, `1 WARNING:  nonstandard use of \\ in a string literal`), escaped},
		{entries(`9 LOG:  parameter "standard_conforming_strings" changed to "off"`, timedQuery+update), escaped},
	} {
		data := capture(t, test.log).says(0).files["data/update-t.csv"]
		if got := strings.Trim(strings.TrimPrefix(data, "row,a_1\n1,"), "\"\n"); got != test.want {
			t.Errorf("got %s, want %s from\n%s", got, test.want, test.log)
		}
	}
}

func TestFastPathCallsLeaveTheirTransactionOut(t *testing.T) {
	for _, call := range []string{`1 LOG:  fastpath function call: "lo_open" (OID 952)`, `1 LOG:  duration: 0.2 ms  fastpath function call: "lowrite" (OID 955)`} {
		capture(t, entries(timedQuery+"begin", call, timedQuery+"insert into t values (1)", timedQuery+"commit")).says(1, "left out: fast-path calls, as for large objects (4)")
	}
}

func TestJDBCPlaceholdersAreOmitted(t *testing.T) {
	for _, test := range []struct{ call, first, second, want string }{
		{"f($1,$2, $3)", "$1 = NULL, $2 = '1', $3 = NULL", "$1 = NULL, $2 = '2', $3 = NULL", "f(:'f_1', :'f_2')"},
		{"s.f($1, $2, $3)", "$1 = '1', $2 = NULL, $3 = NULL", "$1 = '2', $2 = NULL, $3 = NULL", "s.f(:'f_1')"},
		{"f($1)", "$1 = NULL", "$1 = NULL", "f()"},
		{"f($1, now())", "$1 = NULL", "$1 = NULL", "f( now())"},
		{"f($1, $2)", "$1 = NULL, $2 = '1'", "$1 = '5', $2 = '2'", "f(:'f_1', :'f_2')"},
	} {
		call := timedExecute + "select * from " + test.call + " as result"
		o := capture(t, entries(call, bound+test.first, call, bound+test.second)).hasSQL("select * from " + test.want + " as result")
		if isWhole := strings.Contains(test.second, "'5'"); strings.Contains(o.said, "JDBC's placeholders") == isWhole {
			t.Errorf("%s: it said %s", test.call, o.said)
		}
	}
}

func TestPlannerHintsAreKept(t *testing.T) {
	capture(t, queries("/* user 1 */ /*+ SeqScan(t) */ select a from t where id = 1", "/*+ SeqScan(t) */ select a from t where id = 2 -- user 2")).
		hasSQL("/*+ SeqScan(t) */ select a from t where id = :'id_1'")
	capture(t, queries("select /*+ Leading(a b) */ a from t")).hasSQL("select /*+ Leading(a b) */ a from t")
	capture(t, queries("select a from t /*+ SeqScan(t) */")).hasSQL("select a from t /*+ SeqScan(t) */")
	capture(t, queries("/*+ SeqScan(t) */ select a from t", "/*+ IndexScan(t) */ select a from t", "select a from t")).says(0, "scripts/select-t-3.sql")
}

func TestUnloggedCommitsLowerNoFigure(t *testing.T) {
	// Each of 40 sessions spends nearly all its time in commits of 100 ms.
	log := func(kind string) string {
		var lines strings.Builder
		for i := range 800 {
			fmt.Fprintf(&lines, "2030-01-31 09:00:%06.3f UTC [%d] LOG:  duration: 0.050 ms  %s: update t set a = %d\n", float64(i/40)/10, i%40, kind, i)
		}
		return lines.String()
	}
	capture(t, log("execute s")).says(0, "an unknown share of the server's time", "of which at most 40 were", "800 100.0% - scripts", "-c 40 ")
	capture(t, log("statement")).says(0, "100.0% of the server's time", "-c 9 ")
}
