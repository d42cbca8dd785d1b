package verify

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const blog = `create table history as select g as id, g % 10000 as who from generate_series(1, 20000) g;
	create index history_who on history (who);
	create table posts (id int primary key, title text);
	insert into posts select g, 't' from generate_series(1, 1000) g;
	analyze`

const byWho = "\\set who random(1, 10000)\nselect count(*) from history where who = :who;\nselect title from posts where id = 1;"

func TestADroppedIndexIsAChangedPlan(t *testing.T) {
	t.Parallel()
	old := newDB(t, pgtest.Latest, blog)
	current := old.Clone(t)
	current.Exec("drop index history_who; create index posts_title on posts (title)")
	c := verifyTargets(t, old, current, append(script(t, byWho), "-r", "--repeat", "4", "-t", "5")...)
	c.wantNoFalseAnswer(t, 2)
	if len(c.Plans) != 1 {
		t.Fatalf("want one changed plan, got %+v", c.Plans)
	}
	plan := c.Plans[0]
	if plan.Command != 2 || !strings.HasPrefix(plan.Summary, "history: ") || !strings.HasSuffix(plan.Summary, "using history_who became Seq Scan") {
		t.Errorf("the change is %+v", plan)
	}
	if plan.BlocksBefore == 0 || plan.BlocksAfter < 5*plan.BlocksBefore {
		t.Errorf("the blocks went from %d to %d", plan.BlocksBefore, plan.BlocksAfter)
	}
	for _, cause := range c.Slower {
		if isChanged := strings.Contains(cause.Name, "history"); cause.Kind == "step" && isChanged != (cause.Plan == plan.Summary) {
			t.Errorf("beside %q stands %q", cause.Name, cause.Plan)
		}
	}
	if unused := c.Indexes.New.Unused; len(unused) != 1 || unused[0].Index != "posts_title" || len(c.Indexes.Old.Used) != 2 {
		t.Errorf("the indexes are %+v", c.Indexes)
	}

	page := harness.Command(t, "bench-plot", "--format", "html").Stdin(c.Stdout).MustRun()
	page.WantStdout(`data-kind="answers"`, "The same answers to all 2 statements", "1 of 2 plans changed", "<mark>Seq Scan on history</mark>", ">Aggregate</li>")
}

func TestPlansAreComparedBetweenInvocations(t *testing.T) {
	t.Parallel()
	db := newDB(t, pgtest.Latest, blog)
	args := append(script(t, byWho), "--verify")
	before := harness.Command(t, "bench-run", args...).Env(db.Env()...).MustRun().WantStderr("history_who")
	db.Exec("drop index history_who")
	after := harness.Command(t, "bench-run", args...).Env(db.Env()...).MustRun()
	c := compare(t, after.Stdout, "--baseline", harness.WriteFile(t, "before.log", before.Stdout))
	if c.Answers != nil || len(c.Plans) != 1 || !strings.Contains(c.Plans[0].Summary, "history_who") {
		t.Errorf("the answers are %+v, and the plans %+v", c.Answers, c.Plans)
	}
}

func TestTheGenericPlanIsCompared(t *testing.T) {
	t.Parallel()
	const schema = `create table jobs as select g as id, case when g < 10 then 'open' else 'done' end as state from generate_series(1, 5000) g;`
	old := newDB(t, pgtest.Latest, schema+"create index jobs_open on jobs (id); analyze")
	// Only a plan for known values can use a partial index.
	current := newDB(t, pgtest.Latest, schema+"create index jobs_open on jobs (id) where state = 'open'; analyze")
	for mode, changes := range map[string]int{"extended": 0, "prepared": 1} {
		c := verifyTargets(t, old, current, append(script(t, "select * from jobs where state = :state and id = 3;"), "-D", "state=open", "-M", mode)...)
		if len(c.Plans) != changes || changes > 0 && !strings.HasSuffix(c.Plans[0].Summary, "became Seq Scan (generic plan)") {
			t.Errorf("%s: the changed plans are %+v", mode, c.Plans)
		}
	}
}

func TestIndexesOfPartitionsAndFunctionsAreFound(t *testing.T) {
	t.Parallel()
	const schema = `create table events (id int, kind int, note text) partition by hash (id);
		create table events_0 partition of events for values with (modulus 2, remainder 0);
		create table events_1 partition of events for values with (modulus 2, remainder 1);
		insert into events select g, g, g from generate_series(1, 5000) g;
		create index by_id on events (id); create index by_kind on events (kind); create index by_note on events (note);
		create table untouched (id int primary key);
		create function of_kind(k int) returns int language plpgsql as 'begin return (select id from events where kind = k); end';
		analyze`
	old := newDB(t, pgtest.Oldest, schema)
	c := verifyTargets(t, old, newDB(t, pgtest.Latest, schema), script(t, "\\set id random(1, 5000)\nselect * from events where id = :id;\nselect of_kind(:id);")...)
	var got []string
	for _, index := range append(c.Indexes.New.Used, c.Indexes.New.Unused...) {
		got = append(got, fmt.Sprint(index.Index, " ", len(index.Names)))
	}
	if want := "by_id 1, by_kind 1, by_note 0"; strings.Join(got, ", ") != want || len(c.Plans) > 0 {
		t.Errorf("the indexes are %v, want %s; the changed plans are %+v", got, want, c.Plans)
	}
}
