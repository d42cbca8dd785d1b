package verify

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const ledger = `create table orders (id bigserial primary key, note text);
	create table lines (order_id bigint references orders deferrable initially deferred, id int generated always as identity);
	create function place() returns bigint language sql as 'insert into orders default values returning id';
	create procedure place_and_commit() language plpgsql as 'begin insert into orders default values; commit; end';
	insert into orders default values`

// contents returns all that a script could have changed.
func contents(db *pgtest.DB) string {
	return db.Text(`select (select count(*) from orders), (select count(*) from lines), (select count(*) from pg_tables),
		(select row(last_value, is_called) from orders_id_seq), (select row(last_value, is_called) from lines_id_seq)`)
}

// onlyInThePass returns a script that runs the commands in the pass, and nothing in
// the measured run. Only the pass runs them under a lock_timeout.
func onlyInThePass(commands string) string {
	return "select (current_setting('lock_timeout') <> '0')::int as verifying \\gset\n\\if :verifying\n" + commands + "\n\\endif\n"
}

func TestThePassLeavesTheDatabaseAsItWas(t *testing.T) {
	t.Parallel()
	old := newDB(t, pgtest.Oldest, ledger)
	current := newDB(t, pgtest.Latest, ledger)
	before := contents(old)
	scripts := []string{
		"select 1;\nset work_mem = '5MB';\nselect place();",
		"begin isolation level serializable;\ninsert into orders default values returning id \\gset\ninsert into lines values (:id);\ncommit;",
		"begin \\; delete from orders \\; /* done */ END \\; insert into orders default values;",
		"begin;\ndelete from orders;\ncommit and chain;\ncreate table more ();\nrollback;\nselect nextval('orders_id_seq'), setval('lines_id_seq', 77);",
		"begin;\nsavepoint s;\ndelete from orders;\nrollback to s;\nprepare transaction 'left';",
		"begin;\ninsert into lines values (-1);\ncommit;",
		"call place_and_commit();",
		"do 'begin truncate lines; commit; end';",
		"create index concurrently on orders (note);",
	}
	args := []string{"-n", "-t", "1"}
	for i, commands := range scripts {
		args = append(args, "-f", harness.WriteFile(t, fmt.Sprintf("%d.sql", i), onlyInThePass(commands)))
	}
	c := verifyTargets(t, old, current, args...)
	for _, db := range []*pgtest.DB{old, current} {
		if after := contents(db); after != before {
			t.Errorf("the database had %s, and has %s", before, after)
		}
	}
	c.wantNoFalseAnswer(t, len(scripts)+10)
	if len(c.Answers.Unstable) > 0 {
		t.Errorf("the sequences did not start alike in each pass: %+v", c.Answers.Unstable)
	}
	if failed := c.Answers.FailedAlike; len(failed) != 1 || !strings.Contains(failed[0].Reason, "23503") {
		t.Errorf("only the deferred constraint should fail, at its COMMIT: %+v", failed)
	}
	if skipped := c.Answers.NotCounted; len(skipped) != 3 || skipped[0].Cause != "commits" || skipped[1].Cause != "commits" || skipped[2].Cause != "commits" {
		t.Errorf("the last three scripts cannot be rolled back: %+v", skipped)
	}
}

func TestACopyLetsAProcedureCommit(t *testing.T) {
	t.Parallel()
	old := newDB(t, pgtest.Latest, ledger)
	before := contents(old)
	wantOutcomes(t, old, newDB(t, pgtest.Latest, ledger), []query{{"call place_and_commit()", "equal"}, {"select max(id) from orders", "equal"}}, "--copy")
	if after := contents(old); after != before {
		t.Errorf("the database had %s, and has %s", before, after)
	}
}

func TestAnInterruptedPassLeavesNothing(t *testing.T) {
	t.Parallel()
	db := newDB(t, pgtest.Latest, ledger)
	before := contents(db)
	args := append(script(t, "select place();\ncommit;\nselect pg_sleep(600);"), "--verify")
	process := harness.Command(t, "bench-run", args...).Env(db.Env()...).Start()
	const sleeping = "select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"
	db.WaitFor("select exists (" + sleeping + ")")
	process.Signal(syscall.SIGINT)
	process.Wait().WantStatus(2)
	db.WaitFor("select not exists (" + sleeping + ")")
	if after := contents(db); after != before {
		t.Errorf("the database had %s, and has %s", before, after)
	}
}

func TestShardsAreRefused(t *testing.T) {
	t.Parallel()
	harness.Command(t, "bench-run", "--verify", "--shard", "0/2", "--run-id", "x", "-c", "2").Run().WantStatus(1).WantStderr("--verify cannot be used with --shard")
}

func TestSequencesOfOtherOwnersAreNamed(t *testing.T) {
	t.Parallel()
	db := newDB(t, pgtest.Latest, ledger)
	role := db.Name + "_clerk"
	db.Exec("create role " + role + "; grant all on orders, orders_id_seq to " + role)
	args := append(script(t, onlyInThePass("insert into orders default values returning id;")), "--verify", "--set", "role="+role)
	harness.Command(t, "bench-run", args...).Env(db.Env()...).MustRun().WantStderr("orders_id_seq", "stay drawn", "unstable: command 3")
	if rows := db.Int("select count(*) from orders"); rows != 1 {
		t.Errorf("there are %d orders", rows)
	}
}

func TestThePassWorksBehindATransactionPooler(t *testing.T) {
	t.Parallel()
	db := newDB(t, pgtest.Latest, ledger)
	before := contents(db)
	pooled := db.StartPgBouncer(harness.Require(t, "pgbouncer", "pgbouncer"))
	args := append(script(t, onlyInThePass("begin;\nselect place();\ncommit;")), "--verify", "--target", "direct="+db.ConnInfo(), "--target", "pooled="+pooled)
	compare(t, harness.Command(t, "bench-run", args...).MustRun().Stdout, "--compare", "target").wantNoFalseAnswer(t, 2)
	if after := contents(db); after != before {
		t.Errorf("the database had %s, and has %s", before, after)
	}
}
